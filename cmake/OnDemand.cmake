# assay_on_demand(NAME MODULE) finds a library that only one file format needs, by its pkg-config module, and
# adds it to the target assay_format_libraries. src/core/on_demand.hpp loads it when such a file is read.
add_library(assay_format_libraries INTERFACE)
set(assay_on_demand_files "")

function(assay_on_demand name module)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${module})
  if(NOT ASSAY_LOAD_ON_DEMAND)
    target_link_libraries(assay_format_libraries INTERFACE PkgConfig::${name})
    return()
  endif()
  list(GET ${name}_LINK_LIBRARIES 0 path)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${path} OUTPUT_VARIABLE headers ERROR_QUIET)
  if(NOT headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "objdump finds no soname in ${path}. Set ASSAY_LOAD_ON_DEMAND to OFF to link it.")
  endif()
  get_filename_component(folder ${path} DIRECTORY)
  target_include_directories(assay_format_libraries SYSTEM INTERFACE ${${name}_INCLUDE_DIRS})
  target_compile_definitions(assay_format_libraries INTERFACE
    ASSAY_LOADS_ON_DEMAND ASSAY_${name}_SONAME="${CMAKE_MATCH_1}" ASSAY_${name}_FOLDER="${folder}")
  set(assay_on_demand_files ${assay_on_demand_files} ${folder}/${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()
