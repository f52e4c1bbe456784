#include "findings/evidence.hpp"

#include <algorithm>

namespace assay::findings {
namespace {

/// Pieces that each have a relation of their own tell nothing, and must not use up memory.
constexpr std::size_t kMaxRelations = 8;

/// Each piece of an array fits its own numbers, so they agree only roughly.
bool are_alike(const Relation& first, const Relation& second) {
  constexpr double kAlike = 1e-3;
  const double apart = std::abs(first.factor - second.factor);
  return first.digits == second.digits && first.is_conjugate == second.is_conjugate &&
         first.is_computed == second.is_computed &&
         first.reference_is_rounded == second.reference_is_rounded &&
         apart <= kAlike * std::min(std::abs(first.factor - 1.0), std::abs(first.factor)) &&
         std::abs(first.offset - second.offset) <= kAlike * std::abs(first.offset);
}

}  // namespace

void MismatchGroup::merge(const MismatchGroup& other) {
  count += other.count;
  too_high += other.too_high;
  largest_error = std::max(largest_error, other.largest_error);
  has_unplaced = has_unplaced || other.has_unplaced;
  const auto is_dropped = [this](const MismatchRun& run) { return run.sample_level < min_sample_level; };
  if (other.min_sample_level > min_sample_level) {
    min_sample_level = other.min_sample_level;
    std::erase_if(runs, is_dropped);
  }
  std::remove_copy_if(other.runs.begin(), other.runs.end(), std::back_inserter(runs), is_dropped);
}

void MismatchGroup::downsample(std::size_t max_runs) {
  while (runs.size() > max_runs) {
    ++min_sample_level;
    std::erase_if(runs, [this](const MismatchRun& run) { return run.sample_level < min_sample_level; });
  }
}

void RelatedMismatches::merge(const RelatedMismatches& other, std::size_t max_runs) {
  group.merge(other.group);
  group.downsample(max_runs);
  tested_cells += other.tested_cells;
  residual = std::max(residual, other.residual);
  relation.is_universal = relation.is_universal && other.relation.is_universal;
}

std::uint64_t Evidence::mismatches() const {
  std::uint64_t count = 0;
  for_each_group([&](const MismatchGroup& group) { count += group.count; });
  return count;
}

std::size_t Evidence::runs() const {
  std::size_t count =
      (large_cells.cells.size() + small_cells.cells.size()) * sizeof(SampledCell) / sizeof(MismatchRun);
  for_each_group([&](const MismatchGroup& group) { count += group.runs.size(); });
  return count;
}

void Evidence::forget_runs() {
  const auto forget = [](MismatchGroup& group) {
    group.has_unplaced = group.count > 0;
    group.runs = std::vector<MismatchRun>();
  };
  for (MismatchGroup& group : classes) forget(group);
  for (RelatedMismatches& related : relations) forget(related.group);
  large_cells.cells = std::vector<SampledCell>();
  small_cells.cells = std::vector<SampledCell>();
}

void Evidence::merge(const Evidence& other, std::size_t max_runs) {
  const auto add = [&](MismatchGroup& total, const MismatchGroup& part) {
    total.merge(part);
    total.downsample(max_runs);
  };
  for (std::size_t i = 0; i < classes.size(); ++i) add(classes[i], other.classes[i]);
  for (const RelatedMismatches& part : other.relations) {
    const auto alike = std::find_if(relations.begin(), relations.end(), [&](const RelatedMismatches& own) {
      return are_alike(own.relation, part.relation);
    });
    if (alike != relations.end()) {
      alike->merge(part, max_runs);
    } else if (relations.size() < kMaxRelations) {
      relations.push_back(part);
    } else {
      add((*this)[MismatchClass::Other], part.group);
    }
  }
  for (const RearrangedMismatches& part : other.rearrangements) {
    const auto same = std::find_if(
        rearrangements.begin(), rearrangements.end(),
        [&](const RearrangedMismatches& own) { return own.rearrangement == part.rearrangement; });
    RearrangedMismatches& total = same != rearrangements.end()
                                      ? *same
                                      : rearrangements.emplace_back(RearrangedMismatches{part.rearrangement});
    total.count += part.count;
    total.distinct_values = std::max(total.distinct_values, part.distinct_values);
  }
  large_cells.merge(other.large_cells);
  small_cells.merge(other.small_cells);
  first_index = std::min(first_index, other.first_index);
  if (other.typical_magnitude > 0 && (typical_magnitude == 0 || other.typical_magnitude < typical_magnitude))
    typical_magnitude = other.typical_magnitude;
  if (other.cells > 0)
    reordering = cells == 0 || reordering == other.reordering ? other.reordering : Reordering();
  cells += other.cells;
  zero_references += other.zero_references;
  nonfinite_references += other.nonfinite_references;
  nearly_rounding += other.nearly_rounding;
  large_errors += other.large_errors;
  hash_difference += other.hash_difference;
  hashed_cells += other.hashed_cells;
}

std::size_t runs_to_keep(std::uint64_t cells, std::uint64_t memory_bytes, unsigned parts) {
  const std::uint64_t wanted = std::clamp<std::uint64_t>(cells / 512, 8192, 32768);
  const std::uint64_t affordable = memory_bytes / 32 / sizeof(MismatchRun);
  return std::max<std::uint64_t>(std::min(wanted, affordable) / std::max(parts / 4, 1U), 1024);
}

}  // namespace assay::findings
