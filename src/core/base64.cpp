#include "core/base64.hpp"

#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay {

void Base64Decoder::add(std::string_view text, std::string& bytes) {
  static constexpr std::uint8_t kNoDigit = 64;
  static constexpr std::array<std::uint8_t, 256> kValues = [] {
    constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::uint8_t, 256> values{};
    values.fill(kNoDigit);
    for (std::size_t i = 0; i < kDigits.size(); ++i)
      values.at(static_cast<std::size_t>(kDigits[i])) = static_cast<std::uint8_t>(i);
    return values;
  }();
  const std::size_t before = bytes.size();
  bytes.resize(before + text.size());
  char* out = bytes.data() + before;
  std::uint32_t bits = bits_;
  int count = bit_count_;
  for (const char letter : text) {
    const std::uint8_t value = kValues[static_cast<unsigned char>(letter)];
    if (value == kNoDigit) {
      if (letter == '=') count = 0;
      if (letter != '=' && letter != ' ' && (letter < '\t' || letter > '\r'))
        fail("its base64 data has the character \"{}\"", printable({&letter, 1}));
      continue;
    }
    bits = bits << 6 | value;
    count += 6;
    if (count >= 8) *out++ = static_cast<char>(bits >> (count -= 8));
  }
  bits_ = bits;
  bit_count_ = count;
  bytes.resize(static_cast<std::size_t>(out - bytes.data()));
}

}  // namespace assay
