#pragma once

#include <vector>

#include "core/array.hpp"
#include "core/file.hpp"

namespace assay {

/// A stretch of a file.
struct Segment {
  std::shared_ptr<const File> file;
  std::uint64_t offset;
  std::uint64_t size_bytes;
};

/// An array whose elements lie end to end, in `info.order`, over one or more segments.
/// All threads read it at once, straight into their own buffers.
class FlatArray : public Array {
 public:
  /// Throws if the segments hold fewer bytes than the array.
  FlatArray(ArrayInfo info, std::vector<Segment> segments);

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override;

 private:
  class BoxReader;

  std::vector<Segment> segments_;
};

}  // namespace assay
