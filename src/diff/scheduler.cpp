#include "diff/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "engine/whole_arrays.hpp"

namespace assay {
namespace {

constexpr unsigned kMaxThreads = 1024;
constexpr std::size_t kMaxWaiting = 128;
/// Waiting arrays keep their files open, each of which costs libhdf5 about a MiB.
constexpr std::size_t kMaxWaitingFiles = 8;

/// Kept back from the budget for the program itself, its libraries and their caches.
constexpr std::uint64_t kProgramBytes = 40 << 20;

/// Whether comparing it costs less than handing it to another thread.
bool is_tiny(const Array& array) {
  constexpr std::uint64_t kTinyBytes = 16 << 10;
  const ArrayInfo& info = array.info();
  return info.chunk.empty() && info.count() * info.type.size <= kTinyBytes;
}

unsigned thread_count(unsigned wanted, unsigned cores) {
  if (wanted > kMaxThreads) fail("{} threads are more than the limit of {}", wanted, kMaxThreads);
  return wanted == 0 ? cores : wanted;
}

}  // namespace

Scheduler::Scheduler(EngineOptions options, Report& report, unsigned cores)
    : options_(std::move(options)),
      report_(report),
      workers_(thread_count(options_.threads, cores)),
      buffer_bytes_(options_.memory_bytes - std::min(options_.memory_bytes / 4 * 3, kProgramBytes)),
      heat_maps_(options_) {}

void Scheduler::submit(Pair<ArrayPtr> arrays, const Policy& policy, std::size_t entry,
                       const Pair<std::string_view>& files, ArrayPtr previous) {
  const bool tiny = is_tiny(*arrays[0]) && is_tiny(*arrays[1]);
  const bool small = !tiny && suits_one_thread({arrays[0].get(), arrays[1].get()}, workers_.count(),
                                               buffer_bytes_ / workers_.count());
  Job job{std::move(arrays),  policy, entry, std::exchange(report_.arrays[entry], {}), jobs_made_++,
          std::move(previous)};
  if (tiny) {
    run_on_this_thread(job);
    return put_back(job);
  }
  if (small) {
    waiting_.push_back(std::move(job));
    for (const std::string_view file : files) {
      if (!waiting_files_.contains(file)) waiting_files_.emplace(file);
    }
    if (waiting_.size() == kMaxWaiting || waiting_files_.size() >= kMaxWaitingFiles) start_batch();
    return;
  }
  run_on_all_threads(job, *single_process());
}

void Scheduler::share(Pair<ArrayPtr> arrays, const Policy& policy, std::size_t entry, const Ranks& ranks,
                      ArrayPtr previous) {
  Job job{std::move(arrays),  policy, entry, std::exchange(report_.arrays[entry], {}), jobs_made_++,
          std::move(previous)};
  run_on_all_threads(job, ranks);
}

void Scheduler::run_on_all_threads(Job& job, const Ranks& ranks) {
  collect_batch();
  Resources resources{workers_, buffer_bytes_};
  if (options_.on_progress) {
    resources.on_progress = [&](double fraction) {
      options_.on_progress({job.result.name, job.entry, fraction});
    };
  }
  run(job, resources, ranks);
  if (!ranks.is_root()) job.bytes_compared = 0;
  put_back(job);
}

void Scheduler::finish() {
  collect_batch();
  batch_.swap(waiting_);
  run_batch();
  collect_batch();
}

void Scheduler::run(Job& job, const Resources& resources, const Ranks& ranks) const {
  const Context context{resources, ranks, options_.explain, heat_maps_.size() > 0 ? &heat_maps_ : nullptr};
  job.bytes_compared = compare_arrays(
      {job.arrays[0].get(), job.arrays[1].get()}, job.policy, context, job.result, {job.number},
      [&job](findings::FailureContext& failure) { failure.previous = job.previous; });
  if (!options_.explain) job.result.hints.clear();
  // libhdf5 has cached the chunks of variable-length data, and prepared arrays hold a copy of themselves.
  if (job.arrays[0]->info().type.has_pointers() ||
      needs_preparing({job.arrays[0].get(), job.arrays[1].get()}))
    job.arrays = {};
}

void Scheduler::run_on_this_thread(Job& job) const {
  ThreadPool caller_only(1);
  run(job, {caller_only, buffer_bytes_ / workers_.count()});
}

void Scheduler::run_batch() {
  if (batch_.size() == 1) return run(batch_[0], {workers_, buffer_bytes_});

  workers_.run(batch_.size(), workers_.count(),
               [this](std::uint64_t i, unsigned /*worker*/) { run_on_this_thread(batch_[i]); });
}

void Scheduler::start_batch() {
  collect_batch();
  batch_.swap(waiting_);
  waiting_files_.clear();
  // Where no thread may or can be started, the batch runs when it is collected.
  const std::launch launch =
      workers_.count() == 1 ? std::launch::deferred : std::launch::async | std::launch::deferred;
  batch_done_ = std::async(launch, &Scheduler::run_batch, this);
}

void Scheduler::collect_batch() {
  if (batch_done_.valid()) batch_done_.get();
  for (Job& job : batch_) put_back(job);
  batch_.clear();
}

void Scheduler::put_back(Job& job) {
  report_.arrays[job.entry] = std::move(job.result);
  report_.bytes_compared += std::min(job.bytes_compared, UINT64_MAX - report_.bytes_compared);
}

}  // namespace assay
