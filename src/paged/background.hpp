#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace assay::paged {

/// A few threads, started when they are first needed, that keep several transfers in flight.
class Background {
 public:
  Background() = default;
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  /// Work that has not begun is dropped, and counts as done.
  ~Background();

  /// Calls `work` with each number below `count`. The first error ends the job, and goes to the result once
  /// no call is running.
  std::future<void> run(std::size_t count, std::function<void(std::size_t)> work);
  /// Tries every number, whatever fails, and then throws the first error.
  void run_and_wait(std::size_t count, const std::function<void(std::size_t)>& work);

 private:
  struct Job;

  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  /// Each has numbers left to give out.
  std::deque<std::shared_ptr<Job>> jobs_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace assay::paged
