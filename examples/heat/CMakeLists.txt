cmake_minimum_required(VERSION 3.22)
project(heat CXX Fortran)

find_package(assay REQUIRED COMPONENTS mpi fortran_mpi)
# A fused multiply and add rounds differently, and the two solvers are to agree to the bit.
add_compile_options(-ffp-contract=off)

add_executable(heat heat.cpp)
target_compile_features(heat PRIVATE cxx_std_20)
target_link_libraries(heat PRIVATE assay::mpi)

add_executable(heat_fortran heat.f90)
target_link_libraries(heat_fortran PRIVATE assay::fortran_mpi)

# Build the target record_heat once, then run ctest.
enable_testing()
assay_add_test(NAME heat GOLDEN ${PROJECT_BINARY_DIR}/goldens/heat.h5 RANKS 1 2 COMMAND heat)
assay_add_test(NAME heat_fortran GOLDEN ${PROJECT_BINARY_DIR}/goldens/heat.h5 RANKS 3 OPTIONS --bits COMMAND heat_fortran)
