#include "launch.hpp"

#include <unistd.h>

#include <array>
#include <fstream>
#include <sstream>

#include "core/fail.hpp"
#include "core/text.hpp"

#ifdef ASSAY_HAS_MPI
#include <assay/mpi.hpp>
#endif

namespace assay::cli {
namespace {

/// Open MPI's own, then those of the PMIx and PMI launchers, which include srun and MPICH's.
constexpr std::array kRankVariables{"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
constexpr std::array kSizeVariables{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"};

/// Null if none is set.
const char* rank_variable() {
  for (const char* variable : kRankVariables) {
    if (!environment_variable(variable).empty()) return variable;
  }
  return nullptr;
}

std::string about_process(int id, const char* what) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", id, what)).rdbuf();
  return text.str();
}

int parent_of(int id) {
  const std::string status = about_process(id, "stat");
  std::istringstream after_name(status.substr(status.rfind(')') + 1));
  char state = 0;
  int parent = 0;
  after_name >> state >> parent;
  return parent;
}

/// A script or MPI program that runs this command passes the launcher's variables on, though the other ranks
/// may never join. So the processes between must be mere wrappers, such as `time`, that end in its arguments.
bool launcher_started_this(const std::string& variable, const std::string& arguments) {
  const std::string setting = '\0' + variable + '=';
  for (int id = getppid(); id > 1 && ('\0' + about_process(id, "environ")).find(setting) != std::string::npos;
       id = parent_of(id)) {
    if (!about_process(id, "cmdline").ends_with(arguments)) return false;
  }
  return true;
}

bool has_company(const std::string& arguments) {
  const std::string_view wish = environment_variable("ASSAY_MPI");
  if (wish == "on" || wish == "off") return wish == "on";
  if (!wish.empty()) fail(R"(ASSAY_MPI must be "on" or "off", not "{}")", wish);
  for (const char* variable : kSizeVariables) {
    if (environment_variable(variable) == "1") return false;
  }
  return is_under_launcher() && launcher_started_this(rank_variable(), arguments);
}

}  // namespace

bool is_under_launcher() { return rank_variable() != nullptr; }

Launch::Launch(std::span<char*> arguments, bool shares_work) {
  std::string command;
  for (const char* argument : arguments) command += argument + std::string(1, '\0');
  if (!shares_work || !has_company(command)) return;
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
  if (!all_agree(*ranks_, job)) ranks_ = alone();
}

int Launch::finish(int status) {
  // A launcher kills the other ranks as soon as one exits with a failure.
  status = static_cast<int>(greatest(*ranks_, ranks_->is_root() ? status : 0));
  ranks_ = alone();
#ifdef ASSAY_HAS_MPI
  if (initialised_) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
  }
#endif
  return status;
}

}  // namespace assay::cli
