# What this build's own compilers can make for test_cpp_arrays.py, test_offload.py and test_clusters.py.
find_package(Eigen3 CONFIG QUIET)
if(Eigen3_FOUND)
  add_executable(eigen_probe eigen_probe.cpp)
  target_link_libraries(eigen_probe PRIVATE assay::assay Eigen3::Eigen)
endif()

# Debian's Kokkos is a part of Trilinos, whose CMake package needs all the other parts.
find_path(ASSAY_KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos)
find_library(ASSAY_KOKKOS_LIBRARY NAMES kokkoscore trilinos_kokkoscore)
if(ASSAY_KOKKOS_INCLUDE_DIR AND ASSAY_KOKKOS_LIBRARY)
  add_executable(kokkos_probe kokkos_probe.cpp)
  target_include_directories(kokkos_probe SYSTEM PRIVATE ${ASSAY_KOKKOS_INCLUDE_DIR})
  target_link_libraries(kokkos_probe PRIVATE assay::assay ${ASSAY_KOKKOS_LIBRARY})
endif()

add_executable(openacc_probe openacc_probe.cpp)
target_link_libraries(openacc_probe PRIVATE assay::assay)
set_target_properties(openacc_probe PROPERTIES ENABLE_EXPORTS ON)

add_library(file_system_faults MODULE file_system_faults.c)
target_link_libraries(file_system_faults PRIVATE ${CMAKE_DL_LIBS})

foreach(target eigen_probe kokkos_probe openacc_probe)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE -O0)
  endif()
endforeach()
