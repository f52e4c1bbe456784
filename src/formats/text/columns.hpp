#pragma once

// Keeps the cells of a table once they are parsed, so that each column can be read by itself.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/scratch.hpp"
#include "formats/text/column_type.hpp"

namespace assay::text {

/// The cells of a larger file go to the temporary folder.
inline constexpr std::uint64_t kInMemoryFileBytes = 256 << 10;

class Columns : public std::enable_shared_from_this<Columns> {
 public:
  Columns(std::size_t count, std::uint64_t file_bytes);

  /// It takes a cell for each column.
  void add_row(std::span<const Word> cells, std::uint64_t line);
  void finish();

  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  /// Why it cannot be told which numbers the commas or points in cells mean. Empty if it can.
  [[nodiscard]] std::string ambiguity(char delimiter) const;
  /// After `finish`. Its cells are located by their lines.
  [[nodiscard]] ArrayPtr array(std::size_t column) const;

 private:
  /// A wide number and a word are kept as text.
  enum class Stored : std::uint8_t { Empty, Integer, Real, WideInteger, WideReal, Word };

  /// The numbers that have a comma, or those that have a point.
  struct Marked {
    /// The first, with its line. Empty if there is none.
    std::string example;
    /// Whether any could not be thousands, as "1,234" could.
    bool proves_decimals = false;
  };

  struct Column {
    std::vector<std::uint64_t> values;
    std::vector<Stored> kinds;
    /// A bit for each kind that occurs.
    unsigned seen = 0;
    std::size_t word_bytes = 0;
    Marked commas;
    Marked points;

    [[nodiscard]] ColumnType type() const;
  };

  void add(Column& column, const Word& cell, std::uint64_t line);
  void flush();
  [[nodiscard]] ArrayPtr values(std::size_t column) const;
  void read(std::size_t column, const Box& box, const ColumnType& type, std::size_t size,
            std::byte* dense) const;

  /// The last has the lines' numbers.
  std::vector<Column> columns_;
  /// Rows are written in batches, column by column.
  std::uint64_t batch_rows_;
  std::uint64_t rows_ = 0;
  Scratch cells_;
  Scratch texts_;
  std::uint64_t text_bytes_ = 0;
  std::shared_ptr<const File> cell_file_;
  std::shared_ptr<const File> text_file_;
};

}  // namespace assay::text
