# Everything inside the library. The program, the tests and the benchmarks link these objects directly,
# so that the shared library need export only what include/assay declares.
add_library(assay_objects OBJECT
  blocks/plan.cpp
  blocks/sweep.cpp
  blocks/workers.cpp
  compare/comparer.cpp
  compare/plain_kernel.cpp
  compare/simd_kernel.cpp
  compare/summary.cpp
  compare/tolerance.cpp
  compare/type_pairing.cpp
  compare/value.cpp
  core/buffer.cpp
  core/chunked_reader.cpp
  core/data_type.cpp
  core/file.cpp
  core/flat_array.cpp
  core/memory_array.cpp
  core/number.cpp
  core/shape.cpp
  core/shuffle.cpp
  core/strided.cpp
  core/text.cpp
  core/view.cpp
  diff/array_diff.cpp
  diff/attributes.cpp
  diff/diff.cpp
  diff/scheduler.cpp
  diff/shared_files.cpp
  diff/version.cpp
  diff/walk.cpp
  formats/folder/folder.cpp
  formats/hdf5/attributes.cpp
  formats/hdf5/chunk_index.cpp
  formats/hdf5/chunk_tree.cpp
  formats/hdf5/chunked_array.cpp
  formats/hdf5/codecs.cpp
  formats/hdf5/container.cpp
  formats/hdf5/dataset.cpp
  formats/hdf5/filters.cpp
  formats/hdf5/heap.cpp
  formats/hdf5/library.cpp
  formats/hdf5/library_array.cpp
  formats/hdf5/links.cpp
  formats/hdf5/lookalikes.cpp
  formats/hdf5/object_header.cpp
  formats/hdf5/references.cpp
  formats/hdf5/source.cpp
  formats/hdf5/types.cpp
  formats/hdf5/virtual_array.cpp
  formats/hdf5/virtual_mappings.cpp
  formats/npy/literal.cpp
  formats/npy/npy.cpp
  formats/open.cpp
  report/json.cpp
  report/junit.cpp
  report/text.cpp
  report/wording.cpp
  rules/glob.cpp
  rules/rules.cpp
  rules/rules_file.cpp
)
target_include_directories(assay_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(assay_objects
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE assay_hdf5 hwy::hwy nlohmann_json::nlohmann_json PkgConfig::codecs tomlplusplus::tomlplusplus)
set_source_files_properties(diff/version.cpp PROPERTIES COMPILE_DEFINITIONS ASSAY_VERSION="${PROJECT_VERSION}")

add_library(assay SHARED)
add_library(assay::assay ALIAS assay)
target_link_libraries(assay PRIVATE assay_objects)
target_include_directories(assay INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(assay INTERFACE cxx_std_17)
set_target_properties(assay PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
