#include "align/row_sort.hpp"

#include <algorithm>
#include <queue>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/scratch.hpp"

namespace assay {
namespace {

/// A record is an id, the position of its row, and then the row if that is carried along.
constexpr std::size_t kHeadBytes = sizeof(RowId) + sizeof(std::uint64_t);
constexpr std::uint64_t kBlockBytes = 256 << 10;
constexpr std::uint64_t kLeastMemoryBytes = 256 << 10;

RowId id_in(const DataType& type, const std::byte* element) {
  if (!type.number.is_float()) {
    const WideInteger integer = integer_in(type, element);
    return integer.negative ? -static_cast<RowId>(integer.magnitude) : static_cast<RowId>(integer.magnitude);
  }
  std::array<std::byte, sizeof(Quad)> bytes{};
  copy_numbers(1, type.number.size, type.big_endian, element, 0, bytes.data(), 0);
  const Quad value = decode_real(type.number, bytes.data());
  if (!(value > -0x1p100 && value < 0x1p100) || static_cast<Quad>(static_cast<RowId>(value)) != value)
    fail("the id {} is not a whole number", static_cast<double>(value));
  return static_cast<RowId>(value);
}

/// Reads some whole rows into dense memory, a chunk or a block at a time.
void read_rows(const Array& array, Reader& reader, std::uint64_t first, std::uint64_t count,
               std::byte* dense) {
  const ArrayInfo& info = array.info();
  const std::size_t size = info.type.size;
  Box rows = whole(info.shape);
  rows.start[0] = first;
  rows.extent[0] = count;
  const Strides strides = row_major_strides(rows.extent, size);
  const Grid blocks = Grid::aligned(rows, grow(info.chunk.empty() ? Shape(info.shape.size(), 1) : info.chunk,
                                               info.shape, divide_up(kBlockBytes, size), info.order));
  for (std::uint64_t i = 0; i < blocks.size(); ++i) {
    const Box block = blocks[i];
    copy_box(block.extent, size, reader.read(block), row_major_strides(block.extent, size),
             dense + offset_of(block.start, rows.start, strides), strides);
  }
}

/// Fetches each row from where it is stored.
ArrayPtr row_by_row(const ArrayPtr& array, const ArrayPtr& positions) {
  const DataType& type = array->info().type;
  return derived(
      {type, array->info().shape}, {array, positions},
      [size = type.size, pointers = type.has_pointers()](const Box& box, const auto& inputs, Buffer& buffer) {
        // What a row points to is gone once the next is read.
        if (pointers && box.extent[0] > 1) throw BoxTooLarge();
        const std::byte* stored_at = inputs[1]->read({{box.start[0]}, {box.extent[0]}});
        std::byte* dense = buffer.reserve(byte_count(box.extent, size));
        Box row = box;
        row.extent[0] = 1;
        const std::size_t row_bytes = byte_count(row.extent, size);
        for (std::uint64_t i = 0; i < box.extent[0]; ++i) {
          row.start[0] = load<std::uint64_t>(stored_at + i * sizeof(std::uint64_t));
          std::memcpy(dense + i * row_bytes, inputs[0]->read(row), row_bytes);
        }
        return dense;
      });
}

/// Sorts as many rows as fit in memory at a time, and then merges those sorted runs in one pass. Each record
/// has a row's id and stored position, and its values too if they are small, which saves a seek for each row
/// later. Equal ids end up next to each other, so comparing neighbours finds every repeat.
class Sort {
 public:
  Sort(const ArrayPtr& array, const Array& ids, std::uint64_t memory_bytes)
      : array_(array),
        ids_(ids),
        memory_bytes_(std::max(memory_bytes, kLeastMemoryBytes) / 2),
        rows_(array->info().shape[0]) {
    const DataType& type = array->info().type;
    const std::uint64_t row_bytes = byte_count(array->info().shape, type.size) / rows_;
    carried_bytes_ = type.has_pointers() || row_bytes > memory_bytes_ / 16 ? 0 : row_bytes;
    record_bytes_ = kHeadBytes + carried_bytes_;
    run_rows_ = std::min(rows_, memory_bytes_ / (sizeof(Entry) + ids.info().type.size + carried_bytes_));
  }

  SortedRows run() {
    Segment records = sorted_runs();
    if (run_rows_ < rows_) records = merged(records);
    const auto column = [&](const ArrayInfo& info, std::uint64_t offset) {
      const std::uint64_t size_bytes = byte_count(info.shape, info.type.size);
      return std::make_shared<FlatArray>(
          info, std::vector<Segment>{{records.file, offset, size_bytes, size_bytes / rows_, record_bytes_}});
    };
    SortedRows sorted{column({number_type(integer_format(true, sizeof(RowId))), {rows_}}, 0),
                      column({data_type_of(ElementType::U64), {rows_}}, sizeof(RowId))};
    sorted.values = carried_bytes_ > 0 ? column({array_->info().type, array_->info().shape}, kHeadBytes)
                                       : row_by_row(array_, sorted.positions);
    return sorted;
  }

 private:
  struct Entry {
    RowId id;
    std::uint64_t position;
  };

  [[nodiscard]] Scratch scratch() const {
    return {byte_count({rows_}, record_bytes_), run_rows_ < rows_ ? 0 : memory_bytes_};
  }

  static void check_distinct(std::optional<RowId>& last, RowId id) {
    if (last == id) fail("the id {} is on more than one row", id);
    last = id;
  }

  Segment sorted_runs() {
    Scratch runs = scratch();
    const std::unique_ptr<Reader> id_reader = ids_.reader(0);
    const std::unique_ptr<Reader> row_reader = array_->reader(0);
    const DataType& id_type = ids_.info().type;
    std::vector<Entry> entries;
    Buffer ids;
    Buffer rows;
    for (std::uint64_t first = 0; first < rows_; first += run_rows_) {
      entries.resize(std::min(run_rows_, rows_ - first));
      read_rows(ids_, *id_reader, first, entries.size(), ids.reserve(entries.size() * id_type.size));
      if (carried_bytes_ > 0)
        read_rows(*array_, *row_reader, first, entries.size(), rows.reserve(entries.size() * carried_bytes_));
      for (std::size_t i = 0; i < entries.size(); ++i)
        entries[i] = {id_in(id_type, ids.data() + i * id_type.size), first + i};
      std::sort(entries.begin(), entries.end(),
                [](const Entry& one, const Entry& other) { return one.id < other.id; });
      std::optional<RowId> last;
      for (const Entry& entry : entries) {
        check_distinct(last, entry.id);
        runs.append(std::as_bytes(std::span(&entry, 1)).first(kHeadBytes));
        runs.append({rows.data() + (entry.position - first) * carried_bytes_, carried_bytes_});
      }
    }
    return runs.finish();
  }

  [[nodiscard]] Segment merged(const Segment& runs) const {
    struct SortedRun {
      std::uint64_t next_row;
      std::uint64_t end_row;
      std::vector<std::byte> window = {};
      std::size_t used_bytes = 0;
    };
    std::vector<SortedRun> cursors;
    for (std::uint64_t first = 0; first < rows_; first += run_rows_)
      cursors.push_back({first, std::min(first + run_rows_, rows_)});
    const std::uint64_t window_rows =
        divide_up(std::min(memory_bytes_ / cursors.size() + 1, kBlockBytes), record_bytes_);
    std::priority_queue<std::pair<RowId, SortedRun*>, std::vector<std::pair<RowId, SortedRun*>>,
                        std::greater<>>
        heads;
    const auto offer = [&](SortedRun& run) {
      if (run.used_bytes == run.window.size()) {
        const std::uint64_t count = std::min(window_rows, run.end_row - run.next_row);
        if (count == 0) return;
        run.window.resize(count * record_bytes_);
        runs.file->read(run.next_row * record_bytes_, run.window);
        run.next_row += count;
        run.used_bytes = 0;
      }
      heads.emplace(load<RowId>(&run.window[run.used_bytes]), &run);
    };
    std::for_each(cursors.begin(), cursors.end(), offer);
    Scratch all = scratch();
    for (std::optional<RowId> last; !heads.empty();) {
      const auto [id, run] = heads.top();
      heads.pop();
      check_distinct(last, id);
      all.append({&run->window[run->used_bytes], record_bytes_});
      run->used_bytes += record_bytes_;
      offer(*run);
    }
    return all.finish();
  }

  const ArrayPtr& array_;
  const Array& ids_;
  /// For a run, and as much again for the result.
  std::uint64_t memory_bytes_;
  std::uint64_t rows_;
  std::uint64_t carried_bytes_;
  std::uint64_t record_bytes_;
  std::uint64_t run_rows_;
};

}  // namespace

SortedRows sort_rows(const ArrayPtr& array, const Array& ids, std::uint64_t memory_bytes) {
  array->prepare(memory_bytes / 4);
  ids.prepare(memory_bytes / 4);
  const bool unpacks = array->needs_preparing() || ids.needs_preparing();
  return Sort(array, ids, unpacks ? memory_bytes / 2 : memory_bytes).run();
}

}  // namespace assay
