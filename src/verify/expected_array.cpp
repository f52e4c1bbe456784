#include "verify/expected_array.hpp"

#include "align/aligned.hpp"
#include "core/fail.hpp"
#include "fingerprint/tree.hpp"

namespace assay::capture {

ArrayPtr both_masks(const ArrayPtr& first, const ArrayPtr& second) {
  return first ? masked(first, second) : second;
}

ExpectedArray::ExpectedArray(const Golden& golden, const RecordedStep& step,
                             const std::vector<CheckKey>& keys)
    : golden_(golden), step_(step) {
  for (const CheckKey& key : keys) paths_.push_back(key.path());
  if (golden.is_fingerprint() && keys.size() > 1) refuse_for_fingerprint({}, {}, /*is_pair=*/true);
  whole_ = open(paths_);
}

ExpectedCells ExpectedArray::open(const std::vector<std::string>& paths) const {
  std::array<ArrayPtr, 2> values;
  ArrayPtr mask;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const RecordedArray* array = step_.find(paths[i]);
    if (array == nullptr) return {};
    values.at(i) = golden_.open(paths[i], *array);
    const std::string path_of_mask = mask_path(paths[i]);
    const RecordedArray* flags = step_.find(path_of_mask);
    if (flags == nullptr) continue;
    if (!golden_.is_fingerprint() &&
        (flags->shape != array->shape || flags->type->kind != DataType::Kind::Bool))
      fail("its mask in the golden is damaged");
    if (!mask || mask->info().shape == flags->shape)
      mask = both_masks(mask, golden_.open(path_of_mask, *flags));
  }
  return {paths.size() == 1 ? values[0] : paired_array(values, {paths[0], paths[1]}), mask};
}

std::shared_ptr<const Reference> ExpectedArray::reference() const {
  if (!golden_.is_fingerprint()) return array_reference(whole_.values, whole_.mask);
  return fingerprint_reference(*fingerprint::stored_in(*whole_.values),
                               whole_.mask ? fingerprint::stored_in(*whole_.mask) : nullptr);
}

ExpectedCells ExpectedArray::cells_for(const Piece& piece, const GhostBox* ghosts) const {
  if (piece.kind != Piece::Kind::Boundary)
    return {cells_under(whole_.values, piece), whole_.mask ? cells_under(whole_.mask, piece) : nullptr};
  std::vector<std::string> paths;
  paths.reserve(paths_.size());
  for (const std::string& path : paths_) paths.push_back(ghosts_path(path, ghosts->face));
  const ExpectedCells face = open(paths);
  const Box& box = ghosts->box_in_face;
  const auto covers_box = [&](const Shape& shape) {
    return shape.size() == box.start.size() && overlap(whole(shape), box) &&
           intersection(whole(shape), box) == box;
  };
  if (!face.values || !covers_box(face.values->info().shape)) {
    fail(
        "its halo asks for boundary ghosts that were not recorded: layer {} of {}; record the golden with "
        "the "
        "same halo, halo_corners and periodic",
        ghosts->layer.depth, ghosts->face);
  }
  if (face.values->info().type != info().type) fail("its boundary ghosts in the golden are damaged");
  return {cropped(face.values, box), face.mask ? cropped(face.mask, box) : nullptr,
          face.values->info().shape};
}

Piece ExpectedArray::to_compare(const Piece& piece, const GhostBox* ghosts) const {
  if (!piece.is_ghost()) return piece;
  const ExpectedCells expected = cells_for(piece, ghosts);
  Piece compared = piece;
  compared.values = masked(piece.values, expected.mask);
  compared.expected = masked(expected.values, piece.mask);
  return compared;
}

}  // namespace assay::capture
