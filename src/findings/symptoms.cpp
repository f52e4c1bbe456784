#include "findings/symptoms.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "findings/batch.hpp"
#include "findings/cell_reader.hpp"
#include "findings/phrases.hpp"

namespace assay::findings {
namespace {

MismatchPositions positions_of(const MismatchGroup& group, const Shape& shape) {
  std::uint64_t cells = 0;
  for (const MismatchRun& run : group.runs) cells += run.length;
  if (group.has_unplaced || cells == 0) return {shape, {}, 1};
  return {shape, group.runs, ratio(group.count, cells)};
}

double largest_error(const MismatchPositions& positions) {
  double largest = 0;
  for (const MismatchRun& run : positions.runs()) largest = std::max(largest, run.error);
  return largest;
}

int common_sign(const MismatchPositions& positions) {
  const std::vector<MismatchRun>& runs = positions.runs();
  const bool is_shared =
      std::all_of(runs.begin(), runs.end(), [&](const MismatchRun& run) { return run.sign == runs[0].sign; });
  return is_shared && !runs.empty() ? runs[0].sign : 0;
}

/// The cells that a shift brings in from outside the array.
CellSet entering_cells(const std::vector<std::int64_t>& shift, const Shape& shape) {
  CellSet pattern;
  for (std::size_t axis = 0; axis < shift.size(); ++axis) {
    const auto depth = static_cast<std::uint64_t>(std::abs(shift[axis]));
    if (depth > 0) pattern.stripes.push_back({axis, {{shift[axis] > 0 ? 0 : shape[axis] - depth, depth}}});
  }
  return pattern;
}

/// Takes findings out of the evidence, one after the other, and keeps count of the mismatches that are left.
class SymptomFinder {
 public:
  SymptomFinder(Evidence evidence, const Observations& seen, RoundingVerdict rounding)
      : evidence_(std::move(evidence)),
        seen_(seen),
        context_(seen.context()),
        rounding_(rounding),
        cells_(element_count(context_.shape)) {}

  Symptoms run() {
    left_ = evidence_.mismatches();
    if (evidence_.rearrangements.empty()) left_ = std::max(left_, context_.result.mismatches);
    total_ = left_;
    symptoms_.mismatches = left_;
    take_rearrangements();
    join_precisions();
    take_leading_relations();
    if (!take_permutation()) {
      take_nonfinite();
      if (!is_all_rounding()) take_zeros();
      take_leading_relations();
      take_rounding();
      take_patterns();
    }
    symptoms_.findings = finished_findings();
    return std::move(symptoms_);
  }

 private:
  struct Entry {
    Finding finding;
    /// The largest error among the mismatches that it is the first to account for.
    double error;
  };

  [[nodiscard]] bool is_all_rounding() const {
    return rounding_ == RoundingVerdict::Rounding || rounding_ == RoundingVerdict::Confined;
  }

  [[nodiscard]] MismatchShare share_of(const MismatchGroup& group) const {
    const int sign = context_.is_complex || group.largest_error == 0 ? 0
                     : group.too_high == group.count                 ? 1
                     : group.too_high == 0                           ? -1
                                                                     : 0;
    return {group.count, group.count == total_ ? MismatchShare::Of::All : MismatchShare::Of::Some, false,
            group.largest_error, sign};
  }

  /// For a part of a group's positions.
  [[nodiscard]] MismatchShare share_of(const MismatchPositions& part, const MismatchPositions& all,
                                       const MismatchGroup& group) const {
    if (part.cells() == all.cells()) {
      MismatchShare share = share_of(group);
      share.is_estimate = all.is_sample();
      return share;
    }
    const auto count = static_cast<std::uint64_t>(static_cast<double>(part.cells()) * part.weight());
    return {count, MismatchShare::Of::Some, all.is_sample(), largest_error(part), common_sign(part)};
  }

  /// `is_new` says that no earlier finding accounts for its mismatches.
  void add(Finding finding, const MismatchShare& share, bool is_new) {
    if (is_new) left_ -= std::min(left_, share.count);
    finding.count = share.count;
    finding.sign = share.sign;
    finding.estimated = share.is_estimate;
    finding.remaining = left_;
    entries_.push_back({std::move(finding), is_new ? share.error : 0});
  }

  [[nodiscard]] std::vector<SpatialPattern> patterns_of(const MismatchPositions& positions) const {
    if (positions.cells() == 0 ||
        static_cast<double>(positions.cells()) * positions.weight() > 0.9 * static_cast<double>(cells_))
      return {};
    std::vector<SpatialPattern> patterns = find_patterns(positions, context_.blocks).found;
    // Neighbours in the order of ids are none in the file.
    if (context_.is_keyed)
      std::erase_if(patterns,
                    [](const SpatialPattern& pattern) { return pattern.kind != FindingKind::Isolated; });
    return patterns;
  }

  /// Says where the mismatches of the last finding lie.
  void add_patterns(const std::vector<SpatialPattern>& patterns, const MismatchPositions& all,
                    const MismatchGroup& group) {
    const FindingKind last = entries_.back().finding.kind;
    for (const SpatialPattern& pattern : patterns) {
      MismatchShare share = share_of(pattern.cells, all, group);
      if (share.count == group.count && share.of != MismatchShare::Of::All)
        share.of = MismatchShare::Of::Those;
      Finding finding = describe_pattern(pattern, share, context_);
      if (last == FindingKind::Nonfinite) {
        finding.next_step.clear();
        finding.rule.clear();
      }
      add(std::move(finding), share, false);
    }
  }

  void locate(const MismatchGroup& group) {
    const MismatchPositions all = positions_of(group, context_.shape);
    add_patterns(patterns_of(all), all, group);
  }

  template <class Visit>
  void for_each_group(Visit visit) {
    for (MismatchGroup& group : evidence_.classes) visit(group);
    for (RelatedMismatches& related : evidence_.relations) visit(related.group);
  }

  /// Takes the cells that a shift has brought in out of every group. True if many of them were mismatches.
  bool drop_entering_cells(const std::vector<std::int64_t>& shift) {
    const CellSet band = entering_cells(shift, context_.shape);
    double dropped = 0;
    for_each_group([&](MismatchGroup& group) {
      const auto [inside, outside] = positions_of(group, context_.shape).split(band);
      // Noise that is everywhere says nothing about the band.
      if (inside.cells() == 0 || ratio(outside.cells(), inside.cells()) > 1 / share_in(band) / 2) return;
      const double count = static_cast<double>(inside.cells()) * inside.weight();
      dropped += count;
      group.count = outside.cells() == 0 ? 0 : group.count - static_cast<std::uint64_t>(count);
      group.too_high = common_sign(outside) > 0   ? group.count
                       : common_sign(outside) < 0 ? 0
                                                  : group.count / 2;
      group.largest_error = largest_error(outside);
      group.runs = outside.runs();
    });
    return dropped > 0;
  }

  [[nodiscard]] double share_in(const CellSet& band) const {
    double share = 0;
    for (const Stripes& stripes : band.stripes)
      share += ratio(stripes.spans[0].length, context_.shape[stripes.axis]);
    return share;
  }

  void take_rearrangements() {
    if (evidence_.rearrangements.empty()) return;
    const RearrangedMismatches moved = *std::max_element(
        evidence_.rearrangements.begin(), evidence_.rearrangements.end(),
        [](const RearrangedMismatches& a, const RearrangedMismatches& b) { return a.count < b.count; });
    const bool wraps = moved.rearrangement.shift.empty() || !drop_entering_cells(moved.rearrangement.shift);
    const std::uint64_t before = context_.result.mismatches > 0 ? context_.result.mismatches : cells_;
    // Pieces that moved in another way stay unexplained.
    left_ = evidence_.mismatches();
    for (const RearrangedMismatches& other : evidence_.rearrangements)
      left_ += other.rearrangement == moved.rearrangement ? 0 : other.count;
    const bool is_all = left_ <= evidence_.mismatches() &&
                        (left_ == 0 || (evidence_.large_errors == 0 && moved.count == before));
    const MismatchShare share{is_all ? before : std::max(moved.count, before - std::min(before, left_)),
                              is_all ? MismatchShare::Of::All : MismatchShare::Of::Some};
    symptoms_.mismatches = before;
    symptoms_.moved_values = moved.distinct_values;
    add(describe_rearrangement(moved.rearrangement, wraps, share, context_), share, false);
    // What is left is not what the comparison counted, so no later finding is about all of that.
    total_ = 0;
  }

  void add_relation(const RelatedMismatches& related, const MismatchShare& share, bool is_new) {
    const bool is_universal = related.relation.is_universal && related.tested_cells == cells_;
    const bool is_all = share.of == MismatchShare::Of::All;
    std::vector<Finding> findings = describe_relation(related, is_universal && is_all, share, context_);
    symptoms_.has_universal_relation = symptoms_.has_universal_relation || is_universal;
    if (is_all && !is_universal && !findings.empty()) findings[0].text.insert(0, "where they differ, ");
    for (Finding& finding : findings) add(std::move(finding), share, std::exchange(is_new, false));
  }

  /// One rounding to f32 is the mildest case of computing in f32.
  void join_precisions() {
    const auto is_f32 = [](const RelatedMismatches& related) {
      return related.relation.digits == kF32.grid().digits;
    };
    std::vector<RelatedMismatches>& all = evidence_.relations;
    const auto first = std::find_if(all.begin(), all.end(), is_f32);
    for (auto other = first; other != all.end(); ++other) {
      if (other == first || !is_f32(*other) || other->group.count == 0) continue;
      first->group.merge(std::exchange(other->group, {}));
      first->relation.is_computed = first->relation.is_computed || other->relation.is_computed;
    }
  }

  /// Evenly spaced values that run backwards are also their own negatives plus a constant. That is far less
  /// likely to be what happened, so this looks for an axis along which they are both.
  [[nodiscard]] std::optional<std::size_t> reversed_axis(const RelatedMismatches& related) const {
    const Relation& relation = related.relation;
    if (size_of(relation.factor + 1.0) > 1e-4 || !context_.reference || seen_.cells().size() < 4)
      return std::nullopt;
    const Shape& shape = context_.shape;
    std::uint64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
      if (shape[axis] < 4) continue;
      const std::uint64_t last = shape[axis] - 1;
      std::vector<std::uint64_t> indices;
      for (const ObservedCell& cell : seen_.cells()) {
        const std::uint64_t first = cell.index - cell.index / stride % shape[axis] * stride;
        indices.insert(indices.end(), {first, first + last * stride});
      }
      const std::vector<Number> ends = read_cells(*context_.reference, indices);
      std::size_t next = 0;
      const double share = seen_.share_where([&](const ObservedCell& cell) {
        const Number low = ends[next++];
        const Number high = ends[next++];
        const Number rise = (high - low) * ratio(cell.index / stride % shape[axis], last);
        return size_of(cell.reference - (low + rise)) + size_of(cell.candidate - (high - rise)) <=
               1e-4 * size_of(high - low);
      });
      if (share == 1) return axis;
    }
    return std::nullopt;
  }

  /// A relation in a few cells may be a side effect, and waits to see whether it fills a place.
  void take_leading_relations() {
    for (RelatedMismatches& related : evidence_.relations) {
      const std::uint64_t count = related.group.count;
      if (count == 0 || (ratio(count, left_) < 0.9 && (ratio(count, cells_) < 0.25 || count < 8))) continue;
      // A factor within rounding of 1 comes from a sum that was rounded another way.
      if (is_all_rounding() && related.relation.digits == 0) continue;
      if (const std::optional<std::size_t> axis = reversed_axis(related)) {
        add(describe_permutation({Reordering::Kind::Mirrored, *axis}, context_), share_of(related.group),
            true);
        related.group = {};
        continue;
      }
      add_relation(related, share_of(related.group), true);
      if (!related.relation.is_universal || related.tested_cells < cells_) locate(related.group);
      related.group = {};
    }
  }

  bool take_permutation() {
    if (!entries_.empty() || is_all_rounding() || evidence_.hash_difference != 0 ||
        evidence_.hashed_cells != evidence_.cells || evidence_.mismatches() < 2)
      return false;
    // Under `forbid_nan`, a NaN is a mismatch though it has not moved.
    if (evidence_.nonfinite_references >= evidence_.mismatches()) return false;
    MismatchGroup all;
    for_each_group([&](MismatchGroup& group) { all.merge(std::exchange(group, {})); });
    MismatchShare share = share_of(all);
    share.is_estimate = evidence_.reordering.kind != Reordering::Kind::Unknown;
    add(describe_permutation(evidence_.reordering, context_), share, true);
    locate(all);
    return true;
  }

  void take_nonfinite() {
    if (const MismatchGroup group = std::exchange(evidence_[MismatchClass::Nonfinite], {}); group.count > 0) {
      add(describe_nonfinite(std::min(evidence_.nonfinite_references, group.count), share_of(group),
                             context_),
          share_of(group), true);
      locate(group);
    }
    if (const MismatchGroup group = std::exchange(evidence_[MismatchClass::Unwritten], {}); group.count > 0) {
      add(describe_zeros(true, share_of(group)), share_of(group), true);
      locate(group);
    }
  }

  /// Data that is full of zeros has some in the wrong places whenever it is wrong, and on both sides.
  void take_zeros() {
    MismatchGroup zeros = evidence_[MismatchClass::Zero];
    if (zeros.count == 0 || evidence_.zero_references > zeros.count / 20) return;
    zeros.merge(evidence_[MismatchClass::SmallZero]);
    const MismatchPositions all = positions_of(zeros, context_.shape);
    const std::vector<SpatialPattern> patterns = patterns_of(all);
    std::uint64_t placed = 0;
    for (const SpatialPattern& pattern : patterns)
      placed += pattern.kind != FindingKind::Isolated ? pattern.cells.cells() : 0;
    const std::uint64_t rivals = evidence_[MismatchClass::Other].count;
    if (zeros.count < 9 * rivals && (all.cells() == 0 || ratio(placed, all.cells()) < 0.9)) return;
    add(describe_zeros(false, share_of(zeros)), share_of(zeros), true);
    add_patterns(patterns, all, zeros);
    evidence_[MismatchClass::Zero] = evidence_[MismatchClass::SmallZero] = {};
  }

  /// The faint tail of a large error is no rounding, so a gap must set rounding apart from the rest.
  void take_rounding() {
    if (rounding_ == RoundingVerdict::SmallOnlyInScale || is_scale_in_doubt(seen_)) return;
    // In a narrow type, the small errors beside large ones are as likely to be a part of the same fault.
    if (is_narrow(context_.epsilon) && !is_all_rounding() && evidence_.rearrangements.empty()) return;
    MismatchGroup& rounding = evidence_[MismatchClass::Rounding];
    rounding.merge(std::exchange(evidence_[MismatchClass::SmallZero], {}));
    // A piece knew its own scale only.
    const double limit =
        (is_all_rounding() ? accumulated_rounding(context_.epsilon) : kRoundingUlps * context_.epsilon) *
        seen_.scale();
    bool is_rest = true;
    for_each_group([&](MismatchGroup& group) { is_rest = is_rest && group.largest_error <= limit; });
    for_each_group([&](MismatchGroup& group) {
      if (is_rest && &group != &rounding && group.largest_error > 0) rounding.merge(std::exchange(group, {}));
    });
    if (rounding.count == 0 ||
        (!is_rest && (rounding.count < 16 || evidence_.nearly_rounding > rounding.count / 100)))
      return;
    add(describe_rounding(share_of(rounding), context_), share_of(rounding), true);
    if (rounding_ == RoundingVerdict::Confined) {
      entries_.back().finding.next_step =
          "errors that keep to a wall or a seam may be the first trace of a bug; see whether they grow in "
          "later steps";
    }
    // Rounding errors are wherever the values are, unless they follow how the work was divided.
    rounding.downsample(ratio(rounding.count, cells_) > 0.25 ? 0 : rounding.runs.size());
    const MismatchPositions all = positions_of(rounding, context_.shape);
    std::vector<SpatialPattern> patterns = patterns_of(all);
    std::erase_if(patterns, [&](const SpatialPattern& pattern) {
      return pattern.kind == FindingKind::Region || pattern.kind == FindingKind::Isolated ||
             pattern.cells.cells() < all.cells();
    });
    add_patterns(patterns, all, rounding);
    rounding = {};
  }

  void take_patterns() {
    for (std::size_t i = 0; i < evidence_.relations.size(); ++i) {
      for (MismatchRun& run : evidence_.relations[i].group.runs)
        run.relation = static_cast<std::uint8_t>(i + 1);
    }
    for_each_group([&](MismatchGroup& group) { rest_.merge(std::exchange(group, {})); });
    const MismatchPositions all = positions_of(rest_, context_.shape);
    std::vector<MismatchRun> placed;
    for (const SpatialPattern& pattern : patterns_of(all)) {
      const MismatchShare share = share_of(pattern.cells, all, rest_);
      add(describe_pattern(pattern, share, context_), share, true);
      add_relation_in(pattern, share);
      placed.insert(placed.end(), pattern.cells.runs().begin(), pattern.cells.runs().end());
    }
    if (!placed.empty()) rest_.largest_error = largest_error_without(all, std::move(placed));
  }

  /// Over the runs that are not wholly among `placed`.
  static double largest_error_without(const MismatchPositions& all, std::vector<MismatchRun> placed) {
    std::sort(placed.begin(), placed.end(),
              [](const MismatchRun& a, const MismatchRun& b) { return a.index < b.index; });
    double largest = 0;
    for (const MismatchRun& run : all.runs()) {
      if (run.error <= largest) continue;
      std::uint64_t covered = 0;
      auto part = std::partition_point(placed.begin(), placed.end(),
                                       [&](const MismatchRun& one) { return one.index < run.index; });
      for (; part != placed.end() && part->index < run.index + run.length; ++part) covered += part->length;
      if (covered < run.length) largest = run.error;
    }
    return largest;
  }

  void add_relation_in(const SpatialPattern& pattern, MismatchShare share) {
    for (std::size_t i = 0; i < evidence_.relations.size(); ++i) {
      const bool fills = std::all_of(pattern.cells.runs().begin(), pattern.cells.runs().end(),
                                     [&](const MismatchRun& run) { return run.relation == i + 1; });
      share.of = MismatchShare::Of::Those;
      if (fills && share.count > 1) add_relation(evidence_.relations[i], share, false);
    }
  }

  std::vector<Finding> finished_findings() {
    std::vector<Finding> findings(entries_.size());
    double error = rest_.largest_error;
    for (std::size_t i = entries_.size(); i-- > 0;) {
      findings[i] = std::move(entries_[i].finding);
      findings[i].remaining_error = findings[i].remaining > 0 ? error : 0;
      error = std::max(error, entries_[i].error);
    }
    return findings;
  }

  Evidence evidence_;
  const Observations& seen_;
  const FailureContext& context_;
  RoundingVerdict rounding_;
  std::uint64_t cells_;
  /// The mismatches in all, and those that no finding accounts for yet.
  std::uint64_t total_ = 0;
  std::uint64_t left_ = 0;
  /// Those that no finding about values accounts for.
  MismatchGroup rest_;
  std::vector<Entry> entries_;
  Symptoms symptoms_;
};

}  // namespace

Symptoms find_symptoms(Evidence evidence, const Observations& seen, RoundingVerdict rounding) {
  return SymptomFinder(std::move(evidence), seen, rounding).run();
}

}  // namespace assay::findings
