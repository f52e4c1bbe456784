#pragma once

// Reading an array with the positions along its axes in another order, or with only some of them.

#include <memory>
#include <vector>

#include "core/array.hpp"

namespace assay {

/// A sequence of positions along an axis. Those that only count up or down take no memory.
class IndexMap {
 public:
  /// A stretch of an output that comes from consecutive positions of a source.
  struct Run {
    std::uint64_t to;
    /// Where its first element comes from.
    std::uint64_t from;
    std::uint64_t length = 1;
    bool descends = false;

    [[nodiscard]] std::uint64_t lowest() const { return descends ? from - (length - 1) : from; }
  };

  IndexMap() = default;
  explicit IndexMap(std::vector<std::uint64_t> positions);
  [[nodiscard]] static IndexMap identity(std::uint64_t length);
  [[nodiscard]] static IndexMap reversal(std::uint64_t length);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t operator[](std::uint64_t i) const {
    return listed_ ? (*listed_)[i] : descends_ ? first_ - i : first_ + i;
  }
  [[nodiscard]] bool is_identity(std::uint64_t length) const {
    return !listed_ && !descends_ && first_ == 0 && size_ == length;
  }
  /// Whether it counts up or down without a gap.
  [[nodiscard]] bool is_range() const { return !listed_; }

  /// Fills a stretch of an output whose element i comes from the position `(*this)[i]`.
  [[nodiscard]] std::vector<Run> gathering(std::uint64_t start, std::uint64_t extent) const;
  /// Fills what it can of such a stretch if the source's element i goes to the position `(*this)[i]`.
  [[nodiscard]] std::vector<Run> scattering(std::uint64_t start, std::uint64_t extent) const;

 private:
  std::uint64_t first_ = 0;
  std::uint64_t size_ = 0;
  bool descends_ = false;
  std::shared_ptr<const std::vector<std::uint64_t>> listed_;
};

/// Copies into a dense box of `extent` the elements that the runs of each axis pick. For a type with
/// pointers, it throws `BoxTooLarge` if that takes more than one read.
void copy_runs(Reader& source, const DataType& type, std::vector<std::vector<IndexMap::Run>> runs,
               const Shape& extent, std::byte* dense);

/// Element (i, j, ...) is the array's (maps[0][i], maps[1][j], ...), and is located as that one.
[[nodiscard]] ArrayPtr gathered(const ArrayPtr& array, const std::vector<IndexMap>& maps);

}  // namespace assay
