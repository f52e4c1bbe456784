find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

add_executable(unit_tests
  blocks/sweep_test.cpp
  compare/kernel_test.cpp
  core/core_test.cpp
  formats/parsers_test.cpp
  rules/rules_test.cpp)
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_tests PRIVATE assay_objects GTest::gtest_main hwy::hwy rapidcheck)
gtest_discover_tests(unit_tests TEST_FILTER "-Sweep.*:Workers.*" DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(unit_tests TEST_FILTER "Sweep.*:Workers.*" DISCOVERY_MODE PRE_TEST PROPERTIES LABELS threads)

# Sees only what users see: the shared library, beside the program's own use of HDF5.
add_executable(library_tests diff/library_test.cpp)
target_link_libraries(library_tests PRIVATE assay::assay assay_hdf5 GTest::gtest_main)
gtest_discover_tests(library_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS threads)

add_executable(library_example ../examples/library/compare_arrays.cpp)
target_link_libraries(library_example PRIVATE assay::assay)
add_test(NAME library_example COMMAND library_example)

# The program from outside, on files that h5py and NumPy write.
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(path IN LISTS cli_tests)
  get_filename_component(name ${path} NAME_WE)
  string(REPLACE "test_" "cli." name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider ${path})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "ASSAY=$<TARGET_FILE:assay_cli>;ASSAY_SANITIZE=${ASSAY_SANITIZE}")
endforeach()
set_tests_properties(cli.storage cli.virtual cli.folders PROPERTIES LABELS threads)

if(NOT ASSAY_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
endif()
