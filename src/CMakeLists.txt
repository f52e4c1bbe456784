# Everything inside the library. The program, the tests and the benchmarks link these objects directly,
# so that the shared library need export only what include/assay declares.
add_library(assay_objects OBJECT
  align/aligned.cpp
  align/array_pair.cpp
  align/axis_match.cpp
  align/by_coordinates.cpp
  align/coordinates.cpp
  align/data_set.cpp
  align/goldens.cpp
  align/joined_array.cpp
  align/joined_attributes.cpp
  align/joined_axis.cpp
  align/joined_variable.cpp
  align/keyed.cpp
  align/merged.cpp
  align/meshes.cpp
  align/paired.cpp
  align/rename_map.cpp
  align/reshape.cpp
  align/row_sort.cpp
  blocks/plan.cpp
  blocks/sweep.cpp
  blocks/thread_pool.cpp
  calibrate/calibrate.cpp
  calibrate/names.cpp
  calibrate/noise.cpp
  calibrate/rules_text.cpp
  calibrate/run_pairs.cpp
  calibrate/schedule.cpp
  calibrate/series.cpp
  checks/block_writing.cpp
  checks/content_hash.cpp
  checks/halo.cpp
  checks/local_block.cpp
  checks/metadata.cpp
  checks/rows.cpp
  checks/scopes.cpp
  checks/selection.cpp
  checks/step_checks.cpp
  checks/step_list.cpp
  compare/comparer.cpp
  compare/decoder.cpp
  compare/element_results.cpp
  compare/floats.cpp
  compare/overlap.cpp
  compare/plain_kernel.cpp
  compare/simd_kernel.cpp
  compare/simd_screen.cpp
  compare/summary.cpp
  compare/tolerance.cpp
  compare/type_pairing.cpp
  compare/value.cpp
  compare/widen.cpp
  compare/words.cpp
  core/base64.cpp
  core/buffer.cpp
  core/calendar.cpp
  core/chunked_reader.cpp
  core/data_type.cpp
  core/derived_array.cpp
  core/file.cpp
  core/flat_array.cpp
  core/gather.cpp
  core/launcher.cpp
  core/memory_array.cpp
  core/mpi_conflict.cpp
  core/number.cpp
  core/numpy_time.cpp
  core/pictures.cpp
  core/placement.cpp
  core/ranks.cpp
  core/raw_format.cpp
  core/regex.cpp
  core/scratch.cpp
  core/shape.cpp
  core/shared_library.cpp
  core/shuffle.cpp
  core/strided.cpp
  core/text.cpp
  core/tiling.cpp
  core/view.cpp
  diff/attributes.cpp
  diff/axis_names.cpp
  diff/diff.cpp
  diff/entry_stream.cpp
  diff/large_arrays.cpp
  diff/members.cpp
  diff/merge.cpp
  diff/recorded_run.cpp
  diff/renumbered.cpp
  diff/scheduler.cpp
  diff/shared_files.cpp
  diff/shared_fits.cpp
  diff/split_folders.cpp
  diff/text_files.cpp
  diff/tree_fingerprint.cpp
  diff/version.cpp
  diff/walk.cpp
  engine/array_comparison.cpp
  engine/array_reference.cpp
  engine/array_verdict.cpp
  engine/divided_array.cpp
  engine/entries.cpp
  engine/explanation.cpp
  engine/fingerprint_reference.cpp
  engine/fingerprint_verdict.cpp
  engine/fitting.cpp
  engine/ghost_errors.cpp
  engine/heat_map_quota.cpp
  engine/heat_maps.cpp
  engine/kept_pieces.cpp
  engine/line_matcher.cpp
  engine/locations.cpp
  engine/merge_ranks.cpp
  engine/mesh_findings.cpp
  engine/piece.cpp
  engine/piece_findings.cpp
  engine/piece_store.cpp
  engine/shared_factors.cpp
  engine/tally.cpp
  engine/text_comparison.cpp
  engine/value_comparison.cpp
  engine/weak_passes.cpp
  engine/whole_arrays.cpp
  findings/bands.cpp
  findings/batch.cpp
  findings/causes.cpp
  findings/cell_reader.cpp
  findings/cell_sample.cpp
  findings/classifier.cpp
  findings/confinement.cpp
  findings/diagnose.cpp
  findings/evidence.cpp
  findings/gather_evidence.cpp
  findings/lanes.cpp
  findings/limit_advice.cpp
  findings/observations.cpp
  findings/pattern_phrases.cpp
  findings/patterns.cpp
  findings/periods.cpp
  findings/phrases.cpp
  findings/place_causes.cpp
  findings/positions.cpp
  findings/probes.cpp
  findings/rearrangements.cpp
  findings/relations.cpp
  findings/rolled.cpp
  findings/rounding.cpp
  findings/sample.cpp
  findings/symptoms.cpp
  findings/value_causes.cpp
  fingerprint/accumulator.cpp
  fingerprint/builder.cpp
  fingerprint/elements.cpp
  fingerprint/estimate.cpp
  fingerprint/file.cpp
  fingerprint/sums.cpp
  fingerprint/tree.cpp
  fingerprint/vectors.cpp
  fingerprint/words.cpp
  flags/arguments.cpp
  flags/flags.cpp
  flags/report_files.cpp
  formats/adios/adios.cpp
  formats/adios/arrays.cpp
  formats/adios/connection.cpp
  formats/adios/index.cpp
  formats/amrex/amrex.cpp
  formats/amrex/headers.cpp
  formats/amrex/level.cpp
  formats/codecs.cpp
  formats/exodus/elements.cpp
  formats/exodus/exodus.cpp
  formats/exodus/variables.cpp
  formats/folder/folder.cpp
  formats/mesh_source.cpp
  formats/netcdf/classic_layout.cpp
  formats/netcdf/conventions.cpp
  formats/netcdf/dimensions.cpp
  formats/netcdf/netcdf4.cpp
  formats/npy/literal.cpp
  formats/npy/npy.cpp
  formats/npz/archive.cpp
  formats/npz/npz.cpp
  formats/open.cpp
  formats/raw/raw.cpp
  formats/raw/records.cpp
  formats/safetensors/safetensors.cpp
  formats/text/column_type.cpp
  formats/text/columns.cpp
  formats/text/header.cpp
  formats/text/lines.cpp
  formats/text/numbers.cpp
  formats/text/row.cpp
  formats/text/table.cpp
  formats/text/text.cpp
  formats/text/words.cpp
  formats/tree.cpp
  formats/vtk/encodings.cpp
  formats/vtk/legacy.cpp
  formats/vtk/piece.cpp
  formats/vtk/piece_mesh.cpp
  formats/vtk/stored_order.cpp
  formats/vtk/vtk.cpp
  formats/vtk/xml.cpp
  formats/vtk/xml_tree.cpp
  formats/zarr/array.cpp
  formats/zarr/chunk_files.cpp
  formats/zarr/codec_chain.cpp
  formats/zarr/json_values.cpp
  formats/zarr/metadata.cpp
  formats/zarr/zarr.cpp
  golden/check_key.cpp
  golden/golden.cpp
  golden/provenance.cpp
  golden/recorded_step.cpp
  golden/replacing.cpp
  heatmaps/builder.cpp
  heatmaps/element_scorer.cpp
  heatmaps/error_statistics.cpp
  heatmaps/raster_builder.cpp
  mesh/cell_fitter.cpp
  mesh/cell_types.cpp
  mesh/field_array.cpp
  mesh/gathered_field.cpp
  mesh/geometry.cpp
  mesh/match.cpp
  mesh/mesh.cpp
  mesh/regions.cpp
  mesh/sites.cpp
  paged/backing.cpp
  paged/cache.cpp
  paged/device_store.cpp
  paged/distribution.cpp
  paged/file_store.cpp
  paged/frame_memory.cpp
  paged/geometry.cpp
  paged/hit_counters.cpp
  paged/pages.cpp
  paged_data/check.cpp
  paged_data/dataset.cpp
  paged_data/elements.cpp
  process/command_delivery.cpp
  process/direct_delivery.cpp
  process/error_socket.cpp
  process/hooks.cpp
  process/journal.cpp
  process/lifecycle.cpp
  process/outcome.cpp
  process/run_folder.cpp
  process/session.cpp
  process/session_steps.cpp
  process/settings.cpp
  record/accept.cpp
  record/fingerprint_recorder.cpp
  record/golden_copier.cpp
  record/golden_recorder.cpp
  record/golden_writer.cpp
  report/attribute_list.cpp
  report/entry_list.cpp
  report/entry_text.cpp
  report/error_map.cpp
  report/estimates.cpp
  report/field_list.cpp
  report/findings.cpp
  report/fits.cpp
  report/html.cpp
  report/html_data.cpp
  report/html_grid.cpp
  report/html_lists.cpp
  report/html_pictures.cpp
  report/html_series.cpp
  report/json.cpp
  report/junit.cpp
  report/line_wording.cpp
  report/renderer.cpp
  report/run.cpp
  report/scope_table.cpp
  report/scope_text.cpp
  report/scope_wording.cpp
  report/spool.cpp
  report/text.cpp
  report/totals.cpp
  report/wording.cpp
  rules/glob.cpp
  rules/glob_set.cpp
  rules/reading_keys.cpp
  rules/rename_pattern.cpp
  rules/rules.cpp
  rules/rules_file.cpp
  store/attributes.cpp
  store/blocks.cpp
  store/convert.cpp
  store/dataset.cpp
  store/exchange.cpp
  store/group.cpp
  store/new_file.cpp
  store/store_file.cpp
  store/transfer.cpp
  verify/expected_array.cpp
  verify/overwriter.cpp
  verify/paired_checks.cpp
  verify/perturbation.cpp
  verify/replay.cpp
  verify/run_history.cpp
  verify/step_entries.cpp
  verify/verifier.cpp
  ../bindings/cpp/check.cpp
  ../bindings/cpp/scope.cpp
  ../bindings/cpp/strided_array.cpp
)
# Apart, so that no other folder can include libhdf5's headers.
add_library(assay_hdf5_objects OBJECT
  formats/hdf5/attributes.cpp
  formats/hdf5/chunk_index.cpp
  formats/hdf5/chunk_tree.cpp
  formats/hdf5/chunked_array.cpp
  formats/hdf5/container.cpp
  formats/hdf5/dataset.cpp
  formats/hdf5/dataset_header_cache.cpp
  formats/hdf5/editor.cpp
  formats/hdf5/filters.cpp
  formats/hdf5/heap.cpp
  formats/hdf5/library.cpp
  formats/hdf5/library_array.cpp
  formats/hdf5/links.cpp
  formats/hdf5/new_types.cpp
  formats/hdf5/object_header.cpp
  formats/hdf5/plain_transfer.cpp
  formats/hdf5/references.cpp
  formats/hdf5/source.cpp
  formats/hdf5/types.cpp
  formats/hdf5/virtual_array.cpp
  formats/hdf5/virtual_mappings.cpp
)

add_library(assay_internals INTERFACE)
target_include_directories(assay_internals INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(assay_internals INTERFACE cereal::cereal fmt::fmt Threads::Threads)
add_subdirectory(device)
target_link_libraries(assay_hdf5_objects PRIVATE assay_internals assay_hdf5 PkgConfig::codecs assay_format_libraries)
target_link_libraries(assay_objects
  PUBLIC assay_internals
  PRIVATE CLI11::CLI11 hwy::hwy nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus PkgConfig::codecs
    assay_format_libraries ${CMAKE_DL_LIBS}
  INTERFACE assay_hdf5_objects $<TARGET_OBJECTS:assay_hdf5_objects> assay_device_objects $<TARGET_OBJECTS:assay_device_objects>)
set_property(SOURCE diff/version.cpp PROPERTY COMPILE_DEFINITIONS
  ASSAY_VERSION="${PROJECT_VERSION}"
  ASSAY_ADIOS_DESCRIPTION="${adios_description}"
  ASSAY_DEVICE_DESCRIPTION="${device_description}"
  ASSAY_MPI_DESCRIPTION="${mpi_description}"
  ASSAY_FORTRAN_DESCRIPTION="${fortran_description}")

set(page_parts page.css dom.js colours.js plots.js positions.js raster.js maps.js views.js charts.js failure.js table.js grid.js page.js)
list(TRANSFORM page_parts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/report/page/)
set_source_files_properties(report/html.cpp PROPERTIES
  COMPILE_DEFINITIONS ASSAY_PAGE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/report/page" OBJECT_DEPENDS "${page_parts}")

if(netcdf_FOUND)
  target_sources(assay_objects PRIVATE formats/netcdf/classic.cpp)
else()
  target_sources(assay_objects PRIVATE formats/netcdf/no_library.cpp)
endif()

assay_compile_by_folder(assay_objects
  APART compare/simd_kernel.cpp compare/simd_screen.cpp
    compare/widen.cpp compare/words.cpp findings/lanes.cpp fingerprint/vectors.cpp)
assay_compile_by_folder(assay_hdf5_objects)

set(helper_dir ${CMAKE_INSTALL_LIBEXECDIR}/assay)
file(RELATIVE_PATH bin_to_helpers ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/assay)
file(RELATIVE_PATH lib_to_helpers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/assay)
set_property(SOURCE formats/adios/connection.cpp PROPERTY COMPILE_DEFINITIONS
  ASSAY_BIN_TO_HELPERS="${bin_to_helpers}" ASSAY_LIB_TO_HELPERS="${lib_to_helpers}")
if(assay_has_adios)
  add_subdirectory(formats/adios)
endif()

assay_shared_library(assay assay)
target_sources(assay PRIVATE process/on_load.cpp)
target_link_libraries(assay PRIVATE assay_objects)
# Its exit handlers must still be there at exit.
target_link_options(assay PRIVATE LINKER:-z,nodelete)
target_include_directories(assay INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(assay INTERFACE cxx_std_17)

if(assay_has_mpi)
  add_library(assay_mpi_objects OBJECT mpi/mpi_ranks.cpp mpi/use_communicator.cpp)
  target_link_libraries(assay_mpi_objects PUBLIC assay_internals MPI::MPI_C)
  target_compile_definitions(assay_mpi_objects PUBLIC ASSAY_HAS_MPI)
  assay_compile_by_folder(assay_mpi_objects)

  assay_shared_library(assay_mpi mpi)
  target_sources(assay_mpi PRIVATE mpi/on_load.cpp)
  target_link_libraries(assay_mpi PUBLIC assay PRIVATE assay_mpi_objects)
endif()
