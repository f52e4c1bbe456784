#include "golden/recorded_step.hpp"

#include <algorithm>

#include <charconv>
#include <set>

#include "core/fail.hpp"
#include "core/flat_array.hpp"
#include "core/golden_names.hpp"
#include "core/text.hpp"
#include "fingerprint/tree.hpp"
#include "golden/provenance.hpp"

namespace assay::capture {
namespace {

/// A fingerprint has only hashes of its attributes, so its scopes have no source line and name no outputs.
std::string readable_attribute(Source& group, const char* name) {
  if (!golden::has_attribute(group, name) || fingerprint::is_stored(group.attribute(name)->info())) return "";
  return text_attribute(group, name);
}

SourceLine source_line_in(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) return {text};
  SourceLine source{text.substr(0, colon)};
  std::from_chars(text.data() + colon + 1, text.data() + text.size(), source.line);
  return source;
}

class StepLister {
 public:
  StepLister(Source& root, StepNumber number, bool has_kernels)
      : root_(root), has_kernels_(has_kernels), step_{number} {}

  RecordedStep list() && {
    list_step_in(root_, "", /*are_checks=*/true);
    const std::unique_ptr<Source> reserved = has_kernels_ ? root_.child(golden::kReservedGroup) : nullptr;
    const std::string_view ghosts_name = golden::kGhostsPath.substr(golden::kGhostsPath.rfind('/') + 1);
    if (const std::unique_ptr<Source> ghosts = reserved ? reserved->child(std::string(ghosts_name)) : nullptr)
      list_step_in(*ghosts, std::string(golden::kGhostsPath), /*are_checks=*/false);

    std::erase_if(step_.checks, [&](const CheckKey& key) {
      if (!key.name.ends_with(golden::kMaskSuffix)) return false;
      const std::string path = key.path();
      return step_.arrays.contains(path.substr(0, path.size() - golden::kMaskSuffix.size()));
    });
    return std::move(step_);
  }

 private:
  /// The innermost scope's call around a group.
  struct Call {
    std::string path;
    /// Each between two line ends.
    std::string outputs;
  };

  void list_step_in(Source& top, const std::string& top_path, bool are_checks) {
    step_path_ = top_path + path_of(step_.number, "");
    are_checks_ = are_checks;
    if (!step_.number) return list_group(top, "", {}, 0);
    const std::unique_ptr<Source> group = top.child(fmt::format("{}{}", golden::kStepPrefix, *step_.number));
    // An array from before the first step may have such a name.
    if (group && group->has_children()) list_group(*group, "", {}, 1);
  }

  void list_group(Source& group, const std::string& field, const Call& call, int depth) {
    if (depth >= kMaxDepth) fail("is nested deeper than the limit of {}", kMaxDepth);
    std::vector<std::string> names =
        has_kernels_ ? group.names_in_creation_order() : std::vector<std::string>();
    if (names.empty()) {
      names = group.child_names();
      std::sort(names.begin(), names.end(), natural_less);
    }
    for (const std::string& name : names) {
      if (depth == 0 && has_kernels_ && name == golden::kReservedGroup) continue;
      list_child(group, name, joined(field, name), call, depth);
    }
  }

  void list_child(Source& group, const std::string& name, const std::string& field, const Call& call,
                  int depth) {
    const std::unique_ptr<Source> child = group.child(name);
    if (child && child->kind() == Source::Kind::Array) return add_array(*child, field, call);
    if (!child || child->kind() == Source::Kind::DanglingLink) fail("{}{} leads nowhere", step_path_, field);
    if (child->kind() != Source::Kind::Group)
      fail("{}{} is of a kind that no check records", step_path_, field);
    if (depth == 0 && step_named(name)) return;
    if (!has_kernels_ || !are_checks_ || !golden::is_scope(*child))
      return list_group(*child, field, call, depth + 1);
    step_.calls.push_back({field, source_line_in(readable_attribute(*child, golden::kScopeAttribute))});
    list_group(*child, field, {field, '\n' + readable_attribute(*child, golden::kOutputsAttribute) + '\n'},
               depth + 1);
  }

  void add_array(Source& source, const std::string& field, const Call& call) {
    const ArrayPtr array = source.array();
    const ArrayInfo& info = array->info();
    if (info.shapeless || info.type.has_pointers())
      fail("{}{} is of a kind that no check records", step_path_, field);
    auto type = std::ranges::find_if(types_, [&](const auto& known) { return *known == info.type; });
    if (type == types_.end()) type = types_.insert(type, std::make_shared<DataType>(info.type));
    step_.arrays.emplace(step_path_ + field,
                         RecordedArray{*type, info.shape, info.chunk, flat_offset_in(*array, root_.file()),
                                       fingerprint::is_stored(info) ? array : nullptr});
    if (are_checks_) step_.checks.push_back(key_for(field, call));
  }

  [[nodiscard]] CheckKey key_for(std::string_view field, const Call& call) const {
    CheckKey key{step_.number, call.path};
    if (!call.path.empty()) {
      field.remove_prefix(call.path.size() + 1);
      if (const std::string_view inputs = golden::kInputsGroup; lies_in(field, inputs) && field != inputs) {
        key.role = CheckRole::Input;
        field.remove_prefix(inputs.size() + 1);
      } else if (call.outputs.find(fmt::format("\n{}\n", field)) != std::string::npos) {
        key.role = CheckRole::Output;
      }
    }
    std::tie(key.name, key.repeat) = split_repeat(field);
    return key;
  }

  Source& root_;
  bool has_kernels_;
  RecordedStep step_;
  std::vector<std::shared_ptr<DataType>> types_;
  /// Of the tree in hand, which holds either the checks or their ghosts. The path ends in a slash.
  std::string step_path_;
  bool are_checks_ = true;
};

}  // namespace

std::string SourceLine::text() const { return file.empty() ? "" : fmt::format("{}:{}", file, line); }

const RecordedArray* RecordedStep::find(const std::string& path) const {
  const auto found = arrays.find(path);
  return found != arrays.end() ? &found->second : nullptr;
}

std::vector<std::string> RecordedStep::ghost_faces(const std::string& path) const {
  const std::string group = ghosts_path(path, "");
  std::vector<std::string> faces;
  for (auto next = arrays.lower_bound(group); next != arrays.end() && next->first.starts_with(group);
       ++next) {
    if (!next->first.ends_with(golden::kMaskSuffix)) faces.push_back(next->first.substr(group.size()));
  }
  return faces;
}

std::vector<StepNumber> steps_in(Source& root) {
  std::vector<StepNumber> steps(1);
  for (const std::string& name : root.child_names()) {
    if (const StepNumber step = step_named(name)) steps.push_back(step);
  }
  std::sort(steps.begin(), steps.end());
  return steps;
}

RecordedStep list_step(Source& root, StepNumber number, bool has_kernels) {
  return with_file_in_errors(root.file(), [&] { return StepLister(root, number, has_kernels).list(); });
}

}  // namespace assay::capture
