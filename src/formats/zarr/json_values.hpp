#pragma once

// Zarr's JSON, and the types, fill values and attributes in it.

#include <nlohmann/json.hpp>

#include "core/array.hpp"

namespace assay::zarr {

using Json = nlohmann::json;

/// It also takes NaN and Infinity without quotes, as Python writes them.
[[nodiscard]] Json parse_json(std::string_view text);

/// An extension is its name, or an object with the name and a configuration.
[[nodiscard]] std::string name_of(const Json& extension);
[[nodiscard]] Json configuration_of(const Json& extension);

[[nodiscard]] DataType version_2_type(const Json& dtype);
[[nodiscard]] DataType version_3_type(const Json& data_type, bool big_endian);

/// One element as it is stored. Null stands for zeros.
[[nodiscard]] std::string element_of(const Json& value, const DataType& type);

/// Numbers, booleans, text and lists of one of these become arrays. Anything else becomes its JSON.
[[nodiscard]] ArrayPtr attribute_of(const Json& value);

}  // namespace assay::zarr
