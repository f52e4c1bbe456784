#include <assay/error.hpp>

#include "formats/codecs.hpp"
#include "formats/npy/npy.hpp"
#include "property.hpp"

namespace assay {
namespace {

using Octets = std::vector<std::uint8_t>;

std::optional<std::string> unpack_lzf(const Octets& packed, std::size_t room) {
  std::string text(room, '\0');
  const auto size = decompress_lzf(std::as_bytes(std::span(packed)), std::as_writable_bytes(std::span(text)));
  return size ? std::optional(text.substr(0, *size)) : std::nullopt;
}

TEST(Lzf, CopiesLiteralsAndOverlappingMatches) {
  EXPECT_EQ(unpack_lzf({1, 'a', 'b', 3 << 5, 1}, 64), "abababa");
  EXPECT_EQ(unpack_lzf({0, 'x', 7 << 5, 3, 0}, 13), std::string(13, 'x'));
  EXPECT_EQ(unpack_lzf({0, 'x', 7 << 5, 3, 0}, 12), std::nullopt);
}

TEST(Lzf, RefusesDamage) {
  for (const Octets& packed :
       {Octets{5, 'a'}, Octets{0, 'a', 1 << 5}, Octets{0, 'a', 1 << 5, 1}, Octets{0, 'a', 7 << 5, 0}}) {
    EXPECT_THROW(unpack_lzf(packed, 64), Error);
  }
}

TEST(Fletcher32, AgreesWithItsDefinitionAndCatchesAFlippedBit) {
  check_property([] {
    Octets data(pick<std::size_t>(1, 20000));
    const auto step = pick_from<unsigned>({0, 1, 77});
    std::uint64_t sum = 0;
    std::uint64_t sum_of_sums = 0;
    for (std::size_t i = 0; i < data.size(); ++i) {
      data[i] = static_cast<std::uint8_t>(255 + i * i * step / 3);
      sum += i % 2 == 0 ? data[i] * 256U : data[i];
      if (i % 2 == 1 || i + 1 == data.size()) sum_of_sums += sum;
    }
    const std::size_t size = data.size();
    for (const std::uint64_t half : {sum % 65535, sum_of_sums % 65535}) {
      data.insert(data.end(), {static_cast<std::uint8_t>(half), static_cast<std::uint8_t>(half >> 8)});
    }
    RC_ASSERT(verify_fletcher32(std::as_bytes(std::span(data))).size() == size);
    data[pick<std::size_t>(0, size - 1)] ^= 4;
    RC_ASSERT_THROWS_AS(verify_fletcher32(std::as_bytes(std::span(data))), Error);
  });
}

TEST(NpyHeader, ReadsWhatPython2AndOtherWritersProduce) {
  const ArrayInfo info =
      npy::parse_header("{\"shape\":(3L,4L),\"fortran_order\":True,u'descr':'>f4'}\n", false);
  EXPECT_EQ(info.shape, (Shape{3, 4}));
  EXPECT_EQ(info.order, StorageOrder::ColumnMajor);
  EXPECT_EQ(info.type, number_type(kF32, /*big_endian=*/true));
}

TEST(NpyHeader, ReadsTitlesPaddingAndEscapes) {
  const DataType type =
      npy::parse_header(R"({'descr': [(('a title', '\xe9\''), '<i2'), ('', '|V6'), ('p', '<f8', (3,))],
                                              'fortran_order': False, 'shape': ()})",
                        false)
          .type;
  EXPECT_EQ(type.name(), "{é': i16, p: f64[3]}");
  EXPECT_EQ(type.children[1].member_offset, 8U);
}

TEST(NpyHeader, RefusesEveryTruncationAndDeepNesting) {
  const std::string header = "{'descr': [('a', '<f8', (2,))], 'fortran_order': False, 'shape': (3,), }";
  for (std::size_t size = 0; size < header.size(); ++size) {
    EXPECT_THROW(static_cast<void>(npy::parse_header(header.substr(0, size), false)), Error) << size;
  }
  EXPECT_THROW(static_cast<void>(npy::parse_header(std::string(100000, '['), false)), Error);
}

}  // namespace
}  // namespace assay
