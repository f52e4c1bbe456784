#pragma once

#include <assay/diff.hpp>
#include <unordered_map>

#include "capture/claims.hpp"
#include "fingerprint/gatherer.hpp"

namespace assay::capture {

/// What some ranks' pieces of one array add up to.
struct ArraySums {
  std::vector<fingerprint::Sums> values;
  /// Of the cells that masks leave out.
  fingerprint::Hash mask;
  std::uint64_t cells = 0;
  /// The first of those ranks.
  unsigned rank = 0;

  [[nodiscard]] fingerprint::Fingerprint fingerprint(const ArrayInfo& info) const;
};

/// The fingerprint sums of this rank's checks in one step.
class StepSums {
 public:
  StepSums(const Ranks& ranks, const DiffOptions& options);

  void add(const Claim& claim, const Piece& piece);
  /// This rank's so far. They are empty if it has had no piece.
  [[nodiscard]] ArraySums own(const Claim& claim) const;

  /// Says whether the second of two ranks' copies of a whole array is to be kept, and not the first.
  using Prefer = std::function<bool(const ArraySums&, const ArraySums&)>;
  /// Collective, for a sound claim. Rank 0 gets the sums of all blocks, or of one copy of a whole array.
  /// Ranks merge in pairs, so none receives more than a few of them.
  [[nodiscard]] ArraySums of_all(const Claim& claim, const Prefer& prefer = {}) const;

  void clear() { arrays_.clear(); }

 private:
  struct Gathered {
    ArrayInfo info;
    fingerprint::Gatherer values;
    fingerprint::Gatherer mask;
    std::uint64_t cells = 0;
  };

  const Ranks& ranks_;
  ThreadPool workers_;
  std::uint64_t memory_bytes_;
  /// By field.
  std::unordered_map<std::string, Gathered> arrays_;
};

/// What a piece with ids adds to its claim's `ids_hash`.
[[nodiscard]] std::uint64_t hash_of_ids(const Piece& piece);

/// As `StagedRows::fault`, from the count and the hash of the ids alone. Collective.
[[nodiscard]] std::string fault_by_hash(const Ranks& ranks, const Claim& claim);

}  // namespace assay::capture
