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
  return environment_variable("OMPI_COMM_WORLD_SIZE") == "1" || environment_variable("PMI_SIZE") == "1";
}

std::string read_proc_entry(std::string_view id, std::string_view what) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", id, what)).rdbuf();
  return text.str();
}

}  // namespace assay
