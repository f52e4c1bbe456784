#include "explain/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "compare/value.hpp"
#include "explain/pictures_canvas.hpp"
#include "explain/pictures_tally.hpp"

namespace assay {
namespace {

using namespace painting;
using Level = Grade::Level;

constexpr std::size_t kElementsAtOnce = 1024;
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

bool can_paint(const TypePairing& pairing, std::size_t number) {
  const Field& field = pairing.fields()[number];
  if (!field.takes_limits() && field.method != Field::Method::Codes) return false;
  const std::size_t items = items_of(pairing, number).size();
  return items > 0 && items <= kMaxItems &&
         std::max(field.reference->size, field.candidate->size) <= Offender::kMaxBytes;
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

void merge_offenders(Offenders& own, const Offenders& other) {
  for (const Offender& offender : other.all()) own.offer(offender);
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
struct Brush {
  Grader grader;
  SizeCounts counts = {};
  Offenders offenders = {};
  std::vector<std::uint64_t> badness = {};
  Pair<Canvas::Strokes> strokes = {};
};

}  // namespace

std::optional<Motif> motif_of(const ArrayReport& entry, const TypePairing& pairing, const Shape& shape) {
  if (entry.verdict != Verdict::Different || !entry.worst || element_count(shape) < 2) return std::nullopt;
  const auto fails = [](const ArrayReport& part) {
    return std::any_of(part.reasons.begin(), part.reasons.end(),
                       [](Reason reason) { return reason == Reason::Values || reason == Reason::Norm; });
  };
  std::optional<Motif> motif;
  for (std::size_t field = 0; field < pairing.fields().size(); ++field) {
    const std::string& name = pairing.fields()[field].name;
    const auto member = std::find_if(entry.members.begin(), entry.members.end(),
                                     [&](const ArrayReport& part) { return part.name == name; });
    const bool is_all = pairing.fields().size() == 1 && name.empty();
    if (!is_all && member == entry.members.end()) continue;
    const ArrayReport& part = is_all ? entry : *member;
    if (!fails(part) || !part.worst || !can_paint(pairing, field)) continue;
    if (motif && part.worst->member != entry.worst->member) continue;
    motif = {field, tolerance_for(part.limits, part.errors ? part.errors->max_reference : 0),
             flat_index(part.worst->index, shape)};
  }
  return motif;
}

class Painting::Work {
 public:
  Work(const TypePairing& pairing, const Shape& shape, const Motif& motif, std::uint64_t memory_bytes)
      : field_(pairing.fields()[motif.field]),
        items_(items_of(pairing, motif.field)),
        shape_(shape),
        focus_(coordinates_of(motif.focus, shape)),
        tolerance_(motif.tolerance),
        of_limit_(std::isfinite(static_cast<double>(tolerance_.floor)) &&
                  (tolerance_.has_bound() || tolerance_.ulp.value_or(0) > 0)) {
    const Shape cell = overview_cell(shape, memory_bytes);
    canvases_.emplace_back(whole(shape), cell);
    const Box near = box_around(focus_, shape);
    if (element_count(cell) > 1 || element_count(shape) > 4 * element_count(near.extent))
      canvases_.emplace_back(near, Shape(shape.size(), 1));
  }

  void add(const Pair<const Array*>& arrays, const Box& region, const Resources& resources,
           const Shape& start, std::span<const std::uint64_t> rows, bool unseen) {
    const Part part{{field_.reference, unseen ? field_.reference : field_.candidate},
                    {arrays[0]->info().type.size, arrays[1]->info().type.size},
                    start,
                    rows,
                    unseen};
    std::vector<std::unique_ptr<Brush>> brushes(resources.workers.count());
    Speck unwritten;
    sweep(arrays, region, resources, [&](const BlockPair& block) {
      std::unique_ptr<Brush>& brush = brushes[block.worker];
      if (!brush) brush = std::make_unique<Brush>(Brush{Grader(part.types, tolerance_)});
      const std::uint64_t count = element_count(block.box.extent);
      for (std::size_t item = 0; item < items_.size(); ++item) {
        for (std::uint64_t first = 0; first < count; first += kElementsAtOnce)
          paint(part, block, item, first, std::min<std::uint64_t>(kElementsAtOnce, count - first), *brush);
        if (block.copies > 1) unwritten.keep_worse(brush->strokes[0].at(0).second);
      }
    });
    for (const auto& brush : brushes) {
      if (!brush) continue;
      counts_.merge(brush->counts);
      merge_offenders(offenders_, brush->offenders);
    }
    if (unwritten.badness == 0) return;
    for (Canvas& canvas : canvases_) canvas.fill_blanks(region, unwritten);
  }

  std::shared_ptr<Pictures> finish(const Ranks& ranks) {
    for (Canvas& canvas : canvases_)
      fold_into_root(ranks, canvas.specks(), [](Speck& own, const Speck& other) { own.keep_worse(other); });
    fold_into_root(ranks, std::span(&counts_, 1),
                   [](SizeCounts& own, const SizeCounts& other) { own.merge(other); });
    fold_into_root(ranks, std::span(&offenders_, 1), merge_offenders);
    if (!ranks.is_root()) return nullptr;

    auto pictures = std::make_shared<Pictures>();
    pictures->overview = canvases_[0].raster();
    if (canvases_.size() > 1) pictures->close_up = canvases_[1].raster();
    pictures->focus = focus_;
    pictures->member = field_.name;
    pictures->complex = field_.reference->kind == DataType::Kind::Complex;
    pictures->histogram = counts_.histogram(of_limit_, element_count(shape_) * items_.size());
    const Level least = std::clamp(offenders_.all()[0].grade.level, Level::Passing, Level::Failing);
    for (const Offender& offender : offenders_.all()) {
      if (offender.grade.level >= least) pictures->worst.push_back(described(offender));
    }
    return pictures;
  }

 private:
  /// One item of `count` elements, from position `first` in the block on.
  void paint(const Part& part, const BlockPair& block, std::size_t item, std::uint64_t first,
             std::size_t count, Brush& brush) {
    const Pair<std::size_t>& offsets = items_[item].offsets;
    const Pair<const std::byte*> data{block.data[0] + offsets[0] + first * part.strides[0],
                                      block.data[1] + offsets[part.unseen ? 0 : 1] + first * part.strides[1]};
    const bool graded = brush.grader.grade(data, part.strides, count);
    const Grade* grades = brush.grader.grades().data();
    brush.badness.resize(count);
    const bool differs = weigh(brush, graded, part.unseen, block.copies);

    for (Canvas::Strokes& strokes : brush.strokes) strokes.clear();
    for_each_run(part, block.box, first, count, [&](const Shape& at, std::size_t begin, std::size_t length) {
      const SpeckRun run{at,
                         flat_index(at, shape_),
                         std::span(brush.badness).subspan(begin, length),
                         {&brush.grader.values(0)[begin], &brush.grader.values(1)[begin]}};
      for (std::size_t i = 0; i < canvases_.size(); ++i) canvases_[i].sketch(run, brush.strokes[i]);
      for (std::size_t i = begin; differs && i < begin + length; ++i) {
        if (!brush.offenders.might_take(grades[i])) continue;
        Offender offender{grades[i], run.index + (i - begin), item};
        if (!brush.offenders.takes(offender)) continue;
        for (std::size_t side = 0; side < 2; ++side)
          std::memcpy(offender.bytes[side].data(), data[side] + i * part.strides[side],
                      part.types[side]->size);
        brush.offenders.offer(offender);
      }
    });
    const std::lock_guard lock(mutex_);
    for (std::size_t i = 0; i < canvases_.size(); ++i) canvases_[i].apply(brush.strokes[i]);
  }

  /// Sets the badness of the values that were just graded, and counts them. True if any differs.
  bool weigh(Brush& brush, bool graded, bool unseen, std::uint64_t copies) const {
    const std::span badness(brush.badness);
    const Grade* grades = brush.grader.grades().data();
    const double* references = brush.grader.values(0).data();
    std::uint64_t differing = 0;
    if (!graded || unseen) {
      const Level level = unseen ? Level::Unseen : Level::Equal;
      for (std::size_t i = 0; i < badness.size(); ++i)
        badness[i] = Speck::badness_of({level, 0, graded ? grades[i].magnitude : std::abs(references[i])});
    } else {
      for (std::size_t i = 0; i < badness.size(); ++i) {
        badness[i] = Speck::badness_of(grades[i]);
        if (grades[i].level == Level::Equal) continue;
        brush.counts.add(grades[i].level, of_limit_ ? grades[i].share : grades[i].error, copies);
        ++differing;
      }
    }
    if (!unseen) brush.counts.add(Level::Equal, 0, (badness.size() - differing) * copies);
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

  [[nodiscard]] Worst described(const Offender& offender) const {
    Worst worst{coordinates_of(offender.index, shape_), items_[offender.item].member,
                decoded_value(*field_.reference, offender.bytes[0].data()),
                decoded_value(*field_.candidate, offender.bytes[1].data())};
    tell_apart(worst.reference, worst.candidate);
    const Grade& grade = offender.grade;
    if (grade.level == Level::Unmatched || !field_.takes_limits()) return worst;
    worst.abs_error = grade.error;
    if (grade.magnitude > 0) worst.rel_error = static_cast<long double>(grade.error) / grade.magnitude;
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
  std::vector<Canvas> canvases_;
  SizeCounts counts_;
  Offenders offenders_;
};

Painting::Painting(const TypePairing& pairing, const Shape& shape, const Motif& motif,
                   std::uint64_t memory_bytes)
    : work_(std::make_unique<Work>(pairing, shape, motif, memory_bytes)) {}

Painting::~Painting() = default;

void Painting::add(const Pair<const Array*>& arrays, const Box& region, const Resources& resources,
                   const Shape& start, std::span<const std::uint64_t> rows) {
  work_->add(arrays, region, resources, start, rows, /*unseen=*/false);
}

void Painting::add_unseen(const Array& reference, const Box& region, const Resources& resources) {
  work_->add({&reference, &reference}, region, resources, {}, {}, /*unseen=*/true);
}

std::shared_ptr<Pictures> Painting::finish(const Ranks& ranks) { return work_->finish(ranks); }

}  // namespace assay
