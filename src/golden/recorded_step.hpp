#pragma once

// The index of one step of a golden: its checks and scopes in the order of the run, and where each array
// lies.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/source.hpp"
#include "golden/check_key.hpp"

namespace assay::capture {

/// An array in a golden: the values of a check, a mask, or some boundary ghosts.
struct RecordedArray {
  /// Arrays of one type share it.
  std::shared_ptr<DataType> type;
  Shape shape;
  Shape chunk;
  /// Set if the values lie end to end in the file.
  std::optional<std::uint64_t> offset;
  /// Set in a fingerprint, whose arrays stay open.
  ArrayPtr fingerprint = nullptr;

  [[nodiscard]] ArrayInfo info() const { return {.type = *type, .shape = shape, .chunk = chunk}; }
};

/// Where a scope is opened in the program. The file is empty where that is not known.
struct SourceLine {
  std::string file;
  int line = 0;

  /// "file:line", or nothing.
  [[nodiscard]] std::string text() const;
};

struct RecordedCall {
  /// Within the step, such as "advect#2/flux".
  std::string path;
  SourceLine source;
};

struct RecordedStep {
  StepNumber number;
  /// These two are in the order of the run if the golden keeps it, and otherwise in natural order.
  std::vector<CheckKey> checks = {};
  std::vector<RecordedCall> calls = {};
  /// By path.
  std::map<std::string, RecordedArray> arrays = {};

  /// Null if there is none.
  [[nodiscard]] const RecordedArray* find(const std::string& path) const;
  /// The faces, edges and corners on which the array at `path` has boundary ghosts.
  [[nodiscard]] std::vector<std::string> ghost_faces(const std::string& path) const;
};

/// Ascending, and starting with the one that stands for the checks before the first step.
[[nodiscard]] std::vector<StepNumber> steps_in(Source& root);
/// `has_kernels` says whether to look for scopes and ghosts. Throws at anything that no check records.
[[nodiscard]] RecordedStep list_step(Source& root, StepNumber number, bool has_kernels);

}  // namespace assay::capture
