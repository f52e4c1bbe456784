#include "core/gather.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "core/derived_array.hpp"
#include "core/strided.hpp"

namespace assay {
namespace {

using Run = IndexMap::Run;

/// Reading this much that is not needed costs about as much as another call.
constexpr std::uint64_t kSkippedBytes = 4 << 10;
constexpr std::uint64_t kClusterBytes = 512 << 10;

void extend_runs(std::vector<Run>& runs, std::uint64_t to, std::uint64_t from) {
  if (!runs.empty() && to == runs.back().to + runs.back().length) {
    Run& last = runs.back();
    const bool ascends = from == last.from + last.length && !last.descends;
    const bool descends = from + last.length == last.from && (last.descends || last.length == 1);
    if (ascends || descends) {
      last.descends = descends;
      ++last.length;
      return;
    }
  }
  runs.push_back({to, from});
}

/// Runs whose sources lie close enough together to be read at once.
struct Cluster {
  std::uint64_t start;
  std::uint64_t extent;
  std::span<const Run> runs;
};

std::vector<Cluster> clusters_of(std::vector<Run>& runs, std::uint64_t widest_gap, std::uint64_t longest) {
  std::ranges::sort(runs, {}, &Run::lowest);
  std::vector<Cluster> clusters;
  for (const Run& run : runs) {
    const std::uint64_t end = run.lowest() + run.length;
    Cluster* last = clusters.empty() ? nullptr : &clusters.back();
    if (last != nullptr && run.lowest() <= last->start + last->extent + widest_gap &&
        end - last->start <= longest) {
      *last = {last->start, end - last->start, {last->runs.data(), last->runs.size() + 1}};
    } else {
      clusters.push_back({run.lowest(), run.length, {&run, 1}});
    }
  }
  return clusters;
}

struct ClusterCopy {
  std::vector<const Cluster*> clusters;
  Strides from_strides;
  Strides to_strides;

  void copy(std::size_t axis, const std::byte* from, std::byte* to) const {
    const auto from_step = static_cast<std::size_t>(from_strides[axis]);
    const auto to_step = static_cast<std::size_t>(to_strides[axis]);
    const bool is_last = axis + 1 == clusters.size();
    for (const Run& run : clusters[axis]->runs) {
      const std::uint64_t first = run.from - clusters[axis]->start;
      if (is_last && !run.descends) {
        std::memcpy(to + run.to * to_step, from + first * from_step, run.length * to_step);
        continue;
      }
      for (std::uint64_t i = 0; i < run.length; ++i) {
        const std::byte* source = from + (run.descends ? first - i : first + i) * from_step;
        std::byte* target = to + (run.to + i) * to_step;
        is_last ? static_cast<void>(std::memcpy(target, source, to_step)) : copy(axis + 1, source, target);
      }
    }
  }
};

}  // namespace

IndexMap::IndexMap(std::vector<std::uint64_t> positions)
    : first_(positions.empty() ? 0 : positions[0]), size_(positions.size()) {
  descends_ = size_ > 1 && positions[1] < first_;
  std::uint64_t i = 0;
  while (i < size_ && positions[i] == (*this)[i]) ++i;
  if (i < size_) listed_ = std::make_shared<const std::vector<std::uint64_t>>(std::move(positions));
}

IndexMap IndexMap::identity(std::uint64_t length) {
  IndexMap map;
  map.size_ = length;
  return map;
}

IndexMap IndexMap::reversal(std::uint64_t length) {
  IndexMap map = identity(length);
  map.descends_ = length > 1;
  map.first_ = length > 1 ? length - 1 : 0;
  return map;
}

std::vector<Run> IndexMap::gathering(std::uint64_t start, std::uint64_t extent) const {
  if (!listed_) return {{0, (*this)[start], extent, descends_}};
  std::vector<Run> runs;
  for (std::uint64_t i = 0; i < extent; ++i) extend_runs(runs, i, (*this)[start + i]);
  return runs;
}

std::vector<Run> IndexMap::scattering(std::uint64_t start, std::uint64_t extent) const {
  std::vector<Run> runs;
  if (listed_) {
    for (std::uint64_t i = 0; i < size_; ++i) {
      if ((*this)[i] - start < extent) extend_runs(runs, (*this)[i] - start, i);
    }
    return runs;
  }
  const std::uint64_t lowest = descends_ ? first_ - (size_ - 1) : first_;
  const std::uint64_t low = std::max(lowest, start);
  const std::uint64_t high = std::min(lowest + size_, start + extent);
  if (low < high)
    runs.push_back({low - start, descends_ ? first_ - low : low - first_, high - low, descends_});
  return runs;
}

void copy_runs(Reader& source, const DataType& type, std::vector<std::vector<Run>> runs, const Shape& extent,
               std::byte* dense) {
  if (runs.empty()) return static_cast<void>(std::memcpy(dense, source.read({}), type.size));
  const std::uint64_t box_bytes = std::max<std::uint64_t>(byte_count(extent, type.size), 1);
  std::vector<std::vector<Cluster>> clusters(runs.size());
  Shape counts(runs.size());
  // Only one axis reads across gaps, since the waste of several would multiply.
  bool may_skip = true;
  for (std::size_t axis = runs.size(); axis-- > 0;) {
    const std::uint64_t slice_bytes = std::max<std::uint64_t>(box_bytes / extent[axis], 1);
    const bool skips = runs[axis].size() > 1 && std::exchange(may_skip, false);
    clusters[axis] = clusters_of(runs[axis], skips ? kSkippedBytes / slice_bytes : 0,
                                 std::max(extent[axis], kClusterBytes / slice_bytes));
    counts[axis] = clusters[axis].size();
  }
  const std::uint64_t reads = element_count(counts);
  if (reads > 1 && type.has_pointers()) throw BoxTooLarge();
  ClusterCopy part{std::vector<const Cluster*>(runs.size()), {}, row_major_strides(extent, type.size)};
  Box box = whole(extent);
  for (std::uint64_t read = 0; read < reads; ++read) {
    const Shape chosen = coordinates_of(read, counts);
    for (std::size_t axis = 0; axis < runs.size(); ++axis) {
      part.clusters[axis] = &clusters[axis][chosen[axis]];
      box.start[axis] = part.clusters[axis]->start;
      box.extent[axis] = part.clusters[axis]->extent;
    }
    part.from_strides = row_major_strides(box.extent, type.size);
    part.copy(0, source.read(box), dense);
  }
}

ArrayPtr gathered(const ArrayPtr& array, const std::vector<IndexMap>& maps) {
  ArrayInfo info = array->info();
  bool is_unchanged = true;
  for (std::size_t axis = 0; axis < maps.size(); ++axis) {
    is_unchanged = is_unchanged && maps[axis].is_identity(info.shape[axis]);
    info.shape[axis] = maps[axis].size();
  }
  if (is_unchanged) return array;
  const ArrayPtr values =
      derived(info, {array}, [maps, type = info.type](const Box& box, const auto& inputs, Buffer& buffer) {
        std::vector<std::vector<Run>> runs;
        runs.reserve(maps.size());
        for (std::size_t axis = 0; axis < maps.size(); ++axis)
          runs.push_back(maps[axis].gathering(box.start[axis], box.extent[axis]));
        std::byte* dense = buffer.reserve(byte_count(box.extent, type.size));
        copy_runs(*inputs[0], type, std::move(runs), box.extent, dense);
        return dense;
      });
  return located(in_place_of(array, in_chunks(values, info.chunk)), [array, maps](Shape index) {
    for (std::size_t axis = 0; axis < maps.size(); ++axis) index[axis] = maps[axis][index[axis]];
    return array->locate(std::move(index));
  });
}

}  // namespace assay
