#pragma once

// One dimension of a split data set: the coordinates of all its files, in one order.

#include "align/data_set.hpp"
#include "core/gather.hpp"

namespace assay {

struct JoinedAxis {
  std::uint64_t length = 0;
  /// Where the coordinates of each file go.
  std::map<std::uint32_t, IndexMap> positions;
  /// The file that has the first coordinate, whose time units the others are converted to.
  std::uint32_t first_file = 0;
  /// Set if the step from one file to the next is out of line with those beside it.
  std::string warning;
};

/// Unset unless `coordinates` is the coordinate variable of its dimension in every file that has it.
/// Throws if a file repeats a coordinate, or their times do not convert.
[[nodiscard]] std::optional<JoinedAxis> join_axis(const DataSet& data, const DataSet::Object& coordinates);

}  // namespace assay
