#include "explain/conclude.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "explain/advice.hpp"
#include "explain/phrases.hpp"
#include "explain/tile.hpp"

namespace assay::explain {
namespace {

/// Errors of up to this share of an array's largest value may be noise.
constexpr double kNoise = 1e-3;

/// Such as 9999, 1e30, netCDF's 9.97e36, or the largest float.
bool looks_like_a_sentinel(double magnitude) {
  const double digits = std::log10(magnitude);
  return magnitude >= 999 && (std::abs(digits - std::round(digits)) < 0.002 || magnitude > 1e308 ||
                              std::abs(magnitude / std::numeric_limits<float>::max() - 1) < 1e-3);
}

Scatter scatter_of(const Group& group, const Shape& shape) {
  std::uint64_t cells = 0;
  for (const Run& run : group.runs) cells += run.length;
  if (group.has_unplaced || cells == 0) return {shape, {}, 1};
  return {shape, group.runs, ratio(group.count, cells)};
}

double largest_error(const Scatter& scatter) {
  double largest = 0;
  for (const Run& run : scatter.runs()) largest = std::max(largest, run.error);
  return largest;
}

int common_sign(const Scatter& scatter) {
  const std::vector<Run>& runs = scatter.runs();
  const bool is_shared =
      std::all_of(runs.begin(), runs.end(), [&](const Run& run) { return run.sign == runs[0].sign; });
  return is_shared && !runs.empty() ? runs[0].sign : 0;
}

/// The cells that a shift brings in from outside the array.
Pattern entering_cells(const std::vector<std::int64_t>& shift, const Shape& shape) {
  Pattern pattern;
  for (std::size_t axis = 0; axis < shift.size(); ++axis) {
    const auto depth = static_cast<std::uint64_t>(std::abs(shift[axis]));
    if (depth > 0) pattern.stripes.push_back({axis, {{shift[axis] > 0 ? 0 : shape[axis] - depth, depth}}});
  }
  return pattern;
}

/// Takes causes out of the evidence, one after the other, and keeps count of what is left.
class Inquiry {
 public:
  Inquiry(Evidence evidence, const Setting& setting)
      : evidence_(std::move(evidence)), setting_(setting), cells_(element_count(setting.shape)) {}

  Conclusion run() {
    left_ = evidence_.mismatches();
    const std::uint64_t counted = setting_.result.mismatches;
    // Doubles may hide mismatches, which then stay unexplained. If they invent some, nothing can be trusted.
    if (evidence_.moves.empty() && !setting_.by_norm && left_ > counted + counted / 100) return {};
    if (evidence_.moves.empty()) left_ = std::max(left_, counted);
    total_ = left_;
    take_moves();
    join_precisions();
    take_leading_relations();
    if (!take_permutation()) {
      take_nonfinite();
      take_zeros();
      take_leading_relations();
      take_rounding();
      take_places();
    }
    return {settled_findings(), hint()};
  }

 private:
  struct Entry {
    Finding finding;
    /// The largest error among the mismatches that it is the first to account for.
    double error;
  };

  [[nodiscard]] Share share_of(const Group& group) const {
    const int sign = setting_.is_complex || group.largest_error == 0 ? 0
                     : group.too_high == group.count                 ? 1
                     : group.too_high == 0                           ? -1
                                                                     : 0;
    return {group.count, group.count == total_ ? Share::Of::All : Share::Of::Some, false, group.largest_error,
            sign};
  }

  /// For a part of a group's scatter.
  [[nodiscard]] Share share_of(const Scatter& part, const Scatter& all, const Group& group) const {
    if (part.cells() == all.cells()) {
      Share share = share_of(group);
      share.is_estimate = all.is_sample();
      return share;
    }
    const auto count = static_cast<std::uint64_t>(static_cast<double>(part.cells()) * part.weight());
    return {count, Share::Of::Some, all.is_sample(), largest_error(part), common_sign(part)};
  }

  /// `is_new` says that no earlier finding accounts for its mismatches.
  void add(Finding finding, const Share& share, bool is_new) {
    if (is_new) left_ -= std::min(left_, share.count);
    finding.count = share.count;
    finding.sign = share.sign;
    finding.estimated = share.is_estimate;
    finding.remaining = left_;
    entries_.push_back({std::move(finding), is_new ? share.error : 0});
  }

  [[nodiscard]] std::vector<Place> places_of(const Scatter& scatter) const {
    if (scatter.cells() == 0 ||
        static_cast<double>(scatter.cells()) * scatter.weight() > 0.9 * static_cast<double>(cells_))
      return {};
    std::vector<Place> places = find_places(scatter, setting_.blocks).found;
    // Neighbours in the order of ids are none in the file.
    if (setting_.is_keyed)
      std::erase_if(places, [](const Place& place) { return place.kind != FindingKind::Isolated; });
    return places;
  }

  /// Says where the mismatches of the last finding lie. Its next step stands for them too.
  void add_places(const std::vector<Place>& places, const Scatter& all, const Group& group) {
    const Finding cause = entries_.back().finding;
    for (const Place& place : places) {
      Share share = share_of(place.cells, all, group);
      if (share.count == group.count && share.of != Share::Of::All) share.of = Share::Of::Those;
      Finding finding = tell_place(place, share, setting_);
      if (cause.kind == FindingKind::Nonfinite || cause.kind == FindingKind::Zeros ||
          cause.kind == FindingKind::Rounding) {
        finding.next_step = cause.next_step;
        finding.rule = cause.rule;
      }
      add(std::move(finding), share, false);
    }
  }

  void locate(const Group& group) {
    const Scatter all = scatter_of(group, setting_.shape);
    add_places(places_of(all), all, group);
  }

  template <class Visit>
  void for_each_group(Visit visit) {
    for (Group& group : evidence_.sorts) visit(group);
    for (Related& related : evidence_.relations) visit(related.group);
  }

  /// Takes the cells that a shift has brought in out of every group. True if many of them were mismatches.
  bool drop_entering_cells(const std::vector<std::int64_t>& shift) {
    const Pattern band = entering_cells(shift, setting_.shape);
    double dropped = 0;
    for_each_group([&](Group& group) {
      const auto [inside, outside] = scatter_of(group, setting_.shape).split(band);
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

  [[nodiscard]] double share_in(const Pattern& band) const {
    double share = 0;
    for (const Stripes& stripes : band.stripes)
      share += ratio(stripes.spans[0].length, setting_.shape[stripes.axis]);
    return share;
  }

  void take_moves() {
    if (evidence_.moves.empty()) return;
    const Moved moved = *std::max_element(evidence_.moves.begin(), evidence_.moves.end(),
                                          [](const Moved& a, const Moved& b) { return a.count < b.count; });
    const bool wraps = moved.move.shift.empty() || !drop_entering_cells(moved.move.shift);
    const std::uint64_t before = setting_.result.mismatches > 0 ? setting_.result.mismatches : cells_;
    // Pieces that moved in another way stay unexplained.
    left_ = evidence_.mismatches();
    for (const Moved& other : evidence_.moves) left_ += other.move == moved.move ? 0 : other.count;
    const bool is_all =
        left_ <= evidence_.mismatches() && (left_ == 0 || (evidence_.gross == 0 && moved.count == before));
    const Share share{is_all ? before : std::max(moved.count, before - std::min(before, left_)),
                      is_all ? Share::Of::All : Share::Of::Some};
    add(tell_move(moved.move, wraps, share, setting_), share, false);
    // What is left is not what the comparison counted, so no later finding is about all of that.
    total_ = 0;
  }

  void add_relation(const Related& related, const Share& share, bool is_new) {
    const bool is_universal = related.relation.is_universal && related.tested_cells == cells_;
    const bool is_all = share.of == Share::Of::All;
    std::vector<Finding> findings = tell_relation(related, is_universal && is_all, share, setting_);
    if (is_all && !is_universal && !findings.empty()) findings[0].text.insert(0, "where they differ, ");
    for (Finding& finding : findings) add(std::move(finding), share, std::exchange(is_new, false));
  }

  /// One rounding to f32 is the mildest case of computing in f32.
  void join_precisions() {
    const auto is_f32 = [](const Related& related) { return related.relation.digits == kF32.grid().digits; };
    std::vector<Related>& all = evidence_.relations;
    const auto first = std::find_if(all.begin(), all.end(), is_f32);
    for (auto other = first; other != all.end(); ++other) {
      if (other == first || !is_f32(*other) || other->group.count == 0) continue;
      first->group.merge(std::exchange(other->group, {}));
      first->relation.is_computed = first->relation.is_computed || other->relation.is_computed;
    }
  }

  /// A relation in a few cells may be a side effect, and waits to see whether it fills a place.
  void take_leading_relations() {
    for (Related& related : evidence_.relations) {
      const std::uint64_t count = related.group.count;
      if (count == 0 || (ratio(count, left_) < 0.9 && (ratio(count, cells_) < 0.25 || count < 8))) continue;
      add_relation(related, share_of(related.group), true);
      if (!related.relation.is_universal || related.tested_cells < cells_) locate(related.group);
      related.group = {};
    }
  }

  bool take_permutation() {
    if (!entries_.empty() || evidence_.hash_difference != 0 || evidence_.hashed_cells != evidence_.cells ||
        evidence_.mismatches() < 2)
      return false;
    // Under `forbid_nan`, a NaN is a mismatch though it has not moved.
    if (evidence_.nonfinite_references >= evidence_.mismatches()) return false;
    Group all;
    for_each_group([&](Group& group) { all.merge(std::exchange(group, {})); });
    Share share = share_of(all);
    share.is_estimate = evidence_.reordering.kind != Reordering::Kind::Unknown;
    add(tell_permutation(evidence_.reordering, setting_), share, true);
    locate(all);
    return true;
  }

  void take_nonfinite() {
    if (const Group group = std::exchange(evidence_[Sort::Nonfinite], {}); group.count > 0) {
      add(tell_nonfinite(std::min(evidence_.nonfinite_references, group.count), share_of(group), setting_),
          share_of(group), true);
      locate(group);
    }
    if (const Group group = std::exchange(evidence_[Sort::Unwritten], {}); group.count > 0) {
      add(tell_zeros(true, share_of(group)), share_of(group), true);
      locate(group);
    }
  }

  /// Data that is full of zeros has some in the wrong places whenever it is wrong, and on both sides.
  void take_zeros() {
    Group zeros = evidence_[Sort::Zero];
    if (zeros.count == 0 || evidence_.zero_references > zeros.count / 20) return;
    zeros.merge(evidence_[Sort::SmallZero]);
    const Scatter all = scatter_of(zeros, setting_.shape);
    const std::vector<Place> places = places_of(all);
    std::uint64_t placed = 0;
    for (const Place& place : places) placed += place.kind != FindingKind::Isolated ? place.cells.cells() : 0;
    const std::uint64_t rivals = evidence_[Sort::Other].count;
    if (zeros.count < 9 * rivals && (all.cells() == 0 || ratio(placed, all.cells()) < 0.9)) return;
    add(tell_zeros(false, share_of(zeros)), share_of(zeros), true);
    add_places(places, all, zeros);
    evidence_[Sort::Zero] = evidence_[Sort::SmallZero] = {};
  }

  /// The faint tail of a large error is no rounding, so a gap must set rounding apart from the rest.
  void take_rounding() {
    if (is_scale_in_doubt()) return;
    Group& rounding = evidence_[Sort::Rounding];
    rounding.merge(std::exchange(evidence_[Sort::SmallZero], {}));
    // A piece knew its own scale only.
    const double limit = kRoundingUlps * setting_.epsilon * scale();
    bool is_rest = true;
    for_each_group([&](Group& group) { is_rest = is_rest && group.largest_error <= limit; });
    for_each_group([&](Group& group) {
      if (is_rest && &group != &rounding && group.largest_error > 0) rounding.merge(std::exchange(group, {}));
    });
    if (rounding.count == 0 ||
        (!is_rest && (rounding.count < 16 || evidence_.nearly_rounding > rounding.count / 100)))
      return;
    add(tell_rounding(share_of(rounding), setting_), share_of(rounding), true);
    // Rounding errors are wherever the values are, unless they follow how the work was divided.
    rounding.thin(ratio(rounding.count, cells_) > 0.25 ? 0 : rounding.runs.size());
    const Scatter all = scatter_of(rounding, setting_.shape);
    std::vector<Place> places = places_of(all);
    std::erase_if(places, [&](const Place& place) {
      return place.kind == FindingKind::Region || place.kind == FindingKind::Isolated ||
             place.cells.cells() < all.cells();
    });
    add_places(places, all, rounding);
    rounding = {};
  }

  void take_places() {
    for (std::size_t i = 0; i < evidence_.relations.size(); ++i) {
      for (Run& run : evidence_.relations[i].group.runs) run.relation = static_cast<std::uint8_t>(i + 1);
    }
    for_each_group([&](Group& group) { rest_.merge(std::exchange(group, {})); });
    const Scatter all = scatter_of(rest_, setting_.shape);
    std::vector<Run> placed;
    for (const Place& place : places_of(all)) {
      const Share share = share_of(place.cells, all, rest_);
      add(tell_place(place, share, setting_), share, true);
      add_relation_in(place, share);
      placed.insert(placed.end(), place.cells.runs().begin(), place.cells.runs().end());
    }
    if (!placed.empty()) rest_.largest_error = largest_error_without(all, std::move(placed));
  }

  /// Over the runs that are not wholly among `placed`.
  static double largest_error_without(const Scatter& all, std::vector<Run> placed) {
    std::sort(placed.begin(), placed.end(), [](const Run& a, const Run& b) { return a.index < b.index; });
    double largest = 0;
    for (const Run& run : all.runs()) {
      if (run.error <= largest) continue;
      std::uint64_t covered = 0;
      auto part = std::partition_point(placed.begin(), placed.end(),
                                       [&](const Run& one) { return one.index < run.index; });
      for (; part != placed.end() && part->index < run.index + run.length; ++part) covered += part->length;
      if (covered < run.length) largest = run.error;
    }
    return largest;
  }

  void add_relation_in(const Place& place, Share share) {
    for (std::size_t i = 0; i < evidence_.relations.size(); ++i) {
      const bool fills = std::all_of(place.cells.runs().begin(), place.cells.runs().end(),
                                     [&](const Run& run) { return run.relation == i + 1; });
      share.of = Share::Of::Those;
      if (fills && share.count > 1) add_relation(evidence_.relations[i], share, false);
    }
  }

  [[nodiscard]] double scale() const {
    return setting_.result.errors ? static_cast<double>(setting_.result.errors->max_reference) : 0;
  }

  /// Beside a sentinel every error looks like rounding, even one as large as its own value.
  [[nodiscard]] bool is_scale_in_doubt() const {
    const std::optional<Errors>& errors = setting_.result.errors;
    return errors && looks_like_a_sentinel(scale()) && errors->max_rel > 0.1L &&
           errors->max_abs <= kNoise * scale();
  }

  std::vector<Finding> settled_findings() {
    std::vector<Finding> findings(entries_.size());
    double error = rest_.largest_error;
    for (std::size_t i = entries_.size(); i-- > 0;) {
      findings[i] = std::move(entries_[i].finding);
      findings[i].remaining_error = findings[i].remaining > 0 ? error : 0;
      error = std::max(error, entries_[i].error);
    }
    return findings;
  }

  [[nodiscard]] std::string hint() const {
    if (entries_.empty() && setting_.epsilon > 0 && is_scale_in_doubt()) {
      return fmt::format(
          "the errors are small only beside the largest value, {:.3g}, which may be a sentinel", scale());
    }
    if (!entries_.empty() || setting_.epsilon == 0 || rest_.count != total_ || rest_.largest_error == 0 ||
        rest_.largest_error > kNoise * scale() || setting_.result.fill_mismatches > 0)
      return "";
    return "the errors are small and show no pattern; the smallest limit that passes is " +
           smallest_limit(setting_);
  }

  Evidence evidence_;
  const Setting& setting_;
  std::uint64_t cells_;
  /// The mismatches in all, and those that no finding accounts for yet.
  std::uint64_t total_ = 0;
  std::uint64_t left_ = 0;
  /// Those that no cause accounts for.
  Group rest_;
  std::vector<Entry> entries_;
};

}  // namespace

Conclusion conclude(Evidence evidence, const Setting& setting) {
  return Inquiry(std::move(evidence), setting).run();
}

}  // namespace assay::explain
