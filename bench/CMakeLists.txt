find_package(benchmark CONFIG REQUIRED)

add_executable(bare_read bare_read.cpp)
target_link_libraries(bare_read PRIVATE assay_objects)

add_executable(kernel_bench kernels.cpp)
target_link_libraries(kernel_bench PRIVATE assay_objects benchmark::benchmark)

add_executable(fingerprint_trials fingerprint_trials.cpp)
target_link_libraries(fingerprint_trials PRIVATE assay_objects)

add_executable(paged_bench paged.cpp)
target_link_libraries(paged_bench PRIVATE assay::assay Threads::Threads)

if(assay_has_mpi)
  add_executable(check_bench checks.cpp)
  target_link_libraries(check_bench PRIVATE assay::mpi MPI::MPI_C assay_hdf5 Threads::Threads)
endif()

add_executable(device_bench devices.cpp)
target_link_libraries(device_bench PRIVATE assay_objects)
