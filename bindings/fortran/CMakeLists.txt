# The library's side needs no Fortran compiler, so every build serves every compiler.
add_library(assay_fortran_objects OBJECT calls.cpp gfortran.cpp)
target_link_libraries(assay_fortran_objects PRIVATE assay_internals)
set_target_properties(assay_fortran_objects PROPERTIES UNITY_BUILD ${ASSAY_UNITY})
assay_has_stable_abi(assay_fortran_objects)
target_sources(assay PRIVATE $<TARGET_OBJECTS:assay_fortran_objects>)

# The source goes beside gfortran's compiled modules, and also apart from them, since a compiler may look for
# modules beside the source and cannot read another's.
set(module_dir ${CMAKE_INSTALL_INCLUDEDIR}/assay/fortran)
foreach(folder ${module_dir} ${CMAKE_INSTALL_DATADIR}/assay/fortran)
  install(FILES assay.F90 assay_mpi.F90 DESTINATION ${folder})
  install(DIRECTORY parts DESTINATION ${folder})
endforeach()

if(NOT assay_has_fortran)
  return()
endif()
set(CMAKE_Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
file(MAKE_DIRECTORY ${CMAKE_Fortran_MODULE_DIRECTORY})

# What gfortran compiles is installed too, for the pkg-config packages assay-fortran and assay-fortran-mpi.
function(assay_fortran_library name module)
  if(assay_has_gfortran)
    assay_shared_library(assay_${name} ${name})
    install(FILES ${CMAKE_Fortran_MODULE_DIRECTORY}/${module}.mod DESTINATION ${module_dir})
  else()
    add_library(assay_${name} STATIC)
    add_library(assay::${name} ALIAS assay_${name})
  endif()
  target_sources(assay_${name} PRIVATE ${module}.F90)
  target_link_libraries(assay_${name} PUBLIC ${ARGN})
  target_include_directories(assay_${name} INTERFACE $<BUILD_INTERFACE:${CMAKE_Fortran_MODULE_DIRECTORY}>)
endfunction()

assay_fortran_library(fortran assay assay)
if(assay_has_mpi)
  assay_fortran_library(fortran_mpi assay_mpi assay_fortran assay_mpi)
endif()
