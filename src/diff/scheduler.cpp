#include "diff/scheduler.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "diff/array_diff.hpp"

namespace assay {
namespace {

constexpr unsigned kMaxThreads = 1024;
/// Waiting arrays keep their files open.
constexpr std::size_t kMaxWaiting = 64;
/// Kept back from the budget for the program itself, its libraries and their caches.
constexpr std::uint64_t kProgramBytes = 40 << 20;

unsigned thread_count(unsigned wanted) {
  if (wanted > kMaxThreads) fail("{} threads are more than the limit of {}", wanted, kMaxThreads);
  return wanted == 0 ? available_cores() : wanted;
}

}  // namespace

Scheduler::Scheduler(const DiffOptions& options, Report& report)
    : options_(options),
      report_(report),
      workers_(thread_count(options.threads)),
      buffer_bytes_(options.memory_bytes - std::min(options.memory_bytes / 4 * 3, kProgramBytes)) {}

void Scheduler::submit(Pair<std::unique_ptr<Array>> arrays, const Policy& policy, std::size_t entry) {
  Job job{std::move(arrays), policy, entry};
  if (suits_one_thread({job.arrays[0].get(), job.arrays[1].get()}, workers_.count(),
                       buffer_bytes_ / workers_.count())) {
    waiting_.push_back(std::move(job));
    if (waiting_.size() == kMaxWaiting) finish();
    return;
  }
  Resources resources{workers_, buffer_bytes_};
  if (options_.on_progress) {
    resources.on_progress = [&](double fraction) {
      options_.on_progress({report_.arrays[entry].name, entry, fraction});
    };
  }
  run(job, resources);
  account_for(job);
}

void Scheduler::finish() {
  if (waiting_.size() == 1) {
    run(waiting_[0], {workers_, buffer_bytes_});
  } else {
    workers_.run(waiting_.size(), workers_.count(), [this](std::uint64_t i, unsigned /*worker*/) {
      Workers caller_only(1);
      run(waiting_[i], {caller_only, buffer_bytes_ / workers_.count()});
    });
  }
  for (const Job& job : waiting_) account_for(job);
  waiting_.clear();
}

void Scheduler::run(Job& job, const Resources& resources) {
  ArrayReport& entry = report_.arrays[job.entry];
  job.bytes_compared =
      compare_arrays({job.arrays[0].get(), job.arrays[1].get()}, job.policy, resources, entry);
  if (!options_.explain) entry.hints.clear();
  if (job.arrays[0]->info().type.has_pointers()) job.arrays = {};  // libhdf5 has cached their chunks.
}

void Scheduler::account_for(const Job& job) {
  report_.bytes_compared += std::min(job.bytes_compared, UINT64_MAX - report_.bytes_compared);
}

}  // namespace assay
