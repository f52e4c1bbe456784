add_executable(assay_cli
  accept.cpp
  bench_io.cpp
  calibrate.cpp
  child.cpp
  crash_guard.cpp
  devices.cpp
  diff.cpp
  fingerprint.cpp
  h5diff/elements.cpp
  h5diff/h5diff.cpp
  h5diff/objects.cpp
  h5diff/options.cpp
  h5diff/output.cpp
  h5diff/references.cpp
  h5diff/rule.cpp
  h5diff/subset.cpp
  h5diff/types.cpp
  h5diff/values.cpp
  h5diff/walk.cpp
  io_benchmark.cpp
  kernels.cpp
  launch.cpp
  ls.cpp
  main.cpp
  scope_listing.cpp
  record.cpp
  run_verdict.cpp
  supervised_run.cpp
  terminal.cpp
  usage/bash.cpp
  usage/commands.cpp
  usage/fish.cpp
  usage/man_page.cpp
  usage/zsh.cpp
  verify.cpp)
target_link_libraries(assay_cli PRIVATE
  assay_objects $<TARGET_NAME_IF_EXISTS:assay_mpi_objects> CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(assay_cli PROPERTIES OUTPUT_NAME assay RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
assay_compile_by_folder(assay_cli)
if(assay_has_adios)
  add_dependencies(assay_cli assay_adios_reader)
endif()

set(usage_dir ${PROJECT_BINARY_DIR}/usage)
add_custom_command(OUTPUT ${usage_dir}/assay.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:assay_cli> -DFOLDER=${usage_dir} -P ${PROJECT_SOURCE_DIR}/cmake/WriteUsage.cmake
  DEPENDS assay_cli ${PROJECT_SOURCE_DIR}/cmake/WriteUsage.cmake
  VERBATIM)
add_custom_target(assay_usage ALL DEPENDS ${usage_dir}/assay.1)
