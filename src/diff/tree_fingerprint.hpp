#pragma once

#include "align/goldens.hpp"
#include "blocks/sweep.hpp"
#include "fingerprint/tree.hpp"
#include "rules/rules.hpp"

// Taking the fingerprints of all the arrays in a file or folder, for `assay fingerprint`.

namespace assay::fingerprint {

struct TreeFingerprint {
  Tree tree;
  /// Files of bytes count too.
  u64 arrays = 0;
  u64 size_bytes = 0;
  u64 ignored = 0;
};

/// The fingerprints of all that the rules select in `root`, which `picked` leads to from the root of its
/// file. Throws if any of it cannot be read. `on_object` is told each name.
[[nodiscard]] TreeFingerprint fingerprint_of_tree(Source& root, const PickedPath& picked, Rules& rules,
                                                  const Resources& resources,
                                                  const std::function<void(std::string_view)>& on_object);

/// Marks the root as that of a golden, which `assay verify` takes.
void mark_as_golden(Object& root);
/// Marks a group as a call of a scope. The mark has no source line, so that editing the program leaves it
/// alone.
void mark_as_scope(Object& group);

}  // namespace assay::fingerprint
