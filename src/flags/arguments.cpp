#include "flags/arguments.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "compare/tolerance.hpp"
#include "core/fail.hpp"

namespace assay {
namespace {

/// Returns what follows the number, or nothing if the text does not start with one that fits.
template <class Number>
std::optional<std::string> parse_prefix(const std::string& text, Number& number) {
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, number);
  return error == std::errc() ? std::optional(std::string(rest, end)) : std::nullopt;
}

}  // namespace

double parse_limit(const std::string& flag, const std::string& text) {
  double limit = 0;
  if (parse_prefix(text, limit) != "") fail("{} needs a number such as 1e-9, not \"{}\"", flag, text);
  validate_limit(flag, limit);
  return limit;
}

std::uint64_t parse_count(const std::string& flag, const std::string& text, std::uint64_t least,
                          std::uint64_t most) {
  std::uint64_t count = 0;
  if (parse_prefix(text, count) != "" || count < least || count > most) {
    fail("{} needs a whole number from {} to {}, not \"{}\"", flag, least, most, text);
  }
  return count;
}

std::uint64_t parse_size(const std::string& flag, const std::string& text) {
  double size = 0;
  std::string unit = parse_prefix(text, size).value_or("?");
  std::erase(unit, ' ');
  for (char& letter : unit) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  const std::size_t power = unit.empty() ? std::string::npos : std::string_view("KMGT").find(unit[0]);
  if (power != std::string::npos) {
    size = std::ldexp(size, 10 * static_cast<int>(power + 1));
    unit.erase(0, unit.substr(1).starts_with('I') ? 2 : 1);
  }
  if ((!unit.empty() && unit != "B") || !(size >= 1 && size < 0x1p63))
    fail("{} needs a size such as 512M or 2GiB, not \"{}\"", flag, text);
  return static_cast<std::uint64_t>(size);
}

}  // namespace assay
