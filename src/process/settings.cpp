#include "process/settings.hpp"

#include <filesystem>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "core/wire.hpp"
#include "golden/replacing.hpp"

namespace assay::capture {

ASSAY_SEND_MEMBERS(Environment, mode, golden, rules, profile, options, run_folder, pending, start_folder)

namespace {

constexpr std::array<std::pair<const char*, std::string Environment::*>, 6> kVariables{{
    {"ASSAY_MODE", &Environment::mode},
    {"ASSAY_GOLDEN", &Environment::golden},
    {"ASSAY_RULES", &Environment::rules},
    {"ASSAY_PROFILE", &Environment::profile},
    {"ASSAY_OPTIONS", &Environment::options},
    {"ASSAY_RUN_FOLDER", &Environment::run_folder},
}};

}  // namespace

Environment Environment::read(std::string start_folder) {
  Environment environment{.start_folder = std::move(start_folder)};
  for (const auto& [name, member] : kVariables) environment.*member = environment_variable(name);
  return environment;
}

void Environment::write() const {
  for (const auto& [name, member] : kVariables) {
    const std::string& value = this->*member;
    if ((value.empty() ? unsetenv(name) : setenv(name, value.c_str(), /*replace=*/1)) != 0)
      throw std::bad_alloc();
  }
}

Environment Environment::agreed(const Ranks& ranks) const {
  std::array<std::int64_t, 1> first{mode.empty() ? ranks.size() : ranks.rank()};
  ranks.allreduce_min(first);
  return first[0] == ranks.size() ? *this : broadcast(ranks, *this, static_cast<unsigned>(first[0]));
}

void Environment::check_agrees_with(const Environment& ruling, std::string_view source) const {
  const auto is_same_file = [&](const std::string& own, const std::string& other) {
    const auto resolved = [](const std::string& folder, const std::string& path) {
      std::error_code ignored;
      return std::filesystem::weakly_canonical(std::filesystem::path(folder) / path, ignored);
    };
    return (own == other && ruling.run_folder.empty()) ||
           resolved(start_folder, own) == resolved(ruling.start_folder, other);
  };
  const auto refuse = [&](std::string_view name, const std::string& own, const std::string& other) {
    fail(R"({} is "{}" in the program, but {} gave "{}"; a script must not change it)", name, own, source,
         other);
  };
  if (!mode.empty() && mode != ruling.mode) refuse("ASSAY_MODE", mode, ruling.mode);
  if (!golden.empty() && !is_same_file(golden, ruling.golden)) refuse("ASSAY_GOLDEN", golden, ruling.golden);
  if (!rules.empty() && !is_same_file(rules, ruling.rules)) refuse("ASSAY_RULES", rules, ruling.rules);
  if (!profile.empty() && profile != ruling.profile) refuse("ASSAY_PROFILE", profile, ruling.profile);
  if (!options.empty() && options != ruling.options &&
      flags_that_decide(options) != flags_that_decide(ruling.options))
    refuse("ASSAY_OPTIONS", options, flags_that_decide(ruling.options));
}

std::string Environment::bytes() const { return serialized(*this); }

Environment Environment::from_bytes(std::string bytes) { return deserialized<Environment>(std::move(bytes)); }

VerifyOptions verify_options(std::string_view mode, const RunFlags& flags) {
  if (flags.compress && flags.fingerprint) fail("--compress is for arrays, and --fingerprint stores none");
  if (mode == "record") return {};
  if (flags.compress && !flags.keep) fail("--compress needs --keep, since nothing else is written");
  const RunMode run_mode = mode == "replay" ? RunMode::Replay
                           : flags.resync   ? RunMode::Resync
                                            : RunMode::Verify;
  if (flags.perturb && run_mode == RunMode::Verify)
    fail("--perturb needs --resync, since only then are values written");
  return {run_mode, flags.check_copies, flags.perturb};
}

std::string outside_replay_text(std::string_view function) {
  return fmt::format(
      "the program calls {}, so it is a replay driver; run it as `assay replay GOLDEN -- DRIVER`", function);
}

Settings::Settings(const Environment& environment)
    : verifying(environment.mode == "verify" || environment.mode == "replay"),
      flags(run_flags_from(environment.options)),
      verify(verify_options(environment.mode, flags)) {
  if (!verifying && environment.mode != "record")
    fail(R"(ASSAY_MODE must be "record", "verify" or "replay", not "{}")", environment.mode);
  if (environment.golden.empty()) fail("ASSAY_MODE is set, so ASSAY_GOLDEN must name the golden");
  const auto resolved = [&](const std::string& path) {
    return (std::filesystem::path(environment.start_folder) / path).string();
  };
  DiffOptions& options = flags.options;
  golden = resolved(environment.golden);
  if (options.rules_file.empty()) options.rules_file = environment.rules;
  if (options.profile.empty()) options.profile = environment.profile;
  if (!options.rules_file.empty()) options.rules_file = resolved(options.rules_file);
  if (!verifying) flags.reports.targets.clear();
  for (ReportTarget& target : flags.reports.targets) {
    if (target.path != "-") target.path = resolved(target.path);
  }
  if (!verifying || flags.keep) output = verifying ? candidate_path(golden) : golden;
  written_to = environment.pending.empty() ? output : environment.pending;
}

}  // namespace assay::capture
