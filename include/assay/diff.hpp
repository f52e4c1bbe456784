#pragma once

// Compares two files, two folders or two arrays in memory, and returns a report.

#include <assay/export.hpp>
#include <assay/limits.hpp>
#include <assay/raw_format.hpp>
#include <assay/report.hpp>
#include <assay/view.hpp>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// How far a comparison has come.
struct Progress {
  /// The object in hand; valid during the call.
  std::string_view name;
  std::uint64_t arrays_done = 0;
  /// Of the current pass over that object, from 0 to 1.
  double fraction = 0;
};

/// Which attributes are compared. `Units` keeps `units` and `calendar`.
enum class Attributes { All, Units, None };

/// The flags of `assay diff`.
struct DiffOptions {
  /// If any tolerance is set, it replaces that of the rules file's default table.
  Limits limits = {};
  /// Globs of the arrays and files to compare. Empty means all.
  std::vector<std::string> only = {};
  /// Globs of the arrays, groups and files to skip.
  std::vector<std::string> ignore = {};
  /// Globs of the attributes to skip.
  std::vector<std::string> ignore_attr = {};
  /// The path of a TOML file that gives each array its tolerance.
  std::string rules_file = {};
  /// A profile of that file, which is laid over the rest.
  std::string profile = {};
  /// 0 means one for each core that the process may use.
  unsigned threads = 0;
  /// The memory that the comparison stays under.
  std::uint64_t memory_bytes = std::uint64_t{256} << 20;
  /// Whether failures get findings and hints.
  bool explain = true;
  /// Called often, and only on the calling thread.
  std::function<void(const Progress&)> on_progress = {};
  /// For files that do not describe themselves. Rules override it.
  RawFormat raw = {};
  /// The most failures that get pictures, for `write_html` and `TextStyle::maps`. Each is read once more.
  unsigned pictures = 0;
  /// Matches axes by their names, and cells by their coordinates.
  bool align = false;
  /// As `align`, over the range of each axis that both sides have.
  bool overlap = false;
  /// Reads a folder as one data set, whose files are joined by their coordinates.
  bool merge = false;
  /// Unset leaves the choice to the rules file, whose default is `All`.
  std::optional<Attributes> attrs = std::nullopt;
  /// Regular expressions for the lines of text files to leave out.
  std::vector<std::string> ignore_lines = {};
  /// Matches the points and cells of VTK and Exodus files by position and connectivity.
  bool mesh = false;
  /// How far matching points may lie apart, as a share of the shortest edge that meets there. Unset, it is
  /// 1e-3.
  std::optional<double> mesh_tolerance = std::nullopt;
};

/// Compares two files or folders; "FILE:/path" picks one array or group.
/// Bad input and bad options give a report whose verdict is `Error`, not an exception.
ASSAY_API Report diff(const std::string& reference, const std::string& candidate,
                      const DiffOptions& options = {});

/// Compares two arrays in memory, each on the host or on a device. The report has one entry, named "/".
ASSAY_API Report compare(const View& reference, const View& candidate, const Limits& limits = {},
                         Stream stream = {});

}  // namespace assay
