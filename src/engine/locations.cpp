#include "engine/locations.hpp"

#include <algorithm>

#include "align/coordinates.hpp"
#include "align/row_sort.hpp"
#include "core/fail.hpp"
#include "engine/entries.hpp"

namespace assay {
namespace {

constexpr std::uint64_t kIdsAtOnce = 8192;

/// The least id that one side lacks, in words. Empty if there is none.
std::string unmatched_id(const Pair<ArrayPtr>& ids) {
  const Pair<std::uint64_t> counts{ids[0]->info().count(), ids[1]->info().count()};
  const Pair<std::unique_ptr<Reader>> readers{ids[0]->reader(0), ids[1]->reader(0)};
  const auto only_in = [](std::size_t side, RowId id) {
    return fmt::format("the id {} is only in the {}", id, side == 0 ? "reference" : "candidate");
  };
  const std::uint64_t common = std::min(counts[0], counts[1]);
  for (std::uint64_t first = 0; first < common; first += kIdsAtOnce) {
    const Box box{{first}, {std::min(kIdsAtOnce, common - first)}};
    const Pair<const std::byte*> blocks{readers[0]->read(box), readers[1]->read(box)};
    for (std::size_t offset = 0; offset < box.extent[0] * sizeof(RowId); offset += sizeof(RowId)) {
      const Pair<RowId> pair{load<RowId>(blocks[0] + offset), load<RowId>(blocks[1] + offset)};
      if (pair[0] != pair[1]) return only_in(pair[0] < pair[1] ? 0 : 1, std::min(pair[0], pair[1]));
    }
  }
  const std::size_t longer = counts[0] > counts[1] ? 0 : 1;
  return counts[0] == counts[1] ? "" : only_in(longer, load<RowId>(readers[longer]->read({{common}, {1}})));
}

}  // namespace

void locate_worst(const Pair<const Array*>& arrays, ArrayReport& entry) {
  for (ArrayReport& member : entry.members) locate_worst(arrays, member);
  if (!entry.worst) return;
  Location location = arrays[0]->locate(entry.worst->index);
  if (entry.verdict != Verdict::Same) {
    if (location.labels.empty()) location.labels = arrays[1]->locate(entry.worst->index).labels;
    for (const Location::Label& label : location.labels)
      entry.worst->coordinates.push_back({label.axis.name, coordinate_at(label.axis, label.position)});
  }
  entry.worst->index = std::move(location.index);
}

bool check_row_ids(const Pair<const Array*>& arrays, ArrayReport& entry) {
  const Pair<ArrayPtr> ids{arrays[0]->row_ids(), arrays[1]->row_ids()};
  if (!ids[0] && !ids[1]) return true;
  const std::string fault = ids[0] && ids[1] ? unmatched_id(ids)
                                             : fmt::format("only in the {} does it have a row for each id",
                                                           ids[0] ? "reference" : "candidate");
  if (fault.empty()) return true;
  add_reason(entry, Reason::Ids);
  entry.message = fault;
  return false;
}

}  // namespace assay
