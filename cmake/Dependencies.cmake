find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt 8 CONFIG REQUIRED)
find_package(hwy 1.0 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 CONFIG REQUIRED)
find_package(tomlplusplus 3 CONFIG REQUIRED)
find_package(CLI11 2 CONFIG REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libdeflate libzstd blosc)

# Set HDF5_ROOT to pick an installation, or HDF5_PREFER_PARALLEL to pick the parallel one of two.
find_package(HDF5 1.10.8 REQUIRED COMPONENTS C)
add_library(assay_hdf5 INTERFACE)
target_link_libraries(assay_hdf5 INTERFACE HDF5::HDF5)
if(HDF5_IS_PARALLEL)
  # Its header includes mpi.h.
  find_package(MPI REQUIRED COMPONENTS C)
  target_link_libraries(assay_hdf5 INTERFACE MPI::MPI_C)
  target_compile_definitions(assay_hdf5 INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
