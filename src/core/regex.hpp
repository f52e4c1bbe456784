#pragma once

// Users' regular expressions, in Perl's syntax, matched on bytes.

#include <memory>
#include <string>
#include <string_view>

namespace assay {

/// One thread uses it, and its copies, at a time.
class Regex {
 public:
  /// Throws if the pattern is not valid.
  explicit Regex(std::string pattern);

  /// Whether it matches anywhere in the text. Throws if finding out takes too long.
  [[nodiscard]] bool finds(std::string_view text) const;

 private:
  struct Compiled;

  std::string pattern_;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace assay
