#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "checks/metadata.hpp"
#include "core/ranks.hpp"
#include "engine/piece_store.hpp"

// Arrays whose rows are known by ids. To count or write them, each rank collects one range of ids at a time.
namespace assay::capture {

/// One rank's owned rows of one array, staged.
class StagedRows {
 public:
  /// Without `with_values`, only the ids are kept.
  void add(const Piece& piece, const ArrayInfo& info, bool with_values, PieceStore& store);

  /// How all ranks' ids fail to name each row once, or nothing. Collective, and the same on every rank.
  [[nodiscard]] std::string fault(const Ranks& ranks, const Metadata& metadata) const;

  /// Calls `write` on every rank in each round, with a box of the array, or with none. The ids must have no
  /// fault.
  void in_boxes(const Ranks& ranks, const Metadata& metadata,
                const std::function<void(const std::vector<Piece>&)>& write) const;

 private:
  struct RowRange {
    std::size_t piece;
    std::uint64_t first;
    std::uint64_t count;
  };

  template <class Take, class Done>
  void route(const Ranks& ranks, const Metadata& metadata, bool with_values, Take take, Done done) const;
  [[nodiscard]] std::string message_for(std::uint64_t range, const Metadata& metadata,
                                        bool with_values) const;

  std::vector<Piece> pieces_;
  /// By range of ids.
  std::multimap<std::uint64_t, RowRange> ranges_;
};

/// What a piece with ids adds to `Metadata::ids_hash`.
[[nodiscard]] std::uint64_t hash_of_ids(const Piece& piece);
/// As `StagedRows::fault`, from the count and the hash of the ids alone. Collective.
[[nodiscard]] std::string fault_by_hash(const Ranks& ranks, const Metadata& metadata);

}  // namespace assay::capture
