cmake_minimum_required(VERSION 3.22)
project(compare_arrays CXX)

find_package(assay REQUIRED)
add_executable(compare_arrays compare_arrays.cpp)
target_link_libraries(compare_arrays PRIVATE assay::assay)
