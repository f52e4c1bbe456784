#pragma once

// The steps that --steps selects.

#include <cstdint>
#include <string>
#include <vector>

namespace assay::capture {

/// Some step numbers, from text such as "0:100:10,250,300:".
class StepList {
 public:
  /// No text means every step.
  explicit StepList(const std::string& text);

  [[nodiscard]] bool is_all() const { return ranges_.empty(); }
  [[nodiscard]] bool contains(std::int64_t step) const;

 private:
  struct Range {
    std::int64_t first;
    std::int64_t last;
    std::uint64_t every;
  };

  std::vector<Range> ranges_;
};

}  // namespace assay::capture
