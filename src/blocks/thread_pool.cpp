#include "blocks/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <exception>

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

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  round_started_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::run(std::uint64_t tasks, unsigned max_workers,
                     const std::function<void(std::uint64_t, unsigned)>& work) {
  const auto workers = static_cast<unsigned>(std::min<std::uint64_t>(tasks, std::min(count_, max_workers)));
  if (workers <= 1) {
    for (std::uint64_t task = 0; task < tasks; ++task) work(task, 0);
    return;
  }
  while (threads_.size() + 1 < workers) {
    const SignalsBlocked inherited;
    threads_.emplace_back(&ThreadPool::serve, this, static_cast<unsigned>(threads_.size() + 1), round_);
  }

  std::atomic<std::uint64_t> next = 0;
  std::atomic<std::uint64_t> first_failed = tasks;
  std::exception_ptr failure;
  std::unique_lock lock(mutex_);
  job_ = [&](unsigned worker) {
    for (std::uint64_t task = next++; task < first_failed; task = next++) {
      try {
        work(task, worker);
      } catch (...) {
        const std::lock_guard failure_lock(mutex_);
        if (task > first_failed) return;
        first_failed = task;
        failure = std::current_exception();
      }
    }
  };
  ++round_;
  round_workers_ = workers;
  busy_ = workers - 1;
  lock.unlock();
  round_started_.notify_all();
  job_(0);
  lock.lock();
  round_ended_.wait(lock, [this] { return busy_ == 0; });
  if (failure) std::rethrow_exception(failure);
}

void ThreadPool::serve(unsigned worker, std::uint64_t seen_round) {
  std::unique_lock lock(mutex_);
  for (;;) {
    round_started_.wait(lock, [&] { return closing_ || round_ != seen_round; });
    if (closing_) return;
    seen_round = round_;
    if (worker >= round_workers_) continue;
    lock.unlock();
    job_(worker);
    lock.lock();
    if (--busy_ == 0) round_ended_.notify_one();
  }
}

}  // namespace assay
