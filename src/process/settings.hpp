#pragma once

// What the ASSAY_ variables, or the `assay` command, ask of a run.

#include <string>

#include "core/ranks.hpp"
#include "flags/flags.hpp"
#include "verify/verify_options.hpp"

namespace assay::capture {

/// The ASSAY_ variables.
struct Environment {
  std::string mode;
  std::string golden;
  std::string rules;
  std::string profile;
  std::string options;
  /// Only the `assay` command sets it. The settings that it leaves there rule.
  std::string run_folder;
  /// The rest are no variables. Here the command wants the arrays, until the program has succeeded.
  std::string pending;
  /// What relative paths start from.
  std::string start_folder;

  [[nodiscard]] static Environment read(std::string start_folder);
  /// Sets the variables, and removes those that are empty here.
  void write() const;
  /// That of the lowest rank which has a mode, since launchers pass variables to some ranks only. Collective.
  [[nodiscard]] Environment agreed(const Ranks& ranks) const;
  /// Throws if a variable that is set here asks for another run than `ruling`, which `source` gave.
  void check_agrees_with(const Environment& ruling, std::string_view source) const;

  /// For another process of this release.
  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] static Environment from_bytes(std::string bytes);
};

/// What they ask for. Paths are absolute, so that the program may change its folder.
struct Settings {
  /// Throws if they make no sense.
  explicit Settings(const Environment& environment);

  bool verifying;
  std::string golden;
  RunFlags flags;
  VerifyOptions verify;
  /// The golden that is recorded or the candidate that is kept, if any.
  std::string output;
  /// Where that is written: there too, unless the `assay` command gives it its name.
  std::string written_to;
};

/// Throws if the flags do not go together, or with the mode, which is as ASSAY_MODE.
[[nodiscard]] VerifyOptions verify_options(std::string_view mode, const RunFlags& flags);

/// What is said to a driver that calls `function` outside `assay replay`.
[[nodiscard]] std::string outside_replay_text(std::string_view function);

}  // namespace assay::capture
