// Source that was written for release 0.4. It must go on compiling as it is, so never change it.

#include <assay/assay.hpp>
#include <assay/paged.hpp>
#include <iostream>

int checks(const double* constant, const std::vector<int>& ids, const assay::PagedArray<float>& paged,
           void* stream) {
  const assay::Limits limits{1e-9, 1e-9, 1e-9, 4, 1e-9, false, true, true};
  const assay::Layout layout{{8},     {2},        {4},        0, {1}, {1}, {1}, {2}, assay::Order::C,
                             nullptr, ids.data(), ids.data(), 8};
  assay::step(1);
  assay::check("a", 1.5);
  assay::check(std::string("b"), ids, limits, stream);
  assay::check("c", constant, {2, ids.size()}, limits);
  assay::check("d", constant, ids);
  assay::check("e", constant, layout, limits, stream);
  assay::check("f", constant, assay::ElementType::F16, layout);
  assay::check("g", assay::View(constant, {2, 4}, {1, 2}));
  assay::check("h", assay::ClBuffer<float>(stream, stream, 1), layout);
  assay::check("i", paged, {2, 4});
  return assay::finish();
}

int comparisons(const std::vector<double>& values) {
  const assay::DiffOptions options{{},
                                   {"only"},
                                   {"ignore"},
                                   {"history"},
                                   "rules.toml",
                                   "profile",
                                   2,
                                   1 << 30,
                                   true,
                                   [](const assay::Progress& progress) { std::cout << progress.fraction; },
                                   {"f64"},
                                   4};
  const assay::Report report = assay::diff("a.h5", "b.h5", options);
  for (const assay::ArrayReport& array : report.arrays) {
    for (const assay::Finding& finding : array.findings)
      std::cout << array.name << static_cast<int>(finding.kind);
  }
  assay::write_text(std::cout, report);
  assay::write_json(std::cout, report);
  assay::write_junit(std::cout, report);
  assay::write_html(std::cout, report);
  std::cout << assay::compare(values, {values.data(), {values.size()}}) << assay::version();
  return report.same() && report.errors.empty() && report.warnings.empty() ? 0 : report.exit_status();
}
