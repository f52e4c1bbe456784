# `./dev conda` builds this. variants.yaml picks the MPI.
package:
  name: assay
  version: "0.5.0"

source:
  path: ../..

build:
  string: ${{ mpi }}_h${{ hash }}
  script:
    - cmake ${CMAKE_ARGS} -B build -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib -DHDF5_ROOT="$PREFIX"
      -DASSAY_MPI=ON -DASSAY_NETCDF=ON -DASSAY_OPENCL=ON -DASSAY_FORTRAN=OFF -DASSAY_ADIOS2=OFF -DASSAY_CUDA=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - pkg-config
  host:
    - ${{ mpi }}
    - hdf5 * mpi_${{ mpi }}_*
    - blosc
    - cereal
    - cli11
    - fmt
    - libdeflate
    - libhwy
    - libnetcdf
    - libzip
    - pcre2
    - expat
    - lz4-c
    - liblzma-devel
    - nlohmann_json
    - opencl-headers
    - tomlplusplus
    - zstd

tests:
  - files:
      source:
        - examples/heat/
    requirements:
      run:
        - ${{ compiler('cxx') }}
        - pkg-config
    script:
      - assay --version | grep 'classic netCDF. [0-9]'
      - $CXX -std=c++20 examples/heat/heat.cpp $(pkg-config --cflags --libs assay-mpi) -lmpi -o heat
      - assay record heat.h5 -- ./heat
      - assay verify heat.h5 -- mpiexec -n 2 ./heat

about:
  summary: Golden-array testing for scientific and GPU codes
  license: BSD-3-Clause
  license_file: LICENSE
