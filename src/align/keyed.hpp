#pragma once

#include "core/array.hpp"

// The `key` rule, which matches the rows of two arrays by their ids and not by their order.

namespace assay {

/// The member of a compound array that has this name, as an array. Null if there is none.
[[nodiscard]] ArrayPtr member_of(const ArrayPtr& array, const std::string& name);

struct RowIds {
  /// What reports call them.
  std::string key;
  ArrayPtr values;
  /// The name of their axis, if it has one.
  std::string dimension = {};
};

/// An array with its rows in the order of their ids. The rows lie along the axis that has the name of the
/// ids' own, or else along the first that is as long as the ids. With none, it stays as it is, or throws if
/// its size is a multiple of theirs. `axes` may be empty, and errors name `file`.
[[nodiscard]] ArrayPtr keyed(const ArrayPtr& array, const std::vector<Axis>& axes, const RowIds& given,
                             const std::string& file);

}  // namespace assay
