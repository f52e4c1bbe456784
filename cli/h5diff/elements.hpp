#pragma once

#include <functional>
#include <string>

#include "compare/type_pairing.hpp"
#include "options.hpp"
#include "output.hpp"

// Counting the differences within one element of any type, such as a compound or a string.

namespace assay::cli::h5diff {

/// The differences between what two references lead to.
using FollowReferences = std::function<std::uint64_t(const Pair<std::string>&)>;

/// Goes through one pair of elements, and counts as h5diff does: each number, each character of a string,
/// each opaque byte, and each difference behind a reference.
class Elements {
 public:
  /// Each difference is added to `table`, unless that is null. The arguments must outlive it.
  Elements(const Options& options, const TypePairing& pairing, const FollowReferences& follow, Table* table)
      : options_(options), pairing_(pairing), follow_(follow), table_(table) {}

  [[nodiscard]] std::uint64_t differences(const Pair<const std::byte*>& elements) const;

 private:
  using Node = TypePairing::Node;
  using Data = Pair<const std::byte*>;

  [[nodiscard]] std::uint64_t in_node(const Node& node, const Data& data) const;
  [[nodiscard]] std::uint64_t in_items(const Node& item, const Data& data, std::uint64_t count) const;
  [[nodiscard]] std::uint64_t in_sequences(const Node& node, const Data& data) const;
  [[nodiscard]] std::uint64_t in_numbers(const Field& field, const Data& data) const;
  [[nodiscard]] std::uint64_t in_enums(const Node& node, const Data& data) const;
  [[nodiscard]] std::uint64_t in_text(const Node& node, const Data& data) const;
  [[nodiscard]] std::uint64_t in_bytes(const Node& node, const Data& data) const;

  const Options& options_;
  const TypePairing& pairing_;
  const FollowReferences& follow_;
  Table* table_;
};

}  // namespace assay::cli::h5diff
