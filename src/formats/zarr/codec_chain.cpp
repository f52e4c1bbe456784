#include "formats/zarr/codec_chain.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/number.hpp"
#include "core/shuffle.hpp"
#include "core/text.hpp"

namespace assay::zarr {
namespace {

std::optional<std::size_t> decompress_sized_lz4(Bytes input, std::span<std::byte> output) {
  if (input.size() < 4) fail("its lz4 data is damaged");
  const auto size = load<std::uint32_t>(input.data());
  return size > output.size() ? std::nullopt : decompress_lz4(input.subspan(4), output.first(size));
}

}  // namespace

bool CodecChain::add(std::string name, std::size_t element_bytes) {
  static const std::array known{Step{"blosc", decompress_blosc},
                                Step{"zstd", decompress_zstd},
                                Step{"zlib", decompress_zlib},
                                Step{"gzip", decompress_gzip},
                                Step{"lz4", decompress_sized_lz4},
                                Step{"lzma", decompress_xz},
                                Step{"crc32c", nullptr, verify_crc32c},
                                Step{"fletcher32", nullptr, verify_fletcher32},
                                Step{"shuffle"}};
  if (constexpr std::string_view kPrefix = "numcodecs."; name.starts_with(kPrefix))
    name.erase(0, kPrefix.size());
  const auto* step = std::ranges::find(known, name, &Step::name);
  if (step == known.end()) return false;
  steps_.emplace_back(*step).element_bytes = name == "shuffle" ? std::max<std::size_t>(element_bytes, 1) : 0;
  return true;
}

std::string CodecChain::text() const {
  std::string text;
  for (const Step& step : steps_)
    text += fmt::format("{}{}{}", text.empty() ? "" : "+", step.name,
                        step.element_bytes > 0 ? std::to_string(step.element_bytes) : "");
  return text;
}

std::size_t CodecChain::added_bytes() const {
  if (std::ranges::any_of(steps_, [](const Step& step) { return step.verify == nullptr; }))
    fail("the index of its shards has the codecs {}, which give it no fixed size", text());
  return 4 * steps_.size();
}

bool CodecChain::is_known_whole(Bytes stored, std::uint64_t decoded_bytes) const {
  if (steps_.empty()) return stored.size() == decoded_bytes;
  const Step& last = steps_.back();
  if (last.verify != nullptr) return !last.verify(stored).empty();
  // A gzip stream ends with the size of what it holds.
  if (last.name == "gzip")
    return stored.size() > 4 && load<std::uint32_t>(stored.last(4).data()) == decoded_bytes;
  return (last.name == "zstd" && is_whole_zstd(stored)) || (last.name == "blosc" && is_whole_blosc(stored));
}

Bytes CodecChain::decode(Buffer& data, std::size_t size_bytes, Buffer& spare, std::uint64_t max_bytes) const {
  // A checksum, or data that does not compress, may be larger than what it stands for.
  const std::size_t room = max_bytes + (steps_.size() > 1 ? max_bytes / 8 + 1024 : 0);
  std::array buffers{&data, &spare};
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile GCC's views.
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    const Bytes input(buffers[0]->data(), size_bytes);
    if (step->verify != nullptr) {
      size_bytes = step->verify(input).size();
      continue;
    }
    if (step->decompress != nullptr) {
      const std::optional<std::size_t> size = step->decompress(input, {buffers[1]->reserve(room + 1), room});
      if (!size) fail("it is damaged: it holds more than {}", size_text(max_bytes));
      size_bytes = *size;
    } else {
      if (size_bytes % step->element_bytes != 0) fail("it is damaged: its size does not suit its shuffle");
      const std::size_t count = size_bytes / step->element_bytes;
      if (count > 0)
        unshuffle(input.data(), count, step->element_bytes, count, buffers[1]->reserve(size_bytes));
    }
    std::swap(buffers[0], buffers[1]);
  }
  return {buffers[0]->data(), size_bytes};
}

}  // namespace assay::zarr
