#pragma once

#include <assay/diff.hpp>

#include <array>

#include "core/array.hpp"
#include "core/ranks.hpp"
#include "diff/entry_stream.hpp"
#include "engine/options.hpp"

// Comparing two files or folders: the entry point behind `assay diff` and `assay::diff`.

namespace assay {

struct RuleTables;

/// As `diff`, by ranks that all see the same files. Only rank 0's report means anything.
/// `tables`, if given, stand in for a rules file. With a `sink`, the entries go there, and the report has
/// neither `arrays` nor `scopes`.
Report diff_together(const Ranks& ranks, const std::string& reference, const std::string& candidate,
                     const EngineOptions& options, const RuleTables* tables = nullptr,
                     const EntrySink& sink = {});

/// As `compare`, for the reference and the candidate that `open` returns. It may throw.
/// If `limits_for` is set, it gives the limits from their types.
Report compare_opened(const std::function<std::array<ArrayPtr, 2>()>& open, const EngineOptions& options,
                      const std::function<Limits(const DataType&, const DataType&)>& limits_for = {});

/// As `diff`, for two trees that are in no file.
Report compare_trees(const std::array<Source*, 2>& roots, const EngineOptions& options);

}  // namespace assay
