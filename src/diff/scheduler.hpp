#pragma once

#include <assay/diff.hpp>
#include <future>
#include <memory>
#include <set>
#include <vector>

#include "blocks/sweep.hpp"
#include "core/ranks.hpp"
#include "diff/gallery.hpp"
#include "rules/rules.hpp"

namespace assay {

/// Shares out the threads and the memory. A large array gets all of them. Small ones are compared in
/// batches, one to a thread, while the caller goes on opening the next.
class Scheduler {
 public:
  /// The options and the report must outlive it. `cores` is the number of threads unless they give one.
  /// `max_pictured` is as for `Gallery`.
  Scheduler(const DiffOptions& options, Report& report, unsigned cores,
            std::uint64_t max_pictured = UINT64_MAX);

  /// Compares the arrays into `report.arrays[entry]`, which must be left alone until `finish` returns.
  /// `files` says which files they keep open meanwhile.
  void submit(Pair<ArrayPtr> arrays, const Policy& policy, std::size_t entry,
              const Pair<std::string_view>& files = {});
  /// Likewise, but at once and with all ranks, each of which must call it. Rank 0 counts the bytes.
  void share(Pair<ArrayPtr> arrays, const Policy& policy, std::size_t entry, const Ranks& ranks);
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
    std::uint64_t bytes_compared = 0;
  };

  void run(Job& job, const Resources& resources, const Ranks& ranks = *single_process()) const;
  void run_on_all_threads(Job& job, const Ranks& ranks);
  void run_on_this_thread(Job& job) const;
  void run_batch();
  void start_batch();
  void collect_batch();
  void put_back(Job& job);

  const DiffOptions& options_;
  Report& report_;
  ThreadPool workers_;
  std::uint64_t buffer_bytes_;
  mutable Gallery gallery_;
  std::vector<Job> waiting_;
  std::set<std::string, std::less<>> waiting_files_;
  /// It and the workers belong to `batch_done_`'s thread while that is valid.
  std::vector<Job> batch_;
  std::future<void> batch_done_;
};

}  // namespace assay
