#pragma once

#include <string>

#include "blocks/plan.hpp"
#include "core/derived_array.hpp"

// Element types as h5diff sees them: which ones it can compare, and what it calls them.

namespace assay::cli::h5diff {

/// Why two arrays are not comparable, for each side, such as "is of class H5T_FLOAT". Empty if they are.
[[nodiscard]] Pair<std::string> why_not_comparable(const ArrayInfo& first, const ArrayInfo& second);

/// The same bytes under types for which Assay finds every difference that h5diff does: complex numbers go
/// part by part, and an enum's numbers, the order of members and the padding of strings count.
[[nodiscard]] Pair<ArrayPtr> as_h5diff_reads(const Pair<ArrayPtr>& arrays);

/// The name of a value of one of those enums. Empty if it has none.
[[nodiscard]] std::string enum_name(const DataType& type, const std::byte* element);

/// Whether two named datatypes are alike, storage included.
[[nodiscard]] bool same_named_type(DataType first, DataType second);

/// Such as "H5T_IEEE_F32LE". Empty unless it is a number.
[[nodiscard]] std::string storage_name(const DataType& type);

/// Such as "[3x2]".
[[nodiscard]] std::string shape_text(const ArrayInfo& info);

}  // namespace assay::cli::h5diff
