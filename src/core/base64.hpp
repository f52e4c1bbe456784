#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

/// Takes its text in any parts. It skips spaces, and goes on after padding, as where two texts are joined.
class Base64Decoder {
 public:
  /// Appends the bytes that are complete. Throws on a character that is not of base64.
  void add(std::string_view text, std::string& bytes);

 private:
  std::uint32_t bits_ = 0;
  int bit_count_ = 0;
};

}  // namespace assay
