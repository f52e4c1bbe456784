#include "verify/paired_checks.hpp"

#include <algorithm>

#include "align/paired.hpp"
#include "core/fail.hpp"
#include "verify/expected_array.hpp"

namespace assay::capture {
namespace {

std::array<std::string, 2> names_of(const PairedKeys& pair) {
  return {pair.halves[0].name, pair.halves[1].name};
}

}  // namespace

void PairedChecks::keep(const CheckKey& half, const BlockPiece& piece) {
  kept_[half.field()].push_back(
      {store_.keep(piece.cells), piece.ghosts != nullptr ? std::optional(*piece.ghosts) : std::nullopt});
}

void PairedChecks::for_each_piece(const PairedKeys& pair,
                                  const std::function<void(const Piece&, const GhostBox*)>& visit) const {
  const auto place_of = [](const KeptPiece* piece) {
    const Piece& cells = piece->cells;
    return std::tie(cells.kind, cells.box.start, cells.box.extent, cells.layer);
  };
  // Threads may have checked the tiles of the two halves in different orders.
  Pair<std::vector<const KeptPiece*>> halves;
  for (std::size_t half = 0; half < 2; ++half) {
    const auto found = kept_.find(pair.halves[half].field());
    if (found == kept_.end()) continue;
    for (const KeptPiece& piece : found->second) halves[half].push_back(&piece);
    std::ranges::stable_sort(halves[half], {}, place_of);
  }
  if (!std::ranges::equal(halves[0], halves[1], [&](const KeptPiece* real, const KeptPiece* imaginary) {
        return place_of(real) == place_of(imaginary) && real->cells.read_ids() == imaginary->cells.read_ids();
      }))
    fail("{} and {} are a pair, so each rank must check the same blocks of both", pair.halves[0].name,
         pair.halves[1].name);

  for (std::size_t i = 0; i < halves[0].size(); ++i) {
    const KeptPiece& real = *halves[0][i];
    const Piece& imaginary = halves[1][i]->cells;
    Piece piece = real.cells;
    piece.values = paired_array({real.cells.values, imaginary.values}, names_of(pair));
    piece.mask = both_masks(real.cells.mask, imaginary.mask);
    visit(piece, real.ghosts ? &*real.ghosts : nullptr);
  }
}

ArrayInfo paired_info(const PairedKeys& pair, const ArrayInfo& real, const ArrayInfo& imaginary) {
  const auto outline = [](const ArrayInfo& info) { return derived(info, {}, {}); };
  return paired_array({outline(real), outline(imaginary)}, names_of(pair))->info();
}

}  // namespace assay::capture
