#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/file.hpp"
#include "core/source.hpp"

/// HDF5 as the rest of Assay sees it. No libhdf5 type leaves this folder.
namespace assay::hdf5 {

/// By the signature, at the start or after a user block.
[[nodiscard]] bool recognises(const File& file);

/// The root group.
[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<const File>& file);

/// Two marks of netCDF-4: a group that keeps its links' order, and a dataset whose first axis has no limit.
[[nodiscard]] bool tracks_creation_order(Source& group);
[[nodiscard]] bool is_unlimited(Source& dataset);

/// Runs `work` under the lock for libhdf5, for another library that may call it. Errors name `path`.
void with_library(const std::string& path, const std::function<void()>& work);

/// Whether libhdf5 was built for MPI.
[[nodiscard]] bool is_parallel();

/// Changes when the program shuts libhdf5 down, after which what was opened earlier fails.
[[nodiscard]] std::uint64_t shutdowns();

/// Such as "1.10.8, serial".
[[nodiscard]] std::string library_description();

/// The names of the filters that decode in parallel and need no plug-in.
[[nodiscard]] std::string built_in_filters();

/// The path of the file that libhdf5 is working on, or null. Safe in a signal handler.
[[nodiscard]] const char* file_in_use();

/// If a libhdf5 call that should take a moment is running, the processor time that its thread has used since
/// this was first asked during it; otherwise 0. Waiting for a disk does not count. Safe in a signal handler.
[[nodiscard]] std::int64_t seconds_in_short_call();

/// From here on, opening this path throws `cause` and never reaches libhdf5, which has crashed or looped on
/// it.
void mark_as_harmful(const std::string& path, const std::string& cause);

/// For programs that use libhdf5 only through Assay, and close what they write. Skips restoring its error
/// printing after each call, and its clean-up at exit, which is noisy after a damaged file. Call it first of
/// all.
void claim_library();

}  // namespace assay::hdf5
