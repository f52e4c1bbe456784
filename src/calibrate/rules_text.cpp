#include "calibrate/rules_text.hpp"

#include <fmt/ranges.h>

#include <array>
#include <filesystem>

#include "calibrate/names.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "report/wording.hpp"
#include "rules/rules_file.hpp"

namespace assay::calibrate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLineBytes = 110;
constexpr std::size_t kListedEqualFields = 20;

/// A TOML string for a glob. Whatever could end a line or steer a terminal is an escape.
std::string toml_string(const std::string& glob) {
  std::string doubled;
  for (const char letter : valid_utf8(glob)) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') doubled += '\\';
    doubled += code < 0x20 || code == 0x7F ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
  }
  return '"' + printable(doubled) + '"';
}

std::string globs_line(std::string_view key, std::vector<std::string> globs) {
  for (std::string& glob : globs) glob = toml_string(glob);
  if (globs.size() == 1) return fmt::format("{} = {}\n", key, globs[0]);
  const std::string line = fmt::format("{} = [{}]\n", key, fmt::join(globs, ", "));
  return line.size() <= kLineBytes ? line : fmt::format("{} = [\n  {},\n]\n", key, fmt::join(globs, ",\n  "));
}

std::string raw_keys(const RawFormat& raw) {
  std::string text;
  if (!raw.type.empty()) text += fmt::format("type = {}\n", toml_string(raw.type));
  if (raw.shape) text += fmt::format("shape = [{}]\n", fmt::join(*raw.shape, ", "));
  if (raw.column_major) text += fmt::format("order = \"{}\"\n", *raw.column_major ? "F" : "C");
  if (raw.big_endian) text += fmt::format("byte_order = \"{}\"\n", *raw.big_endian ? "big" : "little");
  if (raw.offset) text += fmt::format("offset = {}\n", *raw.offset);
  if (raw.records) {
    text += fmt::format("records = \"{}\"\n",
                        std::array{"each", "joined", "none"}.at(static_cast<std::size_t>(*raw.records)));
  }
  return text;
}

std::string given_rules(const std::string& path) {
  if (std::error_code ignored; fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
    fail_in(path, "is not a regular file, so it cannot be copied into the calibrated rules");
  static_cast<void>(read_rules(path, ""));  // Its errors must give its own lines.
  std::string text = File::open(path)->read_text(0, SIZE_MAX);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  try {
    static_cast<void>(parse_rules(text + "\n[[rule]]\nmatch = \"*\"\natol = 0", path, ""));
  } catch (const Error&) {
    fail_in(path,
            "has its rules in one inline array, which none can be added to; write each as a [[rule]] table");
  }
  return fmt::format("\n# From {}:\n{}{}", short_name(path), text, text.ends_with('\n') ? "" : "\n");
}

std::vector<std::string> globs_for(const Series& series, const Band& band) {
  if (series.width == 0) return {literal_glob(series.before)};
  if (series.is_per_kernel) return {literal_glob(series.before) + "*" + literal_glob(series.after)};
  std::vector<std::uint64_t> steps;
  for (const Sample& sample : band.samples) steps.push_back(sample.step);
  std::vector<std::string> globs = number_globs(steps, series.width);
  for (std::string& glob : globs)
    glob = fmt::format("{}{}{}", literal_glob(series.before), glob, literal_glob(series.after));
  return globs;
}

std::string band_text(const Schedule& schedule, const Band& band) {
  const Series& series = *schedule.series;
  std::vector<std::string> globs = globs_for(series, band);
  std::string text = "[[rule]]";
  if (series.width > 0 && !series.is_per_kernel) {
    text += band.samples.size() == 1
                ? fmt::format("  # step {}", band.samples[0].step)
                : fmt::format("  # steps {} to {}", band.samples[0].step, band.samples.back().step);
  }
  text += "\n" + globs_line("match", globs);
  if (band.limit == 0) {
    text += "atol = 0  # the runs are equal\n";
  } else if (schedule.kind == LimitKind::Ulp) {
    text += fmt::format("ulp = {:.0f}  # the runs need {:.0f}\n", band.limit, band.need);
  } else {
    text +=
        fmt::format("{} = {:.1e}  # the runs need {:.2e}\n", key_of(schedule.kind), band.limit, band.need);
  }
  if (band.accepts_zeros) text += "# WARNING: an all-zero array would pass this tolerance.\n";
  if (!series.is_group()) return text;
  std::set<std::string> varying;
  for (const Sample& sample : band.samples) {
    for (const std::string& name : sample.noise.attributes) varying.insert(short_name(name));
  }
  if (!varying.empty()) {
    text +=
        fmt::format("# WARNING: this tolerance is for {}, and loosens the group's other attributes too.\n",
                    fmt::join(varying, ", "));
  }
  for (std::string& glob : globs) glob += glob.ends_with('/') ? "*" : "/*";
  return text + "[[rule]]  # keeps that tolerance from what the group holds\n" + globs_line("match", globs) +
         "atol = 0\n";
}

}  // namespace

std::string untested_text(const Schedule& schedule) {
  return fmt::format("no longer really tested from step {} on, where the tolerance passes errors of {:g}%",
                     schedule.untested_from.value(), 100 * kUntestedShare);
}

std::string opening_text(const Request& request, bool are_resynced) {
  const DiffOptions& options = request.options;
  std::string text =
      fmt::format("# Written by `assay calibrate`, with a margin of {}, from these runs:\n", request.margin);
  for (const std::string& run : request.runs) text += fmt::format("#   {}\n", short_name(run));
  if (are_resynced)
    text += "# The tolerances are for single kernels: use them with --resync or `assay replay`.\n";
  for (const std::string& glob : options.only)
    text += fmt::format("# Use with --only {}\n", toml_string(glob));

  std::string keys = raw_keys(options.raw);
  if (options.limits.forbid_nan) keys += "forbid_nan = true\n";
  if (options.limits.allow_type_change) keys += "allow_type_change = true\n";
  if (!options.ignore_attr.empty()) keys += globs_line("ignore_attr", options.ignore_attr);
  if (options.attrs) keys += fmt::format("attrs = \"{}\"\n", name_of(*options.attrs));
  if (!options.ignore_lines.empty()) keys += globs_line("ignore_lines", options.ignore_lines);
  for (const auto& [key, is_set] : {std::pair("align", options.align),
                                    {"overlap", options.overlap},
                                    {"merge", options.merge},
                                    {"mesh", options.mesh}}) {
    if (is_set) keys += fmt::format("{} = true\n", key);
  }
  if (options.mesh_tolerance) keys += fmt::format("mesh_tolerance = {}\n", *options.mesh_tolerance);
  if (options.rules_file.empty()) {
    text += "\n[default]\natol = 0  # what has no rule must be equal\n" + keys;
  } else {
    text += given_rules(options.rules_file);
    if (!keys.empty()) text += "\n[[rule]]\nmatch = \"*\"\n" + keys;
  }
  if (!options.ignore.empty())
    text += "\n[[rule]]\n" + globs_line("match", options.ignore) + "ignore = true\n";
  return text;
}

std::string limits_text(const std::vector<Schedule>& schedules, const std::vector<Series>& all) {
  std::string text;
  for (const Schedule& schedule : schedules) {
    text += fmt::format("\n# {}: {}\n", short_name(schedule.series->label()), schedule.reason);
    if (schedule.untested_from) text += fmt::format("# WARNING: it is {}.\n", untested_text(schedule));
    for (const Band& band : schedule.bands) text += band_text(schedule, band);
  }
  std::size_t equal = 0;
  for (const Series& series : all) {
    if (!series.samples[0].noise.takes_a_limit || series.varies()) continue;
    if (++equal == 1) text += "\n# Floating-point fields that are equal in all runs:\n";
    if (equal <= kListedEqualFields) text += fmt::format("#   {}\n", short_name(series.label()));
  }
  if (equal > kListedEqualFields)
    text += fmt::format("#   and {} more\n", with_commas(equal - kListedEqualFields));
  return text;
}

}  // namespace assay::calibrate
