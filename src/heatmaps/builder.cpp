#include "heatmaps/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "compare/value.hpp"
#include "heatmaps/error_statistics.hpp"
#include "heatmaps/raster_builder.hpp"

namespace assay {
namespace {

using namespace heatmaps;
using Level = ElementScore::Level;

constexpr std::size_t kElementsAtOnce = ElementResults::kMaxCount;
/// Of one field in one element.
constexpr std::size_t kMaxItems = 1024;
constexpr std::uint64_t kMemoryPerCell = 2560;
constexpr std::uint64_t kLeastCells = 1024;
/// A page's pictures then fit in what `Scheduler` keeps back from the budget.
constexpr std::uint64_t kMostCells = 102'400;
/// No more than the page has pixels for.
constexpr std::uint64_t kCellsAlongLine = 1000;
constexpr std::uint64_t kCellsAlongMap = 320;
constexpr std::uint64_t kCellsAlongNarrowMap = 128;
/// Along each axis of a close-up, by the number of axes that are longer than 1. Beyond these it is 2.
constexpr std::array<std::uint64_t, 8> kCloseUpSide{1, 121, 33, 15, 7, 5, 3, 3};
constexpr std::uint64_t kMostCloseUpCells = 4096;

/// Where one of a field's values lies in an element.
struct Item {
  Pair<std::size_t> offsets{};
  std::string member;
};

/// Stops soon after `kMaxItems`. Variable-length members have none.
void find_items(const TypePairing::Node& node, std::size_t field, const Item& at, std::vector<Item>& items) {
  const DataType& type = *node.reference;
  if (type.kind == DataType::Kind::Compound) {
    for (const TypePairing::Node& member : node.children) {
      find_items(
          member, field,
          {{at.offsets[0] + member.reference->member_offset, at.offsets[1] + member.candidate->member_offset},
           at.member + (at.member.empty() ? "" : ".") + member.reference->member_name},
          items);
    }
  } else if (type.kind == DataType::Kind::Array && !node.children.empty()) {
    const TypePairing::Node& item = node.children[0];
    const std::size_t before = items.size();
    for (std::uint64_t i = 0; i < element_count(type.shape) && items.size() <= kMaxItems; ++i) {
      std::string place;
      for (const std::uint64_t coordinate : coordinates_of(i, type.shape))
        place += (place.empty() ? "" : ",") + std::to_string(coordinate);
      find_items(item, field,
                 {{at.offsets[0] + i * item.reference->size, at.offsets[1] + i * item.candidate->size},
                  fmt::format("{}[{}]", at.member, place)},
                 items);
      if (items.size() == before) break;
    }
  } else if (type.kind != DataType::Kind::Array && type.kind != DataType::Kind::Sequence &&
             node.field == field) {
    items.push_back(at);
  }
}

std::vector<Item> items_of(const TypePairing& pairing, std::size_t field) {
  std::vector<Item> items;
  for (const TypePairing::Node& root : pairing.roots()) find_items(root, field, {}, items);
  return items;
}

bool can_draw(const TypePairing& pairing, std::size_t number) {
  const Field& field = pairing.fields()[number];
  if (!field.takes_limits() && field.method != Field::Method::Codes) return false;
  const std::size_t items = items_of(pairing, number).size();
  return items > 0 && items <= kMaxItems &&
         std::max(field.reference->size, field.candidate->size) <= WorstValue::kMaxBytes;
}

std::size_t long_axes(const Shape& shape) {
  return static_cast<std::size_t>(
      std::count_if(shape.begin(), shape.end(), [](std::uint64_t length) { return length > 1; }));
}

Shape overview_cell(const Shape& shape, std::uint64_t memory_bytes) {
  const std::size_t axes = long_axes(shape);
  Shape cell = cell_for(shape, std::clamp(memory_bytes / kMemoryPerCell, kLeastCells, kMostCells),
                        axes == 1 ? kCellsAlongLine : kCellsAlongMap);
  // Square cells keep a plane's proportions, as far as that leaves its short side enough of them.
  const std::uint64_t side = *std::max_element(cell.begin(), cell.end());
  for (std::size_t axis = 0; axes == 2 && axis < cell.size(); ++axis)
    cell[axis] = std::max(cell[axis], std::min(side, divide_up(shape[axis], kCellsAlongNarrowMap)));
  return cell;
}

Box box_around(const Shape& focus, const Shape& shape) {
  const std::size_t axes = long_axes(shape);
  const std::uint64_t side = axes < kCloseUpSide.size() ? kCloseUpSide[axes] : 2;
  Box box = whole(shape);
  std::uint64_t cells = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    box.extent[axis] = std::min({side, shape[axis], kMostCloseUpCells / cells});
    cells *= box.extent[axis];
    box.start[axis] =
        std::min(focus[axis] - std::min(focus[axis], box.extent[axis] / 2), shape[axis] - box.extent[axis]);
  }
  return box;
}

/// Folds `values` of all ranks into rank 0's by `merge(own, other)`, through little memory.
template <class T, class Merge>
void fold_into_root(const Ranks& ranks, std::span<T> values, Merge merge) {
  std::array<T, std::max<std::size_t>(1, (32 << 10) / sizeof(T))> others;
  for (unsigned step = 1; step < ranks.size() && ranks.rank() % step == 0; step *= 2) {
    const bool sends = ranks.rank() % (2 * step) != 0;
    if (!sends && ranks.rank() + step >= ranks.size()) continue;
    for (std::size_t first = 0; first < values.size(); first += others.size()) {
      const std::span own = values.subspan(first, std::min(others.size(), values.size() - first));
      if (sends) {
        ranks.sendrecv(std::as_bytes(own), ranks.rank() - step, {}, 0);
        continue;
      }
      ranks.sendrecv({}, 0, std::as_writable_bytes(std::span(others.data(), own.size())),
                     ranks.rank() + step);
      for (std::size_t i = 0; i < own.size(); ++i) merge(own[i], others[i]);
    }
  }
}

void merge_worst_values(WorstValues& own, const WorstValues& other) {
  for (const WorstValue& value : other.all()) own.offer(value);
}

/// Where the arrays that are swept lie in the whole, and how they are read.
struct Part {
  Pair<const DataType*> types;
  Pair<std::size_t> strides;
  const Shape& start;
  std::span<const std::uint64_t> rows;
  bool unseen;
};

/// What one thread works with.
struct ThreadState {
  ElementScorer scorer;
  SizeCounts counts = {};
  WorstValues worst_values = {};
  std::vector<std::uint64_t> severity = {};
  Pair<RasterBuilder::Updates> updates = {};
};

}  // namespace

std::optional<HeatMapRequest> heat_map_request(const ArrayReport& entry, const TypePairing& pairing,
                                               const Shape& shape) {
  if (entry.verdict != Verdict::Different || !entry.worst || element_count(shape) < 2) return std::nullopt;
  const auto fails = [](const ArrayReport& part) {
    return std::any_of(part.reasons.begin(), part.reasons.end(),
                       [](Reason reason) { return reason == Reason::Values || reason == Reason::Norm; });
  };
  std::optional<HeatMapRequest> request;
  for (std::size_t field = 0; field < pairing.fields().size(); ++field) {
    const std::string& name = pairing.fields()[field].name;
    const auto member = std::find_if(entry.members.begin(), entry.members.end(),
                                     [&](const ArrayReport& part) { return part.name == name; });
    const bool is_all = pairing.fields().size() == 1 && name.empty();
    if (!is_all && member == entry.members.end()) continue;
    const ArrayReport& part = is_all ? entry : *member;
    if (!fails(part) || !part.worst || !can_draw(pairing, field)) continue;
    if (request && part.worst->member != entry.worst->member) continue;
    request = {field, tolerance_for(part.limits, part.errors ? part.errors->max_reference : 0),
               flat_index(part.worst->index, shape)};
  }
  return request;
}

class HeatMapBuilder::Impl {
 public:
  Impl(const TypePairing& pairing, const Shape& shape, const HeatMapRequest& request,
       std::uint64_t memory_bytes)
      : field_(pairing.fields()[request.field]),
        items_(items_of(pairing, request.field)),
        shape_(shape),
        focus_(coordinates_of(request.focus, shape)),
        tolerance_(request.tolerance),
        of_limit_(std::isfinite(static_cast<double>(tolerance_.floor)) &&
                  (tolerance_.has_bound() || tolerance_.ulp.value_or(0) > 0)) {
    const Shape cell = overview_cell(shape, memory_bytes);
    rasters_.emplace_back(whole(shape), cell);
    const Box near = box_around(focus_, shape);
    if (element_count(cell) > 1 || element_count(shape) > 4 * element_count(near.extent))
      rasters_.emplace_back(near, Shape(shape.size(), 1));
  }

  void add(const Pair<const Array*>& arrays, const Box& region, const Resources& resources,
           const Shape& start, std::span<const std::uint64_t> rows, bool unseen) {
    const Part part{{field_.reference, unseen ? field_.reference : field_.candidate},
                    {arrays[0]->info().type.size, arrays[1]->info().type.size},
                    start,
                    rows,
                    unseen};
    std::vector<std::unique_ptr<ThreadState>> states(resources.workers.count());
    ShownElement unwritten;
    sweep(arrays, region, resources, [&](const BlockPair& block) {
      std::unique_ptr<ThreadState>& state = states[block.worker];
      if (!state) state = std::make_unique<ThreadState>(ThreadState{ElementScorer(part.types, tolerance_)});
      const std::uint64_t count = element_count(block.box.extent);
      for (std::size_t item = 0; item < items_.size(); ++item) {
        for (std::uint64_t first = 0; first < count; first += kElementsAtOnce)
          add_elements(part, block, item, first, std::min<std::uint64_t>(kElementsAtOnce, count - first),
                       *state);
        if (block.copies > 1) unwritten.keep_worse(state->updates[0].at(0).second);
      }
    });
    for (const auto& state : states) {
      if (!state) continue;
      counts_.merge(state->counts);
      merge_worst_values(worst_values_, state->worst_values);
    }
    if (unwritten.severity == 0) return;
    for (RasterBuilder& raster : rasters_) raster.fill_blanks(region, unwritten);
  }

  std::shared_ptr<Pictures> finish(const Ranks& ranks) {
    for (RasterBuilder& raster : rasters_)
      fold_into_root(ranks, raster.shown_elements(),
                     [](ShownElement& own, const ShownElement& other) { own.keep_worse(other); });
    fold_into_root(ranks, std::span(&counts_, 1),
                   [](SizeCounts& own, const SizeCounts& other) { own.merge(other); });
    fold_into_root(ranks, std::span(&worst_values_, 1), merge_worst_values);
    if (!ranks.is_root()) return nullptr;

    auto pictures = std::make_shared<Pictures>();
    pictures->overview = rasters_[0].finish();
    if (rasters_.size() > 1) pictures->close_up = rasters_[1].finish();
    pictures->focus = focus_;
    pictures->member = field_.name;
    pictures->complex = field_.reference->kind == DataType::Kind::Complex;
    pictures->histogram = counts_.histogram(of_limit_, element_count(shape_) * items_.size());
    const Level least = std::clamp(worst_values_.all()[0].scored.level, Level::Passing, Level::Failing);
    for (const WorstValue& value : worst_values_.all()) {
      if (value.scored.level >= least) pictures->worst.push_back(described(value));
    }
    return pictures;
  }

 private:
  /// One item of `count` elements, from position `first` in the block on.
  void add_elements(const Part& part, const BlockPair& block, std::size_t item, std::uint64_t first,
                    std::size_t count, ThreadState& state) {
    const Pair<std::size_t>& offsets = items_[item].offsets;
    const Pair<const std::byte*> data{block.data[0] + offsets[0] + first * part.strides[0],
                                      block.data[1] + offsets[part.unseen ? 0 : 1] + first * part.strides[1]};
    state.scorer.score(data, part.strides, count);
    state.severity.resize(count);
    const bool differs = set_severities(state, part.unseen, block.copies);

    for (RasterBuilder::Updates& updates : state.updates) updates.clear();
    for_each_run(part, block.box, first, count, [&](const Shape& at, std::size_t begin, std::size_t length) {
      const ElementRow run{at,
                           flat_index(at, shape_),
                           std::span(state.severity).subspan(begin, length),
                           {&state.scorer.values(0)[begin], &state.scorer.values(1)[begin]}};
      for (std::size_t i = 0; i < rasters_.size(); ++i) rasters_[i].collect(run, state.updates[i]);
      for (std::size_t i = begin; differs && i < begin + length; ++i) {
        if (!state.worst_values.might_take(state.scorer[i])) continue;
        WorstValue value{state.scorer[i], run.index + (i - begin), item};
        if (!state.worst_values.takes(value)) continue;
        for (std::size_t side = 0; side < 2; ++side)
          std::memcpy(value.bytes[side].data(), data[side] + i * part.strides[side], part.types[side]->size);
        state.worst_values.offer(value);
      }
    });
    const std::lock_guard lock(mutex_);
    for (std::size_t i = 0; i < rasters_.size(); ++i) rasters_[i].apply(state.updates[i]);
  }

  /// Sets the severity of the values that were just scored, and counts them. True if any differs.
  bool set_severities(ThreadState& state, bool unseen, std::uint64_t copies) const {
    const std::span severity(state.severity);
    std::uint64_t differing = 0;
    for (std::size_t i = 0; i < severity.size(); ++i) {
      ElementScore scored = state.scorer[i];
      if (unseen) scored.level = Level::Unseen;
      severity[i] = ShownElement::severity_of(scored);
      if (scored.level <= Level::Equal) continue;
      state.counts.add(scored.level, of_limit_ ? scored.share : scored.error, copies);
      ++differing;
    }
    if (!unseen) state.counts.add(Level::Equal, 0, (severity.size() - differing) * copies);
    return differing > 0;
  }

  /// Cuts some elements of a box into neighbours along the last axis of the whole, and calls
  /// `visit(coordinates in the whole, position among them, length)`.
  template <class Visit>
  static void for_each_run(const Part& part, const Box& box, std::uint64_t first, std::size_t count,
                           Visit visit) {
    Shape within = coordinates_of(first, box.extent);
    Shape at(within.size());
    const bool scattered = !part.rows.empty() && within.size() == 1;
    for (std::size_t done = 0; done < count;) {
      for (std::size_t axis = 0; axis < at.size(); ++axis)
        at[axis] = box.start[axis] + within[axis] + (part.start.empty() ? 0 : part.start[axis]);
      if (!part.rows.empty()) at[0] = part.rows[box.start[0] + within[0]];
      const std::size_t length = scattered ? 1 : std::min(count - done, box.extent.back() - within.back());
      visit(at, done, length);
      done += length;
      within.back() += length;
      for (std::size_t axis = at.size() - 1; axis > 0 && within[axis] == box.extent[axis]; --axis) {
        within[axis] = 0;
        ++within[axis - 1];
      }
    }
  }

  [[nodiscard]] Worst described(const WorstValue& value) const {
    Worst worst{coordinates_of(value.index, shape_), items_[value.item].member,
                decoded_value(*field_.reference, value.bytes[0].data()),
                decoded_value(*field_.candidate, value.bytes[1].data())};
    tell_apart(worst.reference, worst.candidate);
    const ElementScore& scored = value.scored;
    if (scored.level == Level::Unmatched || !field_.takes_limits()) return worst;
    worst.abs_error = scored.error;
    if (scored.magnitude > 0) worst.rel_error = static_cast<long double>(scored.error) / scored.magnitude;
    return worst;
  }

  const Field& field_;
  std::vector<Item> items_;
  Shape shape_;
  Shape focus_;
  Tolerance tolerance_;
  bool of_limit_;
  std::mutex mutex_;
  /// The overview, then the close-up if there is one.
  std::vector<RasterBuilder> rasters_;
  SizeCounts counts_;
  WorstValues worst_values_;
};

HeatMapBuilder::HeatMapBuilder(const TypePairing& pairing, const Shape& shape, const HeatMapRequest& request,
                               std::uint64_t memory_bytes)
    : impl_(std::make_unique<Impl>(pairing, shape, request, memory_bytes)) {}

HeatMapBuilder::~HeatMapBuilder() = default;

void HeatMapBuilder::add(const Pair<const Array*>& arrays, const Box& region, const Resources& resources,
                         const Shape& start, std::span<const std::uint64_t> rows) {
  impl_->add(arrays, region, resources, start, rows, /*unseen=*/false);
}

void HeatMapBuilder::add_unseen(const Array& reference, const Box& region, const Resources& resources) {
  impl_->add({&reference, &reference}, region, resources, {}, {}, /*unseen=*/true);
}

std::shared_ptr<Pictures> HeatMapBuilder::finish(const Ranks& ranks) { return impl_->finish(ranks); }

}  // namespace assay
