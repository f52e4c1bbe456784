#include "flags/flags.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <iomanip>
#include <sstream>

#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "core/raw_format.hpp"
#include "flags/arguments.hpp"
#include "report/html.hpp"
#include "rules/rules_file.hpp"

namespace assay {
namespace {

/// An option with one value, which `take(flag, text)` checks and stores.
template <class Take>
void add_value(CLI::App& app, const std::string& group, const std::string& flag,
               const std::string& value_name, const std::string& help, Take take) {
  const auto checked = [=](const std::string& text) {
    if (text.empty()) fail("{} needs a value", flag);
    take(flag, text);
  };
  app.add_option_function<std::string>(flag, checked, help)->type_name(value_name)->group(group);
}

void add_limits(CLI::App& app, Limits& limits) {
  const std::string group = "Tolerances";
  const auto into = [](std::optional<double>& limit) {
    return [&limit](const std::string& flag, const std::string& text) { limit = parse_limit(flag, text); };
  };
  add_value(app, group, "--atol", "A", "Absolute error allowed", into(limits.atol));
  add_value(app, group, "--rtol", "R", "Error allowed, relative to the reference value", into(limits.rtol));
  add_value(app, group, "--scaled", "S", "Error allowed, relative to the array's largest value",
            into(limits.scaled));
  add_value(app, group, "--ulp", "N", "Representable values allowed between the two",
            [&](const std::string& flag, const std::string& text) {
              limits.ulp = parse_count(flag, text, 0, INT64_MAX);
            });
  add_value(app, group, "--rel-l2", "X", "Error allowed over the whole array: ||c - r|| <= X ||r||",
            into(limits.rel_l2));
  add_value(
      app, group, "--outliers", "N|N%", "So many floats of an array may exceed the tolerance",
      [&](const std::string& /*flag*/, const std::string& text) { limits.outliers = parse_outliers(text); });
  app.add_flag("--bits", limits.bits, "Bits must be equal: -0 and NaN payloads count")->group(group);
  app.add_flag("--forbid-nan", limits.forbid_nan, "Any NaN fails, even against a NaN")->group(group);
  app.add_flag("--allow-type-change", limits.allow_type_change,
               "Let the values decide when element types differ")
      ->group(group);
}

void add_output(CLI::App& app, DiffOptions& options, ReportChoice& reports) {
  const std::string group = "Reports";
  const auto written_by = [&](RendererFactory make_renderer) {
    return [&reports, make_renderer](const std::string& flag, const std::string& path) {
      reports.targets.push_back({flag, path, make_renderer});
    };
  };
  add_value(app, group, "--json", "FILE", "Write a JSON report; - is standard output",
            written_by(json_renderer));
  add_value(app, group, "--junit", "FILE", "Write a JUnit XML report; - is standard output",
            written_by(junit_renderer));
  add_value(app, group, "--html", "FILE", "Write a page with pictures of the failures; - is standard output",
            [&options, add = written_by(html_renderer)](const std::string& flag, const std::string& path) {
              options.pictures = kPicturesInPage;
              add(flag, path);
            });
  app.add_flag_callback(
         "--no-explain", [&] { options.explain = false; }, "Leave out findings and hints")
      ->group(group);
  CLI::Option* quiet =
      app.add_flag("-q,--quiet", reports.quiet, "Print errors and warnings only")->group(group);
  app.add_flag("-v,--verbose", reports.verbose, "List every array, passed or not")
      ->excludes(quiet)
      ->group(group);
}

CLI::Option* add_fingerprint_flag(CLI::App& app, RunFlags& flags) {
  return app.add_flag("--fingerprint", flags.fingerprint,
                      "Keep about 2 KiB for each array, and not its values");
}

void parse_options(const std::string& text, CLI::App& app, RunFlags& flags) {
  std::vector<std::string> words = words_of_options(text);
  std::reverse(words.begin(), words.end());  // CLI11 takes them from the back.
  app.set_help_flag();
  add_run_flags(app, flags, "verify");
  // From `assay verify`, which writes the reports itself.
  app.add_option("--pictures", flags.options.pictures);
  app.add_option("--max-heat-map-cells", flags.options.max_heat_map_cells);
  add_fingerprint_flag(app, flags);
  try {
    app.parse(words);
  } catch (const std::runtime_error& error) {
    fail("ASSAY_OPTIONS: {}", error.what());
  }
}

}  // namespace

void add_attribute_flags(CLI::App& app, DiffOptions& options, const std::string& group) {
  add_words(app, "--ignore-attr", options.ignore_attr, "Skip attributes (repeatable)")
      ->type_name("GLOB")
      ->group(group);
  add_value(app, group, "--attrs", "all|units|none",
            "Which attributes to compare; units means units and calendar",
            [&](const std::string& /*flag*/, const std::string& text) { options.attrs = parse_attrs(text); });
}

void add_matching_flags(CLI::App& app, DiffOptions& options) {
  const std::string group = "Files that hold the same data in another way";
  app.add_flag("--align", options.align, "Match axes by name, and cells by their coordinates")->group(group);
  app.add_flag("--overlap", options.overlap, "As --align, over the range that both sides have")->group(group);
  app.add_flag("--merge", options.merge, "Join the files of a folder into one data set")->group(group);
  app.add_flag("--mesh", options.mesh, "Match the points and cells of meshes, whatever their numbering")
      ->group(group);
  app.add_option("--mesh-tolerance", options.mesh_tolerance,
                 "How far matching points may lie apart, as a share of an edge (default: 1e-3)")
      ->type_name("X")
      ->group(group);
  add_words(app, "--ignore-lines", options.ignore_lines, "Skip these lines of text files (repeatable)")
      ->type_name("REGEX")
      ->group(group);
}

void add_selection_flags(CLI::App& app, DiffOptions& options, bool with_attributes) {
  const std::string group = "Selection and rules";
  const auto add_globs = [&](const std::string& flag, std::vector<std::string>& globs,
                             const std::string& help) {
    add_words(app, flag, globs, help)->type_name("GLOB")->group(group);
  };
  add_globs("--only", options.only, "Compare only what matches (repeatable)");
  add_globs("--ignore", options.ignore, "Skip arrays, groups and files (repeatable)");
  if (with_attributes) add_attribute_flags(app, options, group);
  add_value(app, group, "--rules", "FILE", "A tolerance for each array, in TOML",
            [&](const std::string& /*flag*/, const std::string& text) { options.rules_file = text; });
  add_value(app, group, "--profile", "NAME", "Lay this profile of the rules file over the rest",
            [&](const std::string& /*flag*/, const std::string& text) { options.profile = text; });
}

void add_resource_flags(CLI::App& app, DiffOptions& options) {
  const std::string group = "Resources";
  add_value(app, group, "--threads", "N", "Threads to use (default: one for each core)",
            [&](const std::string& flag, const std::string& text) {
              options.threads = static_cast<unsigned>(parse_count(flag, text, 1, 1024));
            });
  add_value(app, group, "--memory", "SIZE", "Memory to stay under (default: 256M)",
            [&](const std::string& flag, const std::string& text) {
              options.memory_bytes = parse_size(flag, text);
            });
}

CLI::Option* add_words(CLI::App& app, const std::string& name, std::vector<std::string>& words,
                       const std::string& help) {
  const auto append = [&words](const CLI::results_t& given) {
    words.insert(words.end(), given.begin(), given.end());
    return true;
  };
  return app.add_option(name, append, help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_comparison_flags(CLI::App& app, DiffOptions& options, ReportChoice& reports) {
  add_limits(app, options.limits);
  add_selection_flags(app, options, /*with_attributes=*/true);
  add_output(app, options, reports);
  add_resource_flags(app, options);
}

void add_raw_flags(CLI::App& app, RawFormat& format) {
  const std::string group = "Raw binary and Fortran records";
  const auto as_key = [&format](const char* key) {
    return [&format, key](const std::string& flag, const std::string& text) {
      with_file_in_errors(flag, [&] { set_from_text(format, key, text); });
    };
  };
  add_value(app, group, "--type", "TYPE", "Such as f32, f64, i32 or c128; or a struct, as in i32,f64[3]",
            as_key("type"));
  add_value(app, group, "--shape", "N,N", "One length may be -1 (default: one axis)", as_key("shape"));
  add_value(app, group, "--order", "C|F", "F has the first axis fastest (default: C)", as_key("order"));
  add_value(app, group, "--byte-order", "little|big", "The default is that of the record markers, or little",
            as_key("byte_order"));
  add_value(app, group, "--offset", "BYTES", "Skip a header in each file or record",
            [&](const std::string& flag, const std::string& text) {
              format.offset = parse_count(flag, text, 0, INT64_MAX);
            });
  add_value(app, group, "--records", "each|joined|none",
            "Fortran records (default: each, if the markers fit)", as_key("records"));
}

void add_run_flags(CLI::App& app, RunFlags& flags, std::string_view command) {
  const std::string group = "The run";
  add_value(app, group, "--steps", "LIST", "Only these steps, such as 5,10:20,0:1000:100",
            [&](const std::string& /*flag*/, const std::string& text) { flags.steps = text; });
  add_value(app, group, "--run-folder", "DIR",
            "A folder that all nodes can write (default: beside the golden)",
            [&](const std::string& /*flag*/, const std::string& text) { flags.run_folder = text; });
  add_value(app, group, "--mapped", "device|host",
            "For arrays that OpenMP or OpenACC has mapped: the copy to check",
            [&](const std::string& flag, const std::string& text) {
              if (text != "device" && text != "host")
                fail(R"({} takes "device" or "host", not "{}")", flag, text);
              flags.mapped = text == "device" ? Mapped::Device : Mapped::Host;
            });
  const auto add_compress = [&](const std::string& heading) {
    app.add_flag("--compress", flags.compress, "Store the arrays in gzipped chunks")->group(heading);
  };
  if (command == "record") {
    add_compress("A smaller golden");
    add_fingerprint_flag(app, flags)->group("A smaller golden");
    return add_selection_flags(app, flags.options, /*with_attributes=*/false);
  }
  app.add_flag("--fail-fast", flags.fail_fast, "End the program after the first step that fails")
      ->group(group);

  const std::string finding = "Finding faults";
  if (command == "verify") {
    app.add_flag("--resync", flags.resync,
                 "Start each kernel from the golden's values, to find every faulty one")
        ->group(finding);
  }
  add_value(app, finding, "--perturb", "SEED", "Move the golden's values by up to one ULP as they are loaded",
            [&](const std::string& flag, const std::string& text) {
              flags.perturb = parse_count(flag, text, 0, INT64_MAX);
            });
  app.add_flag("--check-copies", flags.check_copies, "Also compare the copies of cells that blocks share")
      ->group(finding);

  const std::string keeping = "Keeping this run";
  app.add_flag("--keep", flags.keep, "Save this run's arrays, for `assay diff` and `assay accept`")
      ->group(keeping);
  add_compress(keeping);
  add_comparison_flags(app, flags.options, flags.reports);
}

std::string flags_as_text(const CLI::App& app, const std::vector<std::string>& left_out) {
  std::ostringstream text;
  for (const CLI::Option* option : app.get_options()) {
    const std::string flag = option->get_name();
    if (!option->nonpositional() || std::find(left_out.begin(), left_out.end(), flag) != left_out.end())
      continue;
    for (const std::string& value : option->results())
      text << ' ' << std::quoted(fmt::format("{}={}", flag, value));
  }
  return text.str();
}

std::vector<std::string> words_of_options(const std::string& text, bool strict) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; !(stream >> std::ws).eof(); words.push_back(word)) {
    if (stream >> std::quoted(word)) continue;
    if (strict) fail("ASSAY_OPTIONS has a quotation that never ends");
    break;
  }
  return words;
}

ReportChoice reports_named_in(const std::vector<std::string>& words) {
  ReportChoice reports;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string flag = words[i].substr(0, words[i].find('='));
    if (flag != "--json" && flag != "--junit" && flag != "--html") continue;
    if (flag != words[i]) {
      reports.targets.push_back({flag, words[i].substr(flag.size() + 1)});
    } else if (i + 1 < words.size()) {
      reports.targets.push_back({flag, words[i + 1]});
    }
  }
  return reports;
}

std::string flags_that_decide(const std::string& text) {
  RunFlags flags;
  CLI::App app;
  parse_options(text, app, flags);
  return flags_as_text(app, {"--json", "--junit", "--html", "--quiet", "--verbose", "--threads", "--memory",
                             "--no-explain", "--run-folder", "--pictures", "--max-heat-map-cells"});
}

RunFlags run_flags_from(const std::string& text) {
  RunFlags flags;
  if (text.empty()) return flags;
  CLI::App app;
  parse_options(text, app, flags);
  return flags;
}

}  // namespace assay
