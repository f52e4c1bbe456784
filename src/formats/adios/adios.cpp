#include "formats/adios/adios.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/fail.hpp"
#include "formats/adios/arrays.hpp"
#include "formats/adios/index.hpp"
#include "formats/open.hpp"

namespace assay::adios {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kFooterBytes = 56;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool belongs_to_a_variable(std::string_view attribute, TreeNode& step) {
  return &step.owner_of(attribute) != &step;
}

/// With the attributes of its variables, and those of the file that a later step changed.
TreeNode step_node(const std::shared_ptr<Connection>& connection, std::uint64_t number) {
  std::string answer;
  connection->ask({number}, answer);
  Step step = deserialized<Step>(std::move(answer));
  TreeNode node;
  for (Variable& variable : step.variables) {
    const std::string name = variable.name;
    node.add(name, node_of(connection, std::move(variable)));
  }
  const Attributes& last = connection->contents().attributes;
  // The last step also has what was defined after it.
  for (const auto& [name, values] : number + 1 == connection->contents().steps ? last : step.attributes) {
    if (belongs_to_a_variable(name, node) || !last.contains(name) || last.at(name) != values)
      node.add_attribute(name, array_of(values));
  }
  return node;
}

TreeNode root_of(const std::string& engine, const std::string& path) {
  const auto connection = std::make_shared<Connection>(engine, path);
  const Contents& contents = connection->contents();
  TreeNode last = contents.steps > 0 ? step_node(connection, contents.steps - 1) : TreeNode();
  TreeNode root = contents.steps == 1 ? last : TreeNode();
  for (std::uint64_t step = 0; contents.steps > 1 && step < contents.steps; ++step)
    root.add(fmt::format("step_{}", step),
             {.open = [=] { return source_of(step_node(connection, step), path); }});
  for (const auto& [name, values] : contents.attributes) {
    if (!belongs_to_a_variable(name, last)) root.add_attribute(name, array_of(values));
  }
  return root;
}

}  // namespace

bool recognises(const File& file) {
  if (file.size() < kFooterBytes) return false;
  const std::string footer = file.read_text(file.size() - kFooterBytes, kFooterBytes);
  return footer.starts_with("ADIOS-BP") && footer.back() == 3;
}

bool is_data_of_a_file(const std::string& folder) {
  constexpr std::string_view kSuffix = ".dir";
  if (!folder.ends_with(kSuffix)) return false;
  const std::string file = folder.substr(0, folder.size() - kSuffix.size());
  return is_file(file) && access(file.c_str(), R_OK) == 0 && recognises(*File::open(file));
}

bool recognises_folder(const std::string& path) { return index_version(path).has_value(); }

std::unique_ptr<Source> open(const std::shared_ptr<const File>& file) {
  const std::string& path = file->path();
  const std::string target = fs::canonical(path);
  if (!target.ends_with(".bp") && !identity_of(target + ".bp").empty())
    fail("ADIOS2 would read {}.bp in its place; give it another name", target);
  return source_of(root_of("BP3", path), path);
}

std::unique_ptr<Source> open_folder(const std::string& path) {
  check_index(path);
  TreeNode root = root_of(fmt::format("BP{}", index_version(path).value_or(0)), path);
  // What others have put in the folder is compared too.
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    const std::string name = entry.path().filename();
    const std::array own{"data.[0-9]*", "md.[0-9]*", "mmd.[0-9]*", "md.idx", "profiling.json", ".*"};
    if (std::none_of(own.begin(), own.end(),
                     [&](const char* glob) { return fnmatch(glob, name.c_str(), 0) == 0; }))
      root.add(name, {.open = [other = entry.path()] { return open_path(other); }});
  }
  return source_of(std::move(root), path);
}

}  // namespace assay::adios
