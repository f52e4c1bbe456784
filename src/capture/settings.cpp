#include "capture/settings.hpp"

#include <filesystem>

#include "capture/golden.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/wire.hpp"

namespace assay::capture {

ASSAY_SEND_MEMBERS(Environment, mode, golden, rules, profile, options, run_folder, pending, start_folder)

namespace {

constexpr std::array<std::pair<const char*, std::string Environment::*>, 7> kVariables{{
    {"ASSAY_MODE", &Environment::mode},
    {"ASSAY_GOLDEN", &Environment::golden},
    {"ASSAY_RULES", &Environment::rules},
    {"ASSAY_PROFILE", &Environment::profile},
    {"ASSAY_OPTIONS", &Environment::options},
    {"ASSAY_RUN_FOLDER", &Environment::run_folder},
    {"ASSAY_PENDING", &Environment::pending},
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

Settings::Settings(const Environment& environment)
    : verifying(environment.mode == "verify"), flags(run_flags_from(environment.options)) {
  if (!verifying && environment.mode != "record")
    fail(R"(ASSAY_MODE must be "record" or "verify", not "{}")", environment.mode);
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
}

}  // namespace assay::capture
