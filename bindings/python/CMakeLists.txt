find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(assay_python NB_SUPPRESS_WARNINGS NOMINSIZE NB_DOMAIN assay
  engine/checks.cpp
  engine/comparisons.cpp
  engine/keywords.cpp
  engine/module.cpp
  engine/python_array.cpp
  engine/python_limits.cpp
  engine/trees.cpp)
assay_compile_by_folder(assay_python)
get_target_property(nanobind_library assay_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
target_compile_options(${nanobind_library} PRIVATE -w)
target_link_libraries(assay_python PRIVATE assay_objects)
# Its exit handlers must still be there at exit.
target_link_options(assay_python PRIVATE
  LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/engine/exports.map)

# With build/dev/python in PYTHONPATH, the package is used where it is built.
set(package ${PROJECT_BINARY_DIR}/python/assay)
set_target_properties(assay_python PROPERTIES OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/assay assay/*.py)
file(MAKE_DIRECTORY ${package})
foreach(name IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/assay/${name} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/_assay_entry ${PROJECT_BINARY_DIR}/python/_assay_entry SYMBOLIC)

# A wheel holds only this component. The program lies in the package, where both it and the module find
# the ADIOS reader.
if(SKBUILD)
  install(TARGETS assay_python DESTINATION assay COMPONENT python)
  install(TARGETS assay_cli DESTINATION assay COMPONENT python)
elseif(assay_has_adios)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/assay-adios-reader ${package}/assay-adios-reader SYMBOLIC)
endif()
