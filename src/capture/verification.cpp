#include "capture/verification.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "engine/entries.hpp"

namespace assay::capture {

void Verification::expect(const std::string& path) {
  auto [step, field] = step_and_field(path);
  unchecked_[step].insert(std::move(field));
}

void Verification::add_missing(StepNumber next, Report& report) {
  while (!unchecked_.empty() && (!next || unchecked_.begin()->first < next)) {
    const auto node = unchecked_.extract(unchecked_.begin());
    std::vector<std::string> fields(node.mapped().begin(), node.mapped().end());
    std::sort(fields.begin(), fields.end(), natural_less);
    for (const std::string& field : fields) {
      if (!selection_.policy(node.key(), field)) {
        ++report.ignored;
        continue;
      }
      ArrayReport& entry = report.arrays.emplace_back(
          ArrayReport{.name = path_of(node.key(), field), .verdict = Verdict::Same});
      entry.reference = describe_expected(entry.name);
      entry.origin = {.step = node.key(), .field = field};
      add_reason(entry, Reason::Missing);
    }
  }
}

}  // namespace assay::capture
