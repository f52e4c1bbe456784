#pragma once

#include <memory>

#include "core/array.hpp"

// Converting numbers between the type that a file stores and the type that a caller has in memory.

namespace assay {

/// Whether its elements are real, complex or boolean values.
[[nodiscard]] bool is_numeric(const DataType& type);

/// Throws unless `convert` can make one from the other. Real numbers become any float, complex ones any
/// complex type, and integers and booleans each other.
void check_convertible(const DataType& from, const DataType& to);

/// Converts dense elements, rounding to the nearest float. Throws at an integer that does not fit.
void convert(std::size_t count, const DataType& from, const std::byte* in, const DataType& to,
             std::byte* out);

/// The array with its elements in another type.
[[nodiscard]] std::shared_ptr<const Array> converted(std::shared_ptr<const Array> array,
                                                     const DataType& type);

}  // namespace assay
