#include <gmock/gmock.h>
#include <hdf5.h>

#include <assay/store.hpp>
#include <cmath>
#include <filesystem>
#include <limits>

#include "team.hpp"

namespace {

using assay::ElementType;
using assay::Store;
using team::error_of;
using team::scratch;
using team::world;
using testing::ElementsAre;
using testing::HasSubstr;
using Shape = std::vector<std::uint64_t>;

Store create(const std::string& name = "data.h5") { return Store::create(scratch(name), {world().ranks}); }

Store open(Store::Access access = Store::Access::ReadOnly) {
  return Store::open(scratch("data.h5"), access, {world().ranks});
}

template <class T>
assay::Dataset put(const assay::Group& group, const std::string& name, const std::vector<T>& values) {
  assay::Dataset dataset = group.create_dataset<T>(name, {values.size()});
  dataset.write_all(values.data());
  return dataset;
}

TEST(Store, KeepsGroupsDescriptionsAndAttributes) {
  const Store file = create();
  const assay::Group group = file.create_group("a/b", "inner");
  const assay::Dataset dataset = group.create_dataset<float>("x", {2, 3}, {.description = "größe"});
  const std::array lattice{1.0, 2.0, 3.0, 4.0};
  file.set_attribute("lattice", lattice.data(), {2, 2});
  file.set_attribute("title", "old");
  file.set_attribute("title", std::string("new"));
  group.set_attribute("step", 7);
  dataset.set_attribute("k", std::vector<float>(50'000, 0.5F));
  dataset.set_attribute("empty", "");
  file.close();

  const Store again = open();
  EXPECT_EQ(again.text_attribute("title"), "new");
  EXPECT_EQ(again.attribute<float>("lattice")->shape, (Shape{2, 2}));
  EXPECT_THAT(again.attribute<float>("lattice")->values, ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(again.open_group("a").open_group("b").text_attribute("description"), "inner");
  EXPECT_EQ(again.open_group("a/b").attribute<double>("step")->values, std::vector{7.0});
  const assay::Dataset x = again.open_group("a").open_dataset("/a/b/x", {2, 3});
  EXPECT_EQ(x.type(), ElementType::F32);
  EXPECT_EQ(x.text_attribute("description"), "größe");
  EXPECT_EQ(x.text_attribute("empty"), "");
  EXPECT_EQ(x.attribute<double>("k")->values, std::vector(50'000, 0.5));
  EXPECT_THAT(error_of([&] { static_cast<void>(x.text_attribute("k")); }), HasSubstr("not one string"));
  EXPECT_THAT(error_of([&] { static_cast<void>(again.attribute<double>("title")); }),
              HasSubstr("string to f64"));
}

TEST(Store, KeepsWideGroupsAndManyAttributes) {
  for (const int count : {9, 30, 300}) {
    const Store file = create();
    for (int i = 0; i < count; ++i) {
      file.set_attribute("a" + std::to_string(i), {i, 0});
      file.create_dataset<int>(std::to_string(i), {4}, {.gzip_level = i % 2});
    }
    file.close();
    EXPECT_EQ(std::ssize(open().names()), count);
    EXPECT_THAT(open().attribute<int>("a8")->values, ElementsAre(8, 0));
  }
}

TEST(Store, WritesFarCornersOfAVastChunkedDatasetQuickly) {
  const std::int64_t side = 100'000'000;
  const Store file = create();
  const assay::Dataset dataset = file.create_dataset<int>("x", {side, side}, {.chunk = {10, 10}});
  std::array values{1, 2};
  const std::vector<assay::Block<int>> corners{
      {values.data(), {.offset = {0, world().rank}, .extent = {1, 1}}},
      {&values[1], {.offset = {side - 1, side - 1 - world().rank}, .extent = {1, 1}}}};
  dataset.write(corners);
  values = {};
  dataset.read(corners);
  EXPECT_THAT(values, ElementsAre(1, 2));
  file.close();
}

TEST(Store, NeverMixesAFileWithTheOneThatReplacedIt) {
  const auto write = [](double value) {
    const Store file = create();
    put(file, "x", std::vector{value});
    file.close();
  };
  for (const Store::Access access : {Store::Access::ReadOnly, Store::Access::ReadWrite}) {
    write(1);
    const assay::Dataset old = open(access).open_dataset("x");
    team::on_root([] { std::filesystem::rename(scratch("data.h5"), scratch("old.h5")); });
    write(2);
    EXPECT_THAT(error_of([&] { static_cast<void>(old.read_all<double>()); }), HasSubstr("was replaced"));
    EXPECT_NE(error_of([&] { old.set_attribute("lost", 1); }), "");
  }
}

TEST(Store, AnswersAboutAbsentThingsWithoutThrowing) {
  const Store file = create();
  put(file, "x", std::vector{1.0});
  EXPECT_FALSE(file.exists("y") || file.exists("y/z") || file.exists("x/z") || file.exists(""));
  EXPECT_FALSE(file.find_dataset("y/z") || file.has_attribute("y") || file.text_attribute("y") ||
               file.attribute<int>("y"));
  EXPECT_FALSE(file.remove("y/z"));
  EXPECT_FALSE(file.create_group("g").first_dataset());
  EXPECT_FALSE(file.find_dataset("g"));
  EXPECT_THAT(error_of([&] { static_cast<void>(file.open_dataset("y")); }),
              HasSubstr("data.h5: has no dataset /y"));
  EXPECT_THAT(error_of([&] { static_cast<void>(file.open_dataset("x", {2})); }),
              HasSubstr("shape [1], not [2]"));
  file.close();
}

TEST(Store, KeepsAFilesAttributesAsDatasetsAndAddsTheSuffixIfAsked) {
  const assay::StoreOptions options{
      .ranks = world().ranks, .add_h5_suffix = true, .file_attributes_as_datasets = true};
  const Store file = Store::create(scratch("data"), options);
  file.set_attribute("description", "a field");
  file.set_attribute("wavevector", std::array{0.5, 0.0, 0.0});
  put(file, "eps", std::vector{12.0}).set_attribute("unit", 1);
  file.close();

  const Store again = Store::open(scratch("data.h5"), Store::Access::ReadOnly, options);
  EXPECT_THAT(again.names(), ElementsAre("description", "eps", "wavevector"));
  EXPECT_EQ(open().text_attribute("description"), "a field");
  EXPECT_THAT(open().attribute<double>("wavevector")->values, ElementsAre(0.5, 0, 0));
  EXPECT_EQ(again.first_dataset()->path(), "/eps");
}

TEST(Store, ReplacesAndRemovesInPlaceAndANewDatasetReadsAsZeros) {
  const Store first = create();
  put(first, "x", std::vector(5000, 1.0));
  put(first, "y", std::vector{2.0});
  put(first, "g/z", std::vector{3.0});
  first.close();
  EXPECT_THAT(error_of([&] { open().remove("x"); }), HasSubstr("only for reading"));

  const Store file = open(Store::Access::ReadWrite);
  const assay::Dataset old = file.open_dataset("x");
  EXPECT_EQ(file.create_dataset<double>("x", {4000}).read_all<double>().values, std::vector(4000, 0.0));
  EXPECT_THAT(error_of([&] { static_cast<void>(old.read_all<double>()); }), HasSubstr("has been replaced"));
  EXPECT_THAT(error_of([&] { file.create_dataset<int>("g", {1}); }), HasSubstr("/g is a group"));
  EXPECT_THAT(error_of([&] { file.create_group("y/h"); }), HasSubstr("/y is not a group"));
  EXPECT_TRUE(file.remove("g"));
  file.close();
  EXPECT_THAT(open().names(), ElementsAre("x", "y"));
  EXPECT_THAT(error_of([&] { static_cast<void>(file.names()); }), HasSubstr("is closed"));
}

TEST(Store, TakesOneMemberOfAStructAndOnePartOfAComplexNumber) {
  struct Particle {
    char tag;
    std::complex<double> charge;
  };
  const std::array<Particle, 2> particles{{{'a', {1, 2}}, {'b', {3, 4}}}};
  const Store file = create();
  const assay::Dataset dataset = file.create_dataset<double>("x", {world().size, 2});
  assay::Layout row{.offset = {world().rank, 0}, .extent = {1, 2}, .element_stride_bytes = sizeof(Particle)};
  dataset.write(reinterpret_cast<const double*>(&particles[0].charge) + 1, row);
  std::vector<std::complex<float>> field(2, {9, 9});
  row.element_stride_bytes = sizeof field[0];
  dataset.read(reinterpret_cast<float*>(field.data()), row);
  EXPECT_THAT(field, ElementsAre(std::complex<float>(2, 9), std::complex<float>(4, 9)));
  file.close();
}

TEST(Store, RoundsToNarrowFloatsAndRefusesWhatWouldBeLost) {
  const double infinity = std::numeric_limits<double>::infinity();
  const Store file = create();
  const assay::Dataset wide =
      put(file, "x", std::vector{1 + 0x1p-11, 1 + 0x3p-11, -0x1p-24, 65520.0, -infinity, std::nan("")});
  std::vector<std::uint16_t> bits(6);
  wide.read({{bits.data(), {}}}, ElementType::F16);
  EXPECT_THAT(bits, ElementsAre(0x3c00, 0x3c02, 0x8001, 0x7c00, 0xfc00, 0x7e00));
  wide.read({{bits.data(), {}}}, ElementType::BF16);
  EXPECT_THAT(bits, ElementsAre(0x3f80, 0x3f80, 0xb380, 0x4780, 0xff80, 0x7fc0));

  const assay::Dataset ids = put(file, "ids", std::vector<std::int64_t>{-128, (std::int64_t{1} << 62) + 1});
  EXPECT_THAT(ids.read_all<long double>().values, ElementsAre(-128, 0x1p62L + 1));
  EXPECT_THAT(error_of([&] { static_cast<void>(ids.read_all<std::int8_t>()); }),
              HasSubstr("4611686018427387905 does not fit i8"));
  EXPECT_THAT(error_of([&] { static_cast<void>(ids.read_all<std::uint64_t>()); }),
              HasSubstr("-128 does not fit u64"));
  EXPECT_THAT(error_of([&] { static_cast<void>(wide.read_all<int>()); }),
              HasSubstr("cannot convert f64 to i32"));
  EXPECT_THAT(error_of([&] { static_cast<void>(wide.read_all<std::complex<double>>()); }),
              HasSubstr("only one is complex"));
  file.close();
}

TEST(Store, HoldsEveryElementType) {
  const Store file = create();
  for (int number = 0; number <= static_cast<int>(ElementType::ComplexLongDouble); ++number) {
    const auto type = static_cast<ElementType>(number);
    std::vector<std::uint8_t> bytes(32);
    bytes[0] = 1;
    file.create_dataset("x", type, {}).write_all(bytes.data(), type);
    const assay::Dataset dataset = file.open_dataset("x", {});
    EXPECT_EQ(dataset.type(), type);
    std::vector<std::uint8_t> again(32);
    dataset.read({{again.data(), {}}}, type);
    EXPECT_EQ(again, bytes);
  }
  EXPECT_EQ(file.create_dataset<int>("none", {3, 0}, {.gzip_level = 1}).read_all<int>().shape, (Shape{3, 0}));
  file.close();
}

TEST(Store, UpdatesDatasetsThatOtherProgramsMade) {
  team::on_root([] {
    const hid_t file = H5Fcreate(scratch("data.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const std::array<hsize_t, 2> lengths{40, 4};
    const hid_t space = H5Screate_simple(1, lengths.data(), nullptr);
    for (const std::string_view name : {"unallocated", "compact", "checksummed"}) {
      const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
      const double fill = 5;
      H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &fill);
      if (name == "compact") H5Pset_layout(creation, H5D_COMPACT);
      if (name == "checksummed" && H5Pset_chunk(creation, 1, &lengths[1]) >= 0) H5Pset_fletcher32(creation);
      H5Dclose(H5Dcreate2(file, name.data(), H5T_IEEE_F32BE, space, H5P_DEFAULT, creation, H5P_DEFAULT));
      H5Pclose(creation);
    }
    H5Sclose(space);
    H5Fclose(file);
  });
  const Store file = open(Store::Access::ReadWrite);
  for (const std::string& name : file.names()) {
    const std::vector ones(6, 1.0);
    file.open_dataset(name).write(ones.data(), {.offset = {1 + 7 * world().rank}, .extent = {6}});
    std::vector expected(40, 5.0);
    for (int i = 0; i < 7 * world().size; ++i) expected[static_cast<std::size_t>(i)] = i % 7 == 0 ? 5 : 1;
    EXPECT_EQ(file.open_dataset(name).read_all<double>().values, expected) << name;
  }
  file.close();
}

TEST(Store, OutlivesTheProgramsShutdownOfHdf5) {
  const Store file = create();
  put(file, "x", std::vector{1.0});
  H5close();
  const hid_t own = H5Screate(H5S_SCALAR);
  put(file, "y", std::vector{2.0});
  EXPECT_TRUE(file.exists("x"));
  EXPECT_GT(H5Iis_valid(own), 0);
  H5close();
  EXPECT_EQ(file.open_dataset("y").read_all<double>().values, std::vector{2.0});
  file.close();
}

}  // namespace
