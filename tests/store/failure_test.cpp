#include <gmock/gmock.h>
#include <hdf5.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <assay/store.hpp>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "team.hpp"

namespace {

namespace fs = std::filesystem;
using assay::Store;
using assay::Strategy;
using team::error_of;
using team::scratch;
using team::world;
using testing::ElementsAre;
using testing::HasSubstr;

bool is_last_rank() { return world().rank == world().size - 1; }

/// Stands in for a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t size_bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{size_bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

/// Each test tries to replace a file, which must then still be whole and have no litter beside it.
class Failure : public testing::Test {
 protected:
  void SetUp() override {
    const Store file = create();
    file.set_attribute("version", "old");
    file.close();
  }

  void TearDown() override {
    team::on_root([] {
      EXPECT_EQ(Store::open(scratch("data.h5")).text_attribute("version"), "old");
      std::vector<std::string> names;
      for (const auto& entry : fs::directory_iterator(scratch(""))) names.push_back(entry.path().filename());
      EXPECT_THAT(names, ElementsAre("data.h5"));
    });
  }

  static Store create(Strategy strategy = Strategy::Auto) {
    return Store::create(scratch("data.h5"), {world().ranks, strategy});
  }

  /// The last rank gives `bad`, and the others a cell each.
  static std::string error_of_writing(const assay::Layout& bad, const double* data = kValues.data()) {
    const Store file = create();
    const assay::Dataset dataset = file.create_dataset<double>("x", {10});
    std::string message = error_of([&] {
      dataset.write(is_last_rank() ? data : kValues.data(),
                    is_last_rank() ? bad : assay::Layout{.offset = {world().rank}, .extent = {1}});
    });
    EXPECT_THAT(error_of([&] { file.close(); }), HasSubstr("was not created"));
    return message;
  }

  static constexpr std::array<double, 10> kValues{};
};

TEST_F(Failure, OfOneRanksLayoutReachesAll) {
  EXPECT_THAT(error_of_writing({.offset = {8}, .extent = {3}}),
              HasSubstr("[3] cells at [8] reaches outside the array of [10]"));
  EXPECT_THAT(error_of_writing({.offset = {-1}, .extent = {1}}), HasSubstr("at [-1] reaches outside"));
  EXPECT_THAT(error_of_writing({.offset = {8}, .extent = {-1}}), HasSubstr("negative"));
  EXPECT_THAT(error_of_writing({.global = {11}, .offset = {8}, .extent = {1}}),
              HasSubstr("the dataset's is [10]"));
  EXPECT_THAT(error_of_writing({.offset = {8, 0}, .extent = {1}}), HasSubstr("2 values for 1 axes"));
  EXPECT_THAT(error_of_writing({.offset = {8}, .extent = {1}}, nullptr), HasSubstr("null pointer"));
  const bool flag = true;
  EXPECT_THAT(error_of_writing({.offset = {8}, .extent = {1}, .mask = &flag}), HasSubstr("for checks"));
}

TEST_F(Failure, OfBlocksThatOverlapNamesTheCell) {
  const Store file = create();
  const assay::Block<const double> block{kValues.data(), {.offset = {2}, .extent = {2}}};
  const auto write = [&] {
    file.create_dataset<double>("x", {10}).write(std::vector(is_last_rank() ? 2 : 0, block));
  };
  EXPECT_THAT(error_of(write), HasSubstr("both own the cell [2]"));
}

TEST_F(Failure, OfRanksThatDisagreeIsNoHang) {
  if (world().size == 1) GTEST_SKIP() << "it needs several ranks";
  const Store file = create();
  EXPECT_THAT(error_of([&] { file.create_dataset<int>("x", {is_last_rank() ? 4 : 3}); }),
              HasSubstr("the same calls"));
  EXPECT_THAT(error_of([&] { is_last_rank() ? file.close() : file.set_attribute("a", 1); }),
              HasSubstr("the same calls"));
}

TEST_F(Failure, OfAPathNamesTheCause) {
  const auto create_at = [](const std::string& path) {
    return error_of([&] { Store::create(path, {world().ranks}).close(); });
  };
  const auto open_at = [](const std::string& path) {
    return error_of([&] { Store::open(path, Store::Access::ReadWrite, {world().ranks}).close(); });
  };
  EXPECT_THAT(create_at(scratch("no/data.h5")), HasSubstr("no/data.h5: cannot be created, since its folder"));
  EXPECT_THAT(create_at(scratch(".")), HasSubstr("is not a regular file"));
  EXPECT_THAT(create_at(""), HasSubstr("cannot be empty"));
  EXPECT_THAT(open_at(scratch("other.h5")), HasSubstr("other.h5: No such file or directory"));
  team::on_root([] { std::ofstream(scratch("text")) << "words"; });
  EXPECT_THAT(open_at(scratch("text")), HasSubstr("is not an HDF5 file"));
  team::on_root([] { fs::remove(scratch("text")); });
}

TEST_F(Failure, OfASecondCreatorLeavesTheFirstAlone) {
  const Store first = create();
  EXPECT_THAT(error_of([] { static_cast<void>(create()); }), HasSubstr("another process is creating it"));
  first.set_attribute("version", "old");
  first.close();
}

TEST_F(Failure, OfAFullDiskIsFoundBeforeLibhdf5MeetsIt) {
  const FileSizeLimit limit(3 << 20);
  EXPECT_THAT(error_of([] { create().create_dataset<double>("x", {1 << 20}); }), HasSubstr("File too large"));
  EXPECT_THAT(error_of([] {
                const Store file = create();
                for (int i = 0; i < 1000; ++i)
                  file.set_attribute(std::to_string(i), std::vector<double>(1000));
              }),
              HasSubstr("File too large"));
  EXPECT_THAT(
      error_of([] {
        const std::vector<double> values(1 << 20);
        create().create_dataset<double>("x", {values.size()}, {.chunk = {1000}}).write_all(values.data());
      }),
      HasSubstr("File too large"));
}

TEST_F(Failure, OfOneRanksWritesReachesAll) {
  const std::int64_t rows = 500'000;
  const std::vector<double> values(rows);
  for (const bool by_columns : {false, true}) {
    const Store file = create();
    const assay::Axes shape = by_columns ? assay::Axes{rows, world().size} : assay::Axes{world().size, rows};
    const assay::Dataset dataset = file.create_dataset<double>("x", shape);
    const assay::Layout layout = by_columns ? assay::Layout{.offset = {0, world().rank}, .extent = {rows, 1}}
                                            : assay::Layout{.offset = {world().rank, 0}, .extent = {1, rows}};
    const FileSizeLimit limit(is_last_rank() ? 1 << 20 : RLIM_INFINITY);
    EXPECT_THAT(error_of([&] { dataset.write(values.data(), layout); }),
                HasSubstr("data.h5: File too large"));
  }
}

TEST_F(Failure, OfAConversionOnOneRankReachesAllUnderEveryStrategy) {
  for (const Strategy strategy : {Strategy::Auto, Strategy::Independent, Strategy::Collective}) {
    const std::vector values(100, is_last_rank() ? 300 : 1);
    const std::string message = error_of([&] {
      create(strategy)
          .create_dataset<std::int8_t>("x", {100, world().size})
          .write(values.data(), {.offset = {0, world().rank}, .extent = {100, 1}});
    });
#ifndef H5_HAVE_PARALLEL
    if (strategy == Strategy::Collective && world().size > 1) {
      EXPECT_THAT(message, HasSubstr("needs a parallel HDF5"));
      continue;
    }
#endif
    EXPECT_THAT(message, HasSubstr("300 does not fit i8"));
  }
}

TEST_F(Failure, OfAKilledWriterIsClearedUpByTheNext) {
  if (world().ranks) GTEST_SKIP() << "MPI does not allow fork";
  if (fork() == 0) {
    const Store file = create();
    file.set_attribute("version", "new");
    raise(SIGKILL);
  }
  wait(nullptr);
  EXPECT_EQ(Store::open(scratch("data.h5")).text_attribute("version"), "old");
  SetUp();
}

TEST_F(Failure, ToCloseIsToldAndCreatesNothing) {
  testing::internal::CaptureStderr();
  create().set_attribute("version", "new");
  EXPECT_EQ(testing::internal::GetCapturedStderr().find("was never closed") != std::string::npos,
            world().rank == 0);
}

TEST(NewFile, ReplacesTheTargetOfALinkAndKeepsItsPermissions) {
  team::on_root([] {
    std::ofstream(scratch("target")) << "old";
    fs::permissions(scratch("target"), fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink("target", scratch("link"));
  });
  Store::create(scratch("link"), {.ranks = world().ranks, .sync = true, .hints = {{"cb_nodes", "1"}}})
      .close();
  EXPECT_TRUE(fs::is_symlink(scratch("link")));
  EXPECT_TRUE(Store::open(scratch("target"), Store::Access::ReadOnly, {world().ranks}).names().empty());
  EXPECT_EQ(fs::status(scratch("target")).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
