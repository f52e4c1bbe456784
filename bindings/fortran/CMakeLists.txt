# Descriptors are laid out as this compiler's header says, so their reader is built only with it.
execute_process(COMMAND ${CMAKE_Fortran_COMPILER} -print-file-name=include/ISO_Fortran_binding.h
  OUTPUT_VARIABLE binding_header OUTPUT_STRIP_TRAILING_WHITESPACE)
add_library(assay_descriptors OBJECT descriptors.cpp)
target_link_libraries(assay_descriptors PRIVATE assay_internals)
target_compile_definitions(assay_descriptors PRIVATE ASSAY_FORTRAN_BINDING_H="${binding_header}")
target_compile_options(assay_descriptors PRIVATE -Wno-pedantic)  # That header is C.
assay_has_stable_abi(assay_descriptors)
target_sources(assay PRIVATE $<TARGET_OBJECTS:assay_descriptors>)

set(CMAKE_Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
file(MAKE_DIRECTORY ${CMAKE_Fortran_MODULE_DIRECTORY})

function(assay_fortran_library name module)
  assay_shared_library(assay_${name} ${name})
  target_sources(assay_${name} PRIVATE ${module}.F90)
  target_link_libraries(assay_${name} PUBLIC ${ARGN})
  target_include_directories(assay_${name} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_Fortran_MODULE_DIRECTORY}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/assay/fortran>)
  install(FILES ${module}.F90 ${CMAKE_Fortran_MODULE_DIRECTORY}/${module}.mod
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/assay/fortran)
endfunction()

assay_fortran_library(fortran assay assay)
if(assay_has_fortran_mpi)
  assay_fortran_library(fortran_mpi assay_mpi assay_fortran assay_mpi)
  target_link_libraries(assay_fortran_mpi PRIVATE MPI::MPI_Fortran)
endif()
