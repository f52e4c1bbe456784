find_package(benchmark CONFIG REQUIRED)

add_executable(bare_read bare_read.cpp)
target_link_libraries(bare_read PRIVATE assay_objects)

add_executable(kernel_bench kernels.cpp)
target_link_libraries(kernel_bench PRIVATE assay_objects benchmark::benchmark)
