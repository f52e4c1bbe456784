#include <fmt/format.h>

#include <assay/version.hpp>

#include "compare/kernel.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/netcdf/netcdf.hpp"

namespace assay {

std::string version() { return ASSAY_VERSION; }

std::string build_description() {
  return fmt::format(
      "assay {}\n"
      "formats: HDF5 ({}), netCDF-4, Zarr, npy, npz, safetensors, VTK, Exodus II, AMReX, text, raw, Fortran "
      "records\n"
      "classic netCDF: {}\n"
      "ADIOS: {}\n"
      "filters built in: {}\n"
      "devices: {}\n"
      "MPI: {}\n"
      "Fortran: {}\n"
      "instruction set: {}",
      version(), hdf5::library_description(), netcdf::library_description(), ASSAY_ADIOS_DESCRIPTION,
      hdf5::built_in_filters(), ASSAY_DEVICE_DESCRIPTION, ASSAY_MPI_DESCRIPTION, ASSAY_FORTRAN_DESCRIPTION,
      simd::instruction_set());
}

}  // namespace assay
