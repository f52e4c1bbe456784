#include "formats/amrex/level.hpp"

#include <algorithm>
#include <cstring>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/flat_array.hpp"
#include "core/text.hpp"
#include "core/tiling.hpp"

namespace assay::amrex {
namespace {

using StoredBox = StoredLevel::StoredBox;

ArrayInfo info_of_level(const StoredLevel& level) {
  constexpr std::uint64_t kMaxChunkCells = 1 << 18;
  ArrayInfo info{level.type, level.shape, false, StorageOrder::RowMajor,
                 grow(Shape(level.shape.size(), 1), level.largest, kMaxChunkCells)};
  if (level.covered_cells == info.count()) return info;
  info.type.coding.marks_holes = true;
  info.type.tag = "not refined";
  ++info.type.size;
  return info;
}

class Component : public Array {
 public:
  Component(std::shared_ptr<const StoredLevel> level, std::size_t number)
      : Array(info_of_level(*level)), level_(std::move(level)), number_(number) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t /*heap_bytes*/) const override {
    return std::make_unique<BoxReader>(*this);
  }
  [[nodiscard]] std::uint64_t stored_elements() const override { return level_->covered_cells; }
  void for_each_stored(const std::function<void(const Box&)>& visit) const override {
    for (const StoredBox& box : level_->boxes) visit(box.cells);
  }

 private:
  class BoxReader : public Reader {
   public:
    explicit BoxReader(const Component& array) : array_(array), level_(*array.level_) {}

    const std::byte* read(const Box& box) override {
      const std::size_t size = array_.info().type.size;
      const std::uint64_t size_bytes = byte_count(box.extent, size);
      std::byte* dense = dense_.reserve(size_bytes);
      if (size > level_.type.size) std::memset(dense, 0, size_bytes);
      for (std::uint64_t mark = level_.type.size; size > level_.type.size && mark < size_bytes; mark += size)
        dense[mark] = std::byte{1};
      const Strides strides = row_major_strides(box.extent, size);
      const std::uint64_t lowest = box.start[0] - std::min(box.start[0], level_.largest[0]);
      for (auto next = std::ranges::lower_bound(
               level_.boxes, lowest, {}, [](const StoredBox& stored) { return stored.cells.start[0]; });
           next != level_.boxes.end() && next->cells.start[0] < end_of(box, 0); ++next) {
        if (!overlap(next->cells, box)) continue;
        const Box part = intersection(next->cells, box);
        copy_from(*next, part, dense + offset_of(part.start, box.start, strides), strides);
      }
      return dense;
    }

   private:
    /// One read takes all from the part's first cell to its last.
    void copy_from(const StoredBox& stored, const Box& part, std::byte* to, const Strides& to_strides) {
      const std::size_t size = level_.type.size;
      const Strides strides = row_major_strides(stored.stored, size);
      const Shape origin(part.start.size(), 0);
      const auto first = static_cast<std::uint64_t>(offset_of(stored.start_in_stored, origin, strides) +
                                                    offset_of(part.start, stored.cells.start, strides));
      const std::uint64_t size_bytes =
          static_cast<std::uint64_t>(offset_of(part.extent, Shape(origin.size(), 1), strides)) + size;
      if (!file_ || file_->path() != stored.path) file_ = File::open(stored.path);
      const std::byte* values = stored_.reserve(size_bytes);
      file_->read(stored.offset + array_.number_ * byte_count(stored.stored, size) + first,
                  {stored_.data(), size_bytes});
      StridedPair pair(part.extent, strides, to_strides, size);
      const StridedPair::Axis row = pair.axes().back();
      const bool has_marks = array_.info().type.size > size;
      pair.for_each_row([&](std::int64_t from, std::int64_t offset) {
        copy_numbers(row.length, size, stored.big_endian, values + from, static_cast<std::size_t>(row.from),
                     to + offset, static_cast<std::size_t>(row.to));
        for (std::uint64_t i = 0; has_marks && i < row.length; ++i)
          (to + offset)[i * static_cast<std::size_t>(row.to) + size] = std::byte{0};
      });
    }

    const Component& array_;
    const StoredLevel& level_;
    std::shared_ptr<const File> file_;
    Buffer stored_;
    Buffer dense_;
  };

  std::shared_ptr<const StoredLevel> level_;
  std::size_t number_;
};

}  // namespace

StoredLevel::StoredLevel(const std::string& folder, const Level& level, const std::vector<Fab>& fabs,
                         std::size_t components)
    : shape(level.domain.extent()), largest(shape.size(), 1) {
  constexpr std::size_t kFabHeaderBytes = 512;
  std::vector<Box> cells;
  std::shared_ptr<const File> file;
  for (const Fab& fab : fabs) {
    cells.push_back(fab.cells.within(level.domain));
    if (const std::string path = folder + "/" + fab.file; !file || file->path() != path)
      file = File::open(path);
    with_file_in_errors(file->path(), [&] {
      if (fab.offset >= file->size())
        fail("is truncated: it ends before the box at byte {}", with_commas(fab.offset));
      const FabLayout layout =
          fab.layout ? *fab.layout
                     : parse_fab_header(file->read_text(fab.offset, kFabHeaderBytes), shape.size());
      if (boxes.empty()) type = number_type(layout.type.number);
      if (layout.components != components || layout.type.size != type.size)
        fail("a box has another precision or number of components than its level");
      const Shape start = fab.cells.within(layout.cells).start;
      const std::uint64_t offset = fab.offset + layout.header_bytes;
      if (byte_count(layout.cells.extent(), byte_count({components}, type.size)) > file->size() - offset)
        fail("is truncated: it ends inside the box at byte {}", with_commas(fab.offset));
      boxes.push_back(
          {cells.back(), file->path(), offset, layout.cells.extent(), start, layout.type.big_endian});
    });
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      largest[axis] = std::max(largest[axis], cells.back().extent[axis]);
  }
  const Tiling tiling = check_tiling(shape, cells);
  if (tiling.first_overlap) fail("has boxes that overlap");
  covered_cells = element_count(shape) - tiling.uncovered_cells;
  std::ranges::sort(boxes, {}, [](const StoredBox& box) -> const Shape& { return box.cells.start; });
}

ArrayPtr component_of(std::shared_ptr<const StoredLevel> level, std::size_t component) {
  return std::make_shared<Component>(std::move(level), component);
}

}  // namespace assay::amrex
