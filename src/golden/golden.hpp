#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/derived_array.hpp"
#include "core/file.hpp"
#include "core/ranks.hpp"
#include "core/source.hpp"
#include "formats/hdf5/editor.hpp"

namespace assay::capture {

/// Unset before the first step.
using StepNumber = std::optional<std::int64_t>;

/// "/step_40/rho", or "/rho" before any step.
[[nodiscard]] std::string path_of(StepNumber step, const std::string& field);
/// The reverse.
[[nodiscard]] std::pair<StepNumber, std::string> step_and_field(const std::string& path);

[[nodiscard]] std::string mask_path(const std::string& path);

/// What made a golden.
struct Provenance {
  std::string command;
  std::string date;
  std::int64_t ranks = 1;
  /// Whether checks were selected away, or the run was stopped.
  bool partial = false;

  /// This process, now.
  [[nodiscard]] static Provenance here(unsigned ranks, bool partial);
  /// Throws unless `root` is that of a finished golden, in a format that this release reads.
  [[nodiscard]] static Provenance of(Source& root);
  /// Marks the file as finished.
  void write(hdf5::Editor& editor) const;
  [[nodiscard]] std::string text() const;
};

/// What a report says of the making of the golden or fingerprint at `path`.
[[nodiscard]] std::string provenance_text(const std::string& path);

/// The arrays of a golden. Rank 0 lists them once and closes the file, so that libhdf5 holds nothing open
/// inside the program, and reading a contiguous array makes no call to it.
class Golden {
 public:
  struct Entry {
    std::uint32_t type;
    Shape shape;
    /// Set if the values lie end to end in the file.
    std::optional<std::uint64_t> offset;
  };

  /// Collective.
  Golden(const std::string& path, const Ranks& ranks);

  [[nodiscard]] const Provenance& provenance() const { return provenance_; }
  /// By path. A mask is an entry of its own.
  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] bool is_mask(const std::string& path) const;
  [[nodiscard]] std::optional<ArrayInfo> info(const std::string& path) const;
  /// Null if there is none.
  [[nodiscard]] ArrayPtr open(const std::string& path) const;

 private:
  void list(Source& group, const std::string& path, int depth);

  std::shared_ptr<const File> file_;
  Provenance provenance_;
  std::vector<DataType> types_;
  std::map<std::string, Entry> entries_;
};

}  // namespace assay::capture
