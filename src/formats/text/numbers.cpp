#include "formats/text/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "core/text.hpp"

namespace assay::text {
namespace {

/// NumPy prints doubles with 19 digits.
constexpr std::size_t kDoubleDigits = 19;
constexpr std::size_t kQuadIntegerDigits = 33;
constexpr std::size_t kQuadDigits = 36;
constexpr std::size_t kMaxNumberBytes = 400;
/// The length of a short commit hash, which can look like "1234e56".
constexpr std::size_t kHashBytes = 7;

/// The parts of a number's text.
struct Spelling {
  bool is_negative = false;
  std::string_view whole;
  std::string_view fraction;
  /// With its sign, and without its letter.
  std::string_view exponent;
  char mark = 0;
  char letter = 0;
  /// 0 if there is no number.
  std::size_t length = 0;
};

bool is_sign(char letter) { return letter == '+' || letter == '-'; }

bool is_exponent_letter(char letter) {
  const char lower = static_cast<char>(letter | 0x20);
  return lower == 'e' || lower == 'd' || lower == 'q';
}

Spelling spelling_at_start(std::string_view text, char decimal_mark) {
  const auto at = [&](std::size_t i) { return i < text.size() ? text[i] : '\0'; };
  const auto digits_from = [&](std::size_t start) {
    std::size_t end = start;
    while (is_digit(at(end))) ++end;
    return std::string_view(text.data() + start, end - start);
  };
  Spelling number;
  number.is_negative = at(0) == '-';
  std::size_t end = is_sign(at(0)) ? 1 : 0;
  number.whole = digits_from(end);
  end += number.whole.size();
  if (at(end) == decimal_mark) {
    number.mark = decimal_mark;
    number.fraction = digits_from(end + 1);
    end += 1 + number.fraction.size();
  }
  if (number.whole.empty() && number.fraction.empty()) return {};
  if (is_exponent_letter(at(end))) {
    const std::size_t sign = is_sign(at(end + 1)) ? 1 : 0;
    if (const std::size_t digits = digits_from(end + 1 + sign).size(); digits > 0) {
      number.letter = at(end);
      number.exponent = text.substr(end + 1, sign + digits);
      end += 1 + number.exponent.size();
    }
  } else if (is_sign(at(end)) && !number.fraction.empty() && number.whole.size() <= 1) {
    // Fortran drops the letter from an exponent of three digits.
    if (digits_from(end + 1).size() == 3 && at(end + 1) != '0' && at(end + 4) != decimal_mark &&
        !is_exponent_letter(at(end + 4))) {
      number.exponent = text.substr(end, 4);
      end += 4;
    }
  }
  number.length = end;
  return number;
}

/// The digits from the first to the last that is not 0, and the power of ten of the last.
std::pair<std::string, long> significand_of(const Spelling& number) {
  constexpr long kBeyondAnyRange = 1'000'000;
  std::string digits = std::string(number.whole) + std::string(number.fraction);
  long power = 0;
  for (const char digit : number.exponent)
    power = is_digit(digit) ? std::min(10 * power + (digit - '0'), kBeyondAnyRange) : 0;
  if (number.exponent.starts_with('-')) power = -power;
  const std::size_t kept = digits.find_last_not_of('0') + 1;
  power += static_cast<long>(digits.size() - kept) - static_cast<long>(number.fraction.size());
  digits.resize(kept);
  digits.erase(0, digits.find_first_not_of('0'));
  return {digits, power};
}

Quad quad_of(const Spelling& number) {
  const auto [digits, power] = significand_of(number);
  // With no decimal mark, the locale has no say.
  const Quad size = parse_quad(("0" + digits + "e" + std::to_string(power)).c_str());
  return number.is_negative ? -size : size;
}

/// False if it is out of a double's range.
bool parse_double(std::string_view text, const Spelling& number, double& value) {
  if (text[0] == '+') text.remove_prefix(1);
  if (number.mark != ',' && (number.exponent.empty() || (number.letter | 0x20) == 'e'))
    return std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
  std::array<char, kMaxNumberBytes + 4>
      plain;  // NOLINT(cppcoreguidelines-pro-type-member-init): only what is written is read.
  char* end = plain.data();
  for (const std::string_view part :
       {std::string_view(number.is_negative ? "-" : ""), number.whole, std::string_view("."), number.fraction,
        std::string_view(number.exponent.empty() ? "" : "e"), number.exponent})
    end = std::copy(part.begin(), part.end(), end);
  return std::from_chars(plain.data(), end, value).ec == std::errc();
}

/// Whether printing the double with that many digits gives these.
bool is_expansion_of(double value, const std::string& digits) {
  std::array<char, kMaxNumberBytes + 16> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), value,
                                  std::chars_format::scientific, static_cast<int>(digits.size()) - 1)
                        .ptr;
  return significand_of(spelling_at_start({text.data(), end}, '.')).first == digits;
}

Word special_at_start(std::string_view text) {
  const std::size_t sign = !text.empty() && is_sign(text[0]) ? 1 : 0;
  if (text.size() < sign + 3 || ((text[sign] | 0x20) != 'i' && (text[sign] | 0x20) != 'n')) return {};
  const std::string lower = lower_case(text.substr(sign, 8));
  const double infinity = text[0] == '-' ? -HUGE_VAL : HUGE_VAL;
  if (lower.starts_with("nan"))
    return {text.substr(0, sign + 3), Word::Kind::Real, false, std::numeric_limits<double>::quiet_NaN()};
  if (!lower.starts_with("inf")) return {};
  return {text.substr(0, sign + (lower == "infinity" ? 8 : 3)), Word::Kind::Real, false, infinity};
}

}  // namespace

Word number_at_start(std::string_view text, char decimal_mark) {
  const Spelling number = spelling_at_start(text, decimal_mark);
  if (number.length == 0) return special_at_start(text);
  text = text.substr(0, number.length);
  const bool is_integer = number.mark == 0 && number.exponent.empty();
  const bool may_be_hash = number.mark == 0 && number.letter >= 'a' && text.size() >= kHashBytes &&
                           is_digit(text[0]) && is_digit(number.exponent[0]);
  if (may_be_hash || text.size() > kMaxNumberBytes) return {};
  Word word{text, is_integer ? Word::Kind::Integer : Word::Kind::Real};
  const bool is_in_range = parse_double(text, number, word.value);
  if (is_integer) {
    word.is_wide = std::abs(word.value) >= 0x1p53;
    return is_in_range && (!word.is_wide || number.whole.size() <= kQuadIntegerDigits) ? word : Word();
  }
  if (is_in_range && number.whole.size() + number.fraction.size() <= kDoubleDigits) return word;
  const std::string digits = significand_of(number).first;
  if (is_in_range && (digits.size() <= kDoubleDigits || is_expansion_of(word.value, digits))) return word;
  const Quad wide = quad_of(number);
  if (digits.size() > kQuadDigits || wide == 0 || std::isnan(static_cast<double>(wide * 0))) return {};
  return {text, Word::Kind::Real, /*is_wide=*/true, static_cast<double>(wide)};
}

Word number_in(std::string_view text, char decimal_mark) {
  const Word word = number_at_start(text, decimal_mark);
  return word.text.size() == text.size() ? word : Word{text};
}

Quad wide_value(std::string_view number) {
  const Spelling spelling = spelling_at_start(number, number.find(',') == std::string_view::npos ? '.' : ',');
  return spelling.length > 0 ? quad_of(spelling) : special_at_start(number).value;
}

}  // namespace assay::text
