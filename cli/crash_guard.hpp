#pragma once

#include <functional>
#include <string>
#include <string_view>

// libhdf5 can crash, or loop for ever, on a damaged file. These keep that from ending the program in silence.

namespace assay::cli {

/// From here on a crash or such a loop ends the program with a message that names the file, and exit
/// status 2.
void guard_against_crashes();

/// Names the object in hand for that message.
void note_object(std::string_view name);

/// Runs `work` in a child process, and returns its exit status. If libhdf5 crashes or loops on a file there,
/// `work` starts again in a new child, in which opening that file is an ordinary error. After a crash that
/// cannot be laid to a further file, this process runs `give_up` with the cause.
///
/// The process must have one thread, and no MPI. `work` should write nothing until its end.
[[nodiscard]] int run_isolated(const std::function<int()>& work,
                               const std::function<int(const std::string&)>& give_up);

}  // namespace assay::cli
