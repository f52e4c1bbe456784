#pragma once

// The checks of one step: first this rank's, which are named and collected as they come, and after the
// exchange those of all ranks.

#include <unordered_map>
#include <utility>

#include "checks/metadata.hpp"
#include "checks/rows.hpp"
#include "checks/scopes.hpp"
#include "core/ranks.hpp"

namespace assay::capture {

/// The same on every rank.
struct StepChecks {
  /// In the order of their checks.
  std::vector<Metadata> arrays;
  CallsByScope calls;
  /// How scopes were misused, which ends the run. Empty if they were not.
  std::string scope_error;
};

class LocalChecks {
 public:
  /// The ranks must outlive it.
  explicit LocalChecks(const Ranks& ranks) : ranks_(ranks) {}

  /// A whole array that is checked again is a repeat, but a block with a layout adds to its array. If the
  /// name cannot be used, `error` is set.
  [[nodiscard]] CheckKey key_for(CheckKey wanted, bool is_whole, std::string& error);
  /// Returns the position of the array that the block belongs to.
  std::size_t add(Metadata block);
  [[nodiscard]] std::size_t size() const { return arrays_.size(); }
  [[nodiscard]] Metadata& operator[](std::size_t position) { return arrays_[position]; }
  [[nodiscard]] StagedRows& rows(const CheckKey& key) { return rows_[key.field()]; }

  /// Collective. It leaves only the rows and the counts of repeats. With `ids_are_kept`, the rows tell which
  /// ids are missing; otherwise their hash must.
  [[nodiscard]] StepChecks exchange(const Scopes& scopes, bool ids_are_kept);
  /// In place of `exchange`, for arrays that are all unselected. Returns their number.
  std::size_t discard() {
    positions_.clear();
    return std::exchange(arrays_, {}).size();
  }
  void clear_rows() { rows_.clear(); }
  void clear_repeats() { repeats_.clear(); }

 private:
  struct Repeats {
    std::uint64_t count = 0;
    std::uint64_t thread = 0;
  };

  const Ranks& ranks_;
  std::vector<Metadata> arrays_;
  /// These three are by field.
  std::unordered_map<std::string, std::size_t> positions_;
  std::unordered_map<std::string, Repeats> repeats_;
  std::unordered_map<std::string, StagedRows> rows_;
};

}  // namespace assay::capture
