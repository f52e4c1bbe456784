#include "core/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "core/fail.hpp"
#include "core/on_demand.hpp"
#include "core/text.hpp"

namespace assay {
namespace {

std::string pcre_message(int code) {
  std::array<PCRE2_UCHAR8, 256> text{};
  ASSAY_ON_DEMAND(PCRE, pcre2_get_error_message_8)(code, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

}  // namespace

struct Regex::Compiled {
  std::unique_ptr<pcre2_code_8, void (*)(pcre2_code_8*)> code{nullptr,
                                                              ASSAY_ON_DEMAND(PCRE, pcre2_code_free_8)};
  std::unique_ptr<pcre2_match_data_8, void (*)(pcre2_match_data_8*)> match{
      ASSAY_ON_DEMAND(PCRE, pcre2_match_data_create_8)(1, nullptr),
      ASSAY_ON_DEMAND(PCRE, pcre2_match_data_free_8)};
};

Regex::Regex(std::string pattern) : pattern_(std::move(pattern)), compiled_(std::make_shared<Compiled>()) {
  if (pattern_.empty()) fail("a regular expression cannot be empty, since it would match every line");
  int error = 0;
  PCRE2_SIZE offset = 0;
  compiled_->code.reset(ASSAY_ON_DEMAND(PCRE, pcre2_compile_8)(reinterpret_cast<PCRE2_SPTR8>(pattern_.data()),
                                                               pattern_.size(), 0, &error, &offset, nullptr));
  if (!compiled_->code)
    fail("\"{}\" is no regular expression: {}", printable(pattern_, 160), pcre_message(error));
}

bool Regex::finds(std::string_view text) const {
  const int result =
      ASSAY_ON_DEMAND(PCRE, pcre2_match_8)(compiled_->code.get(), reinterpret_cast<PCRE2_SPTR8>(text.data()),
                                           text.size(), 0, 0, compiled_->match.get(), nullptr);
  if (result < PCRE2_ERROR_NOMATCH)
    fail("cannot match \"{}\": {}", printable(pattern_, 160), pcre_message(result));
  return result >= 0;
}

}  // namespace assay
