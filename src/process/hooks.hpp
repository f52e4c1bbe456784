#pragma once

#include <assay/communicator.hpp>
#include <assay/export.hpp>

#include "checks/call.hpp"

// Where a program's calls enter the library, from any language. They reach the process's one session one at a
// time, and nothing here throws.
namespace assay::capture {

struct ScopeLinks;

/// `make_call` runs only if checks are on, and may throw.
void check(const CheckName& name, const std::function<Call()>& make_call) noexcept;

/// Returns the status that the program must now exit with, or 0 if it may go on.
[[nodiscard]] int step(std::int64_t number) noexcept;

void scope_begin(const CheckName& name) noexcept;
/// Returns the path of the call, for the links of later ones.
[[nodiscard]] std::string linked_scope_begin(const CheckName& name, const ScopeLinks& links) noexcept;
void scope_end() noexcept;
/// Whether inputs and outputs may be written in this run.
[[nodiscard]] bool overwrites() noexcept;
/// Bindings call this even when checks are off, since the program must then fail with a message.
[[nodiscard]] bool replay_next(std::string_view path) noexcept;
/// A recorded array, with its axes as files have them. Unset if the run has been failed with a message.
[[nodiscard]] std::optional<ArrayInfo> recorded_info(std::string_view path) noexcept;

/// For a binding that could not make a call: the run fails, whatever the program does next.
void fail_run(const std::string& cause) noexcept;

/// For the shared library to call as it loads, so that its exit handler runs after all of the program's.
void watch_process();

/// For a shared library of Assay's to call as it loads, with an address in it. If the program has another MPI
/// than that library, it ends the process with a message, or does nothing where no harm can come of it.
ASSAY_API void refuse_another_mpi(const void* own);

/// These two are for the MPI library. The first is collective, and says whether checks are on.
ASSAY_API bool use_ranks(const std::function<Communicator()>& make_ranks) noexcept;
ASSAY_API void finish_unasked() noexcept;

}  // namespace assay::capture
