#include <Eigen/Core>

#include "matrix_probe.hpp"

template <class Matrix>
void check_all(const char* name, double error, Matrix&& matrix) {
  check_matrix(
      name, error, [&](int row, int column) -> double& { return matrix(row, column); }, matrix,
      matrix.block(1, 1, kRows - 2, kColumns - 2), matrix.col(3));
}

using assay::detail::is_writable;
static_assert(is_writable<Eigen::MatrixXd&>() && is_writable<Eigen::Map<Eigen::MatrixXd>>());
static_assert(!is_writable<Eigen::MatrixXd>() && !is_writable<Eigen::Vector2d>() &&
              !is_writable<const Eigen::ArrayXd&>());
static_assert(!is_writable<Eigen::Map<const Eigen::MatrixXd>&>() &&
              !is_writable<Eigen::Ref<const Eigen::VectorXd>&>());

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main(int count, char** arguments) {
  const double error = error_from(count, arguments);
  Eigen::Array<double, kRows, kColumns, Eigen::RowMajor> by_rows;
  Eigen::MatrixXd by_columns(kRows, kColumns);
  Eigen::MatrixXd turned(kColumns, kRows);
  check_all("by_rows", error, by_rows);
  check_all("by_columns", error, by_columns);
  check_all("other", error, turned.transpose());
  const Eigen::VectorXcd waves = Eigen::VectorXcd::Ones(2);
  const bool as_expected = assay::compare(by_rows, by_columns).same() &&
                           !assay::compare(by_rows, turned).same() &&
                           assay::compare(waves, std::vector<std::complex<double>>{1, 1}).same();
  if (count > 2) assay::check("misfit", by_columns.topRows(2), {2 * kColumns});
  return as_expected ? 0 : 3;
}
