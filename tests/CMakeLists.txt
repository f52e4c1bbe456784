find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

# Lets Open MPI run as root and on few cores, and start and stop quickly.
set(environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_odls_base_sigkill_timeout=0
  CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} FC=${CMAKE_Fortran_COMPILER}
  ASSAY=$<TARGET_FILE:assay_cli> ASSAY_SANITIZE=${ASSAY_SANITIZE})

# The tests write ADIOS files with the Python module in ADIOS2's wheel, or with the system's.
if(assay_has_adios AND EXISTS ${ADIOS2_ROOT}/__init__.py)
  list(APPEND environment PYTHONPATH=${ADIOS2_ROOT}/..)
endif()

# What users' programs link.
add_library(as_a_user INTERFACE)
target_include_directories(as_a_user INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(as_a_user INTERFACE assay::assay)
if(assay_has_mpi)
  target_link_libraries(as_a_user INTERFACE assay::mpi MPI::MPI_C)
  target_compile_definitions(as_a_user INTERFACE ASSAY_HAS_MPI)
  list(APPEND environment ASSAY_MPIEXEC=${MPIEXEC_EXECUTABLE})
endif()

add_executable(unit_tests
  blocks/sweep_test.cpp
  compare/kernel_test.cpp
  core/core_test.cpp
  diff/sharing_test.cpp
  fingerprint/sums_test.cpp
  formats/parsers_test.cpp
  rules/rules_test.cpp)
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_tests PRIVATE assay_objects GTest::gtest_main hwy::hwy rapidcheck)
gtest_discover_tests(unit_tests TEST_FILTER "-Sweep.*:ThreadPool.*" DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(unit_tests TEST_FILTER "Sweep.*:ThreadPool.*" DISCOVERY_MODE PRE_TEST PROPERTIES LABELS threads)

add_executable(findings_tests findings/causes_test.cpp)
target_include_directories(findings_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(findings_tests PRIVATE assay_objects GTest::gmock GTest::gtest_main)
add_test(NAME findings COMMAND findings_tests --gtest_brief=1)

add_executable(report_tests report/scopes_test.cpp report/streaming_test.cpp)
target_link_libraries(report_tests PRIVATE assay_objects GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)
add_test(NAME report COMMAND report_tests --gtest_brief=1)

add_executable(paged_tests paged/backing_test.cpp paged/contract_test.cpp paged/traversal_test.cpp)
target_include_directories(paged_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(paged_tests PRIVATE assay_objects GTest::gmock GTest::gtest_main)
add_test(NAME paged COMMAND paged_tests --gtest_brief=1)
set_tests_properties(paged PROPERTIES LABELS threads TIMEOUT 600)
set(no_opencl OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/device/hip)
if(ASSAY_SANITIZE) # PoCL is not built for the sanitizers.
  set_tests_properties(paged PROPERTIES ENVIRONMENT ${no_opencl})
endif()
foreach(runtime cuda hip)
  add_test(NAME paged.stand_in.${runtime} COMMAND paged_tests --gtest_brief=1 --gtest_filter=*/devices:*TheDefault*)
  set_tests_properties(paged.stand_in.${runtime} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION SKIPPED
    ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/device/${runtime};${no_opencl}")
endforeach()

# Sees only what users see: the shared library, beside the program's own use of HDF5.
add_executable(library_tests diff/library_test.cpp)
target_link_libraries(library_tests PRIVATE assay::assay assay_hdf5 GTest::gtest_main)
gtest_discover_tests(library_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS threads)

add_executable(store_tests store/decomposition_test.cpp store/failure_test.cpp store/store_test.cpp team.cpp)
target_link_libraries(store_tests PRIVATE as_a_user assay_hdf5 GTest::gmock)
add_test(NAME store COMMAND store_tests --gtest_brief=1)
set_tests_properties(store PROPERTIES LABELS threads)
if(assay_has_mpi)
  foreach(ranks RANGE 1 5)
    add_test(NAME store.ranks_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:store_tests> mpi --gtest_brief=1)
    set_tests_properties(store.ranks_${ranks} PROPERTIES ENVIRONMENT "${environment};ASAN_OPTIONS=detect_leaks=0" TIMEOUT 600)
  endforeach()
endif()
add_executable(store_c_test store/c_test.c)
target_link_libraries(store_c_test PRIVATE as_a_user)

set_target_properties(unit_tests report_tests paged_tests store_tests PROPERTIES UNITY_BUILD ${ASSAY_UNITY})

add_test(NAME library_example COMMAND compare_arrays)

# Programs for the tests below to record and verify.
add_executable(probe capture/probe.cpp)
target_link_libraries(probe PRIVATE as_a_user assay_hdf5 Threads::Threads)
add_executable(halo_probe capture/halo_probe.cpp)
target_link_libraries(halo_probe PRIVATE as_a_user)
add_executable(kernel_probe capture/kernel_probe.cpp)
target_link_libraries(kernel_probe PRIVATE as_a_user)
add_executable(gtest_probe capture/gtest_probe.cpp)
target_link_libraries(gtest_probe PRIVATE assay::assay GTest::gtest_main)
# These spend their time in the library, so optimising them would only slow the build.
foreach(target report_tests library_tests store_tests gtest_probe)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O0>)
endforeach()
add_executable(paged_probe paged/probe.cpp)
target_link_libraries(paged_probe PRIVATE assay::assay)
add_executable(c_probe capture/c_probe.c)
target_link_libraries(c_probe PRIVATE assay::assay)
target_compile_options(c_probe PRIVATE -ffast-math)
target_link_options(c_probe PRIVATE -ffast-math)
if(assay_has_fortran)
  add_executable(fortran_probe capture/fortran_probe.F90)
  target_link_libraries(fortran_probe PRIVATE assay::fortran)
  target_compile_options(fortran_probe PRIVATE -ffpe-trap=invalid,zero,overflow -ffpe-summary=none)
endif()

if(assay_has_mpi)
  add_executable(heat_unoptimised ${PROJECT_SOURCE_DIR}/examples/heat/heat.cpp)
  target_link_libraries(heat_unoptimised PRIVATE as_a_user)
  target_compile_options(heat_unoptimised PRIVATE -O0)
  set_target_properties(heat_unoptimised PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endif()

if(NOT ASSAY_SANITIZE)
  add_subdirectory(compilers)
endif()
add_subdirectory(device)
add_subdirectory(languages)

# What the folders include, and what the libraries export.
add_test(NAME structure COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/structure)
list(JOIN assay_on_demand_files ":" on_demand_files)
set_tests_properties(structure PROPERTIES ENVIRONMENT "${environment};ASSAY_ON_DEMAND=${on_demand_files}")

set(ASSAY_LIBRARIES_PYTHON "" CACHE STRING "For the tests that need them: a Python that has PyTorch, JAX and the others")

# Each test_*.py of the folder is one test. Further arguments add to its environment.
function(add_pytest_files folder)
  file(GLOB paths CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(path IN LISTS paths)
    get_filename_component(name ${path} NAME_WE)
    string(REPLACE "test_" "${folder}." name ${name})
    set(python Python3::Interpreter)
    if(name MATCHES "^(python\\.(libraries|labels|torch)|docs\\.snippets)$" AND ASSAY_LIBRARIES_PYTHON)
      set(python ${ASSAY_LIBRARIES_PYTHON})
    endif()
    add_test(NAME ${name} COMMAND ${python} -B -m pytest -q -p no:cacheprovider ${path})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};${ARGN}")
    # pytest exits 5 when a missing library skips the whole file. check_skips.py lists that, and CI fails on it.
    if(name MATCHES "^python\\.(labels|torch)$")
      set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5)
    endif()
  endforeach()
endfunction()

# The program from outside, on files that h5py and NumPy write.
add_pytest_files(cli)
set_tests_properties(cli.capture cli.storage cli.virtual cli.folders PROPERTIES LABELS threads)

# The Python package, where it is built. An installed one would register its plug-in by itself.
if(ASSAY_PYTHON)
  add_pytest_files(python PYTHONPATH=${PROJECT_BINARY_DIR}/python ASSAY_BUILD=${PROJECT_BINARY_DIR}
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTEST_PLUGINS=_assay_entry.pytest_plugin,xdist.plugin)
endif()

# The manual uses every language.
if(ASSAY_PYTHON AND assay_has_mpi AND assay_has_fortran)
  add_pytest_files(docs PYTHONPATH=${PROJECT_BINARY_DIR}/python ASSAY_BUILD=${PROJECT_BINARY_DIR})
endif()

if(NOT ASSAY_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
  set_tests_properties(install PROPERTIES ENVIRONMENT "${environment}")
endif()
if(assay_has_mpi AND NOT ASSAY_SANITIZE)
  add_test(NAME install.flang COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/flang.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(install.flang PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endif()
