#include "formats/text/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "formats/text/row.hpp"
#include "formats/text/words.hpp"

namespace assay::text {
namespace {

/// Units, rules and comments may stand between a header and its first row.
constexpr std::size_t kLinesBetween = 4;
constexpr std::size_t kLinesInFirstRow = 20;

using Names = std::vector<std::string>;

struct KeptLine {
  std::string text;
  std::uint64_t number;
};

bool is_letter(char letter) {
  return ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || (letter & 0x80) != 0;
}

/// As in a namelist. "u(x=0)" is a name.
bool assigns(std::string_view cell) { return cell.find('=') < cell.find_first_of("(["); }

/// Such as "residual 1.5e-3", whose number must stay under the limits.
bool is_prose_with_real(std::string_view cell) {
  if (cell.find_first_of(" :") == std::string_view::npos) return false;
  Words words(cell);
  for (Word word; words.next(word);) {
    if (word.kind == Word::Kind::Real) return true;
  }
  return false;
}

/// Between spaces, a word beside a number is more likely a setting or a message than a label.
bool can_start_table(const Row& row, char delimiter) {
  const auto is_prose = [&](const Word& cell) {
    return !cell.is_number() && (assigns(cell.text) || is_prose_with_real(cell.text) ||
                                 (delimiter == kSpaces && cell.text.ends_with(':')));
  };
  const std::size_t cells = row.cells().size();
  return (delimiter == kSpaces ? 2 * row.numbers() > cells : cells > 1 && row.numbers() > 0) &&
         std::ranges::none_of(row.cells(), is_prose);
}

/// Empty unless each cell of the line could name a column.
Names names_in(std::string_view line, char delimiter) {
  Row row;
  if (!row.split(line, delimiter) || row.numbers() > 0 || std::ranges::none_of(line, is_letter)) return {};
  Names names;
  for (std::size_t i = 0; i < row.filled(); ++i) names.emplace_back(row.cells()[i].text);
  const bool has_gap = std::count(names.begin() + (names.empty() ? 0 : 1), names.end(), "") > 0;
  if (names.empty() || has_gap || std::ranges::any_of(names, assigns)) return {};
  if (delimiter == kSpaces && names.size() > 1 && names[0].ends_with(':')) names.erase(names.begin());
  const bool is_markup = !names[0].empty() && (names[0][0] == '&' || names[0][0] == '$' ||
                                               (names.size() == 1 && !is_letter(names[0][0])));
  return is_markup || names.back().ends_with(':') ? Names() : names;
}

/// For names such as "Time (s)", which only wider gaps set apart.
Names names_between_gaps(std::string line) {
  for (std::size_t gap = line.find("  "); gap != std::string::npos; gap = line.find("  ", gap))
    line.replace(gap, line.find_first_not_of(' ', gap) - gap, "\t");
  const Names names = names_in(trimmed(line), '\t');
  return names.size() > 1 ? names : Names();
}

Names names_for(const Row& row, const std::string& line, char delimiter) {
  const std::string_view text = comment_in(line).value_or(line);
  Names names = names_in(text, delimiter);
  if (delimiter == kSpaces && names.size() != row.cells().size())
    names = names_between_gaps(std::string(text));
  const bool fits = names.size() >= row.filled() && names.size() <= std::min(row.cells().size(), kMaxColumns);
  return fits && (names.size() > 1 || delimiter == kSpaces) ? names : Names();
}

bool could_be_units(const Names& names) {
  const auto is_bracketed = [](const std::string& name) {
    return name.empty() || name == "-" || name[0] == '[' || name[0] == '(';
  };
  return std::ranges::all_of(names, is_bracketed) ||
         std::set(names.begin(), names.end()).size() < names.size();
}

std::optional<Header> header_above(const Row& row, char delimiter, const std::vector<KeptLine>& above,
                                   std::uint64_t row_line) {
  std::optional<Header> header;
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile GCC's views.
  for (auto line = above.rbegin(); line != above.rend(); ++line) {
    if (Names names = names_for(row, line->text, delimiter); !names.empty()) {
      if (header && could_be_units(names)) break;
      header = {delimiter, std::move(names), line->number, row_line, row.numbers()};
      if (!could_be_units(header->names)) break;
    } else if (!comment_in(line->text) &&
               line->text.find_first_not_of("-=_*+|~,;\" \t") != std::string::npos) {
      break;
    }
  }
  return header;
}

/// A quoted cell may go on over the next few lines, which are then copied to `joined`.
bool split_first_row(Row& row, const Line& line, char delimiter, const LineReader& lines,
                     std::string& joined) {
  if (row.split(line.text, delimiter)) return true;
  if (delimiter == kSpaces) return false;
  LineReader ahead = lines;
  joined = line.text;
  Line more;
  for (std::size_t count = 0; count < kLinesInFirstRow && ahead.next(more); ++count) {
    if (row.split(joined.append("\n").append(more.text), delimiter)) return true;
  }
  return false;
}

/// Decimal commas between commas leave a row of integers that is longer than its header.
std::string doubt_about(const Row& row, const KeptLine& above, std::uint64_t row_line) {
  const std::size_t names = names_in(comment_in(above.text).value_or(above.text), ',').size();
  const auto is_integer = [](const Word& cell) { return cell.kind == Word::Kind::Integer; };
  if (row.filled() <= names || row.filled() > 2 * names || !std::ranges::all_of(row.cells(), is_integer))
    return "";
  return fmt::format("line {} has {} cells, and the header has {}, as if commas were decimal marks too",
                     row_line, row.filled(), names);
}

}  // namespace

std::optional<Header> find_header(LineReader lines, std::string& doubt, const Header* earlier) {
  std::vector<KeptLine> above;
  Row row;
  std::string joined;
  Line line;
  for (std::size_t count = 0; count <= kMaxLinesAboveTable && lines.next(line); ++count) {
    for (const char delimiter : {';', '\t', ',', kSpaces}) {
      if (above.empty() || comment_in(line.text)) break;
      if (delimiter != kSpaces && line.text.find(delimiter) == std::string_view::npos) continue;
      if (!split_first_row(row, line, delimiter, lines, joined) || !can_start_table(row, delimiter)) continue;
      std::optional<Header> header = header_above(row, delimiter, above, line.number);
      if (header && (earlier == nullptr ||
                     (delimiter == earlier->delimiter && header->names.size() > earlier->names.size())))
        return header;
      if (delimiter == ',' && doubt.empty()) doubt = doubt_about(row, above.back(), line.number);
    }
    if (above.size() > kLinesBetween) above.erase(above.begin());
    above.push_back({std::string(line.text), line.number});
  }
  return std::nullopt;
}

}  // namespace assay::text
