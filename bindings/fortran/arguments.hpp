#pragma once

// What the Fortran module hands to the library. These structs mirror its types, and are part of the ABI.

#include <assay/export.hpp>
#include <assay/layout.hpp>

namespace assay::fortran {

// C arrays keep the standard library out of the recorded ABI.
// NOLINTBEGIN(modernize-avoid-c-arrays)
struct AxisList {
  std::int64_t count;
  std::int64_t values[Axes::kMaxSize];
};

struct GivenLayout {
  AxisList global, first, ghosts, ghosts_low, ghosts_high, shared_high;
  AxisList halo, halo_corners, periodic_axes, periodic_flags, partial;
  AxisList reserved[3];
};

/// The extended types are x87's, which have the size of the quadruple ones.
enum class Category : int {
  Absent,
  Integer,
  Real,
  ExtendedReal,
  Complex,
  ExtendedComplex,
  Logical,
  Character,
  WideCharacter,
  Unknown,
};

/// An array or a scalar of any type, with its axes in Fortran's order.
struct Argument {
  /// It stands in for a rank.
  static constexpr int kAssumedSize = -1;

  const void* first = nullptr;
  Category category = Category::Absent;
  int rank = 0;
  std::int64_t element_bytes = 0;
  std::int64_t extents[Axes::kMaxSize] = {};
  std::int64_t strides_bytes[Axes::kMaxSize] = {};
};
// NOLINTEND(modernize-avoid-c-arrays)

struct CheckArguments {
  Argument name, array, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2;
  Argument bits, forbid_nan, allow_type_change, file, mapped;
  const GivenLayout* layout;
  void* stream;
  void* opencl_buffer;
  void* opencl_queue;
  int has_opencl_buffer;
  int line;
  /// A `CheckRole`.
  int role;
};

}  // namespace assay::fortran

extern "C" ASSAY_API void assay_fortran_check(const assay::fortran::CheckArguments* given);
