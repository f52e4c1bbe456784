#include "core/fail.hpp"
#include "formats/netcdf/netcdf.hpp"

namespace assay::netcdf {

std::unique_ptr<Source> open_classic(const std::shared_ptr<const File>& /*file*/) {
  fail(
      "is classic netCDF, and this build of Assay has no libnetcdf; install it, as libnetcdf-dev for one, "
      "and "
      "configure with -DASSAY_NETCDF=ON");
}

std::string library_description() { return "none"; }

}  // namespace assay::netcdf
