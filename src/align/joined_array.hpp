#pragma once

// An array whose parts lie in several files.

#include "align/data_set.hpp"
#include "core/calendar.hpp"
#include "core/gather.hpp"

namespace assay {

struct ArrayPart {
  std::uint32_t file;
  /// Where its cells go along each axis.
  std::vector<IndexMap> positions;
  /// Set if its times are to be converted.
  std::optional<TimeUnits> times = std::nullopt;
};

struct Joining {
  std::shared_ptr<const DataSet> data;
  const DataSet::Object* object;
  std::vector<ArrayPart> parts = {};
  /// With the type of the result.
  ArrayInfo info = {};
  /// Whether each part is decoded to that type, as opposed to having it already.
  bool decodes = false;
  std::optional<TimeUnits> times = std::nullopt;
};

/// Of the cells, how many no part has.
[[nodiscard]] std::uint64_t count_holes(const Joining& joining);

/// Where parts overlap, it has the values of the first. A hole needs a type that marks it.
[[nodiscard]] ArrayPtr joined_array(std::shared_ptr<const Joining> joining);

/// Two files that give a cell different values, in words. Empty if there are none.
[[nodiscard]] std::string find_conflict(const std::shared_ptr<const Joining>& joining);

}  // namespace assay
