#pragma once

// The attributes on the root of a golden, which say what made it and mark it as finished.

#include <assay/report.hpp>
#include <string>

#include "core/source.hpp"
#include "formats/hdf5/editor.hpp"

namespace assay::capture {

struct Provenance {
  std::string command;
  std::string date;
  std::int64_t ranks = 1;
  /// Whether checks were selected away, or the run was stopped.
  bool partial = false;
  /// Whether it has scopes or boundary ghosts. That makes it format 2, which earlier releases refuse.
  bool has_kernels = false;
  /// For a candidate: how its run was verified.
  RunMode mode = RunMode::Verify;

  /// This process, now.
  [[nodiscard]] static Provenance here(unsigned ranks);
  /// Throws unless `root` is that of a finished golden, in a format that this release reads.
  [[nodiscard]] static Provenance of(Source& root);
  /// Marks the file as finished.
  void write(hdf5::Editor& editor) const;
  [[nodiscard]] std::string text() const;
};

/// Throws unless the attribute is one string.
[[nodiscard]] std::string text_attribute(Source& object, const std::string& name);

}  // namespace assay::capture
