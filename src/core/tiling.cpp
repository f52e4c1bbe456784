#include "core/tiling.hpp"

#include <algorithm>
#include <numeric>

namespace assay {
namespace {

/// Cuts `region` at the middle face of `candidates` until every box that meets a part covers it.
void examine(const Box& region, const std::vector<Box>& boxes, const std::vector<std::size_t>& candidates,
             const std::function<void(const Box&)>& on_gap, Tiling& tiling) {
  std::vector<std::size_t> meeting;
  std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(meeting),
               [&](std::size_t i) { return overlap(boxes[i], region); });
  for (std::size_t axis = 0; axis < region.start.size(); ++axis) {
    std::vector<std::uint64_t> faces;
    for (const std::size_t i : meeting) {
      for (const std::uint64_t face : {boxes[i].start[axis], end_of(boxes[i], axis)}) {
        if (face > region.start[axis] && face < end_of(region, axis)) faces.push_back(face);
      }
    }
    if (faces.empty()) continue;
    const auto middle = faces.begin() + std::ssize(faces) / 2;
    std::nth_element(faces.begin(), middle, faces.end());
    const auto [low, high] = cut(region, axis, *middle);
    examine(low, boxes, meeting, on_gap, tiling);
    return examine(high, boxes, meeting, on_gap, tiling);
  }

  if (meeting.empty()) {
    if (on_gap) on_gap(region);
    tiling.uncovered_cells += element_count(region.extent);
    tiling.first_gap = std::min(tiling.first_gap.value_or(region.start), region.start);
  } else if (meeting.size() > 1) {
    tiling.overlapped_cells += element_count(region.extent);
    if (!tiling.first_overlap || region.start < tiling.first_overlap->cell)
      tiling.first_overlap = {region.start, {meeting[0], meeting[1]}};
  }
}

}  // namespace

Tiling check_tiling(const Shape& shape, const std::vector<Box>& boxes,
                    const std::function<void(const Box&)>& on_gap) {
  std::vector<std::size_t> all(boxes.size());
  std::iota(all.begin(), all.end(), 0);
  Tiling tiling;
  if (element_count(shape) > 0) examine(whole(shape), boxes, all, on_gap, tiling);
  return tiling;
}

}  // namespace assay
