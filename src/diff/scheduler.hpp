#pragma once

// Decides which threads compare each pair of arrays that a walk meets, and with how much memory.

#include <future>
#include <memory>
#include <set>
#include <vector>

#include "blocks/sweep.hpp"
#include "core/ranks.hpp"
#include "engine/heat_map_quota.hpp"
#include "rules/rules.hpp"

namespace assay {

/// A large array gets all the threads. Small ones are compared in
/// batches, one to a thread, while the caller goes on opening the next.
class Scheduler {
 public:
  /// The report must outlive it. `cores` is the number of threads unless the options give one.
  Scheduler(EngineOptions options, Report& report, unsigned cores);

  /// Compares the arrays into `report.arrays[entry]`, which must be left alone until `finish` returns.
  /// `files` says which files they keep open meanwhile. `previous` is as in `FailureContext`.
  void submit(Pair<ArrayPtr> arrays, const Policy& policy, std::size_t entry,
              const Pair<std::string_view>& files = {}, ArrayPtr previous = nullptr);
  /// Likewise, but at once and with all ranks, each of which must call it. Rank 0 counts the bytes.
  void share(Pair<ArrayPtr> arrays, const Policy& policy, std::size_t entry, const Ranks& ranks,
             ArrayPtr previous = nullptr);
  void finish();

  /// All the threads and memory, for the caller's own use while nothing is submitted.
  [[nodiscard]] Resources resources() { return {workers_, buffer_bytes_}; }

 private:
  struct Job {
    Pair<ArrayPtr> arrays;
    Policy policy;
    std::size_t entry;
    /// Taken out of the report, whose entries move as it grows.
    ArrayReport result;
    /// Counts the jobs, whose entries may be passed on and their places used again.
    std::uint64_t number;
    ArrayPtr previous;
    std::uint64_t bytes_compared = 0;
  };

  void run(Job& job, const Resources& resources, const Ranks& ranks = *single_process()) const;
  void run_on_all_threads(Job& job, const Ranks& ranks);
  void run_on_this_thread(Job& job) const;
  void run_batch();
  void start_batch();
  void collect_batch();
  void put_back(Job& job);

  EngineOptions options_;
  Report& report_;
  ThreadPool workers_;
  std::uint64_t buffer_bytes_;
  mutable HeatMapQuota heat_maps_;
  std::uint64_t jobs_made_ = 0;
  std::vector<Job> waiting_;
  std::set<std::string, std::less<>> waiting_files_;
  /// It and the workers belong to `batch_done_`'s thread while that is valid.
  std::vector<Job> batch_;
  std::future<void> batch_done_;
};

}  // namespace assay
