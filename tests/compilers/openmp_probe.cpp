// A kernel that runs on an OpenMP device with memory of its own. Only the device's copies are ever computed.
// Usage: openmp_probe MODE [GAIN]

#include <assay/assay.h>

#include <assay/assay.hpp>
#include <cstdio>
#include <cstdlib>
#include <string_view>

constexpr int kSide = 6;
constexpr int kCells = kSide * kSide;

// NOLINTBEGIN(modernize-avoid-c-arrays): map clauses take sections of plain arrays.
int main(int count, char** arguments) {
  const std::string_view mode = arguments[1];
  const double gain = count > 2 ? std::atof(arguments[2]) : 2;
  double field[kCells] = {1};
  double total = 1;
  const auto advance = [&] {
#pragma omp target map(alloc : field, total)
    {
      for (int i = 0; i < kCells; ++i) field[i] = gain * (field[i] + i);
      total = gain * total;
    }
  };
  const auto kernel = [&] {
    const assay::Scope scope("kernel");
    assay::input("field", field, {.extent = {kSide - 2, kSide - 2}, .ghosts = 1});
    advance();
    assay::output("field", field, {.extent = {kSide - 2, kSide - 2}, .ghosts = 1});
  };
  if (mode == "partly") {
#pragma omp target data map(to : field [kSide:kCells - 2 * kSide])
    assay::check("field", field);
    return 0;
  }
#pragma omp target data map(to : field, total)
  {
    if (mode == "solver") {
      for (int step = 1; step <= 3; ++step) assay::step(step), kernel();
    } else if (mode == "driver") {
      while (assay::replay_next("kernel")) kernel();
    } else {
      advance();
      if (mode == "updated") {
#pragma omp target update from(field, total)
      }
      const assay::Mapped own = mode == "own" ? assay::Mapped::Device : assay::Mapped::Default;
      const assay_check_options options{.size = sizeof options, .mapped = static_cast<assay_mapped>(own)};
      assay::check("field", field, {}, own);
      assay::check("total", total, {}, own);
      ASSAY_CHECK_WITH(&options, "in_c", field, kCells);
      assay::check("unmapped", gain > 0);
    }
  }
  std::printf("host %g\n", field[kSide + 1]);
}
// NOLINTEND(modernize-avoid-c-arrays)
