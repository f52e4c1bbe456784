#include "formats/npy/literal.hpp"

#include <algorithm>
#include <charconv>

#include "core/data_type.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay::npy {
namespace {

/// Each level of a structured type is a list of tuples.
constexpr int kMaxNesting = 2 * kMaxTypeDepth + 2;

class Parser {
 public:
  Parser(std::string_view source, bool utf8) : size_(source.size()), rest_(source), utf8_(utf8) {}

  Literal whole() {
    Literal result = value(0);
    skip_space();
    if (!rest_.empty()) malformed();
    return result;
  }

 private:
  [[noreturn]] void malformed() const {
    fail("its .npy header is malformed at character {}", size_ - rest_.size());
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  char next() {
    if (rest_.empty()) malformed();
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  Literal value(int depth) {
    if (depth > kMaxNesting) fail("its element type is nested deeper than the limit of {}", kMaxTypeDepth);
    if (take("{")) return items(Literal::Kind::Dictionary, "}", depth);
    if (take("[")) return items(Literal::Kind::List, "]", depth);
    if (take("(")) return items(Literal::Kind::List, ")", depth);
    if (take("True")) return {.kind = Literal::Kind::Boolean, .number = 1};
    if (take("False")) return {.kind = Literal::Kind::Boolean, .number = 0};
    take("u");  // Python 2 marks Unicode strings so, and long integers with L.
    if (take("'")) return text('\'');
    if (take("\"")) return text('"');
    Literal result{.kind = Literal::Kind::Number, .number = digits(rest_.size(), 10)};
    take("L");
    return result;
  }

  Literal items(Literal::Kind kind, std::string_view closer, int depth) {
    Literal result{.kind = kind};
    while (!take(closer)) {
      result.items.push_back(value(depth + 1));
      if (kind == Literal::Kind::Dictionary) {
        if (!take(":")) malformed();
        result.items.push_back(value(depth + 1));
      }
      if (!take(",") && !rest_.starts_with(closer)) malformed();
    }
    return result;
  }

  std::uint64_t digits(std::size_t max_count, int base) {
    std::uint64_t number = 0;
    const auto [end, error] =
        std::from_chars(rest_.data(), rest_.data() + std::min(max_count, rest_.size()), number, base);
    if (error != std::errc()) malformed();
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return number;
  }

  std::uint32_t escape() {
    switch (const char letter = next()) {
      case 'n': return '\n';
      case 'r': return '\r';
      case 't': return '\t';
      case 'x': return static_cast<std::uint32_t>(digits(2, 16));
      case 'u': return static_cast<std::uint32_t>(digits(4, 16));
      case 'U': return static_cast<std::uint32_t>(digits(8, 16));
      default: return static_cast<unsigned char>(letter);
    }
  }

  Literal text(char quote) {
    Literal result;
    for (char letter = next(); letter != quote; letter = next()) {
      if (letter != '\\' && utf8_) {
        result.text += letter;
      } else {
        append_utf8(result.text, letter == '\\' ? escape() : static_cast<unsigned char>(letter));
      }
    }
    return result;
  }

  std::size_t size_;
  std::string_view rest_;
  bool utf8_;
};

}  // namespace

Literal parse_literal(std::string_view source, bool utf8) { return Parser(source, utf8).whole(); }

}  // namespace assay::npy
