// Draws the heat maps of failed comparisons. Rank 0 chooses them, and every rank adds the pieces that it
// kept.

#include "core/fail.hpp"
#include "core/wire.hpp"
#include "engine/array_comparison.hpp"
#include "engine/divided_array.hpp"
#include "engine/locations.hpp"
#include "engine/mesh_findings.hpp"
#include "heatmaps/builder.hpp"

namespace assay {
namespace {

/// What rank 0 tells the others about an array that fails by its values.
struct FailureToDraw {
  std::size_t comparison;
  bool is_drawn;
  HeatMapRequest request;
  /// The rank whose copy of a replicated array is shown.
  unsigned rank;
  /// What the candidate was divided by.
  std::complex<double> factor;
};
ASSAY_SEND_BYTES(FailureToDraw)

}  // namespace

std::shared_ptr<Pictures> ArrayComparison::draw(const HeatMapRequest& request, unsigned shown_rank,
                                                std::complex<double> factor) const {
  const Ranks& ranks = context_.ranks;
  const ArrayPtr& reference = reference_->values();
  const auto as_shown = [&](const ArrayPtr& values) {
    return factor == 1.0 ? values : divided(values, factor);
  };
  DataType type;
  std::optional<TypePairing> pairing;
  std::optional<HeatMapBuilder> builder;
  std::uint64_t cells_drawn = 0;
  run_and_share_error(ranks, [&] {
    type = as_shown(dense_array(candidate().type, {0}, nullptr))->info().type;
    builder.emplace(pairing.emplace(reference->info().type, type), candidate().shape, request,
                    context_.heat_maps->memory_bytes());
    if (candidate_.distribution == Distribution::Replicated && ranks.rank() != shown_rank) return;
    if (!to_draw_) fail("a piece that fails could not be kept");
    for (const Piece& piece : *to_draw_) {
      const AlignedPiece aligned(reference, piece, as_shown(piece.values));
      builder->add(aligned.pair(), aligned.region, resources(), aligned.start, aligned.ids);
      cells_drawn += piece.cells();
    }
  });

  const bool is_shared = candidate_.distribution == Distribution::Shared;
  if (!is_shared && allreduce_max(ranks, cells_drawn == candidate().count() ? 1 : 0) == 0) {
    run_and_share_error(ranks, [&] {
      const Box share = part_to_sweep({reference.get(), reference.get()}, resources().memory_bytes,
                                      ranks.rank(), ranks.size());
      builder.value().add_unseen(*reference, share, resources());
    });
  }
  std::shared_ptr<Pictures> pictures = builder.value().finish(ranks);
  if (pictures && is_shared) {
    if (unstructured_places(*reference) != nullptr) {
      pictures->positions = plotted_positions({reference.get(), as_judged(candidate_.values).get()},
                                              judged_terms().under_limits(result_.owned.values));
    }
    for (Worst& worst : pictures->worst) {
      ArrayReport lone{.verdict = Verdict::Different, .worst = std::move(worst)};
      locate_worst({reference.get(), candidate_.values.get()}, lone);
      worst = std::move(lone.worst).value();
    }
  }
  return pictures;
}

void draw_heat_maps(std::span<ArrayComparison* const> comparisons, std::span<ArrayReport* const> entries,
                    const Context& context) {
  if (context.heat_maps == nullptr || context.heat_maps->size() == 0) return;
  HeatMapQuota& quota = *context.heat_maps;
  const bool is_root = context.ranks.is_root();
  std::unique_lock lock(quota.mutex(), std::defer_lock);

  std::vector<FailureToDraw> failures;
  for (std::size_t i = 0; is_root && i < comparisons.size(); ++i) {
    const ArrayComparison& comparison = *comparisons[i];
    const ArrayReport& entry = *entries[i];
    if (entry.verdict != Verdict::Different || !comparison.reference_->values()) continue;
    const std::optional<HeatMapRequest> request =
        heat_map_request(entry, comparison.terms_.pairing(), comparison.candidate().shape);
    if (!request) continue;
    if (!lock) lock.lock();
    const bool is_drawn = quota.has_room(comparison.slot_, comparison.candidate().count());
    quota.count_failure(comparison.slot_, is_drawn);
    failures.push_back(
        {i, is_drawn, *request, comparison.result_.rank.value_or(0), entry.fit ? entry.fit->factor : 1.0});
  }

  for (const FailureToDraw& failure : broadcast(context.ranks, std::move(failures))) {
    const ArrayComparison& comparison = *comparisons[failure.comparison];
    if (!is_root) quota.count_failure(comparison.slot_, failure.is_drawn);
    if (!failure.is_drawn) continue;
    try {
      if (auto pictures = comparison.draw(failure.request, failure.rank, failure.factor))
        entries[failure.comparison]->pictures = std::move(pictures);
    } catch (const std::exception&) {
      // The verdict stands without it.
    }
  }
}

}  // namespace assay
