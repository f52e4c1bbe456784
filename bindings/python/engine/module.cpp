// assay._engine, which only the package uses. _engine.pyi says what each name means.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <assay/limits.hpp>
#include <assay/version.hpp>
#include <map>

#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "formats/npy/npy.hpp"
#include "process/hooks.hpp"
#include "python_array.hpp"
#include "python_limits.hpp"

namespace assay::python {
namespace {

using Members = std::vector<std::tuple<std::string, std::size_t, DataType>>;

DataType struct_type(const Members& given, std::size_t size) {
  std::vector<DataType> members;
  for (const auto& [name, offset, type] : given) {
    DataType& member = members.emplace_back(type);
    member.member_name = name;
    member.member_offset = offset;
  }
  return compound_type(std::move(members), size);
}

DataType simple_type(const std::string& code) {
  static const std::map<std::string, NumberFormat> narrow{{"bfloat16", kBF16},
                                                          {"float8_e5m2", kF8E5M2},
                                                          {"float8_e4m3fn", kF8E4M3},
                                                          {"float8_e5m2fnuz", kF8E5M2Fnuz},
                                                          {"float8_e4m3fnuz", kF8E4M3Fnuz}};
  if (const auto found = narrow.find(code); found != narrow.end()) return number_type(found->second);
  return npy::parse_header(fmt::format("{{'descr': '{}', 'shape': (), 'fortran_order': False}}", code), true)
      .type;
}

void bind_limits(nb::module_& module) {
  using Real = std::optional<double>;
  const nb::class_<PythonLimits> registered(module, "Limits");
  module.def(
      "limits",
      [](Real atol, Real rtol, Real scaled, std::optional<std::uint64_t> ulp, Real rel_l2, bool bits,
         bool forbid_nan, bool allow_type_change, const std::optional<std::string>& outliers, bool by_type) {
        const Limits limits{atol,
                            rtol,
                            scaled,
                            ulp,
                            rel_l2,
                            bits,
                            forbid_nan,
                            allow_type_change,
                            parse_outliers(outliers.value_or("0"))};
        PythonLimits checked{limits, by_type};
        validate(checked.for_types(number_type(kF64), number_type(kF64)));
        return checked;
      },
      nb::arg("atol") = nb::none(), nb::arg("rtol") = nb::none(), nb::arg("scaled") = nb::none(),
      nb::arg("ulp") = nb::none(), nb::arg("rel_l2") = nb::none(), nb::arg("bits") = false,
      nb::arg("forbid_nan") = false, nb::arg("allow_type_change") = false, nb::arg("outliers") = nb::none(),
      nb::arg("by_type") = false);
}

void bind_types(nb::module_& module) {
  const nb::class_<DataType> registered(module, "Type");
  module.def("simple_type", simple_type);
  module.def("struct_type", struct_type);
  module.def("array_type", array_type);
}

}  // namespace
}  // namespace assay::python

NB_MODULE(_engine, module) {
  using namespace assay::python;
  assay::capture::watch_process();
  // Daemon threads may hold objects at exit.
  nb::set_leak_warnings(false);
  const nb::exception<assay::Error> error(module, "Error", PyExc_RuntimeError);
  error.attr("__module__") = "assay";
  module.attr("version") = std::string(assay::version());
  bind_limits(module);
  bind_types(module);
  bind_arrays(module);
  bind_comparisons(module);
  bind_trees(module);
  bind_checks(module);
}
