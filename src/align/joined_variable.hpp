#pragma once

// One variable of a split data set, put together from the files that have it.

#include "align/joined_array.hpp"
#include "align/joined_attributes.hpp"
#include "align/joined_axis.hpp"

namespace assay {

struct JoinedVariable {
  ArrayPtr array;
  /// Null if the parts cannot be joined. `array` is then the first part.
  std::shared_ptr<const Joining> joining;
  std::vector<Axis> axes;
  JoinedAttributes attributes;
  Remarks remarks;
};

/// It joins each dimension once, for all the variables that have it.
class VariableJoiner {
 public:
  explicit VariableJoiner(std::shared_ptr<const DataSet> data) : data_(std::move(data)) {}

  [[nodiscard]] const DataSet& data() const { return *data_; }
  /// It reads coordinates, and no other values.
  [[nodiscard]] JoinedVariable join(const DataSet::Object& object);

 private:
  struct Dimension {
    std::optional<JoinedAxis> joined;
    /// It has no values while they are being joined.
    Axis axis;
  };
  struct Survey;

  /// Null if it has no coordinates.
  [[nodiscard]] const Dimension* dimension(const DataSet::Object& variable, const std::string& name);
  void place_parts(const Survey& survey, Joining& joining, JoinedVariable& variable);

  std::shared_ptr<const DataSet> data_;
  std::map<const DataSet::Object*, Dimension> dimensions_;
};

}  // namespace assay
