#pragma once

// Presents Python's buffers, DLPack tensors and sliceable objects to the engine as arrays.

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>
#include <optional>

#include "core/array.hpp"
#include "core/strided.hpp"

namespace assay::python {

namespace nb = nanobind;

/// Elements that lie in host or device memory as they are.
struct Memory {
  ArrayInfo info;
  const void* data = nullptr;
  Strides strides_bytes;
  /// False if the owner forbids writes, or if several elements share an address.
  bool is_writable = false;
};

/// An array that Python owns. It is made and destroyed with the GIL, and opened and read without.
struct PythonArray {
  /// For an array on a device, this waits for the work that is queued there.
  std::function<ArrayPtr()> open;
  /// Whether reading it runs Python code, which only the calling thread should.
  bool is_streamed = false;
  /// Unset for an array that is streamed or has a mask.
  std::optional<Memory> memory = std::nullopt;
  /// Whether it lists some cells of a larger array, so that its own indices say nothing about an error.
  bool is_sparse = false;
};

/// A path as the operating system takes it.
[[nodiscard]] inline std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void bind_arrays(nb::module_& module);
void bind_comparisons(nb::module_& module);
void bind_trees(nb::module_& module);
void bind_checks(nb::module_& module);

}  // namespace assay::python
