// Scopes and replay drivers for C. The Fortran module calls these functions too.

#include <assay/assay.h>

#include "../cpp/recorded.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "process/hooks.hpp"

namespace assay::c {
namespace {

std::string_view text_or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace
}  // namespace assay::c

void assay_scope_begin(const char* name, const char* file, int line) {
  if (ASSAY_IS_ON()) assay::capture::scope_begin({name, file, line});
}

// The brackets keep the macro of the same name from expanding.
void(assay_scope_end)() {
  if (ASSAY_IS_ON()) assay::capture::scope_end();
}

int assay_replay_next(const char* path) {
  return assay::capture::replay_next(assay::c::text_or_empty(path)) ? 1 : 0;
}

int assay_recorded_shape(const char* path, int max_rank, int64_t* shape) {
  const int room = shape != nullptr ? std::max(max_rank, 0) : 0;
  std::fill_n(shape, room, 0);
  const std::string_view name = assay::c::text_or_empty(path);
  const std::optional<assay::Axes> axes = assay::bindings::recorded_axes(name, assay::Order::C);
  if (!axes) return -1;
  if (std::cmp_greater(axes->size(), room)) {
    assay::capture::fail_run(
        fmt::format("{} was recorded with {} axes, and assay_recorded_shape has room for {}",
                    assay::printable(name), axes->size(), room));
    return -1;
  }
  std::copy(axes->begin(), axes->end(), shape);
  return static_cast<int>(axes->size());
}

assay_type assay_recorded_type(const char* path) {
  const auto type = assay::bindings::recorded_element_type(assay::c::text_or_empty(path));
  return type ? static_cast<assay_type>(*type) : ASSAY_NO_TYPE;
}
