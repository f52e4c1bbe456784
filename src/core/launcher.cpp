#include "core/launcher.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "core/text.hpp"

namespace assay {

const char* launcher_rank_variable() {
  // Open MPI's own, then those of the PMIx and PMI launchers, which include srun and MPICH's.
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (!environment_variable(variable).empty()) return variable;
  }
  return nullptr;
}

bool launched_alone() {
  // Slurm comes last, since one of its tasks may run mpirun. Under PMIx it sets neither of the others.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const std::string_view size = environment_variable(variable); !size.empty()) return size == "1";
  }
  return false;
}

std::string read_proc_entry(std::string_view id, std::string_view what) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", id, what)).rdbuf();
  return text.str();
}

}  // namespace assay
