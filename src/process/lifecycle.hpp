#pragma once

// When a process's one session starts and ends, and what the process should exit with.

#include <unistd.h>

#include <atomic>

#include "process/delivery.hpp"
#include "process/session.hpp"

namespace assay::capture {

/// One thread uses it at a time, except where noted.
class Lifecycle {
 public:
  Lifecycle();

  /// Whether the session belongs to a parent of this process. Any thread may ask.
  [[nodiscard]] bool is_forked() const { return process_ != 0 && process_ != getpid(); }
  /// Whether the run has checks or a golden that only `finish` or `on_exit` would bring to an end.
  [[nodiscard]] bool is_unfinished() {
    return session() != nullptr || (delivery_ && delivery_->holds_output());
  }
  [[nodiscard]] int status() const { return *own_failure_ ? static_cast<int>(Verdict::Error) : status_; }

  /// Collective. Returns whether checks are on.
  bool use_ranks(const std::function<Communicator()>& make_ranks);
  void check(const CheckName& name, const std::function<Call()>& make_call);
  /// Unset if checks are off.
  std::optional<Report> last_check();
  /// Starts it if that is due. Null unless it is running.
  Session* session();
  /// These two fail the run, with a message, unless it is a replay.
  bool replay_next(std::string_view scope);
  std::optional<ArrayInfo> recorded_info(std::string_view path);
  /// Returns whether the program must stop.
  bool step(std::int64_t number);
  /// `failure` says how the program has failed, if it has. Returns the status.
  int finish(bool told_program, const std::string& failure);
  /// The last thing before the process ends. `status` is the program's own, if it is known. Returns the
  /// status to exit with.
  int on_exit(std::optional<int> status);

  /// For what no collective call will report. It needs no lock, and works in a forked child too.
  void fail_by_itself(const std::string& cause);

 private:
  /// `Failed` is finished by an error, after which checks need no further complaint.
  enum class State { Unknown, Off, Running, Finished, Failed };

  void turn_off();
  /// `own` is this rank's environment, and `agreed` that of the ranks together.
  void start(const Environment& own, const Environment& agreed, Communicator ranks);
  Settings prepare(const Environment& own, const Environment& agreed, Communicator ranks);
  void conclude_unused();
  /// Rank 0 delivers the outcome, and all then learn the status.
  void conclude(Outcome outcome, std::unique_ptr<NewFile> output = nullptr);

  std::string start_folder_;
  State state_ = State::Unknown;
  int first_process_ = getpid();
  /// The one that started the session.
  std::atomic<int> process_ = 0;
  /// Empty unless the `assay` command started the program.
  std::string run_folder_;
  Communicator ranks_;
  std::unique_ptr<Delivery> delivery_;
  std::unique_ptr<Session> session_;
  int status_ = 0;
  std::atomic<bool> private_failure_ = false;
  /// Once a session has started, in memory that forked children share.
  std::atomic<bool>* own_failure_ = &private_failure_;
  bool told_of_failure_ = false;
  bool told_program_ = false;
};

}  // namespace assay::capture
