#include <gtest/gtest.h>
#include <hdf5.h>
#include <unistd.h>

#include <array>
#include <assay/assay.hpp>
#include <cfenv>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <sstream>
#include <thread>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace {

using assay::Reason;
using assay::Verdict;
using Index = std::vector<std::uint64_t>;

TEST(Compare, ReportsTheWorstElementOfTwoVectors) {
  const std::vector<double> reference{1, 10, 3};
  const std::vector<double> candidate{1, 14, 3.001};
  const assay::Report report = assay::compare(reference, candidate, {.rtol = 1e-3});
  EXPECT_EQ(report.exit_status(), 1);
  const assay::ArrayReport& array = report.arrays.at(0);
  EXPECT_EQ(array.mismatches, 1U);
  EXPECT_EQ(array.worst->index, Index{1});
  EXPECT_EQ(std::get<double>(array.worst->candidate.data), 14);
  EXPECT_EQ(array.errors->max_abs, 4);
  std::ostringstream text;
  text << report;
  EXPECT_EQ(text.str().rfind("FAIL /  f64[3]  1 of 3 exceeds rtol 0.001", 0), 0U) << text.str();
}

TEST(Compare, SaysHowArraysInMemoryDiffer) {
  std::vector<double> reference(1000);
  std::iota(reference.begin(), reference.end(), 1);
  std::vector<double> candidate = reference;
  for (double& value : candidate) value *= 1000;
  const std::vector<assay::Finding> findings = assay::compare(reference, candidate).arrays.at(0).findings;
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].kind, assay::FindingKind::Scaled);
  EXPECT_EQ(findings[0].details.at("factor"), std::vector{1000.0});
}

TEST(Compare, FollowsStridesOfEitherSign) {
  const std::array rows{1, 2, 3, 4, 5, 6};
  const std::array columns{1, 4, 2, 5, 3, 6};
  const std::array backwards{6, 5, 4, 3, 2, 1};
  const std::size_t height = 2;
  const assay::View reference(rows.data(), {height, 3});
  EXPECT_TRUE(assay::compare(reference, {columns.data(), {2, 3}, {1, height}}).same());
  EXPECT_TRUE(assay::compare(reference, {&backwards[5], {2, 3}, {-3, -1}}).same());
  EXPECT_FALSE(assay::compare(reference, {columns.data(), {2, 3}}).same());
  EXPECT_EQ(assay::compare(reference, {rows.data(), {3, 2}}).arrays.at(0).reasons,
            std::vector{Reason::Shape});
}

TEST(Compare, FindsOneElementInALargeArrayOnAllThreads) {
  std::vector<std::complex<float>> reference(std::size_t{1} << 22, {1, 2});
  auto candidate = reference;
  candidate[1000 * 2048 + 7] = candidate.back() = {1, 3};
  const assay::Report report =
      assay::compare({reference.data(), {2048, 2048}}, {candidate.data(), {2048, 2048}});
  EXPECT_EQ(report.arrays.at(0).mismatches, 2U);
  EXPECT_EQ(report.arrays.at(0).worst->index, (Index{1000, 7}));
}

TEST(Compare, FailsATypeChangeUnlessAllowed) {
  const std::vector<long double> wide{0.5};
  const std::vector<float> narrow{0.5};
  EXPECT_EQ(assay::compare(wide, narrow).arrays.at(0).reasons, std::vector{Reason::Type});
  EXPECT_TRUE(assay::compare(wide, narrow, {.allow_type_change = true}).same());
}

TEST(Compare, GivesAnErrorForBadLimitsAndThrowsOnBadViews) {
  const std::vector<double> values{1};
  EXPECT_EQ(assay::compare(values, values, {.atol = NAN}).verdict, Verdict::Error);
  EXPECT_EQ(assay::compare(values, values, {.ulp = 1, .bits = true}).verdict, Verdict::Error);
  EXPECT_THROW(assay::View(static_cast<const double*>(nullptr), {1}), assay::Error);
  EXPECT_THROW(assay::View(values.data(), {-1}), assay::Error);
  EXPECT_THROW(assay::View(values.data(), {1}, {1, 1}), assay::Error);
  EXPECT_FALSE(assay::Report().same());
}

#ifdef __SSE2__
TEST(Compare, IgnoresAndRestoresTheCallersFlushToZeroAndTraps) {
  const std::vector<double> reference{0, NAN};
  const std::vector<double> candidate{5e-324, NAN};
  constexpr unsigned kFlushToZero = 0x8040;
  const unsigned saved = _mm_getcsr();
  const unsigned hostile = (saved | kFlushToZero) & ~unsigned{_MM_MASK_INVALID | _MM_MASK_DIV_ZERO};
  _mm_setcsr(hostile);
  const assay::Report report = assay::compare(reference, candidate);
  const unsigned after = _mm_getcsr();
  _mm_setcsr(saved);
  EXPECT_EQ(report.arrays.at(0).mismatches, 1U);
  EXPECT_EQ(after, hostile);
}
#endif

/// A file with one dataset, /x, that stays open for writing.
class OpenFile {
 public:
  OpenFile(const std::string& name, double value)
      : path_(testing::TempDir() + std::to_string(getpid()) + name),
        file_(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)) {
    const hid_t space = H5Screate(H5S_SCALAR);
    dataset_ = H5Dcreate2(file_, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Sclose(space);
    write(value);
    H5Fflush(file_, H5F_SCOPE_LOCAL);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    H5Dclose(dataset_);
    H5Fclose(file_);
    std::filesystem::remove(path_);
  }

  void write(double value) const {
    H5Dwrite(dataset_, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value);
  }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  hid_t file_;
  hid_t dataset_ = H5I_INVALID_HID;
};

TEST(Diff, SeesWhatTheProgramHasWrittenAndNotYetFlushed) {
  const OpenFile reference("reference.h5", 1);
  const OpenFile candidate("candidate.h5", 1);
  EXPECT_TRUE(assay::diff(reference.path(), candidate.path()).same());
  candidate.write(2);
  EXPECT_EQ(assay::diff(reference.path(), candidate.path()).verdict, Verdict::Different);
  EXPECT_TRUE(assay::diff(reference.path(), candidate.path(), {.limits = {.atol = 1}}).same());
}

TEST(Diff, RunsOnSeveralThreadsAtOnce) {
  const OpenFile reference("reference.h5", 1);
  const OpenFile candidate("candidate.h5", 2);
  std::array<Verdict, 4> verdicts{};
  std::vector<std::thread> threads;
  threads.reserve(verdicts.size());
  for (Verdict& verdict : verdicts)
    threads.emplace_back([&] { verdict = assay::diff(reference.path(), candidate.path()).verdict; });
  for (std::thread& thread : threads) thread.join();
  for (const Verdict verdict : verdicts) EXPECT_EQ(verdict, Verdict::Different);
}

TEST(Diff, ReportsBadInputAndLeavesTheProgramsErrorHandlerAlone) {
  const OpenFile file("reference.h5", 1);
  H5E_auto2_t before = nullptr;
  H5E_auto2_t after = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &before, nullptr);
  const assay::Report report = assay::diff(file.path() + ":/y", file.path());
  H5Eget_auto2(H5E_DEFAULT, &after, nullptr);
  EXPECT_EQ(report.errors, std::vector{file.path() + ": has no /y"});
  EXPECT_EQ(report.verdict, Verdict::Error);
  EXPECT_TRUE(before != nullptr && after == before);
}

}  // namespace
