#include "explain/examiner.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "explain/sample.hpp"

namespace assay::explain {
namespace {

/// Errors within this factor above rounding show that no gap sets rounding apart.
constexpr double kNearlyRounding = 64;
constexpr std::size_t kMaxNewRuns = 1024;

/// What all threads have seen.
struct Pool {
  std::size_t max_runs;
  Evidence evidence = {};
  std::mutex mutex = {};
};

/// One thread's part of a pass.
class Examiner {
 public:
  Examiner(const Subject& subject, const Pair<const Array*>& arrays, const Questions& questions, Pool& pool)
      : subject_(subject),
        questions_(questions),
        pool_(pool),
        shape_(arrays[1]->info().shape),
        whole_shape_(subject.other_shape.empty() ? subject.reference->info().shape : subject.other_shape),
        is_piece_(shape_ != whole_shape_),
        types_{&arrays[0]->info().type, &arrays[1]->info().type},
        tile_(types_, subject.criterion),
        skips_equal_tiles_(*types_[0] == *types_[1] && !subject.criterion.forbid_nan) {
    for (const Relation& relation : questions.relations) evidence_.relations.push_back({relation});
    for (std::size_t axis = 0; axis < whole_shape_.size(); ++axis) {
      if (whole_shape_[axis] > 1 && (axis > 0 || !subject.index_in_whole)) row_axis_ = axis;
    }
  }

  void add(const BlockPair& block) {
    block_ = &block;
    const std::uint64_t count = element_count(block.box.extent);
    block_start_ = flat_index(block.box.start, shape_);
    stretch_ = run_length(block.box.extent, shape_);
    block_key_ = in_whole(block_start_);
    evidence_.cells += count * block.copies;
    if (questions_.is_permuted) evidence_.hashed_cells += count * block.copies;
    for (first_ = 0; first_ < count; first_ += kTileCells) {
      const std::size_t cells = std::min<std::uint64_t>(kTileCells, count - first_);
      const Pair<const std::byte*> elements{block.data[0] + first_ * types_[0]->size,
                                            block.data[1] + first_ * types_[1]->size};
      if (skips_equal_tiles_ && !tests_passes() &&
          std::memcmp(elements[0], elements[1], cells * types_[0]->size) == 0)
        continue;
      tile_.load(elements, cells);
      sort_tile(cells);
      if (new_runs_ > kMaxNewRuns) hand_over();
    }
  }

  /// Moves what it has seen into the pool, and goes on sampling as sparsely as that does.
  void hand_over() {
    const std::scoped_lock lock(pool_.mutex);
    Evidence& total = pool_.evidence;
    std::vector<Related> relations = std::exchange(evidence_.relations, {});
    total.merge(std::exchange(evidence_, {}), pool_.max_runs);
    for (std::size_t i = 0; i < total.sorts.size(); ++i) {
      evidence_.sorts[i].least_luck = total.sorts[i].least_luck;
      evidence_.sorts[i].largest_error = total.sorts[i].largest_error;
    }
    for (std::size_t i = 0; i < relations.size(); ++i) {
      Related& pooled = total.relations[i];
      pooled.merge(relations[i], pool_.max_runs);
      evidence_.relations.push_back({pooled.relation, {.least_luck = pooled.group.least_luck}});
    }
    new_runs_ = 0;
  }

 private:
  [[nodiscard]] std::uint64_t in_whole(std::uint64_t index) const {
    if (subject_.index_in_whole) return subject_.index_in_whole(index);
    return is_piece_ ? flat_index_within(subject_.box, index, whole_shape_) : index;
  }

  /// Of a position in the block. Most blocks are one stretch of their array.
  [[nodiscard]] std::uint64_t index_of(std::uint64_t position) const {
    return in_whole(position < stretch_ ? block_start_ + position
                                        : flat_index_within(block_->box, position, shape_));
  }

  [[nodiscard]] bool tests_passes() const {
    return std::any_of(evidence_.relations.begin(), evidence_.relations.end(),
                       [](const Related& related) { return related.relation.is_universal; });
  }

  [[nodiscard]] std::uint64_t count_of(const Bits& bits) const { return bits.count() * block_->copies; }

  void sort_tile(std::size_t cells) {
    const std::size_t padded = tile_.padded();
    if (questions_.is_permuted) {
      evidence_.hash_difference +=
          (lanes::hash(tile_.side(1), padded) - lanes::hash(tile_.side(0), padded)) * block_->copies;
    }
    Bits left = tile_.mismatches() - tile_.nonfinite();
    too_high_ = left.any() && tile_.side(0).imaginary == nullptr
                    ? lanes::above(tile_.side(1).real, {0, 1}, tile_.side(0).real, padded)
                    : Bits();
    if (questions_.gross_error)
      evidence_.gross += count_of(tile_.errors_above(*questions_.gross_error, tile_.mismatches()));
    if (tile_.nonfinite().any()) sort_nonfinite();
    for (Related& related : evidence_.relations) {
      if (left.any() || related.relation.is_universal) left = left - take_related(related, left, cells);
    }
    if (!left.any()) return;

    const double rounding = subject_.criterion.rounding_error();
    const Bits large = tile_.errors_above(rounding, left);
    const Bits zeros = left & lanes::zeros(tile_.side(1), padded);
    evidence_.zero_references += count_of(left & lanes::zeros(tile_.side(0), padded));
    evidence_.nearly_rounding += count_of(large - tile_.errors_above(kNearlyRounding * rounding, large));
    note(evidence_[Sort::Zero], zeros & large);
    note(evidence_[Sort::SmallZero], zeros - large);
    note(evidence_[Sort::Rounding], left - zeros - large);
    note(evidence_[Sort::Other], large - zeros);
  }

  void sort_nonfinite() {
    Bits unwritten;
    Bits others;
    const Bits& all = tile_.nonfinite();
    const Bits references = all & lanes::zeros({tile_.magnitudes()}, tile_.padded());
    const Bits odd_references = references - lanes::zeros(tile_.side(0), tile_.padded());
    // An error can also overflow between finite values.
    const bool may_overflow = subject_.criterion.scale > 1e150;
    if (tile_.has_gaps() || may_overflow) {
      all.for_each([&](std::size_t i) {
        if (tile_.is_gap(1, i)) return unwritten.set(i);
        if (tile_.is_gap(0, i) || (is_finite(tile_.side(0)[i]) && is_finite(tile_.side(1)[i]))) others.set(i);
      });
    }
    const Bits nonfinite = all - unwritten - others;
    evidence_.nonfinite_references += count_of(nonfinite & odd_references);
    note(evidence_[Sort::Nonfinite], nonfinite, false);
    note(evidence_[Sort::Unwritten], unwritten, false);
    note(evidence_[Sort::Other], others, false);
  }

  /// Notes and returns those of `left` in which the relation holds.
  Bits take_related(Related& related, const Bits& left, std::size_t cells) {
    Relation& relation = related.relation;
    const std::size_t padded = tile_.padded();
    const Bits passes = Bits::first(cells) - tile_.mismatches();
    Bits taken;
    if (relation.digits > 0) {
      const Bits coarse =
          lanes::coarse(tile_.side(relation.reference_is_rounded ? 0 : 1), relation.digits, padded);
      taken = (left & coarse) - lanes::above(tile_.errors(), relation.slack, tile_.magnitudes(), padded);
      relation.is_universal = relation.is_universal && !(passes - coarse).any();
    } else {
      double* residuals = tile_.scratch();
      lanes::residuals(tile_.side(0), tile_.side(1), relation.factor, relation.offset, padded, residuals);
      const Bits misfits = lanes::above(residuals, relation.slack, tile_.magnitudes(), padded);
      taken = left - misfits;
      related.residual = std::max(related.residual, lanes::largest(residuals, taken));
      if (const Bound& limit = subject_.criterion.bound; relation.is_universal && (passes & misfits).any()) {
        relation.is_universal =
            !(passes & misfits &
              lanes::above(residuals, {2 * limit.floor, 2 * limit.slope}, tile_.magnitudes(), padded))
                 .any();
      }
    }
    note(related.group, taken);
    return taken;
  }

  void note(Group& group, const Bits& cells, bool are_finite = true) {
    if (!cells.any()) return;
    group.count += count_of(cells);
    if (are_finite) {
      group.too_high += count_of(cells & too_high_);
      group.largest_error = tile_.largest_error(cells, group.largest_error);
    }
    group.has_unplaced = group.has_unplaced || block_->copies > 1;
    for (std::size_t word = 0; word < cells.words.size() && block_->copies == 1; ++word) {
      if (cells.words[word] == 0) continue;
      const auto luck =
          static_cast<std::uint8_t>(std::countl_zero(scrambled(block_key_ + first_ + 64 * word)));
      if (luck >= group.least_luck) note_runs(group, cells.words[word], word, luck, are_finite);
    }
  }

  void note_runs(Group& group, std::uint64_t flags, std::size_t word, std::uint8_t luck, bool are_finite) {
    const std::uint64_t row = row_axis_ ? block_->box.extent[*row_axis_] : 1;
    const bool has_signs = are_finite && tile_.side(0).imaginary == nullptr;
    while (flags != 0) {
      const auto bit = static_cast<std::uint64_t>(std::countr_zero(flags));
      const std::uint64_t position = first_ + 64 * word + bit;
      const std::uint64_t length =
          std::min(static_cast<std::uint64_t>(std::countr_one(flags >> bit)), row - position % row);
      const std::uint64_t cells = low_bits(length) << bit;
      const std::uint64_t high = too_high_.words[word] & cells;
      const double* errors = tile_.errors() + 64 * word + bit;
      group.runs.push_back({.index = index_of(position),
                            .error = are_finite ? *std::max_element(errors, errors + length) : 0,
                            .length = static_cast<std::uint8_t>(length),
                            .sign = static_cast<std::int8_t>(!has_signs      ? 0
                                                             : high == cells ? 1
                                                             : high == 0     ? -1
                                                                             : 0),
                            .luck = luck});
      flags &= ~cells;
      ++new_runs_;
    }
  }

  const Subject& subject_;
  const Questions& questions_;
  Pool& pool_;
  const Shape& shape_;
  const Shape& whole_shape_;
  bool is_piece_;
  Pair<const DataType*> types_;
  Tile tile_;
  bool skips_equal_tiles_;
  /// The last axis that is longer than 1. Unset if no two cells are neighbours along it.
  std::optional<std::size_t> row_axis_;
  Evidence evidence_;
  std::size_t new_runs_ = 0;

  const BlockPair* block_ = nullptr;
  std::uint64_t block_start_ = 0;
  std::uint64_t stretch_ = 0;
  /// Makes the luck of a run depend on where it lies, and not on who finds it.
  std::uint64_t block_key_ = 0;
  /// The tile's position in the block.
  std::uint64_t first_ = 0;
  Bits too_high_;
};

}  // namespace

Evidence examine(const Subject& subject, const Pair<const Array*>& arrays, const Box& region,
                 const Questions& questions, const Resources& resources) {
  Pool pool{runs_to_keep(subject.reference->info().count(), resources.memory_bytes, subject.parts)};
  for (const Relation& relation : questions.relations) pool.evidence.relations.push_back({relation});
  std::vector<std::unique_ptr<Examiner>> examiners(resources.workers.count());
  sweep(arrays, region, {resources.workers, resources.memory_bytes / 4 * 3}, [&](const BlockPair& block) {
    std::unique_ptr<Examiner>& own = examiners[block.worker];
    if (!own) own = std::make_unique<Examiner>(subject, arrays, questions, pool);
    own->add(block);
  });
  for (const std::unique_ptr<Examiner>& examiner : examiners) {
    if (examiner) examiner->hand_over();
  }
  for (Related& related : pool.evidence.relations) related.tested_cells = pool.evidence.cells;
  return std::move(pool.evidence);
}

}  // namespace assay::explain
