#pragma once

#include <assay/diff.hpp>
#include <string>
#include <vector>

#include "engine/options.hpp"
#include "flags/report_files.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

// The flags that the command line and ASSAY_OPTIONS share. What they fill in must outlive the parser.
namespace assay {

/// An option or operand that may be repeated. Its values are kept as they are, where CLI11 would read "[ab]"
/// as a list.
CLI::Option* add_words(CLI::App& app, const std::string& name, std::vector<std::string>& words,
                       const std::string& help);

/// Limits, selection, reports and resources.
void add_comparison_flags(CLI::App& app, DiffOptions& options, ReportChoice& reports);

/// --only, --ignore, --rules and the like.
void add_selection_flags(CLI::App& app, DiffOptions& options, bool with_attributes);

/// --ignore-attr and --attrs.
void add_attribute_flags(CLI::App& app, DiffOptions& options, const std::string& group);

/// --align, --overlap, --merge, --mesh and --ignore-lines.
void add_matching_flags(CLI::App& app, DiffOptions& options);

/// --threads and --memory.
void add_resource_flags(CLI::App& app, DiffOptions& options);

/// For files that do not describe themselves.
void add_raw_flags(CLI::App& app, RawFormat& format);

/// Of `assay record`, `assay verify` and `assay replay`.
struct RunFlags {
  EngineOptions options;
  ReportChoice reports;
  std::string steps;
  bool fail_fast = false;
  bool check_copies = false;
  bool keep = false;
  bool fingerprint = false;
  bool compress = false;
  bool resync = false;
  Mapped mapped = Mapped::Default;
  /// The seed.
  std::optional<std::uint64_t> perturb;
  /// Where the `assay` command makes its run folder. Empty for the default.
  std::string run_folder;
};

/// `command` is "record", "verify" or "replay".
void add_run_flags(CLI::App& app, RunFlags& flags, std::string_view command);

/// The flags that `app` was given, as the text that `run_flags_from` reads.
[[nodiscard]] std::string flags_as_text(const CLI::App& app, const std::vector<std::string>& left_out);
/// Words are split at spaces, unless they are in double quotes. If `strict`, an open quotation throws.
[[nodiscard]] std::vector<std::string> words_of_options(const std::string& text, bool strict = true);

/// The reports that these words ask for, whether or not the rest of them make sense.
[[nodiscard]] ReportChoice reports_named_in(const std::vector<std::string>& words);

/// The flags of such a text that bear on what a run does, in a set order and spelling.
[[nodiscard]] std::string flags_that_decide(const std::string& text);

[[nodiscard]] RunFlags run_flags_from(const std::string& text);

}  // namespace assay
