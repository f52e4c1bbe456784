#pragma once

#include "core/array.hpp"

// The `key` rule, which matches the rows of two arrays by their ids and not by their order.

namespace assay {

/// The member of a compound array that has this name, as an array. Null if there is none.
[[nodiscard]] ArrayPtr member_of(const ArrayPtr& array, const std::string& name);

/// An array with its rows in the order of their ids. The rows lie along its first axis that is as long as the
/// ids; with none, it stays as it is, or throws if its size is a multiple of theirs. `key` names the ids in
/// reports, and errors name `file`.
[[nodiscard]] ArrayPtr keyed(const ArrayPtr& array, const ArrayPtr& ids, const std::string& key,
                             const std::string& file);

}  // namespace assay
