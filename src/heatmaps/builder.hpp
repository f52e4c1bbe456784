#pragma once

#include <assay/report.hpp>
#include <memory>
#include <optional>
#include <span>

#include "blocks/sweep.hpp"
#include "compare/tolerance.hpp"
#include "compare/type_pairing.hpp"
#include "core/pictures.hpp"
#include "core/ranks.hpp"

// Builds the heat maps of a failed array: a shrunken overview, a close-up of the worst element, a histogram
// of the errors and a list of the worst values. This takes one more pass over the array.
namespace assay {

/// What to draw of a failed array.
struct HeatMapRequest {
  /// Among those of its `TypePairing`.
  std::size_t field = 0;
  Tolerance tolerance;
  /// The flat index of the worst element.
  std::uint64_t focus = 0;
};

/// Unset unless several numbers were compared, and fail. The entry's indices must be those of the arrays as
/// they were compared.
[[nodiscard]] std::optional<HeatMapRequest> heat_map_request(const ArrayReport& entry,
                                                             const TypePairing& pairing, const Shape& shape);

/// Makes the pictures of one array from any number of disjoint parts. They come out the same however the
/// parts are cut, and whichever threads and ranks add them.
class HeatMapBuilder {
 public:
  /// `pairing` must outlive it. It takes at most an eightieth of `memory_bytes`, and leaves pictures of an
  /// eighth of that.
  HeatMapBuilder(const TypePairing& pairing, const Shape& shape, const HeatMapRequest& request,
                 std::uint64_t memory_bytes);
  ~HeatMapBuilder();

  /// The arrays' first element lies at `start`, which is empty for the origin. With `rows`, row i of the
  /// arrays is row `rows[i]` of the whole, and these ascend.
  void add(const Pair<const Array*>& arrays, const Box& region, const Resources& resources,
           const Shape& start = {}, std::span<const std::uint64_t> rows = {});
  /// Shows the reference on both sides, wherever no other part says more.
  void add_unseen(const Array& reference, const Box& region, const Resources& resources);

  /// Collective. Rank 0 gets the pictures of all ranks' parts, and the others null.
  [[nodiscard]] std::shared_ptr<Pictures> finish(const Ranks& ranks);

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace assay
