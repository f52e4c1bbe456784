#pragma once

#include <span>

#include "blocks/sweep.hpp"
#include "core/ranks.hpp"
#include "fingerprint/sums.hpp"

// Taking the fingerprint of an array, whole or piece by piece, on any number of threads and ranks.

namespace assay::fingerprint {

/// Takes the fingerprint of one array from any disjoint pieces of it.
class FingerprintBuilder {
 public:
  explicit FingerprintBuilder(ArrayInfo info);

  /// Adds a region of `piece`, whose element [0, ..., 0] lies at `origin` in the whole.
  void add(const Array& piece, const Box& region, const Shape& origin, const Resources& resources);
  /// Adds whole rows, each of which is the row that its id names.
  void add_rows(const Array& rows, std::span<const u64> ids, const Resources& resources);
  /// One for each part, from a builder of the same type and shape.
  void merge(std::vector<Sums> sums);

  [[nodiscard]] const std::vector<Sums>& sums() const { return sums_; }
  [[nodiscard]] std::vector<Sums> take_sums() && { return std::move(sums_); }
  [[nodiscard]] Fingerprint fingerprint() const;

 private:
  template <class Locate>
  void add_located(const Array& piece, const Box& region, const Resources& resources, Locate locate);

  ArrayInfo info_;
  /// Its parts have only their forms and members.
  Fingerprint outline_;
  std::vector<Sums> sums_;
};

/// An array that was read from a fingerprint gives that. Otherwise each rank reads a part, and all get the
/// result.
[[nodiscard]] Fingerprint fingerprint_of(const Array& array, const Resources& resources,
                                         const Ranks& ranks = *single_process());

}  // namespace assay::fingerprint
