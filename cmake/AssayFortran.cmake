# Compiles Assay's Fortran modules with the compiler of the project that uses them, since no compiler can read
# another's modules.

# Adds the static library assay_module_MODULE, if the project has Fortran and nobody has added it yet.
function(assay_compile_fortran folder module)
  set(library assay_module_${module})
  if(TARGET ${library} OR NOT CMAKE_Fortran_COMPILER_LOADED)
    return()
  endif()
  add_library(${library} STATIC EXCLUDE_FROM_ALL "${folder}/${module}.F90")
  set(modules "${CMAKE_BINARY_DIR}/assay_modules")
  file(MAKE_DIRECTORY "${modules}")
  set_target_properties(${library} PROPERTIES
    Fortran_MODULE_DIRECTORY "${modules}" Fortran_FORMAT FREE POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${library} PUBLIC "${modules}")
  # The project's own standard and warnings are meant for its own source.
  target_compile_options(${library} PRIVATE "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=gnu;-w>")
  if(NOT module STREQUAL "assay")
    target_link_libraries(${library} PRIVATE assay_module_assay)
  endif()
endfunction()

# Further arguments are what the module calls. The target is an imported one, so that projects may export
# libraries that link it.
function(assay_import_fortran target folder module)
  if(TARGET ${target})
    return()
  endif()
  add_library(${target} INTERFACE IMPORTED)
  set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES $<TARGET_NAME_IF_EXISTS:assay_module_${module}> ${ARGN})
  assay_compile_fortran("${folder}" ${module})
  # A project may enable Fortran after it has found Assay.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL assay_compile_fortran [[${folder}]] ${module})")
endfunction()
