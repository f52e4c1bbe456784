#pragma once

#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "formats/codecs.hpp"
#include "formats/hdf5/library.hpp"

// Undoing a chunk's filters, such as shuffle and gzip, without libhdf5, so that threads can do it at once.

namespace assay::hdf5 {

/// The filters that a dataset's chunks went through, in the order of writing.
class Pipeline {
 public:
  /// Call under the lock.
  explicit Pipeline(hid_t creation_properties);

  [[nodiscard]] bool empty() const { return filters_.empty(); }
  /// Whether `decode` knows every filter.
  [[nodiscard]] bool built_in() const;
  /// Such as "shuffle, gzip".
  [[nodiscard]] std::string names() const;
  /// Equal for pipelines that decode alike.
  [[nodiscard]] std::string signature() const;

  /// Lends libhdf5 the built-in decoders that it lacks. Call under the lock.
  void prepare_library() const;
  /// Throws if libhdf5 lacks one of the filters, naming it. Call under the lock.
  void require_in_library() const;

  /// Checks a checksum that covers the chunk as it is stored, if there is one.
  void verify_stored(Bytes stored, std::uint32_t skipped) const;

  struct Decoded {
    const std::byte* data;
    /// The last step, a shuffle by `element_bytes`, is left to the caller.
    bool shuffled;
  };

  /// Decodes the `stored_bytes` at the start of `stored`, using both buffers. `skipped` has a bit for each
  /// filter that this chunk went without. Needs no lock.
  Decoded decode(Buffer& stored, std::size_t stored_bytes, Buffer& spare, std::uint32_t skipped,
                 std::size_t chunk_bytes, std::size_t element_bytes) const;

 private:
  struct Filter {
    H5Z_filter_t id;
    std::string name;
    std::vector<unsigned> parameters;
  };

  std::vector<Filter> filters_;
};

}  // namespace assay::hdf5
