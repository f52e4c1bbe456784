#include <Kokkos_Core.hpp>

#include "matrix_probe.hpp"

template <class View>
void check_all(const char* name, double error, const View& view) {
  check_matrix(
      name, error, [&](int row, int column) -> double& { return view(row, column); }, view,
      Kokkos::subview(view, std::pair(1, kRows - 1), std::pair(1, kColumns - 1)),
      Kokkos::subview(view, Kokkos::ALL, 3));
}

static_assert(assay::detail::is_writable<const Kokkos::View<double*>&>());
static_assert(!assay::detail::is_writable<Kokkos::View<const double*>&>());

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main(int count, char** arguments) {
  const double error = error_from(count, arguments);
  const Kokkos::ScopeGuard guard;
  const Kokkos::View<double**, Kokkos::LayoutRight> by_rows("by_rows", kRows, kColumns);
  const Kokkos::View<double**, Kokkos::LayoutLeft> by_columns("by_columns", kRows, kColumns);
  const Kokkos::View<double***> deep("deep", kRows, 3, kColumns);
  check_all("by_rows", error, by_rows);
  check_all("by_columns", error, by_columns);
  check_all("other", error, Kokkos::subview(deep, Kokkos::ALL, 1, Kokkos::ALL));
  const Kokkos::View<Kokkos::complex<double>*> waves("waves", 2);
  const bool as_expected = assay::compare(by_rows, by_columns).same() &&
                           !assay::compare(by_rows, deep).same() &&
                           assay::compare(waves, std::vector<std::complex<double>>(2)).same();
  return as_expected ? 0 : 3;
}
