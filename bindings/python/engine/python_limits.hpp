#pragma once

// The limits that a Python call gives, which may depend on the types of its arrays.

#include <assay/limits.hpp>

#include "core/data_type.hpp"

namespace assay::python {

struct PythonLimits {
  Limits given;
  /// Whether `rtol` and `atol`, where they are not given, are those of torch.testing.assert_close.
  bool by_type = false;

  /// Of two types, the less precise one counts.
  [[nodiscard]] Limits for_types(const DataType& first, const DataType& second) const;
};

}  // namespace assay::python
