#include "launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "core/fail.hpp"
#include "core/launcher.hpp"
#include "core/text.hpp"

#ifdef ASSAY_HAS_MPI
#include <assay/mpi.hpp>
#endif

namespace assay::cli {
namespace {

/// Programs that run their command exactly once.
constexpr std::array<std::string_view, 6> kWrappers{"time", "timeout", "perf", "strace", "ltrace", "gdb"};

/// A script or MPI program that runs this command passes the launcher's variables on, though the other ranks
/// may never join. So only wrappers may stand between the launcher and this process.
bool launcher_started_this(const std::string& variable) {
  const std::string setting = '\0' + variable + '=';
  for (std::string id = std::to_string(getppid());
       ('\0' + read_proc_entry(id, "environ")).find(setting) != std::string::npos;) {
    std::istringstream status(read_proc_entry(id, "stat"));
    std::string name;
    char state = 0;
    status >> id >> name >> state >> id;
    if (name.size() < 2 ||
        std::find(kWrappers.begin(), kWrappers.end(), name.substr(1, name.size() - 2)) == kWrappers.end())
      return false;
  }
  return true;
}

}  // namespace

bool is_one_of_many() {
  const std::string_view wish = environment_variable("ASSAY_MPI");
  if (wish == "on" || wish == "off") return wish == "on";
  if (!wish.empty()) fail(R"(ASSAY_MPI must be "on" or "off", not "{}")", wish);
  const char* variable = launcher_rank_variable();
  return variable != nullptr && !launched_alone() && launcher_started_this(variable);
}

Launch::Launch(std::span<char*> arguments, bool shares_work) {
  std::string command;
  for (const char* argument : arguments) command += argument + std::string(1, '\0');
  if (!shares_work || !is_one_of_many()) return;
#ifdef ASSAY_HAS_MPI
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  initialised_ = true;
  ranks_ = communicator(MPI_COMM_WORLD);
  part_unless_same(command);
#else
  lacks_mpi_ = true;
#endif
}

void Launch::part_unless_same(std::string_view job) {
  if (!all_agree(*ranks_, job)) ranks_ = single_process();
}

int Launch::finish(int status) {
  // A launcher kills the other ranks as soon as one exits with a failure.
  status = static_cast<int>(allreduce_max(*ranks_, ranks_->is_root() ? status : 0));
  ranks_ = single_process();
#ifdef ASSAY_HAS_MPI
  if (initialised_) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
  }
#endif
  return status;
}

}  // namespace assay::cli
