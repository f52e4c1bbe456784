#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace assay {

/// A pool of threads, started when first needed. The caller is worker 0. One thread drives it at a time.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned count) : count_(count) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] unsigned count() const { return count_; }

  /// Calls `work(task, worker)` for each task on the first `max_workers` workers, and waits for them.
  /// If tasks throw, the lowest one's exception comes out, whatever the timing; later tasks may not run.
  void run(std::uint64_t tasks, unsigned max_workers,
           const std::function<void(std::uint64_t, unsigned)>& work);

 private:
  void serve(unsigned worker, std::uint64_t seen_round);

  unsigned count_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable round_started_;
  std::condition_variable round_ended_;
  std::function<void(unsigned)> job_;
  std::uint64_t round_ = 0;
  unsigned round_workers_ = 0;
  unsigned busy_ = 0;
  bool closing_ = false;
};

}  // namespace assay
