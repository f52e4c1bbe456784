#pragma once

#include <span>

#include "core/array.hpp"
#include "fingerprint/accumulator.hpp"

// How elements of any type fall into parts.
namespace assay::fingerprint {

/// Sets the type and shape, and adds a part and its empty sums for each leaf of the type.
void outline(const ArrayInfo& info, Fingerprint& fingerprint, std::vector<Sums>& sums);

/// Feeds elements to an accumulator for each part. One for each thread.
class ElementFeeder {
 public:
  /// `sums` are as `outline` gives them. The type must outlive it.
  ElementFeeder(const DataType& type, const std::vector<Sums>& sums);

  /// The elements are dense, and the ranges give their indices in turn.
  void add(const std::byte* elements, std::span<const IndexRange> ranges);
  /// It must not be used afterwards.
  [[nodiscard]] std::vector<Sums> take();

 private:
  struct Column {
    const std::byte* data;
    std::size_t stride;
    std::span<const IndexRange> ranges;
    std::size_t count;

    /// Calls `visit(index, element)`.
    template <class Visit>
    void for_each(Visit visit) const;
  };

  /// `part` is the type's first, and moves past its last.
  void add(const DataType& type, const Column& column, std::size_t& part);
  void add_arrays(const DataType& type, const Column& column, std::size_t& part);
  void add_sequences(const DataType& type, const Column& column, std::size_t& part);
  void add_leaves(const DataType& type, const Column& column, Accumulator& accumulator);
  static void add_names(const DataType& type, const Column& column, Accumulator& accumulator);

  const DataType& type_;
  std::vector<Accumulator> accumulators_;
  Decoder decoder_;
};

}  // namespace assay::fingerprint
