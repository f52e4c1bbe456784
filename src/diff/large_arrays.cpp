#include "diff/large_arrays.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

#include "align/array_pair.hpp"
#include "core/fail.hpp"
#include "diff/scheduler.hpp"
#include "diff/shared_fits.hpp"
#include "diff/walk_wire.hpp"
#include "engine/entries.hpp"
#include "engine/whole_arrays.hpp"

namespace assay {

ASSAY_SEND_BYTES(Overlap)
ASSAY_SEND_MEMBERS(Contribution, position, overlap, error)

namespace {

/// Opening an array on every rank and merging their results takes about as long as comparing this much.
constexpr std::uint64_t kMeetingBytes = 2 << 20;

/// Opens objects by their routes, and keeps the groups and files on the last one open.
class Reopener {
 public:
  Reopener(const Pair<Source*>& roots, std::uint64_t memory_bytes)
      : roots_(roots), opener_(memory_bytes, /*gives_hints=*/false) {}

  Pair<ArrayPtr> open_arrays(const Pair<Source*>& sides, const LargeArrays& left) {
    Policy policy = left.policy;
    return opener_.open(sides, left.own_name, policy).arrays;
  }

  Pair<Source*> open(const std::vector<std::string>& route) {
    const auto same = std::mismatch(names_.begin(), names_.end(), route.begin(), route.end()).first;
    names_.erase(same, names_.end());
    opened_.resize(names_.size());
    while (names_.size() < route.size()) {
      const std::string& name = route[names_.size()];
      Pair<std::unique_ptr<Source>> children;
      for (std::size_t side = 0; side < 2; ++side) {
        children[side] = last()[side]->child(name);
        if (!children[side]) fail_in(last()[side]->file(), "\"{}\" is no longer there", name);
      }
      opened_.push_back(std::move(children));
      names_.push_back(name);
    }
    for (const Source* side : last()) {
      if (!side->has_values()) fail_in(side->file(), "changed while it was being compared");
    }
    return last();
  }

 private:
  [[nodiscard]] Pair<Source*> last() const {
    return opened_.empty() ? roots_ : Pair<Source*>{opened_.back()[0].get(), opened_.back()[1].get()};
  }

  Pair<Source*> roots_;
  ArrayOpener opener_;
  std::vector<std::string> names_;
  std::vector<Pair<std::unique_ptr<Source>>> opened_;
};

std::vector<LargeArrays> of_all_ranks(const Ranks& ranks, std::vector<LargeArrays> own) {
  std::vector<LargeArrays> all;
  for (std::vector<LargeArrays>& some : gather_on_all(ranks, std::move(own)))
    all.insert(all.end(), std::make_move_iterator(some.begin()), std::make_move_iterator(some.end()));
  std::sort(all.begin(), all.end(), [](const LargeArrays& first, const LargeArrays& second) {
    return first.position < second.position;
  });
  return all;
}

/// Some arrays that this rank has a part in, and the ranks that it works with.
struct Turn {
  std::size_t position;
  const Ranks* team;
};

/// The split ones come first, while the ranks are still in step.
std::vector<Turn> turns_of(const Ranks& ranks, const Assignment& assignment) {
  std::vector<Turn> turns;
  for (const unsigned owner : {Assignment::kAllRanks, ranks.rank()}) {
    for (std::size_t i = 0; i < assignment.owners.size(); ++i) {
      if (assignment.owners[i] == owner)
        turns.push_back({i, owner == Assignment::kAllRanks ? &ranks : &*single_process()});
    }
  }
  return turns;
}

/// The arrays, and the files that hold them.
std::pair<Pair<ArrayPtr>, Pair<std::string>> open_together(Reopener& reopener, const LargeArrays& left,
                                                           const Ranks& team) {
  Pair<Source*> sides{};
  Pair<ArrayPtr> arrays;
  run_and_share_error(team, [&] {
    sides = reopener.open(left.route);
    arrays = reopener.open_arrays(sides, left);
  });
  const auto form = [](const ArrayInfo& info) {
    return fmt::format("{} {} {}", info.type.name(), serialized(info.shape), serialized(info.chunk));
  };
  if (team.size() > 1 && !all_agree(team, form(arrays[0]->info()) + form(arrays[1]->info())))
    fail("the ranks do not see the same arrays under this name");
  return {std::move(arrays), Pair<std::string>{sides[0]->file(), sides[1]->file()}};
}

bool shares_a_factor(const LargeArrays& arrays) { return arrays.policy.equivalence.shared; }

/// Reads the arrays that share a factor. Every rank gets the contributions of all.
std::vector<Contribution> contributions_to_fits(const std::vector<LargeArrays>& all,
                                                const std::vector<Turn>& turns, Reopener& reopener,
                                                Resources resources, const EngineOptions& options,
                                                const Ranks& ranks) {
  std::vector<Contribution> own;
  for (const Turn& turn : turns) {
    const LargeArrays& next = all[turn.position];
    if (!shares_a_factor(next)) continue;
    if (options.on_progress) {
      resources.on_progress = [&](double fraction) {
        options.on_progress({next.entry.name, turn.position, fraction});
      };
    }
    Contribution contribution{turn.position};
    try {
      const Pair<ArrayPtr> arrays = open_together(reopener, next, *turn.team).first;
      contribution.overlap = measure_overlap({arrays[0].get(), arrays[1].get()}, {resources, *turn.team});
    } catch (const std::exception& error) {
      contribution.error = cause_of(error);
    }
    if (turn.team->is_root()) own.push_back(std::move(contribution));
  }
  std::vector<Contribution> of_all;
  for (const std::vector<Contribution>& some : gather_on_all(ranks, std::move(own)))
    of_all.insert(of_all.end(), some.begin(), some.end());
  return of_all;
}

}  // namespace

Assignment assign_by_size(const std::vector<LargeArrays>& arrays, unsigned ranks) {
  std::vector<std::size_t> by_size(arrays.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::stable_sort(by_size.begin(), by_size.end(), [&](std::size_t first, std::size_t second) {
    return arrays[first].size_bytes > arrays[second].size_bytes;
  });
  // The busiest rank has at most the mean load plus the largest array that is left whole.
  const auto overhead = [&](std::size_t split) {
    return split * kMeetingBytes + (split < arrays.size() ? arrays[by_size[split]].size_bytes : 0);
  };
  std::size_t split = 0;
  for (std::size_t count = 1; count <= arrays.size(); ++count) {
    if (overhead(count) < overhead(split)) split = count;
  }

  using Load = std::pair<double, unsigned>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (unsigned rank = 0; rank < ranks; ++rank) loads.emplace(0, rank);
  Assignment assignment{std::vector(arrays.size(), Assignment::kAllRanks)};
  for (std::size_t i = 0; i < by_size.size(); ++i) {
    const LargeArrays& next = arrays[by_size[i]];
    if (i < split && next.divisible) continue;
    const auto [bytes, rank] = loads.top();
    loads.pop();
    loads.emplace(bytes + static_cast<double>(next.size_bytes), rank);
    assignment.owners[by_size[i]] = rank;
  }
  return assignment;
}

void compare_large_arrays(const Pair<Source*>& roots, const EngineOptions& options, const Ranks& ranks,
                          WalkResult& walked, Report& report) {
  std::vector<LargeArrays> all = of_all_ranks(ranks, std::exchange(walked.large_arrays, {}));
  const std::vector<Turn> turns = turns_of(ranks, assign_by_size(all, ranks.size()));
  Reopener reopener(roots, options.memory_bytes);
  Scheduler scheduler(options, report, ranks.cores());
  if (std::any_of(all.begin(), all.end(), shares_a_factor)) {
    const std::vector<std::string> warnings = fit_shared_factors(
        contributions_to_fits(all, turns, reopener, scheduler.resources(), options, ranks), all);
    if (ranks.is_root()) report.warnings.insert(report.warnings.end(), warnings.begin(), warnings.end());
  }
  for (const auto& [i, team] : turns) {
    const std::size_t entry = report.arrays.size();
    report.arrays.push_back(std::move(all[i].entry));
    walked.positions.push_back(all[i].position);
    try {
      auto [arrays, files] = open_together(reopener, all[i], *team);
      if (team->size() == 1) {
        scheduler.submit(std::move(arrays), all[i].policy, entry, {files[0], files[1]});
      } else {
        scheduler.share(std::move(arrays), all[i].policy, entry, *team);
      }
    } catch (const std::exception& error) {
      add_error(report.arrays[entry], error);
    }
    if (team->is_root()) continue;
    report.arrays.pop_back();
    walked.positions.pop_back();
  }
  run_and_share_error(ranks, [&] { scheduler.finish(); });
}

}  // namespace assay
