#pragma once

#include <assay/report.hpp>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/entry_text.hpp"
#include "report/name_counter.hpp"

// The text report of a run lists each field once: its first failure, and how its error grew from there.
namespace assay {

/// One field, from its first failure on.
class FieldHistory {
 public:
  explicit FieldHistory(const ArrayReport& first_failure);

  /// Takes the field's next entry, passed or not.
  void add(const ArrayReport& entry);

  [[nodiscard]] const ArrayReport& first_failure() const { return first_failure_; }
  /// How the error went on, in one line. Empty if the field was not checked again.
  [[nodiscard]] std::string growth_text() const;

 private:
  struct Sample {
    std::optional<std::int64_t> step;
    /// The error, unless there is a `word` in its place.
    long double error = 0;
    std::string_view word;
    bool is_estimate = false;
  };

  [[nodiscard]] static Sample sample_of(const ArrayReport& entry);

  ArrayReport first_failure_;
  std::uint64_t entries_ = 0;
  std::uint64_t failures_ = 0;
  /// Whether all had no values to compare, for the same reasons.
  bool all_alike_ = true;
  /// Every `stride_`th entry. When there are too many, every other is dropped and the stride doubles, so they
  /// stay evenly spaced however long the run is.
  std::vector<Sample> samples_;
  std::uint64_t stride_ = 1;
  Sample latest_;
};

/// The fields that failed, in the order of their first failures.
class FieldList {
 public:
  /// Takes every entry, passed or not.
  void add(const ArrayReport& entry);

  [[nodiscard]] const std::vector<FieldHistory>& histories() const { return histories_; }
  /// Lists the fields from position `first` on, and starts no further one after `max_bytes`.
  [[nodiscard]] std::string text(EntryFormatter& formatter, std::size_t first, std::size_t max_bytes) const;

 private:
  std::vector<FieldHistory> histories_;
  std::unordered_map<std::string, std::size_t> positions_;
  NameCounter unlisted_;
};

/// The field's first failure in full, and its growth, without a map.
[[nodiscard]] std::string history_text(const FieldHistory& history, EntryFormatter& formatter);

}  // namespace assay
