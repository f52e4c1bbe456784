#pragma once

#include "core/file.hpp"
#include "core/source.hpp"

// netCDF files as a `Source`: the classic formats, and netCDF-4, which is a view of an HDF5 file.

namespace assay::netcdf {

/// The classic, 64-bit offset and CDF-5 formats.
[[nodiscard]] bool recognises_classic(const File& file);
/// Without libnetcdf, it throws and says how to get it.
[[nodiscard]] std::unique_ptr<Source> open_classic(const std::shared_ptr<const File>& file);
/// libnetcdf's version, or "none".
[[nodiscard]] std::string library_description();

/// An HDF5 file's root. If it is netCDF-4, then without the format's bookkeeping, and with its conventions.
[[nodiscard]] std::unique_ptr<Source> open_hdf5(const std::shared_ptr<const File>& file);

}  // namespace assay::netcdf
