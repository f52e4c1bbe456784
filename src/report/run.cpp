#include "report/run.hpp"

#include <fmt/format.h>

#include "core/reasons.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

/// The entry itself, or the member whose failure stands for it. Null if no values fail.
const ArrayReport* failing_part(const ArrayReport& entry) {
  const bool own = has_reason(entry, Reason::Values) || has_reason(entry, Reason::Norm);
  if (!entry.members.empty() && (!own || has_reason(entry, Reason::Mask))) return &entry.members.back();
  return own ? &entry : nullptr;
}

}  // namespace

std::string step_text(std::optional<std::int64_t> step) {
  return step ? fmt::format("step {}", *step) : "the start";
}

const Worst* failing_element(const ArrayReport& entry) {
  const ArrayReport* part = failing_part(entry);
  return part != nullptr && part->worst ? &*part->worst : nullptr;
}

std::string divergence_text(const ArrayReport& entry) {
  const Origin origin = entry.origin.value_or(Origin());
  std::string text = fmt::format("{}, {}", origin.step ? step_text(origin.step) : "before the first step",
                                 short_name(origin.field));
  const Worst* element = failing_element(entry);
  if (element != nullptr && !element->index.empty())
    text +=
        (is_boundary_ghosts(*failing_part(entry)) ? " beside " : " at ") + index_text(entry, element->index);
  if ((element != nullptr || !entry.errors) && origin.rank) text += fmt::format(" on rank {}", *origin.rank);
  if (!origin.source_file.empty())
    text += fmt::format(", checked at {}:{}", short_name(origin.source_file), origin.source_line);
  return text;
}

}  // namespace assay
