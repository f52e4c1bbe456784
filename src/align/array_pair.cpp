#include "align/array_pair.hpp"

#include "align/by_coordinates.hpp"
#include "compare/tolerance.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "fingerprint/tree.hpp"
#include "formats/netcdf/conventions.hpp"
#include "formats/text/column_type.hpp"
#include "mesh/field_array.hpp"

namespace assay {
namespace {

/// Unpacking with a scale of 0, or with a huge offset, makes different stored integers equal. Where the sides
/// have such a term in common, it is left out of both: that keeps equal values equal, and lets the stored
/// ones show.
void drop_swamping_offsets(std::array<ArrayPtr, 2>& arrays) {
  const std::optional<Packing> first = arrays[0]->info().type.coding.packing;
  const std::optional<Packing> second = arrays[1]->info().type.coding.packing;
  if (!first || !second || first->offset != second->offset ||
      (netcdf::keeps_apart(*first, kF64) && netcdf::keeps_apart(*second, kF64)))
    return;
  for (ArrayPtr& array : arrays) {
    ArrayInfo info = array->info();
    Packing& packing = info.type.coding.packing.value();
    packing.offset = 0;
    if (first->scale == 0 && second->scale == 0) packing.scale = 1;
    array = std::make_shared<ForwardingArray>(std::move(info), array);
  }
}

/// Only the stored values give the exact ULPs of floats that are scaled alike. They can stand in for the
/// scaled ones if there is no other limit.
bool count_stored_ulps(std::array<ArrayPtr, 2>& arrays, const Limits& limits) {
  const std::optional<Packing> packing = arrays[0]->info().type.coding.packing;
  if (!packing || !packing->stored.is_float() || packing != arrays[1]->info().type.coding.packing ||
      !limits.ulp || limits.atol || limits.rtol || limits.scaled || limits.rel_l2)
    return false;
  for (ArrayPtr& array : arrays) {
    ArrayInfo info = array->info();
    info.type.number = packing->stored;
    info.type.coding.packing.reset();
    array = std::make_shared<ForwardingArray>(std::move(info), array);
  }
  return true;
}

/// Letters stay letters against an array that has them in the same shape, and does not name its axes.
void join_letters(ArrayPair& pair) {
  const std::array infos{pair.arrays[0]->info(), pair.arrays[1]->info()};
  const std::array spells{netcdf::spells_strings(infos[0], pair.axes[0]),
                          netcdf::spells_strings(infos[1], pair.axes[1])};
  for (std::size_t side = 0; side < 2; ++side) {
    if (!spells.at(side) ||
        (!spells.at(1 - side) && infos.at(1 - side).shape.size() + 1 != infos.at(side).shape.size()))
      continue;
    pair.arrays.at(side) = netcdf::as_strings(pair.arrays.at(side));
    pair.axes.at(side).pop_back();
  }
}

}  // namespace

ArrayPair ArrayOpener::open_fields(const std::array<const MeshFieldSource*, 2>& sides) {
  const mesh::Meshes meshes{sides[0]->mesh, sides[1]->mesh};
  const double tolerance = std::min(sides[0]->tolerance, sides[1]->tolerance);
  if (!matching_ || matching_->meshes() != meshes || matching_->tolerance() != tolerance) {
    const auto next = std::make_shared<mesh::Matching>(meshes, tolerance);
    if (matching_) next->reuse(*matching_);
    matching_ = next;
  }
  if (sides[0]->field.on != mesh::On::Copies && !matching_->match()->unmatched.empty())
    return {.arrays = {}, .unmatched = matching_->match()->unmatched};
  return {mesh::paired_values(matching_, {&sides[0]->field, &sides[1]->field})};
}

ArrayPair ArrayOpener::open(const std::array<Source*, 2>& sides, const std::string& name, Policy& policy) {
  ArrayPair pair{{sides[0]->array(), sides[1]->array()}};
  const std::array fields{mesh_field_of(*sides[0]), mesh_field_of(*sides[1])};
  if (fields[0] != nullptr && fields[1] != nullptr) return open_fields(fields);
  if (fingerprint::is_stored(pair.arrays[0]->info()) || fingerprint::is_stored(pair.arrays[1]->info())) {
    if (fields[0] != nullptr || fields[1] != nullptr)
      fail("a fingerprint has no cells, so --mesh cannot apply to it");
    return pair;
  }
  pair.axes = {sides[0]->axes(), sides[1]->axes()};
  Limits& limits = policy.limits;
  if (count_stored_ulps(pair.arrays, limits))
    pair.hint = "under --ulp, these values are shown as they are stored, before any scale and offset";
  drop_swamping_offsets(pair.arrays);
  join_letters(pair);
  if (pair.arrays[0]->info().type.is_inferred || pair.arrays[1]->info().type.is_inferred) {
    const bool is_relative = limits.rtol || limits.scaled || limits.ulp || limits.rel_l2;
    text::give_common_type(pair.arrays, (is_relative && !policy.from_rule) || allows_outliers(limits));
    limits.allow_type_change = true;
  }
  if (policy.alignment != Alignment::ByIndex) {
    align_by_coordinates(pair, sides, name, policy.alignment, matcher_);
  } else if (std::string hint = gives_hints_ ? alignment_hint(pair, sides, matcher_) : ""; !hint.empty()) {
    pair.hint = std::move(hint);
  }
  return pair;
}

}  // namespace assay
