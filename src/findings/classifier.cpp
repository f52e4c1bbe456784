#include "findings/classifier.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "findings/sample.hpp"

namespace assay::findings {
namespace {

/// Errors within this factor above rounding show that no gap sets rounding apart.
constexpr double kNearlyRounding = 64;
constexpr std::size_t kMaxNewRuns = 1024;

/// What all threads have seen.
struct SharedEvidence {
  std::size_t max_runs;
  Evidence evidence = {};
  std::mutex mutex = {};
};

/// One thread's part of a pass.
class MismatchClassifier {
 public:
  MismatchClassifier(const FailedArray& failed, const Pair<const Array*>& arrays,
                     const Hypotheses& hypotheses, SharedEvidence& shared)
      : failed_(failed),
        hypotheses_(hypotheses),
        shared_(shared),
        shape_(arrays[1]->info().shape),
        whole_shape_(failed.other_shape.empty() ? failed.reference->info().shape : failed.other_shape),
        is_piece_(shape_ != whole_shape_),
        types_{&arrays[0]->info().type, &arrays[1]->info().type},
        batch_(types_, failed.tolerance),
        rounding_error_(kRoundingUlps * epsilon_of(types_) * failed.scale),
        accumulated_error_(accumulated_rounding(epsilon_of(types_)) * failed.scale),
        skips_equal_batches_(*types_[0] == *types_[1] && !failed.tolerance.forbid_nan) {
    for (const Relation& relation : hypotheses.relations) evidence_.relations.push_back({relation});
    for (std::size_t axis = 0; axis < whole_shape_.size(); ++axis) {
      if (whole_shape_[axis] > 1 && (axis > 0 || !failed.index_in_whole)) row_axis_ = axis;
    }
  }

  void add(const BlockPair& block) {
    block_ = &block;
    const std::uint64_t count = element_count(block.box.extent);
    block_start_ = flat_index(block.box.start, shape_);
    stretch_ = run_length(block.box.extent, shape_);
    block_key_ = in_whole(block_start_);
    has_seen_a_mismatch_ = false;
    evidence_.cells += count * block.copies;
    if (hypotheses_.is_permuted) evidence_.hashed_cells += count * block.copies;
    for (first_ = 0; first_ < count; first_ += kBatchCells) {
      const std::size_t cells = std::min<std::uint64_t>(kBatchCells, count - first_);
      const Pair<const std::byte*> elements{block.data[0] + first_ * types_[0]->size,
                                            block.data[1] + first_ * types_[1]->size};
      if (skips_equal_batches_ && !tests_passes() &&
          std::memcmp(elements[0], elements[1], cells * types_[0]->size) == 0)
        continue;
      batch_.load(elements, cells);
      classify_batch(cells);
      if (new_runs_ > kMaxNewRuns) flush();
    }
  }

  /// Moves what it has seen into the shared evidence, and goes on sampling as sparsely as that does.
  void flush() {
    const std::scoped_lock lock(shared_.mutex);
    Evidence& total = shared_.evidence;
    std::vector<RelatedMismatches> relations = std::exchange(evidence_.relations, {});
    total.merge(std::exchange(evidence_, {}), shared_.max_runs);
    for (std::size_t i = 0; i < total.classes.size(); ++i) {
      evidence_.classes[i].min_sample_level = total.classes[i].min_sample_level;
      evidence_.classes[i].largest_error = total.classes[i].largest_error;
    }
    for (std::size_t i = 0; i < relations.size(); ++i) {
      RelatedMismatches& pooled = total.relations[i];
      pooled.merge(relations[i], shared_.max_runs);
      evidence_.relations.push_back({pooled.relation, {.min_sample_level = pooled.group.min_sample_level}});
    }
    new_runs_ = 0;
  }

 private:
  [[nodiscard]] std::uint64_t in_whole(std::uint64_t index) const {
    if (failed_.index_in_whole) return failed_.index_in_whole(index);
    return is_piece_ ? flat_index_within(failed_.box, index, whole_shape_) : index;
  }

  /// Of a position in the block. Most blocks are one stretch of their array.
  [[nodiscard]] std::uint64_t index_of(std::uint64_t position) const {
    return in_whole(position < stretch_ ? block_start_ + position
                                        : flat_index_within(block_->box, position, shape_));
  }

  [[nodiscard]] bool tests_passes() const {
    return std::any_of(evidence_.relations.begin(), evidence_.relations.end(),
                       [](const RelatedMismatches& related) { return related.relation.is_universal; });
  }

  [[nodiscard]] std::uint64_t count_of(const CellFlags& bits) const { return bits.count() * block_->copies; }

  void classify_batch(std::size_t cells) {
    const std::size_t padded = batch_.padded();
    if (hypotheses_.is_permuted) {
      evidence_.hash_difference +=
          (lanes::hash(batch_.side(1), padded) - lanes::hash(batch_.side(0), padded)) * block_->copies;
    }
    if (batch_.mismatches().any()) sample_mismatches();
    CellFlags left = batch_.mismatches() - batch_.nonfinite();
    too_high_ = left.any() && batch_.side(0).imaginary == nullptr
                    ? lanes::above(batch_.side(1).real, {0, 1}, batch_.side(0).real, padded)
                    : CellFlags();
    if (hypotheses_.large_error)
      evidence_.large_errors += count_of(batch_.errors_above(*hypotheses_.large_error, batch_.mismatches()));
    if (batch_.nonfinite().any()) classify_nonfinite();
    for (RelatedMismatches& related : evidence_.relations) {
      if (left.any() || related.relation.is_universal) left = left - take_related(related, left, cells);
    }
    if (!left.any()) return;

    const CellFlags large = batch_.errors_above(rounding_error_, left);
    const CellFlags zeros = left & lanes::zeros(batch_.side(1), padded);
    evidence_.zero_references += count_of(left & lanes::zeros(batch_.side(0), padded));
    evidence_.nearly_rounding +=
        count_of(large - batch_.errors_above(kNearlyRounding * rounding_error_, large));
    note(evidence_[MismatchClass::Zero], zeros & large);
    note(evidence_[MismatchClass::SmallZero], zeros - large);
    note(evidence_[MismatchClass::Rounding], left - zeros - large);
    note(evidence_[MismatchClass::Other], large - zeros);
  }

  void sample_mismatches() {
    // Indices rise within a block, so only its first mismatch can be the array's.
    if (!std::exchange(has_seen_a_mismatch_, true))
      evidence_.first_index =
          std::min(evidence_.first_index, index_of(first_ + batch_.mismatches().first_set()));
    const CellFlags large = batch_.errors_above(accumulated_error_, batch_.mismatches());
    sample(large, evidence_.large_cells, large_seen_);
    sample(batch_.mismatches() - large, evidence_.small_cells, small_seen_);
  }

  /// `seen` counts what this thread has offered to the sample, whose level can only be higher than that calls
  /// for.
  void sample(const CellFlags& cells, CellSample& sample, std::uint64_t& seen) {
    if (!cells.any()) return;
    const std::uint64_t count = count_of(cells);
    sample.count += count;
    seen += count;
    const int level = sample_level_for(seen);
    for (std::size_t word = 0; word < cells.words.size(); ++word) {
      const SampleLevels levels(mix_bits(~(block_key_ + first_ + 64 * word)));
      for (std::uint64_t left = cells.words[word] & levels.at_least(level); left != 0; left &= left - 1) {
        const int bit = std::countr_zero(left);
        const std::size_t i = 64 * word + static_cast<std::size_t>(bit);
        sample.cells.push_back({index_of(first_ + i), batch_.side(0)[i], batch_.side(1)[i], levels.of(bit)});
      }
    }
  }

  void classify_nonfinite() {
    const CellFlags unwritten = batch_.nonfinite() & batch_.gaps(1);
    const CellFlags others = (batch_.nonfinite() & batch_.gaps(0)) - unwritten;
    const CellFlags nonfinite = batch_.nonfinite() - unwritten - others;
    evidence_.nonfinite_references += count_of(nonfinite - lanes::finite(batch_.side(0), batch_.padded()));
    note(evidence_[MismatchClass::Nonfinite], nonfinite, false);
    note(evidence_[MismatchClass::Unwritten], unwritten, false);
    note(evidence_[MismatchClass::Other], others, false);
  }

  /// Notes and returns those of `left` in which the relation holds.
  CellFlags take_related(RelatedMismatches& related, const CellFlags& left, std::size_t cells) {
    Relation& relation = related.relation;
    const std::size_t padded = batch_.padded();
    const CellFlags passes = CellFlags::first(cells) - batch_.mismatches();
    CellFlags taken;
    if (relation.digits > 0) {
      const CellFlags coarse =
          lanes::coarse(batch_.side(relation.reference_is_rounded ? 0 : 1), relation.digits, padded);
      taken = (left & coarse) - lanes::above(batch_.errors(), relation.slack, batch_.magnitudes(), padded);
      relation.is_universal = relation.is_universal && !(passes - coarse).any();
    } else {
      double* residuals = batch_.scratch();
      if (relation.is_conjugate) {
        for (std::size_t i = 0; i < padded; ++i)
          residuals[i] = std::max(0.0, size_of(batch_.side(1)[i] - std::conj(batch_.side(0)[i])));
      } else {
        lanes::residuals(batch_.side(0), batch_.side(1), relation.factor, relation.offset, padded, residuals);
      }
      const CellFlags misfits = lanes::above(residuals, relation.slack, batch_.magnitudes(), padded);
      taken = left - misfits;
      related.residual = std::max(related.residual, lanes::largest(residuals, taken));
      if (relation.is_universal) {
        (passes & misfits).for_each([&](std::size_t i) {
          if (relation.is_universal && residuals[i] > 2 * failed_.tolerance.bound_at(batch_.magnitudes()[i]))
            relation.is_universal = false;
        });
      }
    }
    note(related.group, taken);
    return taken;
  }

  void note(MismatchGroup& group, const CellFlags& cells, bool are_finite = true) {
    if (!cells.any()) return;
    group.count += count_of(cells);
    if (are_finite) {
      group.too_high += count_of(cells & too_high_);
      group.largest_error = batch_.largest_error(cells, group.largest_error);
    }
    group.has_unplaced = group.has_unplaced || block_->copies > 1;
    for (std::size_t word = 0; word < cells.words.size() && block_->copies == 1; ++word) {
      if (cells.words[word] == 0) continue;
      const auto sample_level =
          static_cast<std::uint8_t>(std::countl_zero(mix_bits(block_key_ + first_ + 64 * word)));
      if (sample_level >= group.min_sample_level)
        note_runs(group, cells.words[word], word, sample_level, are_finite);
    }
  }

  void note_runs(MismatchGroup& group, std::uint64_t flags, std::size_t word, std::uint8_t sample_level,
                 bool are_finite) {
    const std::uint64_t row = row_axis_ ? block_->box.extent[*row_axis_] : 1;
    const bool has_signs = are_finite && batch_.side(0).imaginary == nullptr;
    while (flags != 0) {
      const auto bit = static_cast<std::uint64_t>(std::countr_zero(flags));
      const std::uint64_t position = first_ + 64 * word + bit;
      const std::uint64_t length =
          std::min(static_cast<std::uint64_t>(std::countr_one(flags >> bit)), row - position % row);
      const std::uint64_t cells = low_bits(length) << bit;
      const std::uint64_t high = too_high_.words[word] & cells;
      const double* errors = batch_.errors() + 64 * word + bit;
      group.runs.push_back({.index = index_of(position),
                            .error = are_finite ? *std::max_element(errors, errors + length) : 0,
                            .length = static_cast<std::uint8_t>(length),
                            .sign = static_cast<std::int8_t>(!has_signs      ? 0
                                                             : high == cells ? 1
                                                             : high == 0     ? -1
                                                                             : 0),
                            .sample_level = sample_level});
      flags &= ~cells;
      ++new_runs_;
    }
  }

  const FailedArray& failed_;
  const Hypotheses& hypotheses_;
  SharedEvidence& shared_;
  const Shape& shape_;
  const Shape& whole_shape_;
  bool is_piece_;
  Pair<const DataType*> types_;
  Batch batch_;
  double rounding_error_;
  double accumulated_error_;
  bool skips_equal_batches_;
  /// The last axis that is longer than 1. Unset if no two cells are neighbours along it.
  std::optional<std::size_t> row_axis_;
  Evidence evidence_;
  std::size_t new_runs_ = 0;
  std::uint64_t large_seen_ = 0;
  std::uint64_t small_seen_ = 0;

  const BlockPair* block_ = nullptr;
  std::uint64_t block_start_ = 0;
  std::uint64_t stretch_ = 0;
  bool has_seen_a_mismatch_ = false;
  /// Makes the sample level of a run depend on where it lies, and not on who finds it.
  std::uint64_t block_key_ = 0;
  /// The batch's position in the block.
  std::uint64_t first_ = 0;
  CellFlags too_high_;
};

}  // namespace

Evidence classify_mismatches(const FailedArray& failed, const Pair<const Array*>& arrays, const Box& region,
                             const Hypotheses& hypotheses, const Resources& resources) {
  SharedEvidence shared{runs_to_keep(failed.reference->info().count(), resources.memory_bytes, failed.parts)};
  for (const Relation& relation : hypotheses.relations) shared.evidence.relations.push_back({relation});
  std::vector<std::unique_ptr<MismatchClassifier>> classifiers(resources.workers.count());
  sweep(arrays, region, {resources.workers, resources.memory_bytes / 4 * 3}, [&](const BlockPair& block) {
    std::unique_ptr<MismatchClassifier>& own = classifiers[block.worker];
    if (!own) own = std::make_unique<MismatchClassifier>(failed, arrays, hypotheses, shared);
    own->add(block);
  });
  for (const std::unique_ptr<MismatchClassifier>& classifier : classifiers) {
    if (classifier) classifier->flush();
  }
  for (RelatedMismatches& related : shared.evidence.relations) related.tested_cells = shared.evidence.cells;
  return std::move(shared.evidence);
}

}  // namespace assay::findings
