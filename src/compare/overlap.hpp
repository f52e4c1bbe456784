#pragma once

#include <assay/report.hpp>
#include <span>
#include <vector>

#include "core/number.hpp"

// The inner products of two arrays, from which the sign, phase or factor between them is fitted.
namespace assay {

/// Over the pairs of a reference r and a candidate c in which both are finite.
struct Overlap {
  Quad reference_squares = 0;
  Quad candidate_squares = 0;
  /// The parts of the sum of conj(r) c.
  Quad real = 0;
  Quad imaginary = 0;
  std::uint64_t pairs = 0;

  void merge(const Overlap& other);
};

/// The factor of this kind that the candidate carries. Its direction gives the least L2 error. Its size, for
/// `Factor`, is the ratio of the norms, so that dividing by it cannot shrink a wrong candidate to nothing.
/// It is 1 if either side is all zero. Throws if a double cannot hold it, or if it could excuse any value.
[[nodiscard]] std::complex<double> fitted_factor(UpTo up_to, const Overlap& overlap);

/// Adds up an `Overlap` in integers, one for each power of two. So nothing overflows or underflows, and the
/// order of the pairs, and who added them, changes no bit.
class OverlapSums {
 public:
  __extension__ using Integer = __int128;

  struct Bin {
    Integer sum;
    std::size_t position;
  };

  OverlapSums();

  /// Each pair counts `copies` times. With `complex`, two numbers make a value.
  void add(std::span<const double> reference, std::span<const double> candidate, bool complex,
           std::uint64_t copies);
  /// What has been added so far, in little space.
  [[nodiscard]] std::vector<Bin> bins() const;
  void merge(const std::vector<Bin>& bins);

  [[nodiscard]] Overlap total() const;

 private:
  std::vector<Integer> sums_;
};

}  // namespace assay
