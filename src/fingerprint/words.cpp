#include "fingerprint/words.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <charconv>
#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay::fingerprint {
namespace {

constexpr std::array<std::string_view, 4> kForms{"floats", "complex", "integers", "other"};

/// A sum is 8 digits in base 91, which are the characters from '$' to '~'.
constexpr std::size_t kSumDigits = 8;
constexpr char kZeroDigit = '$';
constexpr std::int64_t kBase = 91;
constexpr std::int64_t kLargestSum = std::int64_t{1} << kStoredBits;
/// Beyond any long double and any sum of them.
constexpr int kLargestExponent = 20000;

[[noreturn]] void refuse(std::string_view word) { fail("\"{}\" makes no sense", printable(word, 40)); }

template <class Number, class... Base>
Number number_in(std::string_view word, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number, base...);
  if (error != std::errc() || end != word.data() + word.size()) refuse(word);
  return number;
}

int exponent_in(std::string_view word) {
  const int exponent = number_in<int>(word);
  if (exponent < -kLargestExponent || exponent > kLargestExponent) refuse(word);
  return exponent;
}

Scaled scaled_in(std::string_view word) {
  const std::size_t times = word.find("*2^");
  const auto value = number_in<double>(word.substr(0, times));
  if (!std::isfinite(value)) refuse(word);
  Scaled number;
  number.fraction = std::frexp(value, &number.exponent);
  if (times != std::string_view::npos) number.exponent += exponent_in(word.substr(times + 3));
  return number;
}

std::string text_of(const Hash& hash) { return fmt::format("{:016x}{:016x}", hash.high, hash.low); }

Hash hash_in(std::string_view word) {
  if (word.size() != 32) refuse(word);
  return {number_in<u64>(word.substr(0, 16), 16), number_in<u64>(word.substr(16), 16)};
}

std::string text_of(const std::vector<std::int64_t>& sums) {
  std::string text(kSumDigits * sums.size(), kZeroDigit);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    std::int64_t rest = sums[i] + kLargestSum;
    for (std::size_t digit = kSumDigits; digit-- > 0; rest /= kBase)
      text[kSumDigits * i + digit] = static_cast<char>(kZeroDigit + rest % kBase);
  }
  return text;
}

std::vector<std::int64_t> sums_in(std::string_view word, bool is_listed) {
  const std::size_t count = word.size() / kSumDigits;
  if (word.size() % kSumDigits != 0 || count > kSums || count < (is_listed ? 1 : kSums)) refuse(word);
  std::vector<std::int64_t> sums(count);
  for (std::size_t i = 0; i < word.size(); ++i) {
    if (word[i] < kZeroDigit || word[i] >= kZeroDigit + kBase) refuse(word);
    sums[i / kSumDigits] = sums[i / kSumDigits] * kBase + (word[i] - kZeroDigit);
  }
  for (std::int64_t& sum : sums) {
    sum -= kLargestSum;
    if (sum > kLargestSum) refuse(word);
  }
  return sums;
}

std::optional<Shape> shape_in(std::string_view word) {
  if (word == "null") return std::nullopt;
  if (!word.starts_with('[') || !word.ends_with(']')) refuse(word);
  Shape shape;
  for (std::string_view lengths = word.substr(1, word.size() - 2); !lengths.empty();)
    shape.push_back(number_in<u64>(take_word(lengths, ',')));
  static_cast<void>(element_count(shape));
  return shape;
}

std::string words_of(const Part& part) {
  std::string text(kForms.at(static_cast<std::size_t>(part.form)));
  if (!part.member.empty()) text += ":" + escaped(part.member);
  const auto add = [&](std::string_view key, const auto& value) {
    text += fmt::format(" {}={}", key, value);
  };
  const SpecialValues& marks = part.marks;
  add("hash", text_of(part.hash));
  if (marks.nans + marks.infinities + marks.fills > 0) {
    add("nans", marks.nans);
    add("infinities", marks.infinities);
    add("fills", marks.fills);
    add("places", text_of(marks.places));
  }
  if (marks.bits != Hash()) add("bits", text_of(marks.bits));
  if (part.min && part.max) {
    add("min", fingerprint::text_of(*part.min));
    add("max", fingerprint::text_of(*part.max));
  }
  if (!part.sums.empty()) {
    add("norm", fingerprint::text_of(part.norm));
    add("unit", part.unit);
    add(part.is_listed ? "values" : "sums", text_of(part.sums));
  }
  return text;
}

Part take_part(std::string_view& words) {
  const auto has = [&](const std::string& key) { return words.starts_with(key + "="); };
  const auto take = [&](const std::string& key) {
    if (!has(key)) fail("{}= is missing", key);
    return take_word(words).substr(key.size() + 1);
  };
  std::string_view member = take_word(words);
  const std::string_view form_name = take_word(member, ':');
  const auto* form = std::find(kForms.begin(), kForms.end(), form_name);
  if (form == kForms.end()) refuse(form_name);
  Part part{static_cast<Form>(form - kForms.begin()), member.empty() ? "" : unescaped(member),
            hash_in(take("hash"))};
  if (has("nans")) {
    part.marks = {number_in<u64>(take("nans")), number_in<u64>(take("infinities")),
                  number_in<u64>(take("fills")), hash_in(take("places"))};
  }
  if (has("bits")) part.marks.bits = hash_in(take("bits"));
  if (has("min")) {
    part.min = scaled_in(take("min"));
    part.max = scaled_in(take("max"));
  }
  if (is_sketched(part.form) && part.min && (part.min->fraction != 0 || part.max->fraction != 0)) {
    part.norm = scaled_in(take("norm"));
    if (part.norm.fraction <= 0) fail("the norm is not above 0");
    part.unit = exponent_in(take("unit"));
    part.is_listed = has("values");
    part.sums = sums_in(take(part.is_listed ? "values" : "sums"), part.is_listed);
  }
  return part;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string word = text.empty() ? "%" : "";
  for (const char letter : text) {
    if (letter > ' ' && letter <= '~' && letter != '%' && letter != '/') {
      word += letter;
    } else {
      word += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
  }
  return word;
}

std::string unescaped(std::string_view word) {
  std::string text;
  for (std::size_t i = 0; i < word.size() && word != "%"; ++i) {
    const bool is_escape = word[i] == '%';
    text += is_escape ? static_cast<char>(number_in<std::uint8_t>(word.substr(i + 1, 2), 16)) : word[i];
    i += is_escape ? 2 : 0;
  }
  if (escaped(text) != word) refuse(word);
  return text;
}

std::string text_of(Scaled number) {
  if (number.exponent < DBL_MIN_EXP || number.exponent > DBL_MAX_EXP)
    return fmt::format("{}*2^{}", number.fraction, number.exponent);
  return fmt::format("{}", std::ldexp(number.fraction, number.exponent));
}

std::string_view take_word(std::string_view& words, char separator) {
  const std::string_view word = words.substr(0, words.find(separator));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

std::string words_of(const Fingerprint& fingerprint) {
  std::string text = escaped(fingerprint.type) + " " +
                     (fingerprint.shape ? fmt::format("[{}]", fmt::join(*fingerprint.shape, ",")) : "null");
  for (const Part& part : fingerprint.parts) text += " " + words_of(part);
  return text;
}

Fingerprint fingerprint_in(std::string_view words) {
  Fingerprint fingerprint{unescaped(take_word(words)), shape_in(take_word(words))};
  while (!words.empty()) fingerprint.parts.push_back(take_part(words));
  return fingerprint;
}

}  // namespace assay::fingerprint
