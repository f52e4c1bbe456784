#include <fmt/ranges.h>

#include <iostream>

#include "align/aligned.hpp"
#include "commands.hpp"
#include "core/fail.hpp"
#include "core/float_environment.hpp"
#include "core/text.hpp"
#include "crash_guard.hpp"
#include "diff/tree_fingerprint.hpp"
#include "fingerprint/file.hpp"
#include "flags/flags.hpp"
#include "report/text.hpp"
#include "store/new_file.hpp"

namespace assay::cli {
namespace {

constexpr const char* kFingerprintFooter =
    R"(A fingerprint is a text file of about 2 KiB for each array, whatever its size. It tells whether
values are equal, and if they are not, estimates the relative L2 error.

Examples:
  assay fingerprint ref.h5 -o ref.fp
  assay diff ref.fp new.h5 --rel-l2 1e-12
  assay fingerprint output/ --ignore '*.log' -o output.fp

Exit status: 0 written, 2 not.)";

struct FingerprintArguments {
  std::string input;
  std::string output;
  DiffOptions options;
};

void check_output(const std::string& output, const InputPath& input) {
  if (is_one_of_many())
    fail("`assay fingerprint` runs in one process, on all its cores; leave out the launcher");
  if (output == "-") return;
  refuse_inputs({"--output", output}, {input.path});
  if (!identity_of(output).empty() && File::open(output)->size() > 0 && !fingerprint::is_fingerprint(output))
    fail_in(output, "is not a fingerprint, so it is not replaced; remove it first");
}

int run_fingerprint(const FingerprintArguments& arguments) {
  const DefaultFloatEnvironment environment;
  const DiffOptions& options = arguments.options;
  const InputPath input(arguments.input);
  check_output(arguments.output, input);
  std::optional<NewFile> file;
  if (arguments.output != "-") file.emplace(arguments.output, arguments.output);
  Rules rules(options);
  ThreadPool workers(options.threads > 0 ? options.threads : available_cores());
  const std::shared_ptr<Source> root = open_aligned(input, rules, 0, input.inner, Counterpart::Fingerprint);
  const fingerprint::TreeFingerprint taken = fingerprint::fingerprint_of_tree(
      *root, PickedPath(input, input.inner, root->has_children()), rules,
      {workers, options.memory_bytes / 4 * 3}, [](std::string_view name) { note_object(name); });
  if (const std::vector<std::string> errors = rules.unmatched_only(); !errors.empty()) throw Error(errors[0]);
  if (taken.arrays == 0)
    fail_in(arguments.input, "{}",
            taken.ignored > 0 ? "every array is ignored or not selected" : "holds no arrays");
  write_diagnostics(std::cerr, {.warnings = rules.unused()}, {}, /*with_entries=*/false);
  const std::string text = fingerprint::text_of(taken.tree);
  if (!file) {
    std::cout << text;
    return 0;
  }
  file->write(text);
  file->publish(/*sync=*/true);
  std::cout << fmt::format("{} ({}) stands in for {} ({})\n", printable(arguments.output),
                           size_text(text.size()), counted(taken.arrays, "array"),
                           size_text(taken.size_bytes));
  if (!input.inner.empty() && taken.tree[0].has_children()) {
    std::cout << fmt::format("the group keeps its path, so compare it as {}:/{}\n",
                             printable(arguments.output),
                             printable(fmt::to_string(fmt::join(input.inner, "/"))));
  }
  return 0;
}

}  // namespace

Command add_fingerprint(CLI::App& program) {
  const auto arguments = std::make_shared<FingerprintArguments>();
  CLI::App& app = *program.add_subcommand("fingerprint", "Write a few KiB that stand in for a golden");
  app.add_option("FILE", arguments->input, "A file or folder; FILE:/path picks one array or group")
      ->required()
      ->type_name("");
  app.add_option("-o,--output", arguments->output, "The fingerprint; - is standard output")
      ->required()
      ->type_name("OUT");
  add_selection_flags(app, arguments->options, /*with_attributes=*/true);
  add_resource_flags(app, arguments->options);
  add_raw_flags(app, arguments->options.raw);
  app.footer(kFingerprintFooter);
  return {&app, [arguments](Launch& /*launch*/) { return run_fingerprint(*arguments); }};
}

}  // namespace assay::cli
