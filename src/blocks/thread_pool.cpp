#include "blocks/thread_pool.hpp"

#include <algorithm>
#include <csignal>
#include <exception>
#include <optional>
#include <utility>

namespace assay {

namespace {

/// Threads that start in its scope leave signals to the program's own, but for those that they cause.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF}) sigdelset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

struct ThreadPool::Job {
  Job(std::uint64_t tasks, unsigned workers, Work work)
      : work(std::move(work)), workers(workers), end(tasks) {}

  const Work work;
  const unsigned workers;
  std::atomic<std::uint64_t> next = 0;
  /// The number of tasks, or the lowest that has failed. Tasks are taken in order, so all below it still run.
  std::atomic<std::uint64_t> end;
  /// The pool's lock guards the rest.
  unsigned joined = 0;
  unsigned running = 0;
  std::exception_ptr failure;
  /// Only for a job that nobody waits for in `run`.
  std::optional<std::promise<void>> result;
};

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  job_added_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  for (const std::shared_ptr<Job>& job : open_jobs_) job->result->set_value();
}

void ThreadPool::run(std::uint64_t tasks, unsigned max_workers, const Work& work) {
  const auto workers = static_cast<unsigned>(std::min<std::uint64_t>(tasks, std::min(count_, max_workers)));
  if (workers <= 1) {
    for (std::uint64_t task = 0; task < tasks; ++task) work(task, 0);
    return;
  }
  const auto job = std::make_shared<Job>(tasks, workers, std::cref(work));
  job->joined = job->running = 1;
  std::unique_lock lock(mutex_);
  enqueue(job);
  lock.unlock();
  take_tasks(*job, 0);
  lock.lock();
  leave(job);
  job_ended_.wait(lock, [&] { return job->running == 0; });
  if (job->failure) std::rethrow_exception(std::exchange(job->failure, nullptr));
}

std::future<void> ThreadPool::start(std::uint64_t tasks, Work work) {
  const auto workers = static_cast<unsigned>(std::min<std::uint64_t>(tasks, count_));
  const auto job = std::make_shared<Job>(tasks, workers, std::move(work));
  std::future<void> result = job->result.emplace().get_future();
  const std::scoped_lock lock(mutex_);
  if (tasks == 0) {
    job->result->set_value();
  } else {
    enqueue(job);
  }
  return result;
}

void ThreadPool::enqueue(const std::shared_ptr<Job>& job) {
  const unsigned wanted = std::min(count_, busy_threads_ + job->workers - job->joined);
  while (!closing_ && threads_.size() < wanted) {
    const SignalsBlocked inherited;
    threads_.emplace_back(&ThreadPool::serve, this);
  }
  open_jobs_.push_back(job);
  job_added_.notify_all();
}

void ThreadPool::leave(const std::shared_ptr<Job>& job) {
  // A worker leaves only when no task is left to take, so no other need join.
  std::erase(open_jobs_, job);
  if (--job->running > 0) return;
  if (!job->result) return job_ended_.notify_all();
  if (!job->failure) return job->result->set_value();
  job->result->set_exception(std::exchange(job->failure, nullptr));
}

void ThreadPool::take_tasks(Job& job, unsigned worker) {
  for (std::uint64_t task = job.next++; task < job.end && !closing_; task = job.next++) {
    std::exception_ptr failure;
    try {
      job.work(task, worker);
      continue;
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    if (task > job.end) return;
    job.end = task;
    job.failure = std::move(failure);
  }
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    job_added_.wait(lock, [&] { return closing_ || !open_jobs_.empty(); });
    if (closing_) return;
    const std::shared_ptr<Job> job = open_jobs_.front();
    const unsigned worker = job->joined++;
    if (job->joined == job->workers) open_jobs_.pop_front();
    ++job->running;
    ++busy_threads_;
    lock.unlock();
    take_tasks(*job, worker);
    lock.lock();
    --busy_threads_;
    leave(job);
  }
}

}  // namespace assay
