#include <fmt/format.h>

#include <assay/version.hpp>

#include "compare/kernel.hpp"
#include "formats/hdf5/hdf5.hpp"

namespace assay {

std::string version() { return ASSAY_VERSION; }

std::string build_description() {
  return fmt::format(
      "assay {}\n"
      "formats: HDF5 ({}), npy\n"
      "filters built in: {}\n"
      "MPI: {}\n"
      "Fortran: {}\n"
      "instruction set: {}",
      version(), hdf5::library_description(), hdf5::built_in_filters(), ASSAY_MPI_DESCRIPTION,
      ASSAY_FORTRAN_DESCRIPTION, simd::instruction_set());
}

}  // namespace assay
