#include <fmt/ranges.h>

#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "crash_guard.hpp"
#include "diff/scheduler.hpp"
#include "engine/entries.hpp"
#include "engine/report_wire.hpp"
#include "engine/whole_arrays.hpp"
#include "fingerprint/tree.hpp"
#include "flags/arguments.hpp"
#include "flags/flags.hpp"
#include "formats/open.hpp"
#include "report/wording.hpp"

namespace assay::cli {
namespace {

constexpr const char* kKernelsFooter =
    R"(With r the reference's values and c the others, a kernel passes when both
  |ln(sum c^2 / sum r^2)|  and  ||c - r|| / ||r||
are within the tolerance. The first is CompareAdiosKernels's measure, which misses a flipped sign.
A kernel is the array NAME/array, or else NAME, in a file of any format.

Example:
  mpirun -n 8 assay kernels --reference ref/kernels.bp --kernels new/kernels.bp

Exit status: 0 all pass, 1 some fail, 2 could not compare.)";

const std::vector<std::string>& default_names() {
  static const std::vector<std::string> names{"rhonotprime_kl_crust_mantle", "kappa_kl_crust_mantle",
                                              "beta_kl_crust_mantle", "bulk_c_kl_crust_mantle"};
  return names;
}

struct KernelsArguments {
  Pair<std::string> files;
  std::string tolerance = "0.01";
  std::vector<std::string> names;
  DiffOptions resources;
};

std::unique_ptr<Array> open_kernel(const std::shared_ptr<Source>& root, const std::string& name) {
  for (const std::string& path : {name + "/array", name}) {
    const std::shared_ptr<Source> found = descend(root, path);
    if (!found || found->kind() != Source::Kind::Array) continue;
    std::unique_ptr<Array> array = found->array();
    const DataType& type = array->info().type;
    if (fingerprint::is_stored(array->info()))
      fail_in(root->file(), "is a fingerprint, and kernels are compared by their values");
    if (type.kind != DataType::Kind::Number && type.kind != DataType::Kind::Complex)
      fail_in(root->file(), "holds {} there, and not numbers", type.name());
    if (array->stored_elements() == 0) fail_in(root->file(), "has no values for this kernel");
    return array;
  }
  fail_in(root->file(), "has no such kernel");
}

/// Every rank gets the same result.
ArrayReport compare_kernel(const Pair<std::shared_ptr<Source>>& roots, const std::string& name,
                           double tolerance, const DiffOptions& resources, const Ranks& ranks) {
  Report report{.arrays = {{.name = name, .verdict = Verdict::Same}}};
  try {
    Pair<ArrayPtr> arrays;
    run_and_share_error(ranks, [&] { arrays = {open_kernel(roots[0], name), open_kernel(roots[1], name)}; });
    const bool divisible = is_divisible({arrays[0].get(), arrays[1].get()});
    const Policy policy{{.rel_l2 = tolerance, .forbid_nan = true, .allow_type_change = true},
                        /*from_rule=*/true};
    Scheduler(resources, report, ranks.cores())
        .share(std::move(arrays), policy, 0, divisible ? ranks : *single_process());
  } catch (const std::exception& error) {
    add_error(report.arrays[0], error);
  }
  return broadcast(ranks, report.arrays[0]);
}

/// Returns the kernel's verdict, and the lines that tell it.
std::pair<Verdict, std::string> judge(const Pair<std::shared_ptr<Source>>& roots, const std::string& name,
                                      double tolerance, const DiffOptions& resources, const Ranks& ranks) {
  ArrayReport entry = compare_kernel(roots, name, tolerance, resources, ranks);
  if (entry.verdict == Verdict::Same && entry.is_blank)
    return {Verdict::Error, "both files have only fill values or infinities for this kernel"};
  std::string text = headline(entry);
  if (entry.verdict != Verdict::Error && entry.errors) {
    // The same error over ||r|| and over ||c|| gives the ratio of the two norms.
    const long double error = entry.errors->rel_l2;
    long double measure = 0;
    if (error > 0) {
      const ArrayReport back = compare_kernel({roots[1], roots[0]}, name, tolerance, resources, ranks);
      if (!back.errors) return {Verdict::Error, headline(back)};
      measure = std::abs(2 * std::log(error / back.errors->rel_l2));
    }
    if (!(measure <= tolerance)) add_reason(entry, Reason::Norm);
    const std::string measures =
        fmt::format("|ln(sum c^2 / sum r^2)| {:.3e}  relative L2 error {:.3e}", measure, error);
    text = entry.mismatches > 0 ? measures + "\n     " + text : measures;
  }
  for (const std::string& line : details(entry, /*all=*/false)) text += "\n     " + line;
  return {entry.verdict, text};
}

int run_kernels(const KernelsArguments& arguments, Launch& launch) {
  const double tolerance = parse_limit("--tolerance", arguments.tolerance);
  const std::vector<std::string>& names = arguments.names.empty() ? default_names() : arguments.names;
  const Pair<InputPath> inputs{InputPath(arguments.files[0]), InputPath(arguments.files[1])};
  if (launch.ranks()->size() > 1)
    launch.part_unless_same(stamp_of(inputs[0].path) + " " + stamp_of(inputs[1].path));
  const Ranks& ranks = *launch.ranks();
  std::ostream nowhere(nullptr);
  std::ostream& out = ranks.is_root() ? std::cout : nowhere;
  out << fmt::format("reference: {}\nkernels:   {}\ntolerance: {}\nnames:     {}\n",
                     printable(arguments.files[0]), printable(arguments.files[1]), tolerance,
                     printable(fmt::format("{}", fmt::join(names, " "))))
      << std::flush;
  Pair<std::shared_ptr<Source>> roots;
  run_and_share_error(ranks, [&] { roots = {inputs[0].open(), inputs[1].open()}; });

  std::size_t width = 0;
  for (const std::string& name : names) width = std::max(width, short_name(name).size());
  std::array<std::size_t, 3> counts{};
  for (const std::string& name : names) {
    note_object(name);
    const auto [verdict, text] = judge(roots, name, tolerance, arguments.resources, ranks);
    const auto kind = static_cast<std::size_t>(verdict);
    ++counts.at(kind);
    out << fmt::format("{} {:<{}}  {}\n", std::array{"ok  ", "FAIL", "ERROR"}.at(kind), short_name(name),
                       width, text)
        << std::flush;
  }
  out << fmt::format("{} of {} pass{}\n", counts[0], counted(names.size(), "kernel"),
                     counts[2] > 0 ? fmt::format("; {} could not be compared", counts[2]) : "");
  return counts[2] > 0 ? 2 : counts[1] > 0 ? 1 : 0;
}

}  // namespace

Command add_kernels(CLI::App& program) {
  const auto arguments = std::make_shared<KernelsArguments>();
  CLI::App& app = *program.add_subcommand(
      "kernels", "Compare SPECFEM's sensitivity kernels, as CompareAdiosKernels does");
  app.add_option("--reference", arguments->files[0], "The trusted kernels")->required()->type_name("FILE");
  app.add_option("--kernels", arguments->files[1], "The ones to check")->required()->type_name("FILE");
  app.add_option("--tolerance", arguments->tolerance, "For both measures (default: 0.01)")->type_name("X");
  add_words(app, "--kernel-names", arguments->names,
            fmt::format("By default:\n{}", fmt::join(default_names(), "\n")))
      ->expected(1, -1)
      ->allow_extra_args()
      ->type_name("NAME");
  add_resource_flags(app, arguments->resources);
  app.footer(kKernelsFooter);
  return {&app, [arguments](Launch& launch) { return run_kernels(*arguments, launch); }};
}

}  // namespace assay::cli
