# Everything that ./dev needs, for users without root.
name: assay
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  - cmake>=3.22
  - ninja
  - make
  - pkg-config
  - openmpi
  - hdf5>=1.10.8=mpi_openmpi*
  - libhwy
  - cli11
  - fmt
  - nlohmann_json
  - tomlplusplus
  - cereal
  - libdeflate
  - zstd
  - blosc
  - libzip
  - pcre2
  - expat
  - lz4-c
  - liblzma-devel
  - libnetcdf
  - adios2
  - ocl-icd
  - opencl-headers
  # Tests, benchmarks and the demo
  - gtest
  - gmock
  - rapidcheck
  - benchmark
  - python
  - h5py
  - netcdf4
  - pocl>=5
  - nanobind
  - pytest
  - pytest-xdist
  - time
