#include "capture/guest.hpp"

#include <assay/assay.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <iostream>
#include <mutex>

#include "capture/session.hpp"
#include "core/fail.hpp"
#include "core/float_environment.hpp"
#include "core/launcher.hpp"
#include "core/text.hpp"
#include "report/text.hpp"
#include "report/wording.hpp"

int assay_may_be_on = 1;
std::atomic<bool> assay::detail::may_be_on = true;

namespace assay::capture {
namespace {

constexpr int kError = static_cast<int>(Verdict::Error);

/// A signal handler may call exit, or even a check, while its thread is inside Assay.
thread_local bool inside = false;

void tell(const std::string& message) { std::cerr << "assay: " + short_message(message) + '\n'; }

class Guest {
 public:
  /// Never destroyed, since exit handlers use it.
  static Guest& get() {
    static auto* const guest = new Guest();
    return *guest;
  }

  /// Runs `work` alone, with plain arithmetic, and leaves the caller's errno as it was.
  /// It gets null in a forked child or a signal handler, where the session is out of reach.
  template <class Work>
  static void enter(Work work) noexcept {
    const int callers_errno = errno;
    const DefaultFloatEnvironment environment;
    Guest& guest = get();
    const bool in_reach = !inside && !guest.is_forked();
    std::unique_lock lock(guest.mutex_, std::defer_lock);
    if (in_reach) lock.lock();
    const bool was_inside = std::exchange(inside, true);
    try {
      work(in_reach ? &guest : nullptr);
    } catch (const std::exception& error) {
      guest.fail_by_itself(cause_of(error));
    }
    inside = was_inside;
    errno = callers_errno;
  }

  /// Whether the session belongs to a parent of this process.
  [[nodiscard]] bool is_forked() const { return process_ != 0 && process_ != getpid(); }
  [[nodiscard]] bool has_output() const { return output_ != nullptr; }

  /// Null unless it is running.
  Session* session() {
    if (state_ == State::Unknown) start(Environment::read(start_folder_), alone());
    return state_ == State::Running ? session_.get() : nullptr;
  }

  void check(const CheckName& name, const std::function<Call()>& make_call) {
    if (Session* running = session()) return running->check(name, make_call);
    if (state_ == State::Finished)
      fail_by_itself(fmt::format("\"{}\" was checked after the run was finished", name.text()));
  }

  bool use_ranks(const std::function<Communicator()>& make_ranks) {
    Communicator ranks;
    try {
      ranks = make_ranks();
    } catch (const Error&) {
      if (environment_variable("ASSAY_MODE").empty()) return false;
      throw;
    }
    const Environment environment = Environment::read(start_folder_).agreed(*ranks);
    if (environment.mode.empty()) {
      if (state_ == State::Unknown) turn_off();
      return false;
    }
    if (greatest(*ranks, state_ == State::Unknown || state_ == State::Off ? 0 : 1) > 0)
      fail("use_communicator must be called once, before any check or step");
    start(environment, std::move(ranks));
    return true;
  }

  /// Returns whether the program must stop.
  bool step(std::int64_t number) {
    Session* running = session();
    if (running == nullptr || running->step(number)) return false;
    const bool stopped = running->stopped();
    finish(/*told_program=*/stopped, "");
    return stopped;
  }

  int finish(bool told_program, const std::string& failure) {
    if (Session* running = session()) {
      Outcome outcome = running->finish(failure);
      outcome.told_program = told_program || told_of_failure_;
      output_ = running->take_output();
      conclude(std::move(outcome));
    }
    return status();
  }

  std::optional<Report> last_check() {
    Session* running = session();
    if (state_ == State::Off) return std::nullopt;
    Report report =
        running != nullptr ? running->last_check() : Report{.errors = {"the array was not compared"}};
    told_of_failure_ = told_of_failure_ || !report.same();
    return report;
  }
  [[nodiscard]] int status() const { return *own_failure_ ? kError : status_; }

  /// The last thing before the process ends. Returns the status to exit with.
  int last_words(int status) {
    if (state_ == State::Unknown && status == 0 && getpid() == first_process_) conclude_unused();
    if (state_ == State::Running && ranks_->size() == 1) {
      const bool as_told = told_of_failure_ && status == static_cast<int>(Verdict::Different);
      finish(/*told_program=*/false,
             status == 0 || as_told ? "" : fmt::format("the program exited with status {}", status));
    }
    // Other ranks cannot be waited for: this one may be all that is leaving.
    if (state_ == State::Running) fail_by_itself("the program ended without MPI_Finalize or assay::finish");
    if (output_ && status == 0 && this->status() == 0) {
      publish();
      tell(written_);
    } else if (output_) {
      tell(fmt::format("error: the program failed, so {} was not recorded", settings_->output));
    }
    output_.reset();
    session_.reset();
    // Under `assay`, the status stays the program's own, to tell its failures from a verdict.
    return status != 0 || (!environment_.run_folder.empty() && !*own_failure_) ? status : this->status();
  }

  /// For what no collective call will report. It needs no lock, and works in a forked child too.
  void fail_by_itself(const std::string& cause) {
    if (own_failure_->exchange(true)) return;
    tell("error: " + cause);
    // The outcome may have been sent already, and a script may hide the exit status.
    if (access(environment_.run_folder.c_str(), W_OK) == 0)
      OutcomeFile(environment_.run_folder).write({{.errors = {cause}}});
  }

 private:
  /// `Failed` is finished by an error, after which checks need no further complaint.
  enum class State { Unknown, Off, Running, Finished, Failed };

  Guest() {
    std::error_code ignored;
    start_folder_ = std::filesystem::current_path(ignored);
  }

  static void set_may_be_on(bool value) {
    detail::may_be_on = value;
    __atomic_store_n(&assay_may_be_on, value ? 1 : 0, __ATOMIC_RELAXED);
  }

  void turn_off() {
    state_ = State::Off;
    set_may_be_on(false);
  }

  void start(const Environment& environment, Communicator ranks) {
    if (environment.mode.empty()) return turn_off();
    set_may_be_on(true);
    try {
      prepare(environment, std::move(ranks));
      session_ = std::make_unique<Session>(
          *settings_, environment.pending.empty() ? settings_->output : environment.pending, ranks_);
    } catch (const std::exception& error) {
      return conclude({{.errors = {cause_of(error)}}});
    }
  }

  void prepare(const Environment& environment, Communicator ranks) {
    state_ = State::Running;
    process_ = getpid();
    environment_ = environment;
    ranks_ = std::move(ranks);
    together(*ranks_, [&] {
      void* shared =
          mmap(nullptr, sizeof private_failure_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
      if (shared == MAP_FAILED) throw std::bad_alloc();
      own_failure_ = new (shared) std::atomic<bool>(private_failure_.load());
      if (ranks_->is_root() && !environment.run_folder.empty()) outcome_file_.emplace(environment.run_folder);
      settings_.emplace(environment);
      if (!ranks_->is_root() || outcome_file_) return;
      std::vector inputs{settings_->golden};
      if (const std::string& rules = settings_->flags.options.rules_file; !rules.empty())
        inputs.push_back(rules);
      reports_.emplace(settings_->flags.reports, inputs);
    });
  }

  /// Under `assay`, which may have started a script of many programs, the lack of any outcome says it all.
  /// So does rank 0 for the other ranks of a launcher.
  void conclude_unused() {
    const Environment environment = Environment::read(start_folder_);
    const char* rank = launcher_rank_variable();
    if (environment.mode.empty() || !environment.run_folder.empty() ||
        (rank != nullptr && environment_variable(rank) != "0"))
      return;
    try {
      prepare(environment, alone());
      fail("the program made no check");
    } catch (const std::exception& error) {
      conclude({{.errors = {cause_of(error)}}});
    }
  }

  /// Rank 0 delivers the outcome, and all then learn the status.
  void conclude(Outcome outcome) {
    Report& report = outcome.report;
    session_.reset();
    if (greatest(*ranks_, *own_failure_ ? 1 : 0) > 0)
      report.errors.emplace_back("the program misused Assay, as told above");
    if (!report.errors.empty()) report.verdict = Verdict::Error;
    state_ = report.errors.empty() || outcome.told_program ? State::Finished : State::Failed;
    try {
      if (ranks_->is_root()) deliver(outcome);
    } catch (const std::exception& error) {
      fail_by_itself(cause_of(error));
      report.verdict = Verdict::Error;
    }
    status_ = static_cast<int>(greatest(*ranks_, ranks_->is_root() ? report.exit_status() : 0));
  }

  void deliver(Outcome& outcome) {
    const bool verifying = settings_ && settings_->verifying;
    if (output_) written_ = outcome.written_text(verifying, settings_->output);
    if (!outcome.report.errors.empty()) output_.reset();
    // A golden waits for the program to succeed, unless `assay` is there to see to that.
    if (output_ && (outcome_file_ || verifying)) publish();
    if (outcome_file_) return outcome_file_->write(outcome);
    if (verifying && reports_) {
      reports_->write(outcome.report, std::cerr);
      std::cout.flush();
      if (!written_.empty() && !settings_->flags.reports.quiet) tell(written_);
    } else {
      write_diagnostics(std::cerr, outcome.report, {}, /*with_entries=*/false);
    }
  }

  void publish() {
    const std::unique_ptr<NewFile> output = std::move(output_);
    if (output->is_contested())
      fail_in(settings_->output, "another process records it too; ranks must call use_communicator");
    output->publish(/*sync=*/true);
  }

  std::mutex mutex_;
  std::string start_folder_;
  State state_ = State::Unknown;
  int first_process_ = getpid();
  /// The one that started the session.
  std::atomic<int> process_ = 0;
  Environment environment_;
  Communicator ranks_;
  std::optional<Settings> settings_;
  std::optional<OutcomeFile> outcome_file_;
  std::optional<ReportFiles> reports_;
  std::unique_ptr<Session> session_;
  std::unique_ptr<NewFile> output_;
  std::string written_;
  int status_ = 0;
  std::atomic<bool> private_failure_ = false;
  /// Once a session has started, in memory that forked children share.
  std::atomic<bool>* own_failure_ = &private_failure_;
  bool told_of_failure_ = false;
};

}  // namespace

void check(const CheckName& name, const std::function<Call()>& make_call) noexcept {
  Guest::enter([&](Guest* guest) {
    if (guest != nullptr) return guest->check(name, make_call);
    Guest::get().fail_by_itself("a forked process or a signal handler cannot make checks");
  });
}

void watch_process() {
  static_cast<void>(Guest::get());
  on_exit(
      [](int given, void* /*argument*/) {
        const int status = given & 0xff;  // All that the parent will see.
        int wanted = status != 0 ? status : kError;
        if (inside) Guest::get().fail_by_itself("the program exited in the middle of a check");
        Guest::enter([&](Guest* guest) {
          wanted = guest != nullptr ? guest->last_words(status) : Guest::get().is_forked() ? status : wanted;
        });
        // glibc lets a handler call exit: the remaining handlers run, and buffers are flushed, unlike with
        // _exit.
        if (wanted != status) std::exit(wanted);
      },
      nullptr);
  // Its status is not known here, so it cannot count as a success.
  std::at_quick_exit([] {
    int status = 0;
    Guest::enter([&](Guest* guest) {
      if (guest == nullptr) return;
      if (guest->session() != nullptr || guest->has_output())
        guest->fail_by_itself("the program left by quick_exit");
      status = guest->last_words(0);
    });
    if (status != 0) _exit(status);
  });
}

bool use_ranks(const std::function<Communicator()>& make_ranks) noexcept {
  bool on = false;
  Guest::enter([&](Guest* guest) { on = guest != nullptr && guest->use_ranks(make_ranks); });
  return on;
}

void finish_unasked() noexcept {
  Guest::enter([](Guest* guest) {
    if (guest != nullptr) guest->finish(/*told_program=*/false, "");
  });
}

}  // namespace assay::capture

namespace assay::detail {

using capture::Guest;

void step(std::int64_t number) noexcept {
  int stop_with = 0;
  Guest::enter([&](Guest* guest) {
    if (guest != nullptr && guest->step(number)) stop_with = guest->status();
  });
  if (stop_with != 0) std::exit(stop_with);
}

int finish() noexcept {
  int status = capture::kError;
  Guest::enter(
      [&](Guest* guest) { status = guest != nullptr ? guest->finish(/*told_program=*/true, "") : 0; });
  return status;
}

ASSAY_API std::optional<Report> last_check() {
  std::optional<Report> report = Report{.errors = {"the array was not compared"}};
  Guest::enter([&](Guest* guest) {
    if (guest != nullptr) report = guest->last_check();
  });
  return report;
}

void check(const CheckName& name, const void* data, std::size_t count, ElementType type, const Axes& shape,
           const Layout* layout, const Limits& limits, const DeviceAccess& access) noexcept {
  capture::check(name, [&] {
    if (layout == nullptr && shape.empty() && count == kUnknownCount)
      fail("its pointer has an empty shape; for one number, check the number itself");
    return capture::Call{data,
                         count,
                         data_type_of(type),
                         layout != nullptr ? *layout : Layout{.global = shape},
                         layout == nullptr,
                         limits,
                         0,
                         access};
  });
}

void check(const CheckName& name, const View& view, const Limits& limits, Stream stream) noexcept {
  capture::check(name, [&] {
    return capture::Call{view.data(),
                         kUnknownCount,
                         data_type_of(view.type()),
                         {.global = view.shape(), .strides = view.strides()},
                         true,
                         limits,
                         0,
                         view.access().on(stream)};
  });
}

}  // namespace assay::detail
