#include "formats/text/row.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "formats/text/words.hpp"

namespace assay::text {
namespace {

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

bool stands_for_number(const Word& cell) {
  return cell.is_number() ||
         (cell.text.starts_with("**") && cell.text.find_first_not_of('*') == std::string_view::npos);
}

/// A comma that is left in a cell can only be a decimal mark, or part of a word.
Word cell_of(std::string_view text) {
  const Word word = number_in(text);
  return word.is_number() || text.ends_with(',') || text.find(',') == std::string_view::npos
             ? word
             : number_in(text, ',');
}

void skip_blanks(std::string_view& rest, char delimiter) {
  while (!rest.empty() && is_blank(rest[0]) && (rest[0] != delimiter || delimiter == kSpaces))
    rest.remove_prefix(1);
}

}  // namespace

bool Row::split(std::string_view line, char delimiter) {
  cells_.clear();
  if (!unescaped_.empty()) unescaped_.clear();
  for (;;) {
    skip_blanks(line, delimiter);
    if (line.empty() && delimiter == kSpaces) return true;
    if (line.starts_with('"')) {
      if (!take_quoted(line, delimiter)) return false;
    } else if (const Word number = number_at_start(line);
               number.is_number() &&
               (number.text.size() == line.size() || line[number.text.size()] == delimiter)) {
      cells_.push_back(number);
      line.remove_prefix(number.text.size());
    } else {
      const std::string_view cell =
          line.substr(0, delimiter == kSpaces ? line.find_first_of(" \t") : line.find(delimiter));
      delimiter == kSpaces ? add_touching(cell) : cells_.push_back(cell_of(trimmed(cell)));
      line.remove_prefix(cell.size());
    }
    if (line.empty()) return true;
    line.remove_prefix(1);
  }
}

bool Row::take_quoted(std::string_view& rest, char delimiter) {
  std::string& cell = unescaped_.emplace_back();
  do {
    const std::size_t quote = rest.find('"', 1);
    if (quote == std::string_view::npos) return false;
    cell += rest.substr(1, quote - 1);
    rest.remove_prefix(quote + 1);
    if (rest.starts_with('"')) cell += '"';
  } while (rest.starts_with('"'));
  const std::string_view trailing =
      rest.substr(0, delimiter == kSpaces ? rest.find_first_of(" \t") : rest.find(delimiter));
  cell += trailing;
  rest.remove_prefix(trailing.size());
  cells_.push_back(cell_of(trimmed(cell)));
  return true;
}

void Row::add_touching(std::string_view cell) {
  const std::size_t before = cells_.size();
  Words words(cell);
  for (Word word; words.next(word);) {
    cells_.push_back(word);
    if (stands_for_number(word)) continue;
    cells_.resize(before);
    return cells_.push_back({cell});
  }
}

std::size_t Row::filled() const {
  std::size_t count = cells_.size();
  while (count > 0 && cells_[count - 1].text.empty()) --count;
  return count;
}

std::size_t Row::numbers() const {
  return static_cast<std::size_t>(std::ranges::count_if(cells_, stands_for_number));
}

std::optional<std::string_view> comment_in(std::string_view line) {
  while (!line.empty() && is_blank(line[0])) line.remove_prefix(1);
  if (line.empty() || (line[0] != '#' && line[0] != '%' && line[0] != '!' && !line.starts_with("//")))
    return std::nullopt;
  return line.substr(std::min(line.find_first_not_of(line[0]), line.size()));
}

}  // namespace assay::text
