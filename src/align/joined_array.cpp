#include "align/joined_array.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <list>

#include "align/coordinates.hpp"
#include "compare/comparer.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"

namespace assay {
namespace {

constexpr std::size_t kOpenParts = 4;
constexpr std::uint64_t kConflictBytes = 512 << 10;

using Runs = std::vector<std::vector<IndexMap::Run>>;

/// Empty if the part has no cell in the box, unless it is a scalar.
Runs runs_in(const ArrayPart& part, const Box& box) {
  Runs runs;
  for (std::size_t axis = 0; axis < part.positions.size(); ++axis) {
    if (runs.emplace_back(part.positions[axis].scattering(box.start[axis], box.extent[axis])).empty())
      return {};
  }
  return runs;
}

/// In the type of the whole.
ArrayPtr open_part(const Joining& joining, const ArrayPart& part) {
  ArrayPtr stored;
  joining.data->with_part(*joining.object, part.file, [&](Source& source) { stored = source.array(); });
  if (!joining.decodes) return stored;
  ArrayInfo info = stored->info();
  const DataType from = std::exchange(info.type, joining.info.type);
  return derived(info, {stored}, [&, from](const Box& box, const auto& inputs, Buffer& buffer) {
    const DataType& to = joining.info.type;
    const std::size_t count = element_count(box.extent);
    Decoder decoder;
    decoder.decode(from, inputs[0]->read(box), from.size, count, /*keep_nan=*/true);
    std::byte* dense = buffer.reserve(count * to.size);
    const std::size_t size = decoder.numbers().element_bytes();
    if (!part.times) copy_numbers(count, size, false, decoder.numbers().data, size, dense, to.size);
    for (std::size_t i = 0; i < count; ++i) {
      dense[(i + 1) * to.size - 1] = static_cast<std::byte>(decoder.is_gap(i));
      if (!part.times) continue;
      const Quad wide = joining.times.value().value_at(part.times->instant(number_at(decoder, i)));
      const auto narrow = static_cast<double>(wide);
      std::memcpy(dense + i * to.size, to.number == kF64 ? static_cast<const void*>(&narrow) : &wide,
                  to.number.size);
    }
    return dense;
  });
}

class JoinedReader : public Reader {
 public:
  JoinedReader(const Joining& joining, std::size_t heap_bytes) : joining_(joining), heap_bytes_(heap_bytes) {}

  const std::byte* read(const Box& box) override {
    const DataType& type = joining_.info.type;
    const std::size_t size_bytes = byte_count(box.extent, type.size);
    std::byte* dense = dense_.reserve(size_bytes);
    if (joining_.decodes) std::memset(dense, 1, size_bytes);
    std::vector<std::pair<std::size_t, Runs>> needed;
    for (std::size_t i = 0; i < joining_.parts.size(); ++i) {
      Runs runs = runs_in(joining_.parts[i], box);
      if (runs.size() != box.extent.size()) continue;
      const bool covers_box = std::ranges::equal(
          runs, box.extent,
          [](const auto& along, std::uint64_t extent) { return along[0].length == extent; });
      needed.emplace_back(i, std::move(runs));
      if (covers_box) break;
    }
    if (needed.size() > kOpenParts && type.has_pointers()) throw BoxTooLarge();
    // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile GCC's views.
    for (auto part = needed.rbegin(); part != needed.rend(); ++part)
      copy_runs(reader_of(part->first), type, std::move(part->second), box.extent, dense);
    return dense;
  }

 private:
  struct OpenPart {
    std::size_t part;
    ArrayPtr array;
    std::unique_ptr<Reader> reader;
  };

  Reader& reader_of(std::size_t part) {
    const auto found = std::ranges::find(open_, part, &OpenPart::part);
    if (found != open_.end()) {
      open_.splice(open_.begin(), open_, found);
    } else {
      if (open_.size() == kOpenParts) open_.pop_back();
      const ArrayPtr array = open_part(joining_, joining_.parts[part]);
      open_.push_front({part, array, array->reader(heap_bytes_)});
    }
    return *open_.front().reader;
  }

  const Joining& joining_;
  std::size_t heap_bytes_;
  Buffer dense_;
  std::list<OpenPart> open_;
};

class JoinedArray : public Array {
 public:
  explicit JoinedArray(std::shared_ptr<const Joining> joining)
      : Array(joining->info), joining_(std::move(joining)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override {
    return std::make_unique<JoinedReader>(*joining_, heap_bytes);
  }

 private:
  std::shared_ptr<const Joining> joining_;
};

/// Cuts the array into classes of cells that lie in the same parts, one axis after another. It calls
/// `visit(parts, cells)` for each class.
template <class Visit>
void for_each_class(const Joining& joining, std::size_t axis, const std::vector<std::uint32_t>& parts,
                    std::uint64_t cells, Visit& visit) {
  if (axis == joining.info.shape.size() || parts.empty()) {
    const Shape rest(joining.info.shape.begin() + static_cast<std::ptrdiff_t>(axis),
                     joining.info.shape.end());
    return visit(parts, cells * element_count(rest));
  }
  const std::uint64_t length = joining.info.shape[axis];
  const auto spans_axis = [&](std::uint32_t part) {
    return joining.parts[part].positions[axis].size() == length;
  };
  if (std::ranges::all_of(parts, spans_axis))
    return for_each_class(joining, axis + 1, parts, cells * length, visit);
  std::vector<std::vector<std::uint32_t>> holders(length);
  for (const std::uint32_t part : parts) {
    const IndexMap& positions = joining.parts[part].positions[axis];
    for (std::uint64_t i = 0; i < positions.size(); ++i) holders[positions[i]].push_back(part);
  }
  std::map<std::vector<std::uint32_t>, std::uint64_t> classes;
  for (std::vector<std::uint32_t>& holding : holders) ++classes[std::move(holding)];
  for (const auto& [holding, count] : classes)
    for_each_class(joining, axis + 1, holding, cells * count, visit);
}

template <class Visit>
void for_each_class(const Joining& joining, Visit visit) {
  std::vector<std::uint32_t> parts;
  while (parts.size() < joining.parts.size()) parts.push_back(static_cast<std::uint32_t>(parts.size()));
  if (joining.info.count() > 0) for_each_class(joining, 0, parts, 1, visit);
}

/// Unset if the part has the values that the whole has.
std::optional<Worst> difference_in(const ArrayPtr& joined, const Joining& joining, const ArrayPart& part) {
  const std::array arrays{gathered(joined, part.positions), open_part(joining, part)};
  const ArrayInfo& info = arrays[1]->info();
  const TypePairing pairing(joining.info.type, info.type);
  const std::vector<Tolerance> exact(pairing.fields().size());
  Comparer comparer(pairing, exact);
  const std::array readers{arrays[0]->reader(SIZE_MAX), arrays[1]->reader(SIZE_MAX)};
  const Grid slices = slices_of(whole(info.shape), info.type.size,
                                info.type.has_pointers() ? info.type.size : kConflictBytes);
  for (std::uint64_t i = 0; i < slices.size(); ++i) {
    comparer.add(slices[i], info.shape, readers[0]->read(slices[i]), readers[1]->read(slices[i]));
    for (const FieldSummary& field : comparer.tallies()) {
      if (field.summary.mismatches == 0) continue;
      Worst worst = field.worst;
      worst.index = coordinates_of(field.summary.worst.index, info.shape);
      for (std::size_t axis = 0; axis < worst.index.size(); ++axis)
        worst.index[axis] = part.positions[axis][worst.index[axis]];
      return worst;
    }
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t count_holes(const Joining& joining) {
  std::uint64_t holes = 0;
  for_each_class(joining, [&](const std::vector<std::uint32_t>& parts, std::uint64_t cells) {
    holes += parts.empty() ? cells : 0;
  });
  return holes;
}

ArrayPtr joined_array(std::shared_ptr<const Joining> joining) {
  const Shape chunk = joining->info.chunk;
  return in_chunks(std::make_shared<JoinedArray>(std::move(joining)), chunk);
}

std::string find_conflict(const std::shared_ptr<const Joining>& joining) {
  std::vector<bool> repeats_cells(joining->parts.size());
  for_each_class(*joining, [&](const std::vector<std::uint32_t>& parts, std::uint64_t /*cells*/) {
    for (std::size_t i = 1; i < parts.size(); ++i) repeats_cells[parts[i]] = true;
  });
  const ArrayPtr joined = std::make_shared<JoinedArray>(joining);
  for (std::size_t i = 0; i < joining->parts.size(); ++i) {
    const std::optional<Worst> worst =
        repeats_cells[i] ? difference_in(joined, *joining, joining->parts[i]) : std::nullopt;
    if (!worst) continue;
    const Box cell{worst->index, Shape(worst->index.size(), 1)};
    const auto first = std::ranges::find_if(joining->parts, [&](const ArrayPart& part) {
      return runs_in(part, cell).size() == cell.start.size();
    });
    return fmt::format("in {}, {} has {}{}, but {} has {}", joining->data->location(),
                       joining->data->name_of(first->file), worst->reference.text,
                       cell.start.empty() ? "" : fmt::format(" at [{}]", fmt::join(cell.start, ",")),
                       joining->data->name_of(joining->parts[i].file), worst->candidate.text);
  }
  return "";
}

}  // namespace assay
