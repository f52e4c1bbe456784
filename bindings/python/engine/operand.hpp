#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>

#include "core/array.hpp"

namespace assay::python {

namespace nb = nanobind;

/// An array that Python owns. It is made and destroyed with the GIL, and opened and read without.
struct Operand {
  /// For an array on a device, this waits for the work that is queued there.
  std::function<ArrayPtr()> open;
  /// Whether reading it runs Python code, which only the calling thread should.
  bool is_streamed = false;
};

/// A path as the operating system takes it.
[[nodiscard]] inline std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void bind_operands(nb::module_& module);
void bind_comparisons(nb::module_& module);
void bind_checks(nb::module_& module);

}  // namespace assay::python
