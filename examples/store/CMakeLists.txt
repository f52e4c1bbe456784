cmake_minimum_required(VERSION 3.22)
project(store_example C CXX)

find_package(assay REQUIRED COMPONENTS mpi)
add_executable(write_field write_field.cpp)
target_link_libraries(write_field PRIVATE assay::mpi)
add_executable(read_field read_field.c)
target_link_libraries(read_field PRIVATE assay::mpi)
