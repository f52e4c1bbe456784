#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "checks/metadata.hpp"
#include "core/ranks.hpp"
#include "engine/kept_pieces.hpp"

// Arrays whose rows are known by ids. To count or write them, each rank collects one range of ids at a time.
namespace assay::capture {

/// One rank's owned rows of one array, staged.
class StagedRows {
 public:
  /// Without `with_values`, only the ids are kept.
  void add(const Piece& piece, bool with_values, PieceStore& store);

  /// How all ranks' ids fail to name each row once, or nothing. Collective, and the same on every rank.
  [[nodiscard]] std::string fault(const Ranks& ranks, const Metadata& metadata);

  /// Calls `write` on every rank in each round, with a box of the array, or with none. `fault` must have
  /// found none.
  void in_boxes(const Ranks& ranks, const Metadata& metadata,
                const std::function<void(const std::vector<Piece>&)>& write) const;

 private:
  struct RowRange {
    std::size_t piece;
    std::uint64_t first;
    std::uint64_t count;
  };

  void index_ranges(const ArrayInfo& info);
  template <class Take, class Done>
  void route(const Ranks& ranks, const Metadata& metadata, bool with_values, Take take, Done done) const;
  [[nodiscard]] std::string message_for(std::uint64_t range, const Metadata& metadata,
                                        bool with_values) const;

  KeptPieces kept_;
  PieceStore* store_ = nullptr;
  std::vector<Piece> pieces_;
  /// By range of ids.
  std::multimap<std::uint64_t, RowRange> ranges_;
};

/// What a piece with ids adds to `Metadata::ids_hash`.
[[nodiscard]] std::uint64_t hash_of_ids(const Piece& piece);
/// As `StagedRows::fault`, from the count and the hash of the ids alone. Collective.
[[nodiscard]] std::string fault_by_hash(const Ranks& ranks, const Metadata& metadata);

}  // namespace assay::capture
