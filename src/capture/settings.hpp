#pragma once

#include <string>

#include "core/ranks.hpp"
#include "flags/flags.hpp"

namespace assay::capture {

/// The ASSAY_ variables.
struct Environment {
  std::string mode;
  std::string golden;
  std::string rules;
  std::string profile;
  std::string options;
  /// `assay record` and `assay verify` alone set these: the folder for the outcome, and where arrays go until
  /// the program is known to have succeeded.
  std::string run_folder;
  std::string pending;
  /// What relative paths start from.
  std::string start_folder;

  [[nodiscard]] static Environment read(std::string start_folder);
  /// Sets the variables, and removes those that are empty here.
  void write() const;
  /// That of the lowest rank which has a mode, since launchers pass variables to some ranks only. Collective.
  [[nodiscard]] Environment agreed(const Ranks& ranks) const;
};

/// What they ask for. Paths are absolute, so that the program may change its folder.
struct Settings {
  /// Throws if they make no sense.
  explicit Settings(const Environment& environment);

  bool verifying;
  std::string golden;
  RunFlags flags;
  /// The golden that is recorded or the candidate that is kept, if any.
  std::string output;
};

}  // namespace assay::capture
