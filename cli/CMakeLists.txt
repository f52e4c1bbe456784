add_executable(assay_cli
  arguments.cpp
  bench_io.cpp
  crash_guard.cpp
  diff.cpp
  io_race.cpp
  launch.cpp
  ls.cpp
  main.cpp
  report_files.cpp
  terminal.cpp)
target_link_libraries(assay_cli PRIVATE
  assay_objects $<TARGET_NAME_IF_EXISTS:assay_mpi_objects> CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(assay_cli PROPERTIES OUTPUT_NAME assay RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
