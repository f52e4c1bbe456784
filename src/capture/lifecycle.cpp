#include "capture/lifecycle.hpp"

#include <assay/assay.h>
#include <sys/mman.h>

#include <filesystem>

#include "core/fail.hpp"
#include "core/launcher.hpp"
#include "core/text.hpp"

int assay_may_be_on = 1;
std::atomic<bool> assay::detail::may_be_on = true;

namespace assay::capture {
namespace {

void set_may_be_on(bool value) {
  detail::may_be_on = value;
  __atomic_store_n(&assay_may_be_on, value ? 1 : 0, __ATOMIC_RELAXED);
}

}  // namespace

Lifecycle::Lifecycle() {
  std::error_code ignored;
  start_folder_ = std::filesystem::current_path(ignored);
}

bool Lifecycle::use_ranks(const std::function<Communicator()>& make_ranks) {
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
  if (allreduce_max(*ranks, state_ == State::Unknown || state_ == State::Off ? 0 : 1) > 0)
    fail("use_communicator must be called once, before any check or step");
  start(environment, std::move(ranks));
  return true;
}

void Lifecycle::check(const CheckName& name, const std::function<Call()>& make_call) {
  if (Session* running = session()) return running->check(name, make_call);
  if (state_ == State::Finished)
    fail_by_itself(fmt::format("\"{}\" was checked after the run was finished", name.text()));
}

std::optional<Report> Lifecycle::last_check() {
  Session* running = session();
  if (state_ == State::Off) return std::nullopt;
  Report report =
      running != nullptr ? running->last_check() : Report{.errors = {"the array was not compared"}};
  told_of_failure_ = told_of_failure_ || !report.same();
  return report;
}

bool Lifecycle::step(std::int64_t number) {
  Session* running = session();
  if (running == nullptr || running->step(number)) return false;
  const bool stopped = running->stopped();
  finish(/*told_program=*/stopped, "");
  return stopped;
}

int Lifecycle::finish(bool told_program, const std::string& failure) {
  if (Session* running = session()) {
    Outcome outcome = running->finish(failure);
    outcome.told_program = told_program || told_of_failure_;
    delivery_.hold(running->take_output());
    conclude(std::move(outcome));
  }
  return status();
}

int Lifecycle::last_words(int status) {
  if (state_ == State::Unknown && status == 0 && getpid() == first_process_) conclude_unused();
  if (state_ == State::Running && ranks_->size() == 1) {
    const bool as_told = told_of_failure_ && status == static_cast<int>(Verdict::Different);
    finish(/*told_program=*/false,
           status == 0 || as_told ? "" : fmt::format("the program exited with status {}", status));
  }
  // Other ranks cannot be waited for: this one may be all that is leaving.
  if (state_ == State::Running) fail_by_itself("the program ended without MPI_Finalize or assay::finish");
  delivery_.release(/*program_succeeded=*/status == 0 && this->status() == 0);
  session_.reset();
  // Under `assay`, the status stays the program's own, to tell its failures from a verdict.
  return status != 0 || (!environment_.run_folder.empty() && !*own_failure_) ? status : this->status();
}

void Lifecycle::fail_by_itself(const std::string& cause) {
  if (own_failure_->exchange(true)) return;
  tell("error: " + cause);
  // The outcome may have been sent already, and a script may hide the exit status.
  if (access(environment_.run_folder.c_str(), W_OK) != 0) return;
  try {
    OutcomeFile(environment_.run_folder).write({{.errors = {cause}}});
  } catch (const std::exception& error) {
    tell(std::string("error: ") + cause_of(error));
  }
}

Session* Lifecycle::session() {
  if (state_ == State::Unknown) start(Environment::read(start_folder_), single_process());
  return state_ == State::Running ? session_.get() : nullptr;
}

void Lifecycle::turn_off() {
  state_ = State::Off;
  set_may_be_on(false);
}

void Lifecycle::start(const Environment& environment, Communicator ranks) {
  if (environment.mode.empty()) return turn_off();
  set_may_be_on(true);
  try {
    const Settings settings = prepare(environment, std::move(ranks));
    session_ = std::make_unique<Session>(
        settings, environment.pending.empty() ? settings.output : environment.pending, ranks_);
  } catch (const std::exception& error) {
    return conclude({{.errors = {cause_of(error)}}});
  }
}

Settings Lifecycle::prepare(const Environment& environment, Communicator ranks) {
  state_ = State::Running;
  process_ = getpid();
  environment_ = environment;
  ranks_ = std::move(ranks);
  std::optional<Settings> settings;
  run_and_share_error(*ranks_, [&] {
    void* shared =
        mmap(nullptr, sizeof private_failure_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) throw std::bad_alloc();
    own_failure_ = new (shared) std::atomic<bool>(private_failure_.load());
    if (ranks_->is_root() && !environment.run_folder.empty())
      delivery_.send_to_supervisor(environment.run_folder);
    settings.emplace(environment);
    if (ranks_->is_root()) delivery_.prepare(*settings);
  });
  return std::move(settings).value();
}

// Under `assay`, which may have started a script of many programs, the lack of any outcome says it all.
// So does rank 0 for the other ranks of a launcher.
void Lifecycle::conclude_unused() {
  const Environment environment = Environment::read(start_folder_);
  const char* rank = launcher_rank_variable();
  if (environment.mode.empty() || !environment.run_folder.empty() ||
      (rank != nullptr && environment_variable(rank) != "0"))
    return;
  try {
    prepare(environment, single_process());
    fail("the program made no check");
  } catch (const std::exception& error) {
    conclude({{.errors = {cause_of(error)}}});
  }
}

void Lifecycle::conclude(Outcome outcome) {
  Report& report = outcome.report;
  session_.reset();
  if (allreduce_max(*ranks_, *own_failure_ ? 1 : 0) > 0)
    report.errors.emplace_back("the program misused Assay, as told above");
  if (!report.errors.empty()) report.verdict = Verdict::Error;
  state_ = report.errors.empty() || outcome.told_program ? State::Finished : State::Failed;
  try {
    if (ranks_->is_root()) delivery_.deliver(outcome);
  } catch (const std::exception& error) {
    fail_by_itself(cause_of(error));
    report.verdict = Verdict::Error;
  }
  status_ = static_cast<int>(allreduce_max(*ranks_, ranks_->is_root() ? report.exit_status() : 0));
}

}  // namespace assay::capture
