# A project of its own, since libFuzzer needs clang. `./dev fuzz` builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(assay_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(tomlplusplus 3 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libdeflate libzstd blosc libzip libpcre2-8 expat liblz4 liblzma)

set(sources
  compare/decoder compare/floats compare/tolerance
  core/base64 core/calendar core/numpy_time core/regex
  core/buffer core/chunked_reader core/data_type core/derived_array core/file core/flat_array core/memory_array
  core/number core/raw_format core/scratch core/shape core/shuffle core/strided core/text core/view
  fingerprint/estimate fingerprint/file fingerprint/tree fingerprint/words
  formats/hdf5/chunk_tree formats/codecs formats/hdf5/object_header formats/netcdf/classic_layout
  formats/npy/literal formats/npy/npy formats/npz/archive formats/npz/npz formats/raw/raw formats/raw/records
  formats/safetensors/safetensors formats/tree
  formats/text/column_type formats/text/columns formats/text/header formats/text/lines formats/text/numbers
  formats/text/row formats/text/table formats/text/text formats/text/words
  formats/amrex/headers formats/netcdf/conventions
  formats/vtk/encodings formats/vtk/legacy formats/vtk/piece formats/vtk/piece_mesh formats/vtk/stored_order
  formats/vtk/vtk formats/vtk/xml formats/vtk/xml_tree
  formats/zarr/codec_chain formats/zarr/json_values formats/zarr/metadata
  mesh/cell_fitter mesh/cell_types mesh/field_array mesh/gathered_field mesh/geometry mesh/match mesh/mesh
  mesh/regions mesh/sites
  rules/glob rules/glob_set rules/reading_keys rules/rename_pattern rules/rules rules/rules_file)
list(TRANSFORM sources REPLACE "(.+)" "../../src/\\1.cpp")
# Highway includes each of these once for every instruction set, so they stay out of the units below.
set(vector_sources ../../src/compare/widen.cpp ../../src/compare/words.cpp)
add_executable(fuzz targets.cpp ${sources} ${vector_sources})
# Most of a file's time goes on headers, so each folder of src is compiled as one unit.
set_target_properties(fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^../../src/([^/]+)/.*" "\\1" folder ${source})
  set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${folder})
endforeach()
target_include_directories(fuzz PRIVATE ../../include ../../src)
target_link_libraries(fuzz
  PRIVATE fmt::fmt hwy::hwy nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus PkgConfig::codecs)
target_compile_definitions(fuzz PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(fuzz PRIVATE -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
