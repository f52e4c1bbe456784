#pragma once

#include <assay/limits.hpp>
#include <string>
#include <vector>

#include "checks/call.hpp"
#include "core/ranks.hpp"

namespace assay::capture {

/// What checks say about one array in one step: first one rank's, and at the end of the step all ranks'.
struct Claim {
  enum class Kind : std::uint8_t { Whole, Boxes, Rows };

  /// Within the step, such as "fields/rho#2".
  std::string field;
  /// Of the first check.
  std::string source_file;
  int source_line = 0;
  unsigned rank = 0;
  /// How many arrays its rank had checked before in this step.
  std::uint64_t order = 0;
  /// If it was selected away, nothing below is set.
  bool skipped = false;

  Kind kind = Kind::Whole;
  ArrayInfo info;
  IndexStyle style;
  Limits limits;
  bool has_mask = false;
  /// Whether a block owns a cell that no mask leaves out.
  bool keeps_a_cell = false;
  /// Owned by blocks.
  std::vector<Box> boxes;
  std::uint64_t rows = 0;
  /// A sum over the ids of those rows, where the ids themselves are not kept.
  std::uint64_t ids_hash = 0;
  /// Of a whole array that several ranks record, to tell whether their copies differ.
  std::uint64_t hash = 0;
  bool copies_differ = false;

  /// Why it cannot be compared at all.
  std::string error;
  /// How its blocks fail to own each cell once.
  std::string fault;

  [[nodiscard]] bool is_sound() const { return !skipped && error.empty() && fault.empty(); }
};

/// What a claim takes from one block.
[[nodiscard]] Claim claim_of(const Call& call, const LocalBlock& block);

/// Adds a later claim to the same array. What the two disagree on becomes the error.
void add_claim(Claim& claim, Claim other);

/// One for each array, in the order of their checks, with gaps and overlaps among boxes found. Collective.
/// The results have no boxes.
[[nodiscard]] std::vector<Claim> settle_claims(const Ranks& ranks, std::vector<Claim> own);

}  // namespace assay::capture
