// Compiles only if Assay's declaration of gfortran's descriptor agrees with that compiler's header.

#include ASSAY_FORTRAN_BINDING_H

#include "../../bindings/fortran/gfortran_descriptor.hpp"

using Ours = assay::fortran::GfortranDescriptor;

static_assert(offsetof(Ours, first) == offsetof(CFI_cdesc_t, base_addr));
static_assert(offsetof(Ours, element_bytes) == offsetof(CFI_cdesc_t, elem_len));
static_assert(offsetof(Ours, rank) == offsetof(CFI_cdesc_t, rank) && sizeof(CFI_rank_t) == 1);
static_assert(offsetof(Ours, type) == offsetof(CFI_cdesc_t, type) && sizeof(CFI_type_t) == 2);
static_assert(CFI_type_mask == 0xff && CFI_type_kind_shift == 8);
static_assert(sizeof(Ours) == offsetof(CFI_cdesc_t, dim) && sizeof(Ours::Axis) == sizeof(CFI_dim_t));
static_assert(offsetof(Ours::Axis, extent) == offsetof(CFI_dim_t, extent));
static_assert(offsetof(Ours::Axis, stride_bytes) == offsetof(CFI_dim_t, sm));
static_assert(Ours::Integer == CFI_type_Integer && Ours::Logical == CFI_type_Logical);
static_assert(Ours::Real == CFI_type_Real && Ours::Complex == CFI_type_Complex);
static_assert(Ours::Character == CFI_type_Character);
