#pragma once

#include <array>
#include <limits>
#include <vector>

#include "core/shape.hpp"
#include "findings/cell_sample.hpp"
#include "findings/lanes.hpp"

// What one pass over a failed array has seen: its mismatches, counted by class, with a sample of their
// positions. Evidence about disjoint parts merges in any order, so threads, blocks and ranks each gather
// their own.
namespace assay::findings {

/// Mismatches that lie end to end in one row.
struct MismatchRun {
  /// Flat, in the whole array.
  std::uint64_t index = 0;
  /// The largest finite one.
  double error = 0;
  /// At most 64.
  std::uint8_t length = 0;
  /// 1 if the candidate is too high in all, -1 if too low in all, and else 0.
  std::int8_t sign = 0;
  /// A random number that is at least n for one run in 2^n.
  std::uint8_t sample_level = 0;
  /// Which relation holds in it, counted from 1, once groups have been pooled.
  std::uint8_t relation = 0;
};

/// The mismatches that have something in common. The counts are exact, and the runs may be a sample.
struct MismatchGroup {
  std::uint64_t count = 0;
  std::uint64_t too_high = 0;
  double largest_error = 0;
  std::vector<MismatchRun> runs = {};
  /// Runs of a lower sample level have been dropped.
  std::uint8_t min_sample_level = 0;
  /// Whether some of the mismatches were never stored, and have no runs.
  bool has_unplaced = false;

  void merge(const MismatchGroup& other);
  /// Samples the runs until no more than so many are left.
  void downsample(std::size_t max_runs);
};

/// How a candidate value may follow from its reference value.
struct Relation {
  /// Unless `digits` is set: candidate = factor * reference + offset.
  Number factor = 1;
  Number offset = 0;
  /// Whether the candidate is the complex conjugate. The factor and the offset are then unused.
  bool is_conjugate = false;
  /// Above 0: one side has been rounded to so many significant bits.
  int digits = 0;
  bool reference_is_rounded = false;
  /// Whether that side strays further than one rounding does.
  bool is_computed = false;
  /// How far from that a value may be, by the magnitude of its reference.
  Slack slack = {};
  /// Whether no cell has been seen to pass that the relation would have made fail.
  bool is_universal = false;
};

struct RelatedMismatches {
  Relation relation;
  MismatchGroup group = {};
  /// The largest error that is left once the relation is allowed for.
  double residual = 0;
  std::uint64_t tested_cells = 0;

  void merge(const RelatedMismatches& other, std::size_t max_runs);
};

/// A way to read the same data differently. One member is set.
struct Rearrangement {
  /// candidate[i] = reference[i - shift], around the ends.
  std::vector<std::int64_t> shift = {};
  /// Axis i of the candidate is axis `axes[i]` of the reference.
  std::vector<std::size_t> axes = {};
  bool swaps_bytes = false;

  bool operator==(const Rearrangement&) const = default;
};

struct RearrangedMismatches {
  Rearrangement rearrangement;
  /// The mismatches that undoing it removes, or reduces to a small part of what they were.
  std::uint64_t count = 0;
  /// How many different values the sampled mismatches have.
  std::size_t distinct_values = 0;
};

/// How a permutation moved the few cells that were probed.
struct Reordering {
  /// `ColumnMajor` is the other storage order under the same shape.
  enum class Kind : std::uint8_t { Unknown, ColumnMajor, Mirrored } kind = Kind::Unknown;
  std::size_t axis = 0;

  bool operator==(const Reordering&) const = default;
};

/// Mismatches that no relation accounts for. `Unwritten` is a fill value in the candidate, and `SmallZero` is
/// a 0 there whose error is as small as rounding.
enum class MismatchClass : std::uint8_t { Other, Nonfinite, Unwritten, Zero, SmallZero, Rounding };

/// Where a rearrangement was found, all else is about the arrays with that rearrangement undone.
struct Evidence {
  std::uint64_t cells = 0;
  std::vector<RearrangedMismatches> rearrangements;
  std::vector<RelatedMismatches> relations;
  std::array<MismatchGroup, 6> classes;
  /// Among the mismatches: those with a reference of 0, those whose reference is not finite, and those whose
  /// error is a little too large for rounding.
  std::uint64_t zero_references = 0;
  std::uint64_t nonfinite_references = 0;
  std::uint64_t nearly_rounding = 0;
  /// The mismatches that are too large for a rearrangement to account for them.
  std::uint64_t large_errors = 0;
  /// The candidate's hash less the reference's, over `hashed_cells`. It is 0 for a permutation.
  std::uint64_t hash_difference = 0;
  std::uint64_t hashed_cells = 0;
  Reordering reordering;
  /// The mismatches whose errors are beyond `accumulated_rounding` or not finite, and the others.
  CellSample large_cells;
  CellSample small_cells;
  /// The flat index of the first mismatch.
  std::uint64_t first_index = std::numeric_limits<std::uint64_t>::max();
  /// The median magnitude of some of the reference's values, in the piece where that is least. 0 if unknown.
  double typical_magnitude = 0;

  template <class Visit>
  void for_each_group(Visit visit) const {
    for (const MismatchGroup& group : classes) visit(group);
    for (const RelatedMismatches& related : relations) visit(related.group);
  }
  [[nodiscard]] MismatchGroup& operator[](MismatchClass which) {
    return classes.at(static_cast<std::size_t>(which));
  }
  [[nodiscard]] std::uint64_t mismatches() const;
  void merge(const Evidence& other, std::size_t max_runs);

  /// What it holds, in units of one `MismatchRun`'s memory.
  [[nodiscard]] std::size_t runs() const;
  /// Keeps the counts alone, so that neither places nor causes can be found.
  void forget_runs();
};

/// How many runs of one group to keep, for an array of so many cells, in one of `parts` processes.
[[nodiscard]] std::size_t runs_to_keep(std::uint64_t cells, std::uint64_t memory_bytes, unsigned parts = 1);

}  // namespace assay::findings
