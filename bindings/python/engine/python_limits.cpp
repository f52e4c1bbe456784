#include "python_limits.hpp"

#include <algorithm>
#include <array>

#include "compare/floats.hpp"

namespace assay::python {

Limits PythonLimits::for_types(const DataType& first, const DataType& second) const {
  struct Row {
    NumberFormat format;
    double rtol;
    double atol;
  };
  static constexpr std::array kLoosestFirst{Row{kBF16, 1.6e-2, 1e-5}, Row{kF16, 1e-3, 1e-5},
                                            Row{kF32, 1.3e-6, 1e-5}, Row{kF64, 1e-7, 1e-7}};
  const auto* row = std::ranges::find_if(kLoosestFirst, [&](const Row& known) {
    const auto fits = [&](const DataType& type) { return is_floating(type) && type.number == known.format; };
    return fits(first) || fits(second);
  });
  Limits limits = given;
  if (by_type && row != kLoosestFirst.end()) {
    limits.rtol = limits.rtol.value_or(row->rtol);
    limits.atol = limits.atol.value_or(row->atol);
  }
  return limits;
}

}  // namespace assay::python
