#pragma once

#include <assay/report.hpp>
#include <string>
#include <string_view>
#include <vector>

// What reports say about the factors that `up_to` took out.
namespace assay {

[[nodiscard]] std::string_view name_of(UpTo up_to);

/// Whether the candidate was changed before it was compared.
[[nodiscard]] bool was_divided(const ArrayReport& entry);

/// Such as "up to a sign: the candidate was divided by -1".
[[nodiscard]] std::string fit_text(const Fit& fit);

/// Whether the array passed only once it was divided.
[[nodiscard]] bool passed_divided(const ArrayReport& entry);

/// A few lines of the text report about such arrays. Neighbours with the same factor share a line.
class PassingFits {
 public:
  /// Takes every entry.
  void add(const ArrayReport& entry);
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  struct Line {
    std::string first_name;
    std::string fit;
    std::uint64_t others = 0;
  };

  std::vector<Line> listed_;
  std::uint64_t unlisted_ = 0;
};

}  // namespace assay
