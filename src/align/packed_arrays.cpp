#include "align/packed_arrays.hpp"

#include "core/derived_array.hpp"
#include "formats/netcdf/conventions.hpp"

namespace assay {

std::array<ArrayPtr, 2> open_arrays(const std::array<Source*, 2>& sides) {
  std::array<ArrayPtr, 2> arrays{sides[0]->array(), sides[1]->array()};
  const std::optional<Packing> first = arrays[0]->info().type.coding.packing;
  const std::optional<Packing> second = arrays[1]->info().type.coding.packing;
  if (!first || !second || first->offset != second->offset ||
      (netcdf::keeps_apart(*first, kF64) && netcdf::keeps_apart(*second, kF64)))
    return arrays;
  for (ArrayPtr& array : arrays) {
    ArrayInfo info = array->info();
    Packing& packing = info.type.coding.packing.value();
    packing.offset = 0;
    if (first->scale == 0 && second->scale == 0) packing.scale = 1;
    array = std::make_shared<ForwardingArray>(std::move(info), array);
  }
  return arrays;
}

}  // namespace assay
