#include "scope_listing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>
#include <sstream>

#include "core/golden_names.hpp"
#include "core/text.hpp"
#include "formats/netcdf/conventions.hpp"

namespace assay::cli {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  const std::string given = printable(golden::without_repeats(name));
  if (!given.empty() && std::find(names.begin(), names.end(), given) == names.end()) names.push_back(given);
}

void add_arrays_below(Source& group, const std::string& prefix, int depth, std::vector<std::string>& names) {
  std::vector<std::string> children = group.names_in_creation_order();
  if (children.empty()) children = group.child_names();
  for (const std::string& name : children) {
    const std::unique_ptr<Source> child = group.child(name);
    if (child && child->has_values()) add_once(names, prefix + name);
    if (child && child->has_children() && depth < kMaxDepth)
      add_arrays_below(*child, prefix + name + "/", depth + 1, names);
  }
}

/// Empty in a fingerprint, which keeps no text.
std::string attribute_text(Source& object, const char* name) {
  return golden::has_attribute(object, name) ? netcdf::text_of(object.attribute(name)) : "";
}

/// "advect/flux" for "/step_3/advect#2/flux". In a folder, the file's name stays before it.
std::string scope_name(const std::string& path) {
  const std::size_t colon = path.starts_with('/') ? std::string::npos : path.find(":/");
  const std::size_t root = colon == std::string::npos ? 0 : colon + 1;
  std::vector<std::string> names = path_components(path.substr(root));
  if (names.size() > 1 && golden::is_step_name(names[0])) names.erase(names.begin());
  return path.substr(0, root) + golden::without_repeats(fmt::to_string(fmt::join(names, "/")));
}

}  // namespace

void ScopeListing::add(Source& call, const std::string& path) {
  const std::string name = scope_name(path);
  auto scope =
      std::find_if(scopes_.begin(), scopes_.end(), [&](const Scope& known) { return known.name == name; });
  if (scope == scopes_.end())
    scope = scopes_.insert(scope, {name, attribute_text(call, golden::kScopeAttribute)});
  ++scope->calls;
  if (const std::unique_ptr<Source> inputs = call.child(golden::kInputsGroup);
      inputs && inputs->has_children())
    add_arrays_below(*inputs, "", 0, scope->inputs);
  std::istringstream outputs(attribute_text(call, golden::kOutputsAttribute));
  for (std::string line; std::getline(outputs, line);) add_once(scope->outputs, line);
}

void ScopeListing::print(std::ostream& out) const {
  if (!scopes_.empty()) out << '\n';
  for (const Scope& scope : scopes_) {
    out << fmt::format("scope {}  {}{}\n", printable(scope.name), counted(scope.calls, "call"),
                       scope.source.empty() ? "" : "  " + printable(scope.source));
    if (!scope.inputs.empty()) out << fmt::format("  inputs:  {}\n", fmt::join(scope.inputs, ", "));
    if (!scope.outputs.empty()) out << fmt::format("  outputs: {}\n", fmt::join(scope.outputs, ", "));
  }
}

}  // namespace assay::cli
