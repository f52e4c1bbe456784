// test_cpp_arrays.py compiles this twice: with the standard's mdspan, and with CUDA's.

#include "matrix_probe.hpp"

#ifdef FROM_CUDA
#include <cuda/std/array>
#include <cuda/std/mdspan>
namespace md = cuda::std;
#else
#include <mdspan>
namespace md = std;
#endif

template <std::size_t Rank>
auto strided(double& first, md::array<int, Rank> shape, md::array<int, Rank> strides) {
  using Extents = md::dextents<int, Rank>;
  return md::mdspan<double, Extents, md::layout_stride>(&first, {Extents(shape), strides});
}

template <class Span>
void check_all(const char* name, double error, Span span) {
  const auto cell = [&](int row, int column) -> double& { return span[md::array{row, column}]; };
  check_matrix(name, error, cell, span,
               strided<2>(cell(1, 1), {kRows - 2, kColumns - 2}, {span.stride(0), span.stride(1)}),
               strided<1>(cell(0, 3), {kRows}, {span.stride(0)}));
}

static_assert(!assay::detail::is_writable<md::mdspan<const double, md::dextents<int, 1>>&>());

int main(int count, char** arguments) {
  const double error = error_from(count, arguments);
  md::array<md::array<double, 2 * kRows * kColumns>, 3> memory{};
  const md::mdspan<double, md::extents<int, kRows, kColumns>> by_rows(memory[0].data());
  const md::mdspan<double, md::dextents<int, 2>, md::layout_left> by_columns(memory[1].data(), kRows,
                                                                             kColumns);
  check_all("by_rows", error, by_rows);
  check_all("by_columns", error, by_columns);
  check_all("other", error, strided<2>(memory[2][0], {kRows, kColumns}, {2 * kColumns, 2}));
#ifdef FROM_CUDA  // A report holds strings, so `compare` needs the standard library that Assay was built
                  // with.
  return assay::compare(by_rows, by_columns).same() ? 0 : 3;
#endif
}
