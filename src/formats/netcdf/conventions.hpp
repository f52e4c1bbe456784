#pragma once

#include <functional>

#include "core/array.hpp"

// What netCDF's attributes and dimensions mean, in every variant of the format.
namespace assay::netcdf {

/// Null if the variable has no attribute of that name.
using FindAttribute = std::function<ArrayPtr(const std::string&)>;

/// Applies `_Unsigned`, `_FillValue`, `missing_value`, `scale_factor` and `add_offset` to a type of numbers.
[[nodiscard]] DataType with_conventions(const DataType& stored, const FindAttribute& find);

/// Whether different stored integers stay different when they are unpacked into `format`.
[[nodiscard]] bool keeps_apart(const Packing& packing, const NumberFormat& format);

/// One element: what a cell that nobody wrote would store.
[[nodiscard]] ArrayPtr unwritten_element(const DataType& stored, const FindAttribute& find);

/// Empty unless the attribute is one string.
[[nodiscard]] std::string text_of(const ArrayPtr& attribute);

/// The axis that a coordinate variable describes.
[[nodiscard]] Axis coordinate_axis(std::string name, ArrayPtr values, const FindAttribute& find);

/// Whether it is an array of letters whose last axis spells strings. One that has coordinates does not.
[[nodiscard]] bool spells_strings(const ArrayInfo& info, const std::vector<Axis>& axes);

/// Those strings, which blanks or null characters may pad.
[[nodiscard]] ArrayPtr as_strings(const ArrayPtr& letters);

/// The same array, whose elements are located by these axes, if there is one for each of its own.
[[nodiscard]] std::unique_ptr<Array> with_axes(const ArrayPtr& array, std::vector<Axis> axes);

}  // namespace assay::netcdf
