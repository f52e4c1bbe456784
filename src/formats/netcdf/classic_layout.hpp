#pragma once

#include <vector>

#include "core/file.hpp"

// Reading the header of a classic netCDF file, to find where its data lies.

namespace assay::netcdf {

inline constexpr std::size_t kMaxClassicNameBytes = 256;

/// Where each variable's data starts in a classic file, in the order of their ids, which libnetcdf does not
/// tell. With that, threads read the data at once, and a file that ends early is noticed.
/// Throws if the header is cut short or runs past the file.
[[nodiscard]] std::vector<std::uint64_t> data_offsets(const File& file);

}  // namespace assay::netcdf
