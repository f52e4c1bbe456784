#pragma once

#include <assay/diff.hpp>
#include <memory>
#include <vector>

#include "blocks/sweep.hpp"
#include "rules/rules.hpp"

namespace assay {

/// Shares out the threads and the memory: all of them to a large array, or a part each to many small ones.
class Scheduler {
 public:
  /// Both arguments must outlive it.
  Scheduler(const DiffOptions& options, Report& report);

  /// Compares the arrays into `report.arrays[entry]`, now or by the end of `finish`.
  void submit(Pair<std::unique_ptr<Array>> arrays, const Policy& policy, std::size_t entry);
  void finish();

 private:
  struct Job {
    Pair<std::unique_ptr<Array>> arrays;
    Policy policy;
    std::size_t entry;
    std::uint64_t bytes_compared = 0;
  };

  void run(Job& job, const Resources& resources);
  void account_for(const Job& job);

  const DiffOptions& options_;
  Report& report_;
  Workers workers_;
  std::uint64_t buffer_bytes_;
  std::vector<Job> waiting_;
};

}  // namespace assay
