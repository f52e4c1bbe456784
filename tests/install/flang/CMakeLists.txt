# The Fortran heat example under a compiler that can read neither the modules that Assay's build made, nor MPI's.
cmake_minimum_required(VERSION 3.22)
project(heat_with_flang C)

find_package(assay REQUIRED COMPONENTS fortran_mpi)
enable_language(Fortran)
find_package(MPI REQUIRED COMPONENTS Fortran)

add_executable(heat_fortran mpi.f90 ../../../examples/heat/heat.f90)
target_link_libraries(heat_fortran PRIVATE assay::fortran_mpi MPI::MPI_Fortran)
