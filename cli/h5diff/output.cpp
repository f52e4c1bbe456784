#include "output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "core/text.hpp"
#include "report/wording.hpp"

namespace assay::cli::h5diff {
namespace {

std::string character_text(char letter) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  if (const std::size_t at = kEscaped.find(letter); at != std::string_view::npos)
    return {'\\', R"("\bfnrt)"[at]};
  if (letter >= ' ' && letter <= '~') return {letter};
  return fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
}

/// Formatting a long double is many times slower, and few values need it.
std::string number_text(long double value, bool integer) {
  const auto narrow = static_cast<double>(value);
  if (integer) return narrow == value ? fmt::format("{:.0f}", narrow) : fmt::format("{:.0f}", value);
  return std::isnormal(narrow) ? fmt::format("{:g}", narrow) : fmt::format("{:g}", value);
}

}  // namespace

void Output::line(std::string_view text) const {
  if (!options_.quiet) std::cout << printable(text) + '\n';
}

void Output::heading(std::string_view kind, const Pair<std::string>& names) const {
  line(fmt::format("{:<7}: <{}> and <{}>", kind, names[0], names[1]));
}

void Output::presence(const Pair<bool>& present, std::string_view name) const {
  line(fmt::format("{:>5} {:>6}    {:<15}", present[0] ? "x" : "", present[1] ? "x" : "", name));
}

void Output::count(std::uint64_t differences) const {
  line(fmt::format("{} differences found", differences));
}

void Output::note_difference() { verdict_ = std::max(verdict_, Verdict::Different); }

void Output::not_comparable(const Pair<std::string>& names, const Pair<std::string>& reasons) {
  note_difference();
  met_not_comparable_ = true;
  if (options_.verbose || options_.list_not_comparable)
    line(fmt::format("Not comparable: <{}> {} and <{}> {}", names[0], reasons[0], names[1], reasons[1]));
}

void Output::error(std::string_view message) {
  verdict_ = Verdict::Error;
  std::cerr << "h5diff error: " + short_message(std::string(message)) + '\n';
}

void Output::warn(std::string_view message) {
  std::cerr << "h5diff warning: " + short_message(std::string(message)) + '\n';
}

int Output::finish() const {
  if (met_not_comparable_ && !options_.list_not_comparable) {
    const std::string rule(32, '-');
    line(rule);
    line("Some objects are not comparable");
    line(rule);
    line("Use -c for a list of objects.");
  }
  return static_cast<int>(verdict_);
}

void Table::add_numbers(long double first, long double second, bool integers) {
  const long double error = std::abs(first - second);
  std::string cells = fmt::format("{:<15} {:<15} {:<15}", number_text(first, integers),
                                  number_text(second, integers), number_text(error, integers));
  if (relative_) {
    const auto ratio = static_cast<double>(error / std::abs(first));
    cells += first == 0 ? " not comparable"
             : integers ? fmt::format(" {:<14f}", ratio)
                        : fmt::format(" {:<14.10g}", ratio);
  }
  add(cells);
}

void Table::add_characters(char first, char second, std::size_t offset) {
  add(fmt::format("  {}            {}", character_text(first), character_text(second)),
      fmt::format("[ {}]", offset));
}

void Table::add_words(std::string_view first, std::string_view second) {
  add(fmt::format("{:<16} {:<16}", first, second));
}

void Table::add(std::string_view cells, std::string_view scalar_position) {
  if (!std::exchange(has_head_, true)) {
    output_.line(fmt::format("size:           {}           {}", sizes_[0], sizes_[1]));
    output_.line(fmt::format("position        {:<15} {:<15} difference      {}", names_[0], names_[1],
                             relative_ ? "relative       " : "    "));
    output_.line(std::string(relative_ ? 72 : 60, '-'));
  }
  output_.line(position_.empty() ? fmt::format("{}          {}", scalar_position, cells)
                                 : fmt::format("[ {} ]          {}", fmt::join(position_, " "), cells));
}

}  // namespace assay::cli::h5diff
