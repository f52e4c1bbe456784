#include "diff/gallery.hpp"

#include <algorithm>

#include "diff/walk_wire.hpp"
#include "engine/locations.hpp"
#include "heatmaps/builder.hpp"

namespace assay {

void Gallery::paint(const Pair<const Array*>& arrays, const TypePairing& pairing, const Box& region,
                    const Resources& resources, const Ranks& ranks, std::size_t place, ArrayReport& entry) {
  const Shape& shape = arrays[0]->info().shape;
  if (room_ == 0 || element_count(shape) > max_pictured_) return;
  const std::optional<HeatMapRequest> motif = heat_map_request(entry, pairing, shape);
  if (!motif) return;
  const std::lock_guard lock(mutex_);
  const auto earlier =
      std::count_if(places_.begin(), places_.end(), [=](std::size_t other) { return other < place; });
  if (allreduce_max(ranks, ranks.is_root() && earlier < room_ ? 1 : 0) == 0) return;
  try {
    std::optional<HeatMapBuilder> painting;
    run_and_share_error(ranks, [&] {
      painting.emplace(pairing, shape, *motif, memory_bytes_).add(arrays, region, resources);
    });
    const std::shared_ptr<Pictures> pictures = painting->finish(ranks);
    if (!pictures) return;
    for (Worst& worst : pictures->worst) {
      ArrayReport lone{.verdict = Verdict::Different, .worst = std::move(worst)};
      locate_worst(arrays, lone);
      worst = *std::move(lone.worst);
    }
    places_.push_back(place);
    entry.pictures = pictures;
  } catch (const std::exception&) {
    // The verdict stands without them.
  }
}

void keep_first_pictures(const Ranks& ranks, unsigned count, const std::vector<Position>& positions,
                         Report& report) {
  if (count == 0) return;
  std::vector<Position> painted;
  for (std::size_t i = 0; i < report.arrays.size(); ++i) {
    if (report.arrays[i].pictures) painted.push_back(positions.at(i));
  }
  std::vector<Position> all;
  for (const std::vector<Position>& some : gather_on_all(ranks, std::move(painted)))
    all.insert(all.end(), some.begin(), some.end());
  if (all.size() <= count) return;
  std::sort(all.begin(), all.end());
  for (std::size_t i = 0; i < report.arrays.size(); ++i) {
    if (positions.at(i) >= all[count]) report.arrays[i].pictures.reset();
  }
}

}  // namespace assay
