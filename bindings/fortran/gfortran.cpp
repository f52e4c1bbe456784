// The entry points for gfortran, whose programs may pass arrays of assumed type. They describe each argument
// as the standard module does, and go on from there.

#include <assay/assay.h>

#include <algorithm>
#include <assay/check_role.hpp>

#include "arguments.hpp"
#include "gfortran_descriptor.hpp"

namespace assay::fortran {
namespace {

using Passed = const GfortranDescriptor*;

Category category_of(const GfortranDescriptor& passed) {
  const bool is_extended = passed.kind == 10;
  switch (passed.type) {
    case GfortranDescriptor::Integer: return Category::Integer;
    case GfortranDescriptor::Logical: return Category::Logical;
    case GfortranDescriptor::Real: return is_extended ? Category::ExtendedReal : Category::Real;
    case GfortranDescriptor::Complex: return is_extended ? Category::ExtendedComplex : Category::Complex;
    case GfortranDescriptor::Character:
      return passed.kind == 1 ? Category::Character : Category::WideCharacter;
    default: return Category::Unknown;
  }
}

Argument described(Passed passed) {
  if (passed == nullptr) return {};
  Argument found{passed->first, category_of(*passed), passed->rank,
                 static_cast<std::int64_t>(passed->element_bytes)};
  for (int axis = 0; axis < passed->rank; ++axis) {
    found.extents[axis] = std::max<std::ptrdiff_t>(passed->axes()[axis].extent, 0);
    found.strides_bytes[axis] = passed->axes()[axis].stride_bytes;
  }
  if (passed->rank > 0 && passed->axes()[passed->rank - 1].extent == -1) found.rank = Argument::kAssumedSize;
  return found;
}

void* handle_in(void* const* given) { return given != nullptr ? *given : nullptr; }

}  // namespace
}  // namespace assay::fortran

using namespace assay;
using namespace assay::fortran;

#define ASSAY_ENTRY_FOR_GFORTRAN(function, role)                                                          \
  extern "C" ASSAY_API void function(                                                                     \
      Passed name, Passed array, const GivenLayout* layout, Passed mask, Passed ids, Passed owned,        \
      Passed atol, Passed rtol, Passed scaled, Passed ulp, Passed rel_l2, Passed bits, Passed forbid_nan, \
      Passed allow_type_change, Passed file, const int* line, void* const* stream,                        \
      void* const* opencl_buffer, void* const* opencl_queue, Passed mapped) {                             \
    if (!ASSAY_IS_ON()) return;                                                                           \
    const CheckArguments given{described(name),                                                           \
                               described(array),                                                          \
                               described(mask),                                                           \
                               described(ids),                                                            \
                               described(owned),                                                          \
                               described(atol),                                                           \
                               described(rtol),                                                           \
                               described(scaled),                                                         \
                               described(ulp),                                                            \
                               described(rel_l2),                                                         \
                               described(bits),                                                           \
                               described(forbid_nan),                                                     \
                               described(allow_type_change),                                              \
                               described(file),                                                           \
                               described(mapped),                                                         \
                               layout,                                                                    \
                               handle_in(stream),                                                         \
                               handle_in(opencl_buffer),                                                  \
                               handle_in(opencl_queue),                                                   \
                               opencl_buffer != nullptr ? 1 : 0,                                          \
                               line != nullptr ? *line : 0,                                               \
                               static_cast<int>(role)};                                                   \
    assay_fortran_check(&given);                                                                          \
  }

ASSAY_ENTRY_FOR_GFORTRAN(assay_gfortran_check, CheckRole::Check)
ASSAY_ENTRY_FOR_GFORTRAN(assay_gfortran_input, CheckRole::Input)
ASSAY_ENTRY_FOR_GFORTRAN(assay_gfortran_output, CheckRole::Output)
