#include "formats/text/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/text/row.hpp"
#include "formats/text/text.hpp"

namespace assay::text {
namespace {

constexpr std::uint64_t kTitleLines = 4;
constexpr const char* kHowToAvoid = "a rule with table = false compares it word by word";

class TableReader {
 public:
  TableReader(LineReader lines, const Header& header, std::uint64_t file_bytes)
      : lines_(std::move(lines)),
        header_(header),
        table_{std::make_shared<Columns>(header.names.size(), file_bytes)},
        outside_(file_bytes, kInMemoryFileBytes) {}

  std::optional<Table> read() {
    for (Line line; lines_.next(line);) {
      if (line.number == header_.line ||
          (line.number == 1 && line.text == fmt::format("sep={}", header_.delimiter)))
        continue;
      const bool is_comment = comment_in(line.text).has_value();
      const bool may_be_row = !is_comment && line.number >= header_.first_row_line;
      const bool is_split = !is_comment && split(line, may_be_row);
      if (is_split && row_.filled() == 0) continue;
      if (may_be_row && is_split && fits_header()) {
        table_.columns->add_row(row_.cells(), line.number);
        continue;
      }
      if (may_be_row && is_split) note_misfit(line);
      if (!is_comment) ++(may_be_row ? lines_among_rows_ : title_lines_);
      if (lines_among_rows_ > table_.columns->rows() + kMaxLinesAboveTable) return std::nullopt;
      set_line_aside(line, is_split);
    }
    const std::uint64_t rows = table_.columns->rows();
    const bool is_log =
        header_.delimiter == kSpaces ? 2 * lines_among_rows_ >= rows : lines_among_rows_ > rows;
    if (is_log || title_lines_ > std::max(rows, kTitleLines)) return std::nullopt;
    if (const std::string cause = table_.columns->ambiguity(header_.delimiter); !cause.empty())
      fail("{}; {}", cause, kHowToAvoid);
    table_.columns->finish();
    table_.outside = outside_.finish();
    table_.ignored_lines = lines_.ignored();
    return std::move(table_);
  }

 private:
  /// A quoted cell of a row may go on over several lines, which `line` then stands for.
  bool split(Line& line, bool may_be_row) {
    if (row_.split(line.text, header_.delimiter)) return true;
    if (!may_be_row || header_.delimiter == kSpaces) return false;
    joined_ = line.text;
    for (Line more; joined_.size() <= kMaxLineBytes / 2 && lines_.next(more);) {
      joined_.append("\n").append(more.text);
      line.text = joined_;
      if (std::ranges::count(more.text, '"') % 2 == 1 && row_.split(joined_, header_.delimiter)) return true;
    }
    fail("a quotation that starts in line {} never ends; {}", with_commas(line.number), kHowToAvoid);
  }

  [[nodiscard]] bool fits_header() const {
    const std::vector<Word>& cells = row_.cells();
    const std::vector<std::string>& names = header_.names;
    if (cells.size() < names.size() || row_.filled() > names.size()) return false;
    if (header_.delimiter == kSpaces) return 2 * row_.numbers() > header_.numbers;
    const bool repeats_header =
        std::equal(names.begin(), names.end(), cells.begin(),
                   [](const std::string& name, const Word& cell) { return name == cell.text; });
    return !repeats_header;
  }

  void note_misfit(const Line& line) {
    if (!table_.warning.empty() || header_.delimiter == kSpaces || row_.numbers() == 0) return;
    table_.warning =
        fmt::format("line {} has {}, and the header has {}, so it counts as text outside the table",
                    with_commas(line.number), counted(row_.cells().size(), "cell"), header_.names.size());
  }

  /// A spreadsheet quotes a title, and pads it with delimiters.
  void set_line_aside(Line line, bool is_split) {
    if (header_.delimiter != kSpaces)
      line.text = line.text.substr(0, line.text.find_last_not_of(header_.delimiter) + 1);
    if (is_split && row_.filled() == 1) line.text = row_.cells()[0].text;
    line.place = line.number < header_.line ? 0 : table_.columns->rows() + 1;
    const std::string bytes = set_aside(line);
    outside_.append(std::as_bytes(std::span(bytes)));
  }

  LineReader lines_;
  const Header& header_;
  Table table_;
  Scratch outside_;
  Row row_;
  std::string joined_;
  /// Neither counts comments.
  std::uint64_t title_lines_ = 0;
  std::uint64_t lines_among_rows_ = 0;
};

}  // namespace

std::vector<std::string> column_names(const Header& header) {
  std::vector<std::string> names;
  std::set<std::string> taken{kOutsideTable};
  for (const std::string& written : header.names) {
    std::string given = fmt::format("{}", fmt::join(path_components(written), "/"));
    if (given.empty()) given = fmt::format("(column {})", names.size() + 1);
    std::string name = given;
    for (int repeat = 2; !taken.insert(name).second; ++repeat) name = fmt::format("{}#{}", given, repeat);
    names.push_back(std::move(name));
  }
  return names;
}

std::optional<Table> read_table(LineReader lines, const Header& header, std::uint64_t file_bytes) {
  return TableReader(std::move(lines), header, file_bytes).read();
}

}  // namespace assay::text
