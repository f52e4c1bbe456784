#include "diff/merge.hpp"

#include <algorithm>
#include <cereal/types/tuple.hpp>

#include "diff/walk_wire.hpp"

namespace assay {

void merge_walks(const Ranks& ranks, Rules& rules, WalkResult& walked, Report& report) {
  auto parts = gather(ranks, std::tuple(std::exchange(walked, {}), std::exchange(report, {}), rules.uses()));
  if (!ranks.is_root()) return;
  report.reference = std::get<Report>(parts[0]).reference;
  report.candidate = std::get<Report>(parts[0]).candidate;

  std::vector<std::pair<EntryPosition, ArrayReport*>> entries;
  for (auto& [found, part, uses] : parts) {
    if (found.names_hash != std::get<WalkResult>(parts[0]).names_hash && report.errors.empty())
      report.errors.emplace_back("the ranks do not see the same files and groups; is one being written?");
    for (std::size_t i = 0; i < part.arrays.size(); ++i)
      entries.emplace_back(found.positions.at(i), &part.arrays[i]);
    for (auto& [paths, linked] : found.linked_files) {
      for (std::size_t side = 0; side < 2; ++side) walked.linked_files[paths][side].merge(linked[side]);
    }
    walked.same_files.merge(found.same_files);
    walked.ignored_units.merge(found.ignored_units);
    walked.warnings.merge(found.warnings);
    walked.skipped_arrays = walked.skipped_arrays || found.skipped_arrays;
    walked.skipped_ghosts = walked.skipped_ghosts || found.skipped_ghosts;
    rules.add_uses(uses);
    report.warnings.insert(report.warnings.end(), part.warnings.begin(), part.warnings.end());
    report.ignored += part.ignored;
    report.ignored_lines += part.ignored_lines;
    report.attributes_compared += part.attributes_compared;
    report.bytes_compared += std::min(part.bytes_compared, UINT64_MAX - report.bytes_compared);
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const auto& first, const auto& second) { return first.first < second.first; });
  report.arrays.reserve(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const EntryPosition& position = entries[i].first;
    const bool repeated =
        position.entry == EntryPosition::kAnyRank && i > 0 && entries[i - 1].first == position;
    if (!repeated) report.arrays.push_back(std::move(*entries[i].second));
  }
}

}  // namespace assay
