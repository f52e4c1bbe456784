#include "diff/recorded_run.hpp"

#include <charconv>
#include <map>
#include <utility>

#include "align/goldens.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "formats/netcdf/conventions.hpp"

// Assay's own attributes only label the entries here, so one that is unreadable counts as absent.

namespace assay {
namespace {

std::string own_text(Source* object, const char* attribute) {
  try {
    if (object == nullptr || !golden::has_attribute(*object, attribute)) return "";
    return netcdf::text_of(object->attribute(attribute));
  } catch (const Error&) {
    return "";
  }
}

template <class Integer>
std::optional<Integer> whole_number_in(std::string_view text) {
  Integer number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

void sort_as_recorded(const Pair<Source*>& groups, std::vector<PairedName>& children) {
  std::map<std::string, std::size_t> order;
  for (Source* group : groups) {
    if (group == nullptr) continue;
    for (std::string& name : group->names_in_creation_order()) order.emplace(std::move(name), order.size());
  }
  if (order.empty()) return;
  const auto position_of = [&](const PairedName& child) {
    const auto found = order.find(child.name);
    return found != order.end() ? found->second : SIZE_MAX;
  };
  std::stable_sort(children.begin(), children.end(), [&](const PairedName& first, const PairedName& second) {
    return position_of(first) < position_of(second);
  });
}

bool are_recorded_runs(const Pair<Source*>& roots) {
  if (!is_marked_golden(*roots[0]) || !is_marked_golden(*roots[1])) return false;
  try {
    return !roots[0]->names_in_creation_order().empty() || !roots[1]->names_in_creation_order().empty();
  } catch (const Error&) {
    return false;
  }
}

std::optional<RunMode> overwriting_mode(const Pair<Source*>& roots) {
  for (Source* root : {roots[1], roots[0]}) {
    const std::string mode = own_text(root, golden::kModeAttribute);
    if (mode == "resync") return RunMode::Resync;
    if (mode == "replay") return RunMode::Replay;
  }
  return std::nullopt;
}

RecordedCheck RecordedCheck::below(const std::string& name, const Pair<Source*>& objects,
                                   bool is_scope) const {
  RecordedCheck child = *this;
  Origin& origin = child.origin_;
  const bool is_group = std::any_of(objects.begin(), objects.end(), [](const Source* object) {
    return object != nullptr && object->has_children();
  });
  if (is_group && !origin.step && origin.field.empty() && golden::is_step_name(name)) {
    origin.step = whole_number_in<std::int64_t>(std::string_view(name).substr(golden::kStepPrefix.size()));
    if (origin.step) return child;
  }
  origin.field += (origin.field.empty() ? "" : "/") + name;
  if (is_scope) {
    child.enter_scope(objects);
  } else if (outputs_ && origin.role == CheckRole::Check) {
    std::string_view own = std::string_view(origin.field).substr(origin.scope.size() + 1);
    for (const std::string_view suffix : {golden::kGhostsSuffix, golden::kMaskSuffix}) {
      if (own.ends_with(suffix)) own.remove_suffix(suffix.size());
    }
    if (is_group && own == golden::kInputsGroup) origin.role = CheckRole::Input;
    if (outputs_->find(fmt::format("\n{}\n", own)) != std::string::npos) origin.role = CheckRole::Output;
  }
  return child;
}

ArrayPtr LatestChecks::exchange(const RecordedCheck& check, ArrayPtr reference) {
  // Each open array holds a handle, and a program may give every check a name of its own.
  constexpr std::size_t kMaxFields = 1024;
  const std::string_view field = check.origin().field;
  const std::string name(golden::given_name(field.substr(field.rfind('/') + 1)));
  if (field.ends_with(golden::kMaskSuffix) || field.find(golden::kGhostsSuffix) != std::string_view::npos ||
      (arrays_.size() == kMaxFields && !arrays_.contains(name)))
    return nullptr;
  return std::exchange(arrays_[name], std::move(reference));
}

void RecordedCheck::enter_scope(const Pair<Source*>& calls) {
  origin_ = {.step = origin_.step, .field = origin_.field, .scope = origin_.field};
  outputs_ =
      std::make_shared<std::string>(fmt::format("\n{}\n{}\n", own_text(calls[0], golden::kOutputsAttribute),
                                                own_text(calls[1], golden::kOutputsAttribute)));
  // A fault is sought in the candidate's source.
  const std::string source = own_text(calls[1] != nullptr ? calls[1] : calls[0], golden::kScopeAttribute);
  const std::size_t colon = source.rfind(':');
  if (colon == std::string::npos) return;
  if (const std::optional<int> line = whole_number_in<int>(std::string_view(source).substr(colon + 1))) {
    origin_.scope_file = source.substr(0, colon);
    origin_.scope_line = *line;
  }
}

}  // namespace assay
