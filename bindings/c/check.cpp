// Checks, inputs and outputs for C.

#include <assay/assay.h>

#include "common.hpp"
#include "process/hooks.hpp"

namespace assay::c {
namespace {

static_assert(ASSAY_MAPPED_DEVICE == static_cast<int>(Mapped::Device));

capture::Call with_options(capture::Call call, const assay_check_options* options) {
  const assay_check_options given =
      sized(options, "assay_check_options", offsetof(assay_check_options, stream));
  const auto unless_zero = [](auto limit) { return limit == 0 ? std::nullopt : std::optional(limit); };
  call.limits = {unless_zero(given.atol), unless_zero(given.rtol),     unless_zero(given.scaled),
                 unless_zero(given.ulp),  unless_zero(given.rel_l2),   given.bits != 0,
                 given.forbid_nan != 0,   given.allow_type_change != 0};
  if (static_cast<unsigned>(given.mapped) > ASSAY_MAPPED_DEVICE)
    fail("mapped is {}, which is no assay_mapped", static_cast<int>(given.mapped));
  call.access = {given.stream, given.opencl_queue, given.opencl_offset_bytes,
                 static_cast<Mapped>(given.mapped)};
  if ((given.opencl_buffer == nullptr) != (given.opencl_queue == nullptr))
    fail("opencl_buffer and opencl_queue go together");
  if (given.opencl_buffer != nullptr) call.data = given.opencl_buffer;
  return call;
}

void check_array(CheckRole role, const CheckName& name, const void* data, assay_type type, int rank,
                 const int64_t* shape, const assay_check_options* options) {
  if (!ASSAY_IS_ON()) return;
  capture::check(name, [&] {
    return with_options({.data = data,
                         .type = data_type_of(type_from(type)),
                         .layout = {.global = axes_from(rank, shape)},
                         .is_whole = true,
                         .role = role},
                        options);
  });
}

void check_block(CheckRole role, const CheckName& name, const void* data, assay_type type,
                 const assay_layout* layout, const assay_check_options* options) {
  if (!ASSAY_IS_ON()) return;
  capture::check(name, [&] {
    return with_options(
        {.data = data, .type = data_type_of(type_from(type)), .layout = layout_from(layout), .role = role},
        options);
  });
}

}  // namespace
}  // namespace assay::c

using namespace assay;
using namespace assay::c;

void assay_step(int64_t number) { step(number); }

int assay_finish() { return finish(); }

void assay_check_array(const char* name, const void* data, assay_type type, int rank, const int64_t* shape,
                       const assay_check_options* options, const char* file, int line) {
  check_array(CheckRole::Check, {name, file, line}, data, type, rank, shape, options);
}

void assay_check_block(const char* name, const void* data, assay_type type, const assay_layout* layout,
                       const assay_check_options* options, const char* file, int line) {
  check_block(CheckRole::Check, {name, file, line}, data, type, layout, options);
}

void assay_input_array(const char* name, void* data, assay_type type, int rank, const int64_t* shape,
                       const assay_check_options* options, const char* file, int line) {
  check_array(CheckRole::Input, {name, file, line}, data, type, rank, shape, options);
}

void assay_input_block(const char* name, void* data, assay_type type, const assay_layout* layout,
                       const assay_check_options* options, const char* file, int line) {
  check_block(CheckRole::Input, {name, file, line}, data, type, layout, options);
}

void assay_output_array(const char* name, void* data, assay_type type, int rank, const int64_t* shape,
                        const assay_check_options* options, const char* file, int line) {
  check_array(CheckRole::Output, {name, file, line}, data, type, rank, shape, options);
}

void assay_output_block(const char* name, void* data, assay_type type, const assay_layout* layout,
                        const assay_check_options* options, const char* file, int line) {
  check_block(CheckRole::Output, {name, file, line}, data, type, layout, options);
}
