add_library(assay_device_objects OBJECT
  cuda/cuda.cpp
  device.cpp
  fingerprint.cpp
  hip/hip.cpp
  offload.cpp
  resident_array.cpp
  summarize.cpp)
target_link_libraries(assay_device_objects PRIVATE assay_internals ${CMAKE_DL_LIBS})
set(kernel_sources ${PROJECT_SOURCE_DIR}/src/compare/element_rule.h ${CMAKE_CURRENT_SOURCE_DIR}/kernels.h
  ${PROJECT_SOURCE_DIR}/src/fingerprint/recipe.h ${CMAKE_CURRENT_SOURCE_DIR}/fingerprint_kernel.h
  ${CMAKE_CURRENT_SOURCE_DIR}/screen_kernel.h)

if(assay_has_opencl)
  target_sources(assay_device_objects PRIVATE opencl/opencl.cpp opencl/opencl_device.cpp)
  target_include_directories(assay_device_objects SYSTEM PRIVATE ${ASSAY_OPENCL_INCLUDE_DIR})
  set_source_files_properties(opencl/opencl_device.cpp PROPERTIES
    COMPILE_DEFINITIONS ASSAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}/src" OBJECT_DEPENDS "${kernel_sources}")
else()
  target_sources(assay_device_objects PRIVATE opencl/absent.cpp)
endif()

assay_compile_by_folder(assay_device_objects)

# Only the kernels go through nvcc, so nothing links CUDA's runtime.
if(assay_has_cuda)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin)
  add_custom_command(OUTPUT ${image}
    COMMAND ${ASSAY_NVCC} -fatbin -arch=${ASSAY_CUDA_ARCH} -std=c++17 -fmad=false -I${PROJECT_SOURCE_DIR}/src
      -o ${image} ${CMAKE_CURRENT_SOURCE_DIR}/cuda/kernels.cu
    DEPENDS cuda/kernels.cu ${kernel_sources}
    VERBATIM)
  set_source_files_properties(cuda/cuda.cpp PROPERTIES COMPILE_DEFINITIONS ASSAY_CUDA_IMAGE="${image}" OBJECT_DEPENDS ${image})
endif()
