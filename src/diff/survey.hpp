#pragma once

#include "blocks/sweep.hpp"
#include "fingerprint/tree.hpp"
#include "rules/rules.hpp"

namespace assay::fingerprint {

struct Survey {
  Tree tree;
  /// Files of bytes count too.
  u64 arrays = 0;
  u64 size_bytes = 0;
  u64 ignored = 0;
};

/// The fingerprints of all that the rules select in `root`, which `path` leads to from the root of its file.
/// Throws if any of it cannot be read. `on_object` is told each name.
[[nodiscard]] Survey survey(Source& root, const std::vector<std::string>& path, Rules& rules,
                            const Resources& resources,
                            const std::function<void(std::string_view)>& on_object);

/// Marks the root as that of a golden, which `assay verify` takes.
void mark_as_golden(Object& root);

}  // namespace assay::fingerprint
