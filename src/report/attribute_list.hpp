#pragma once

#include <assay/report.hpp>
#include <string>
#include <vector>

#include "report/entry_text.hpp"

namespace assay {

/// The text for entries that differ only in their attributes, with one line for each difference that they
/// share.
class AttributeList {
 public:
  void add(const ArrayReport& entry);
  [[nodiscard]] std::string text(EntryFormatter& formatter) const;

 private:
  struct Difference {
    std::string text;
    std::uint64_t count = 0;
    std::string owners = {};
    std::uint64_t owners_listed = 0;
  };

  /// They are listed on their own if no more follow.
  std::vector<ArrayReport> first_;
  std::uint64_t arrays_ = 0;
  std::uint64_t groups_ = 0;
  /// In the order of their first owners.
  std::vector<Difference> differences_;
  std::uint64_t unlisted_ = 0;
  bool has_units_ = false;
  bool has_others_ = false;
  /// The first that an entry has.
  std::string hint_;
};

}  // namespace assay
