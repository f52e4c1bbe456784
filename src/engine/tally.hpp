#pragma once

// What some pieces of one array add up to. Tallies of disjoint pieces merge in any order, which is what lets
// threads, blocks and ranks each work alone.

#include <optional>
#include <vector>

#include "compare/comparer.hpp"
#include "fingerprint/sums.hpp"

namespace assay {

/// A summary for each field of the element type. It has none until something is compared.
struct Summaries {
  std::vector<FieldSummary> fields;
  /// The rank that has the worst element of the first field, if any element differs.
  std::optional<unsigned> worst_rank = std::nullopt;

  void merge(const Summaries& other);
  /// Says that all of it was compared on this rank.
  void set_rank(unsigned rank);
  /// The largest reference magnitude of each field, which `scaled` multiplies.
  [[nodiscard]] std::vector<Quad> scales() const;
};

struct Tally {
  /// These two are filled in against arrays.
  Summaries values;
  Summaries mask;
  /// These two are filled in against a fingerprint. The hash is of the cells that masks leave out.
  std::vector<fingerprint::Sums> sums;
  fingerprint::Hash mask_hash;
  std::uint64_t cells = 0;
  /// Whether a kernel compared two arrays where they lie, with no copy to the host.
  bool ran_on_a_device = false;

  void merge(Tally other);
};

}  // namespace assay
