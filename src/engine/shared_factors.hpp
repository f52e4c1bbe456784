#pragma once

// Under fit = "group", all the arrays of a group must carry one factor. It is fitted to their sums together.

#include <map>
#include <string>
#include <vector>

#include "compare/overlap.hpp"
#include "rules/equivalence.hpp"

namespace assay {

class SharedFactors {
 public:
  /// Adds an array to those that share a factor under its rule, in the group at the path `group`.
  void add(const std::string& group, const Equivalence& equivalence, const std::string& array,
           const Overlap& overlap);
  /// Throws if no factor can be fitted. A group that spans the steps of a run cannot wait for the later ones,
  /// so the first factor that rests on values other than 0 holds from then on.
  [[nodiscard]] Fit fit(const std::string& group, const Equivalence& equivalence);
  /// Forgets the groups at or below a path, which must be complete.
  void close(const std::string& path);
  /// Closes all groups, and tells of those that had only one array.
  [[nodiscard]] std::vector<std::string> take_warnings();

 private:
  struct Group {
    Overlap overlap;
    std::string first_array;
    std::uint64_t arrays = 0;
    std::optional<std::complex<double>> factor;
  };

  std::map<std::pair<std::string, std::size_t>, Group> groups_;
  std::vector<std::string> warnings_;
};

}  // namespace assay
