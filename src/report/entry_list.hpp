#pragma once

#include <assay/report.hpp>
#include <string>
#include <vector>

#include "report/attribute_list.hpp"
#include "report/entry_text.hpp"
#include "report/spool.hpp"

namespace assay {

/// The text report's list of entries, in their own order. Unless it is verbose, neighbours that fail alike
/// share one item, and the list stops at a bounded length.
class EntryList {
 public:
  /// It leaves out entries whose verdict is below `least`.
  EntryList(const TextStyle& style, Verdict least) : formatter_(style), least_(least) {}

  void add(const ArrayReport& entry);
  void finish(std::ostream& out);

 private:
  /// Neighbours that are absent together, or siblings that fail for one reason with no values to show.
  struct Group {
    /// The first few, which are listed on their own if no more follow.
    std::vector<ArrayReport> leading;
    std::uint64_t size = 0;
    bool has_only_arrays = true;
    std::string names;
    std::uint64_t names_listed = 0;
  };

  [[nodiscard]] bool has_room_for(const ArrayReport& entry) const;
  void list(const ArrayReport& entry);
  void add_to_group(const ArrayReport& entry);
  void end_group();

  EntryFormatter formatter_;
  Verdict least_;
  Spool text_;
  Group group_;
  AttributeList attributes_;
  std::size_t failure_bytes_ = 0;
  std::size_t error_bytes_ = 0;
  std::uint64_t unlisted_ = 0;
};

}  // namespace assay
