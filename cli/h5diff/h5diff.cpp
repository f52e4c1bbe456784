#include <assay/version.hpp>
#include <iostream>

#include "../commands.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "objects.hpp"

namespace assay::cli {
namespace h5diff {
namespace {

struct PickedObject {
  Node node;
  std::string subset;
};

Node node_at(const std::shared_ptr<Source>& root, const std::string& path, const Options& options) {
  std::vector<std::string> names = path_components(path);
  if (names.empty()) return {"/", root};
  std::string parent;
  for (const std::string& name : std::span(names).first(names.size() - 1)) parent += "/" + name;
  const std::shared_ptr<Source> group = object_at(root, parent);
  try {
    return group ? node_in(*group, names.back(), parent + "/" + names.back(), options) : Node{};
  } catch (const Error& error) {
    fail("<{}>: {}", path, error.what());
  }
}

PickedObject open_operand(const std::string& file, std::string path, const Options& options) {
  std::shared_ptr<Source> root;
  try {
    root = open_file(file);
  } catch (const Error& error) {
    fail("<{}>: unable to open file: {}", file, error.what());
  }
  PickedObject operand{node_at(root, path, options)};
  if (const std::size_t bracket = path.rfind('[');
      !operand.node.exists() && path.ends_with(']') && bracket != std::string::npos) {
    operand.subset = path.substr(bracket);
    path.erase(bracket);
    operand.node = node_at(root, path, options);
  }
  if (!operand.node.exists())
    fail("Object <{}{}> could not be found in <{}>", path.starts_with('/') ? "" : "/", path, file);
  if (!operand.subset.empty() && !(operand.node.object && operand.node.object->has_values()))
    fail("<{}> in <{}> has a subset, but is not a dataset", operand.node.path, file);
  return operand;
}

/// Errors are left for the comparison, which meets them again.
void list_objects(const Pair<Node>& roots, const Options& options, const Output& output) {
  output.line("");
  output.line(roots[0].path == "/" && roots[1].path == "/" ? "file1     file2" : "group1   group2");
  output.line(std::string(39, '-'));
  walk(
      roots, options,
      [&](const Visit& visit) {
        output.presence({visit.nodes[0].exists(), visit.nodes[1].exists()}, visit.name);
      },
      [](const std::string& /*message*/) {});
  output.line("");
}

void compare(const Options& options, Output& output) {
  const std::vector<std::string>& words = options.operands;
  const std::string first_path = words.size() > 2 ? words[2] : "/";
  const PickedObject first = open_operand(words[0], first_path, options);
  const PickedObject second = open_operand(words[1], words.size() > 3 ? words[3] : first_path, options);
  const Pair<Node> roots{first.node, second.node};
  if (options.verbose_level > 2) {
    output.line("file1: " + words[0]);
    output.line("file2: " + words[1]);
  }
  if (options.verbose && roots[0].is_group() && roots[1].is_group()) list_objects(roots, options, output);
  Objects objects(options, output, {first.subset, second.subset});
  walk(
      roots, options, [&](const Visit& visit) { objects.compare(visit); },
      [&](const std::string& message) { output.error(message); });
}

}  // namespace
}  // namespace h5diff

int run_h5diff(std::span<char*> arguments) {
  using namespace h5diff;
  Options options;
  Output output(options);
  try {
    options = parse_options(arguments);
    for (const std::string& warning : options.warnings) Output::warn(warning);
    if (options.request == Options::Request::Help) {
      std::cout << kHelp;
    } else if (options.request == Options::Request::Version) {
      const std::string library = hdf5::library_description();
      output.line(
          fmt::format("h5diff: Version {} (Assay {})", library.substr(0, library.find(',')), version()));
    } else {
      compare(options, output);
    }
  } catch (const UsageError& error) {
    output.error(fmt::format("{} (see `assay h5diff --help`)", error.what()));
    return 1;
  } catch (const std::exception& error) {
    output.error(cause_of(error));
  }
  return output.finish();
}

Command add_h5diff(CLI::App& program) {
  CLI::App& app = *program.add_subcommand("h5diff", "Compare two HDF5 files with h5diff's flags and output");
  app.set_help_flag();
  for (const auto& [name, takes_value] : h5diff::long_flags()) {
    if (takes_value) {
      app.add_option(name)->type_name("VALUE")->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    } else {
      app.add_flag(name);
    }
  }
  app.add_option("ARGUMENTS")
      ->description("Two files, and maybe an object of each")
      ->required()
      ->type_name("");
  app.footer(h5diff::kHelp);
  return {&app, [](Launch& /*launch*/) { return run_h5diff({}); }};
}

}  // namespace assay::cli
