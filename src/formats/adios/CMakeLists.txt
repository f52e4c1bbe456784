add_executable(assay_adios_reader reader_program.cpp)
target_include_directories(assay_adios_reader PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(assay_adios_reader SYSTEM PRIVATE ${ADIOS2_INCLUDE_DIR})
target_link_libraries(assay_adios_reader PRIVATE cereal::cereal Threads::Threads ${ADIOS2_LIBRARY})
# ADIOS2 may need a newer C++ runtime than the compiler's, which then lies beside it.
get_filename_component(adios_library_dir ${ADIOS2_LIBRARY} DIRECTORY)
target_link_directories(assay_adios_reader PRIVATE ${adios_library_dir})
set_target_properties(assay_adios_reader PROPERTIES
  OUTPUT_NAME assay-adios-reader RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(SKBUILD) # In a wheel it lies in the package.
  set(helper_dir assay)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME python)
endif()
install(TARGETS assay_adios_reader DESTINATION ${helper_dir})

# The libraries of ADIOS2's Python wheel belong to no system, so they are installed with the reader.
if(EXISTS ${adios_library_dir}.libs)
  target_link_options(assay_adios_reader PRIVATE LINKER:-rpath-link,${adios_library_dir}.libs)
  set_target_properties(assay_adios_reader PROPERTIES INSTALL_RPATH $ORIGIN/adios2 INSTALL_RPATH_USE_LINK_PATH OFF)
  file(GLOB libraries ${adios_library_dir}/libadios2_*.so.${adios_series})
  file(GLOB licence ${adios_library_dir}-*.dist-info/licenses/LICENSE)
  install(FILES ${libraries} ${licence} DESTINATION ${helper_dir}/adios2)
  install(DIRECTORY ${adios_library_dir}.libs DESTINATION ${helper_dir})
endif()
