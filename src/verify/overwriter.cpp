#include "verify/overwriter.hpp"

#include "core/fail.hpp"
#include "store/convert.hpp"
#include "verify/perturbation.hpp"

namespace assay::capture {

bool may_overwrite(const ArrayInfo& recorded, const ArrayInfo& checked, const Policy& policy) {
  if (recorded.shape != checked.shape) return false;
  if (policy.equivalence.up_to && checked.type.number.is_float()) return false;
  if (recorded.type == checked.type) return true;
  if (!policy.limits.allow_type_change && !TypePairing(recorded.type, checked.type).same_type()) return false;
  try {
    check_convertible(recorded.type, checked.type);
  } catch (const Error&) {
    return false;
  }
  return true;
}

Overwriter::Overwriter(const LocalBlock& block, const BlockPiece& piece, const ExpectedArray& expected,
                       std::optional<std::uint64_t> seed)
    : block_(block),
      piece_(piece),
      expected_(expected),
      seed_(seed),
      cells_(expected.cells_for(piece.cells, piece.ghosts)) {}

PassedBlocks Overwriter::write_passed_blocks() {
  // A smaller piece stays in cache, and findings are then worked out from exactly what the program held.
  constexpr std::uint64_t kLargeBytes = 4 << 20;
  const Piece& piece = piece_.cells;
  if (seed_ || piece.kind != Piece::Kind::Owned || piece.ids || piece.mask || cells_.mask ||
      !block_.is_in_host_memory() || block_.call().type != expected_.info().type ||
      piece.cells() * block_.type().size < kLargeBytes)
    return {};
  return [this](const Box& box, const std::byte* reference) {
    block_.write_box(piece_, box, reference);
    cells_written_ += element_count(box.extent);
  };
}

void Overwriter::finish() const {
  const Piece& piece = piece_.cells;
  if (cells_written_ == piece.cells()) return;
  // A boolean may be wider in the program than in the golden.
  const DataType& type = block_.call().type;
  ArrayPtr values = converted(cells_.values, block_.type());
  if (type.size != block_.type().size)
    values = converted(values, number_type(integer_format(false, type.size)));

  if (seed_ && piece.kind == Piece::Kind::Boundary) {
    const GhostBox& ghosts = *piece_.ghosts;
    values = perturbed(values, *seed_, ghosts_path(expected_.paths()[0], ghosts.face), {ghosts.box_in_face},
                       cells_.face_shape);
  } else if (seed_) {
    values = perturbed(values, *seed_, expected_.paths()[0], piece, expected_.info().shape);
  }
  block_.write(piece_, *values, both_masks(piece.mask, cells_.mask).get());
}

}  // namespace assay::capture
