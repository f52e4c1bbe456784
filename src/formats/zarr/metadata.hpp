#pragma once

// What the JSON of a Zarr array or group says, in one form for versions 2 and 3.

#include <map>
#include <optional>

#include "core/array.hpp"
#include "formats/zarr/codec_chain.hpp"

namespace assay::zarr {

struct Sharding {
  Shape shape;
  CodecChain index_codecs;
  bool is_index_at_start = false;
  bool is_index_big_endian = false;
};

struct Metadata {
  std::map<std::string, ArrayPtr> attributes;
  /// Unset for a group, and then nothing below counts. Its chunks are the inner ones of any shards.
  std::optional<ArrayInfo> info;
  /// One element as it is stored, or a whole string if they vary in length.
  std::string fill;
  bool has_strings_of_any_length = false;
  /// Empty unless every axis has a name.
  std::vector<std::string> dimensions;
  /// A chunk's name is the prefix and then its indices, with the separator between them all.
  std::string key_prefix;
  char separator = '.';
  /// Axis i of a stored chunk is axis `order[i]` of the array.
  std::vector<std::size_t> order;
  CodecChain codecs;
  std::optional<Sharding> sharding;
  /// Why its values cannot be read, such as a codec that is not known. Empty if they can.
  std::string refusal;
};

/// `text` is that of zarr.json, .zarray or .zgroup. `attributes_text` is that of .zattrs, or empty.
[[nodiscard]] Metadata parse_metadata(std::string_view text, std::string_view attributes_text);

}  // namespace assay::zarr
