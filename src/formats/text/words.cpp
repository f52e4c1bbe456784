#include "formats/text/words.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace assay::text {
namespace {

enum class Letter : std::uint8_t { Punctuation, Space, InWord, BeyondAscii };

constexpr std::array<Letter, 256> kLetters = [] {
  std::array<Letter, 256> letters{};
  for (std::size_t byte = 0; byte < letters.size(); ++byte) {
    const bool is_alphanumeric =
        (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
    if (is_alphanumeric || byte == '_' || byte == '.' || byte == '+' || byte == '-')
      letters.at(byte) = Letter::InWord;
    if (byte == ' ' || (byte >= '\t' && byte <= '\r')) letters.at(byte) = Letter::Space;
    if (byte >= 0x80) letters.at(byte) = Letter::BeyondAscii;
  }
  return letters;
}();

Letter kind_of(char letter) { return kLetters[static_cast<unsigned char>(letter)]; }

/// Whether a word is numbers that touch at their signs, or ends in a unit or a full stop after them. Integers
/// alone could be a date or a range.
bool is_made_of_numbers(std::string_view word) {
  Word last;
  bool has_real = false;
  while (!word.empty() && (!last.is_number() || word[0] == '-' || word[0] == '+')) {
    const Word number = number_at_start(word);
    if (!number.is_number()) break;
    last = number;
    has_real = has_real || number.kind == Word::Kind::Real;
    word.remove_prefix(number.text.size());
  }
  if (word.ends_with('.')) word.remove_suffix(1);
  if (!has_real || word.empty()) return has_real;
  return last.kind == Word::Kind::Real && is_digit(last.text.back()) &&
         word.find_first_of(".0123456789") == std::string_view::npos;
}

bool says_version(std::string_view word) {
  constexpr std::string_view kWord = "_version";
  if (word.size() + 1 < kWord.size() || (word.back() | 0x20) != 'n') return false;
  return ("_" + lower_case(word)).ends_with(kWord);
}

}  // namespace

bool Words::next(Word& word) {
  while (position_ < line_.size() && kind_of(line_[position_]) == Letter::Space) ++position_;
  if (position_ == line_.size()) return false;
  // A leader is as long as the number after it leaves room for.
  if (line_[position_] == '.' && line_.substr(position_).starts_with("..")) {
    word = {line_.substr(position_, 2)};
    position_ = std::min(line_.find_first_not_of('.', position_), line_.size());
    return true;
  }
  word = word_here();
  position_ += word.text.size();
  if (kind_of(word.text[0]) == Letter::InWord)
    follows_version_ = !word.is_number() && says_version(word.text);
  return true;
}

Word Words::word_here() {
  const std::string_view rest = line_.substr(position_);
  if (position_ < numbers_end_) {
    const std::string_view known = rest.substr(0, numbers_end_ - position_);
    const Word number = number_at_start(known);
    return number.is_number() ? number : Word{known};
  }
  if (const Letter kind = kind_of(rest[0]); kind != Letter::InWord) {
    std::size_t length = 1;
    while (length < rest.size() && (kind == Letter::BeyondAscii ? kind_of(rest[length]) == kind
                                                                : rest[0] == '*' && rest[length] == '*'))
      ++length;
    return {rest.substr(0, length)};
  }
  const bool may_be_number = !follows_version_ && !continues_a_number();
  if (const Word number = may_be_number ? number_at_start(rest) : Word(); number.is_number()) {
    const std::size_t end = position_ + number.text.size();
    if (end == line_.size() ||
        (kind_of(line_[end]) != Letter::InWord && !continues_a_date(end, number.kind == Word::Kind::Real)))
      return number;
  }
  const std::string_view word = rest.substr(0, end_of_word() - position_);
  if (!may_be_number || !is_made_of_numbers(word)) return {word};
  numbers_end_ = position_ + word.size();
  return number_at_start(word);
}

/// As in "10:05" and "12/30/2026".
bool Words::continues_a_date(std::size_t end, bool has_point) const {
  if (has_point || (line_[end] != ':' && line_[end] != '/') || !is_digit(line_[end - 1])) return false;
  std::size_t after = end + 1;
  while (after < line_.size() && is_digit(line_[after])) ++after;
  const std::size_t digits = after - end - 1;
  return line_[end] == ':' ? digits == 2
                           : digits > 0 && (after == line_.size() || kind_of(line_[after]) != Letter::InWord);
}

/// After the comma in "1,05" or "1,005", the zeros are part of the value.
bool Words::continues_a_number() const {
  return line_[position_] == '0' && position_ >= 2 && line_[position_ - 1] == ',' &&
         is_digit(line_[position_ - 2]) && position_ + 1 < line_.size() && is_digit(line_[position_ + 1]);
}

std::size_t Words::end_of_word() const {
  std::size_t end = position_ + 1;
  for (bool has_point = line_[position_] == '.'; end < line_.size(); ++end) {
    const bool goes_on = kind_of(line_[end]) == Letter::InWord
                             ? !line_.substr(end).starts_with("..")
                             : is_digit(line_[position_]) && continues_a_date(end, has_point);
    if (!goes_on) break;
    has_point = has_point || line_[end] == '.';
  }
  return end;
}

}  // namespace assay::text
