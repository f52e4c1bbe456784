#pragma once

// The library's one kind of thread pool. A job is a number of tasks, which threads take in order. Its caller
// either helps and waits (`run`), or goes on with other work (`start`).

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace assay {

/// Threads are started when they are first needed. Any thread may give the pool a job, and so may a task.
/// If tasks throw, the job ends with the lowest one's exception, whatever the timing; later tasks may not
/// run.
class ThreadPool {
 public:
  /// `worker` is below the job's number of workers, and no two of its tasks that run at once have the same.
  using Work = std::function<void(std::uint64_t task, unsigned worker)>;

  /// `count` is the most workers that a job can have.
  explicit ThreadPool(unsigned count) : count_(count) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  /// Waits for the tasks that are running. The others are dropped, and count as done.
  ~ThreadPool();

  [[nodiscard]] unsigned count() const { return count_; }

  /// Runs the tasks on at most `max_workers` workers, and waits for them. The caller is worker 0, so the job
  /// ends even if all the pool's threads are busy.
  void run(std::uint64_t tasks, unsigned max_workers, const Work& work);

  /// Runs the tasks on the pool's threads alone. The result is ready once none is running, and may be
  /// dropped.
  std::future<void> start(std::uint64_t tasks, Work work);

 private:
  struct Job;

  /// These two need the lock.
  void enqueue(const std::shared_ptr<Job>& job);
  void leave(const std::shared_ptr<Job>& job);

  void take_tasks(Job& job, unsigned worker);
  void serve();

  unsigned count_;
  std::mutex mutex_;
  std::condition_variable job_added_;
  std::condition_variable job_ended_;
  /// Those that have room for another worker, oldest first.
  std::deque<std::shared_ptr<Job>> open_jobs_;
  std::vector<std::thread> threads_;
  unsigned busy_threads_ = 0;
  std::atomic<bool> closing_ = false;
};

}  // namespace assay
