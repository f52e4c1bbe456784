#include "calibrate/run_pairs.hpp"

#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "formats/open.hpp"
#include "report/wording.hpp"

namespace assay::calibrate {
namespace {

bool is_resynced(const std::string& run) {
  try {
    return golden::has_attribute(*open_path(InputPath(run).path), golden::kModeAttribute);
  } catch (const Error&) {
    return false;  // Comparing it reports the cause.
  }
}

}  // namespace

RunPairs pair_runs(const std::vector<std::string>& runs) {
  std::vector<std::string> free_runs;
  std::vector<std::string> resynced;
  for (const std::string& run : runs) (is_resynced(run) ? resynced : free_runs).push_back(run);
  RunPairs result{.are_resynced = !resynced.empty()};
  if (result.are_resynced && free_runs.empty())
    fail("{} was kept under resync or replay, so give the golden that it ran against too",
         short_name(resynced[0]));
  if (result.are_resynced && free_runs.size() > 1) {
    fail("{} was kept under resync or replay, and is calibrated against its golden alone; leave out {} or {}",
         short_name(resynced[0]), short_name(free_runs[0]), short_name(free_runs[1]));
  }
  for (const std::string& reference : free_runs) {
    for (const std::string& candidate : result.are_resynced ? resynced : free_runs) {
      if (&reference != &candidate) result.pairs.emplace_back(reference, candidate);
    }
  }
  return result;
}

}  // namespace assay::calibrate
