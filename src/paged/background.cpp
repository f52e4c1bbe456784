#include "paged/background.hpp"

#include <algorithm>

namespace assay::paged {
namespace {

constexpr std::size_t kThreads = 4;

}  // namespace

struct Background::Job {
  std::size_t count = 0;
  std::function<void(std::size_t)> work;
  std::size_t next = 0;
  std::size_t running = 0;
  std::exception_ptr error;
  std::promise<void> result;

  void finish_if_done() {
    if (next < count || running > 0) return;
    if (!error) return result.set_value();
    result.set_exception(std::move(error));
  }
};

Background::~Background() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  for (const std::shared_ptr<Job>& job : jobs_) job->result.set_value();
}

std::future<void> Background::run(std::size_t count, std::function<void(std::size_t)> work) {
  const auto job = std::make_shared<Job>();
  job->count = count;
  job->work = std::move(work);
  std::future<void> result = job->result.get_future();
  job->finish_if_done();
  if (count == 0) return result;
  const std::scoped_lock lock(mutex_);
  while (threads_.size() < kThreads) threads_.emplace_back([this] { serve(); });
  jobs_.push_back(job);
  changed_.notify_all();
  return result;
}

void Background::run_and_wait(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::exception_ptr first_error;
  run(count, [&](std::size_t number) {
    std::exception_ptr error;
    try {
      return work(number);
    } catch (...) {
      error = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    if (!first_error) first_error = std::move(error);
  }).get();
  if (first_error) std::rethrow_exception(first_error);
}

void Background::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    const std::shared_ptr<Job> job = jobs_.front();
    const std::size_t number = job->next++;
    if (job->next == job->count) jobs_.pop_front();
    ++job->running;
    lock.unlock();
    std::exception_ptr error;
    try {
      job->work(number);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    --job->running;
    if (error && !job->error) {
      job->error = std::move(error);
      job->next = job->count;
      std::erase(jobs_, job);
    }
    job->finish_if_done();
  }
}

}  // namespace assay::paged
