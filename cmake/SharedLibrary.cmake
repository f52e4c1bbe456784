# The number in the sonames. It changes only if a built C or Fortran program would stop working, and
# tests/structure/test_abi.py says when that is.
set(assay_abi_version 1)
configure_file(${CMAKE_CURRENT_LIST_DIR}/exports.map.in exports.map @ONLY)

# Adds one of the installed libraries, which users link as assay::NAME.
function(assay_shared_library target name)
  add_library(${target} SHARED)
  add_library(assay::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    VERSION ${assay_abi_version}.${PROJECT_VERSION}
    SOVERSION ${assay_abi_version}
    INSTALL_RPATH $ORIGIN
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  # Hidden visibility does not cover the standard library's templates.
  set(exports ${PROJECT_BINARY_DIR}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
  string(REPLACE _ - package ${target})
  install(TARGETS ${target} EXPORT ${package})
endfunction()

# Marks a target that defines C or Fortran entry points. abidiff reads their types from debugging information.
function(assay_has_stable_abi target)
  if(ASSAY_BUILD_TESTS)
    target_compile_options(${target} PRIVATE -g)
  endif()
endfunction()
