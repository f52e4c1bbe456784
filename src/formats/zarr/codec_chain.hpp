#pragma once

// The codecs of a Zarr array that turn bytes into bytes.

#include <vector>

#include "core/buffer.hpp"
#include "formats/codecs.hpp"

namespace assay::zarr {

inline constexpr std::uint64_t kMaxChunkBytes = std::uint64_t{1} << 31;

class CodecChain {
 public:
  /// In the order of encoding. False if it is not known. Only "shuffle" takes `element_bytes`.
  [[nodiscard]] bool add(std::string name, std::size_t element_bytes);

  [[nodiscard]] bool empty() const { return steps_.empty(); }
  /// The same for chains that decode alike.
  [[nodiscard]] std::string text() const;
  /// What it adds to the size. Throws if that depends on the data.
  [[nodiscard]] std::size_t added_bytes() const;

  /// Whether the chunk can be seen, without decoding it, not to be truncated. Throws if a checksum at the end
  /// does not match.
  [[nodiscard]] bool is_known_whole(Bytes stored, std::uint64_t decoded_bytes) const;
  /// Decodes the first bytes of `data`, using both buffers. Throws if the result is larger than `max_bytes`.
  [[nodiscard]] Bytes decode(Buffer& data, std::size_t size_bytes, Buffer& spare,
                             std::uint64_t max_bytes) const;

 private:
  struct Step {
    std::string name;
    /// If neither is set, it is a shuffle.
    Decompress decompress = nullptr;
    Bytes (*verify)(Bytes) = nullptr;
    std::size_t element_bytes = 0;
  };

  std::vector<Step> steps_;
};

}  // namespace assay::zarr
