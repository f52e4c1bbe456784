#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <sstream>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "diff/diff.hpp"
#include "engine/weak_passes.hpp"
#include "keywords.hpp"
#include "python_array.hpp"
#include "python_limits.hpp"
#include "report/html.hpp"
#include "report/scope_wording.hpp"
#include "report/wording.hpp"
#include "rules/rules_file.hpp"

namespace assay::python {
namespace {

Report compare_python_arrays(const PythonArray& reference, const PythonArray& candidate,
                             const PythonLimits& limits, const std::string& name, bool with_pictures) {
  const bool is_sparse = reference.is_sparse || candidate.is_sparse;
  const EngineOptions options(DiffOptions{.limits = limits.given,
                                          .threads = reference.is_streamed || candidate.is_streamed ? 1U : 0U,
                                          .explain = !is_sparse,
                                          .pictures = with_pictures && !is_sparse ? 1U : 0U});
  Report report = compare_opened(
      [&] {
        return std::array{reference.open(), candidate.open()};
      },
      options,
      [&](const DataType& first, const DataType& second) { return limits.for_types(first, second); });
  for (ArrayReport& entry : report.arrays) entry.name += name;
  warn_of_weak_passes(report);
  return with_keywords(std::move(report));
}

/// Lets Python's signal handlers run now and then, so that Ctrl-C ends a long comparison.
class SignalWatch {
 public:
  void look() {
    if (const auto now = std::chrono::steady_clock::now(); !raised_ && now >= next_) {
      next_ = now + std::chrono::milliseconds(100);
      const nb::gil_scoped_acquire with_gil;
      if (PyErr_CheckSignals() != 0) raised_ = std::make_exception_ptr(nb::python_error());
    }
    if (raised_) fail("interrupted");
  }

  void rethrow() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  std::chrono::steady_clock::time_point next_;
  std::exception_ptr raised_;
};

std::vector<std::string> texts_of(const std::vector<nb::bytes>& words) {
  std::vector<std::string> texts(words.size());
  std::transform(words.begin(), words.end(), texts.begin(), text_of);
  return texts;
}

Report diff_files(const nb::bytes& reference, const nb::bytes& candidate, const PythonLimits& limits,
                  const std::vector<nb::bytes>& only, const std::vector<nb::bytes>& ignore,
                  const std::vector<nb::bytes>& ignore_attr, const nb::bytes& rules, const nb::bytes& profile,
                  unsigned threads, std::uint64_t memory_bytes, bool explain, bool align, bool overlap,
                  bool merge, const nb::bytes& attrs, const std::vector<nb::bytes>& ignore_lines, bool mesh,
                  const std::vector<double>& mesh_tolerance) {
  SignalWatch signals;
  DiffOptions options{.limits = limits.given,
                      .only = texts_of(only),
                      .ignore = texts_of(ignore),
                      .ignore_attr = texts_of(ignore_attr),
                      .rules_file = text_of(rules),
                      .profile = text_of(profile),
                      .threads = threads,
                      .explain = explain,
                      .on_progress = [&](const Progress& /*progress*/) { signals.look(); },
                      .pictures = explain ? kPicturesInPage : 0,
                      .align = align,
                      .overlap = overlap,
                      .merge = merge,
                      .ignore_lines = texts_of(ignore_lines),
                      .mesh = mesh};
  if (!mesh_tolerance.empty()) options.mesh_tolerance = mesh_tolerance[0];
  if (attrs.size() > 0) options.attrs = parse_attrs(text_of(attrs));
  if (memory_bytes > 0) options.memory_bytes = memory_bytes;
  EngineOptions all_options(std::move(options));
  if (limits.by_type) {
    all_options.limits = {.forbid_nan = limits.given.forbid_nan,
                          .allow_type_change = limits.given.allow_type_change,
                          .outliers = limits.given.outliers};
    all_options.limits_of_arrays = [&](Source& first, Source& second) {
      return limits.for_types(first.info().type, second.info().type);
    };
  }
  const std::array paths{text_of(reference), text_of(candidate)};
  Report report = [&] {
    const nb::gil_scoped_release without_gil;
    return with_keywords(diff_together(*single_process(), paths[0], paths[1], all_options));
  }();
  signals.rethrow();
  return report;
}

template <auto write>
std::string written(const Report& report) {
  std::ostringstream out;
  write(out, report);
  return valid_utf8(out.str());
}

void write_plain_text(std::ostream& out, const Report& report) { out << text_with_keywords(report); }

std::vector<std::string> faulty_scopes(const Report& report) {
  ScopeTable table;
  for (const ArrayReport& entry : report.arrays) table.add(entry);
  std::vector<std::string> names = faulty_kernels(table, report.mode);
  for (std::string& name : names) name = valid_utf8(name);
  return names;
}

template <auto member>
std::vector<std::string> messages(const Report& report) {
  std::vector<std::string> texts = report.*member;
  for (std::string& text : texts) text = valid_utf8(text);
  return texts;
}

}  // namespace

void bind_comparisons(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def_prop_ro("verdict", [](const Report& report) { return std::string(name_of(report.verdict)); })
      .def_prop_ro("errors", messages<&Report::errors>)
      .def_prop_ro("warnings", messages<&Report::warnings>)
      .def_ro("bytes_compared", &Report::bytes_compared)
      .def("faulty_scopes", faulty_scopes)
      .def("warn", [](Report& report, const std::string& text) { report.warnings.push_back(text); })
      .def("text", written<write_plain_text>)
      .def("json", written<write_json>)
      .def("junit", written<write_junit>)
      .def("html", written<write_html>);
  module.def("compare", compare_python_arrays, nb::call_guard<nb::gil_scoped_release>());
  module.def("diff", diff_files);
}

}  // namespace assay::python
