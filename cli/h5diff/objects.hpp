#pragma once

#include "output.hpp"
#include "references.hpp"
#include "walk.hpp"

// Comparing one pair of groups, datasets, datatypes or links for `assay h5diff`.

namespace assay::cli::h5diff {

/// Compares two objects of one name, without what is below them, and reports on them.
class Objects {
 public:
  /// `subsets` are the text in brackets after each operand, or empty.
  Objects(const Options& options, Output& output, Pair<std::string> subsets);

  void compare(const Visit& visit);

 private:
  /// What two arrays are called in their heading, in their table and in remarks.
  struct Labels {
    std::string_view kind;
    Pair<std::string> heading;
    Pair<std::string> columns;
    Pair<std::string> remarks;
  };

  /// For objects that have no values.
  void report_equality(std::string_view kind, const Pair<std::string>& paths, bool same);
  void compare_links(const Pair<Node>& nodes);
  void compare_attributes(const Pair<Node>& nodes);
  void compare_values(const Pair<Node>& owners, Pair<ArrayPtr> arrays, const Labels& labels,
                      const Pair<std::string>& subsets = {});
  void remark_on_storage(const Pair<ArrayPtr>& arrays, const Pair<std::string>& names) const;

  const Options& options_;
  Output& output_;
  Pair<std::string> subsets_;
  ThreadPool workers_;
  References references_;
};

}  // namespace assay::cli::h5diff
