#include "formats/text/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/derived_array.hpp"
#include "core/text.hpp"
#include "formats/text/lines.hpp"

namespace assay::text {
namespace {

constexpr std::uint64_t kBatchCells = 128 << 10;
constexpr std::uint64_t kCellBytes = 9;
/// A cell that is kept as text has its offset above these bits, and its length in them.
constexpr int kLengthBits = 24;
static_assert(2 * kMaxLineBytes < 1 << kLengthBits);

/// Such as "1,234" or "-12.345".
bool could_be_thousands(std::string_view number, std::size_t mark) {
  const std::size_t sign = is_digit(number[0]) ? 0 : 1;
  return mark > sign && mark - sign <= 3 && number[sign] != '0' && number.size() == mark + 4 &&
         std::ranges::all_of(number.substr(mark + 1), is_digit);
}

/// Reads texts that mostly lie one after the other.
class TextCache {
 public:
  TextCache(const File& file, std::uint64_t size_bytes) : file_(file), size_bytes_(size_bytes) {}

  std::string_view at(std::uint64_t reference) {
    constexpr std::uint64_t kAheadBytes = 16 << 10;
    const std::uint64_t offset = reference >> kLengthBits;
    const std::uint64_t length = reference & ((1U << kLengthBits) - 1);
    if (offset < start_ || offset + length > start_ + bytes_.size()) {
      start_ = offset;
      bytes_.resize(std::min(std::max(length, kAheadBytes), size_bytes_ - offset));
      file_.read(offset, std::as_writable_bytes(std::span(bytes_)));
    }
    return std::string_view(bytes_).substr(offset - start_, length);
  }

 private:
  const File& file_;
  std::uint64_t size_bytes_;
  std::uint64_t start_ = 0;
  std::string bytes_;
};

}  // namespace

Columns::Columns(std::size_t count, std::uint64_t file_bytes)
    : columns_(count + 1),
      batch_rows_(std::min<std::uint64_t>(kBatchCells / count, 16 << 10)),
      cells_(file_bytes, kInMemoryFileBytes),
      texts_(file_bytes, kInMemoryFileBytes) {}

void Columns::add_row(std::span<const Word> cells, std::uint64_t line) {
  for (std::size_t i = 0; i + 1 < columns_.size(); ++i) add(columns_[i], cells[i], line);
  add(columns_.back(), {.kind = Word::Kind::Integer, .value = static_cast<double>(line)}, line);
  if (++rows_ % batch_rows_ == 0) flush();
}

void Columns::add(Column& column, const Word& cell, std::uint64_t line) {
  const bool is_integer = cell.kind == Word::Kind::Integer;
  const Stored kind = !cell.is_number() ? (cell.text.empty() ? Stored::Empty : Stored::Word)
                      : cell.is_wide    ? (is_integer ? Stored::WideInteger : Stored::WideReal)
                                        : (is_integer ? Stored::Integer : Stored::Real);
  column.kinds.push_back(kind);
  column.seen |= 1U << static_cast<unsigned>(kind);
  if (kind >= Stored::WideInteger) {
    column.values.push_back(text_bytes_ << kLengthBits | cell.text.size());
    texts_.append(std::as_bytes(std::span(cell.text)));
    text_bytes_ += cell.text.size();
    if (kind == Stored::Word) column.word_bytes = std::max(column.word_bytes, cell.text.size());
  } else {
    column.values.push_back(std::bit_cast<std::uint64_t>(cell.value));
  }
  if (cell.kind != Word::Kind::Real) return;
  const auto* mark =
      std::ranges::find_if(cell.text, [](char letter) { return letter == '.' || letter == ','; });
  if (mark == cell.text.end()) return;
  Marked& marked = *mark == ',' ? column.commas : column.points;
  if (marked.example.empty()) marked.example = fmt::format("{} in line {}", cell.text, with_commas(line));
  marked.proves_decimals = marked.proves_decimals ||
                           !could_be_thousands(cell.text, static_cast<std::size_t>(mark - cell.text.begin()));
}

void Columns::flush() {
  for (Column& column : columns_) {
    cells_.append(std::as_bytes(std::span(column.values)));
    cells_.append(std::as_bytes(std::span(column.kinds)));
    column.values.clear();
    column.kinds.clear();
  }
}

void Columns::finish() {
  flush();
  for (Column& column : columns_) {
    column.values.shrink_to_fit();
    column.kinds.shrink_to_fit();
  }
  cell_file_ = cells_.finish().file;
  text_file_ = texts_.finish().file;
}

std::string Columns::ambiguity(char delimiter) const {
  const bool has_commas =
      std::ranges::any_of(columns_, [](const Column& one) { return one.commas.proves_decimals; });
  const bool has_points =
      std::ranges::any_of(columns_, [](const Column& one) { return one.points.proves_decimals; });
  for (const Column& column : columns_) {
    const Marked& commas = column.commas;
    const Marked& points = column.points;
    if (!commas.example.empty() && !points.example.empty())
      return fmt::format("one column has both {} and {}, so its decimal mark is ambiguous", commas.example,
                         points.example);
    const bool doubts_comma = !commas.example.empty() && !commas.proves_decimals &&
                              (has_points || (!has_commas && delimiter != ';'));
    const bool doubts_point = !points.example.empty() && !points.proves_decimals && has_commas;
    if (doubts_comma || doubts_point)
      return fmt::format("{} is ambiguous: it may have a decimal mark, or a mark of thousands",
                         (doubts_comma ? commas : points).example);
  }
  return "";
}

ColumnType Columns::Column::type() const {
  const auto has = [&](auto... wanted) {
    return (seen & ((1U << static_cast<unsigned>(wanted)) | ...)) != 0;
  };
  const bool has_integers = has(Stored::Integer, Stored::WideInteger);
  const bool has_reals = has(Stored::Real, Stored::WideReal);
  if (word_bytes > 0 && !has_integers && !has_reals) return {.word_bytes = word_bytes};
  const bool is_wide = has(Stored::WideInteger, Stored::WideReal);
  const bool is_mixed = has_integers && has_reals;
  return {.number = has_reals ? (is_wide ? kF128 : kF64) : integer_format(true, is_wide ? 16 : 8),
          .has_gaps = is_mixed || has(Stored::Empty, Stored::Word),
          .marks_integers = is_mixed,
          .word_bytes = word_bytes};
}

void Columns::read(std::size_t column, const Box& box, const ColumnType& type, std::size_t size,
                   std::byte* dense) const {
  TextCache texts(*text_file_, text_bytes_);
  std::vector<std::uint64_t> values;
  std::vector<Stored> kinds;
  for (std::uint64_t row = box.start[0]; row < end_of(box, 0); row += values.size()) {
    const std::uint64_t first = row / batch_rows_ * batch_rows_;
    const std::uint64_t in_batch = std::min(batch_rows_, rows_ - first);
    const std::uint64_t offset = (first * columns_.size() + column * in_batch) * kCellBytes;
    values.resize(std::min(first + in_batch, end_of(box, 0)) - row);
    kinds.resize(values.size());
    cell_file_->read(offset + (row - first) * sizeof(double), std::as_writable_bytes(std::span(values)));
    cell_file_->read(offset + in_batch * sizeof(double) + (row - first),
                     std::as_writable_bytes(std::span(kinds)));
    for (std::size_t i = 0; i < values.size(); ++i, dense += size) {
      const Stored kind = kinds[i];
      Cell cell{.value = std::bit_cast<double>(values[i])};
      if (kind == Stored::Integer || kind == Stored::WideInteger) cell.kind = Word::Kind::Integer;
      if (kind == Stored::Real || kind == Stored::WideReal) cell.kind = Word::Kind::Real;
      if (kind == Stored::WideInteger || kind == Stored::WideReal)
        cell.wide = wide_value(texts.at(values[i]));
      if (kind == Stored::Word) cell.word = texts.at(values[i]);
      type.store(cell, dense);
    }
  }
}

ArrayPtr Columns::values(std::size_t column) const {
  const ColumnType type = columns_[column].type();
  ArrayInfo info{type.data_type(), {rows_}};
  const std::size_t size = info.type.size;
  return derived(std::move(info), {},
                 [=, all = shared_from_this()](const Box& box, const auto& /*inputs*/, Buffer& buffer) {
                   std::byte* dense = buffer.reserve(box.extent[0] * size);
                   std::memset(dense, 0, box.extent[0] * size);
                   all->read(column, box, type, size, dense);
                   return dense;
                 });
}

ArrayPtr Columns::array(std::size_t column) const {
  return located(values(column), [all = shared_from_this()](const Shape& index) {
    return Location{index, {{{"line", all->values(all->columns_.size() - 1)}, index[0]}}};
  });
}

}  // namespace assay::text
