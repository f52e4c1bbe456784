// Checks that a rewritten formula still gives the same grid, to within rounding.

#include <assay/assay.hpp>
#include <cmath>
#include <iostream>
#include <vector>

int main() try {
  const int ny = 64;
  const int nx = 128;
  std::vector<double> reference;
  std::vector<double> candidate;
  for (int i = 0; i < ny * nx; ++i) {
    const double x = 0.001 * i;
    reference.push_back(std::sin(2 * x));
    candidate.push_back(2 * std::sin(x) * std::cos(x));
  }

  assay::Limits limits;
  limits.scaled = 1e-14;
  const assay::Report report =
      assay::compare({reference.data(), {ny, nx}}, {candidate.data(), {ny, nx}}, limits);
  std::cout << report;
  return report.exit_status();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
