cmake_minimum_required(VERSION 3.22)
project(hydro CXX Fortran)

find_package(assay REQUIRED COMPONENTS mpi fortran_mpi)
# Only --port may fuse a multiply and an add.
add_compile_options(-ffp-contract=off)

add_executable(hydro decks.cpp ghosts.cpp kernels.cpp main.cpp mesh.cpp options.cpp solver.cpp)
target_compile_features(hydro PRIVATE cxx_std_20)
target_link_libraries(hydro PRIVATE assay::mpi)

add_executable(replay_accelerate replay_accelerate.f90)
target_link_libraries(replay_accelerate PRIVATE assay::fortran_mpi)
