#pragma once

#include <assay/report.hpp>
#include <functional>
#include <vector>

#include "compare/decoder.hpp"
#include "compare/type_pairing.hpp"
#include "core/buffer.hpp"
#include "core/shape.hpp"

// Compares blocks of any element type: it splits each element into its fields, and hands each field to the
// kernel that suits it.
namespace assay {

/// One field's summary, whose worst index is flat in the whole array, and that element for showing.
struct FieldSummary {
  Summary summary;
  /// Its `index` is left empty.
  Worst worst;

  /// `other` counts `copies` times.
  void merge(const FieldSummary& other, std::uint64_t copies = 1);
};

/// Feeds blocks of elements of any type to the kernels, field by field. One for each thread.
class Comparer {
 public:
  /// There is a tolerance for each field. Both arguments must outlive it.
  Comparer(const TypePairing& pairing, const std::vector<Tolerance>& tolerances);

  /// Compares the elements of `box`, which are dense and in C order, in an array of `shape`.
  void add(const Box& box, const Shape& shape, const std::byte* reference, const std::byte* candidate);

  [[nodiscard]] const std::vector<FieldSummary>& tallies() const { return summaries_; }

 private:
  struct ValuePosition {
    std::uint64_t index;
    std::string member;
  };

  struct Column {
    const std::byte* data;
    std::size_t stride;

    [[nodiscard]] const std::byte* operator[](std::size_t i) const { return data + i * stride; }
  };

  /// Some values of one node's types, and where the value at each position lies in the array.
  struct Batch {
    Column reference;
    Column candidate;
    std::size_t count;
    std::function<ValuePosition(std::size_t)> position_of;
  };

  using Node = TypePairing::Node;

  void compare(const Node& node, const Batch& batch);
  void compare_members(const Node& node, const Batch& batch);
  void compare_arrays(const Node& node, const Batch& batch);
  void compare_sequences(const Node& node, const Batch& batch);
  void compare_numbers(const Node& node, const Batch& batch);
  void compare_times(const Node& node, const Batch& batch);
  void compare_names(const Node& node, const Batch& batch);
  void compare_text_or_bytes(const Node& node, const Batch& batch);
  /// Merges a summary whose worst index is a position in `batch`. `describe` fills in that element.
  void record(const Node& node, const Batch& batch, Summary summary,
              const std::function<void(std::size_t, Worst&)>& describe);

  const TypePairing& pairing_;
  const std::vector<Tolerance>& tolerances_;
  std::vector<FieldSummary> summaries_;
  Decoder references_;
  Decoder candidates_;
};

}  // namespace assay
