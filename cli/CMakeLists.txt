add_executable(assay_cli arguments.cpp crash_guard.cpp diff.cpp ls.cpp main.cpp report_files.cpp terminal.cpp)
target_link_libraries(assay_cli PRIVATE assay_objects CLI11::CLI11)
set_target_properties(assay_cli PROPERTIES OUTPUT_NAME assay RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
