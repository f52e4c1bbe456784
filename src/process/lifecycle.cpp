#include "process/lifecycle.hpp"

#include <assay/assay.h>
#include <sys/mman.h>

#include <filesystem>

#include "core/fail.hpp"
#include "core/launcher.hpp"
#include "core/text.hpp"
#include "core/wire.hpp"
#include "process/error_socket.hpp"
#include "process/journal.hpp"

int assay_may_be_on = 1;
std::atomic<bool> assay::detail::may_be_on = true;

namespace assay::capture {
namespace {

void set_may_be_on(bool value) {
  detail::may_be_on = value;
  __atomic_store_n(&assay_may_be_on, value ? 1 : 0, __ATOMIC_RELAXED);
}

/// Whether no launcher has given this process a rank other than 0.
bool is_first_rank() {
  const char* rank = launcher_rank_variable();
  return rank == nullptr || environment_variable(rank) == "0";
}

}  // namespace

Lifecycle::Lifecycle() {
  std::error_code ignored;
  start_folder_ = std::filesystem::current_path(ignored);
  const Environment environment = Environment::read(start_folder_);
  if (environment.mode.empty()) return;
  run_folder_ = environment.run_folder;
  if (environment.mode != "record" && run_folder_.empty() && is_first_rank())
    remove_earlier_results(environment);
}

bool Lifecycle::use_ranks(const std::function<Communicator()>& make_ranks) {
  Communicator ranks;
  try {
    ranks = make_ranks();
  } catch (const Error&) {
    if (environment_variable("ASSAY_MODE").empty()) return false;
    throw;
  }
  const Environment own = Environment::read(start_folder_);
  const Environment environment = own.agreed(*ranks);
  if (environment.mode.empty()) {
    if (state_ == State::Unknown) turn_off();
    return false;
  }
  if (allreduce_max(*ranks, state_ == State::Unknown || state_ == State::Off ? 0 : 1) > 0)
    fail("use_communicator must be called once, before any check or step");
  start(own, environment, std::move(ranks));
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

bool Lifecycle::replay_next(std::string_view scope) {
  Session* running = session();
  if (state_ == State::Off) fail_by_itself(outside_replay_text("replay_next"));
  if (state_ == State::Finished) fail_by_itself("replay_next was called after the run was finished");
  if (running == nullptr) return false;
  const bool has_call = running->replay_next(scope);
  if (running->failed()) finish(/*told_program=*/false, "");
  return has_call;
}

std::optional<ArrayInfo> Lifecycle::recorded_info(std::string_view path) {
  if (const Session* running = session()) return running->recorded_info(path);
  if (state_ == State::Off) fail_by_itself(outside_replay_text("recorded_shape or recorded_type"));
  if (state_ == State::Finished)
    fail_by_itself("a recorded shape or type was asked for after the run was finished");
  return std::nullopt;
}

int Lifecycle::finish(bool told_program, const std::string& failure) {
  if (Session* running = session()) {
    Outcome outcome = running->finish(failure);
    outcome.told_program = told_program || told_of_failure_;
    conclude(std::move(outcome), running->take_output());
  }
  return status();
}

int Lifecycle::on_exit(std::optional<int> status) {
  const int given = status.value_or(0);
  if (state_ == State::Unknown && given == 0 && getpid() == first_process_) conclude_unused();
  if (state_ == State::Running && ranks_->size() == 1) {
    const bool as_told = told_of_failure_ && given == static_cast<int>(Verdict::Different);
    finish(/*told_program=*/false,
           given == 0 || as_told ? "" : fmt::format("the program exited with status {}", given));
  }
  // Other ranks cannot be waited for: this one may be all that is leaving.
  if (state_ == State::Running) fail_by_itself("the program ended without MPI_Finalize or assay::finish");
  session_.reset();
  const int wanted = delivery_ ? delivery_->on_exit({status, this->status(), told_program_}) : given;
  return wanted == 0 && *own_failure_ ? static_cast<int>(Verdict::Error) : wanted;
}

void Lifecycle::fail_by_itself(const std::string& cause) {
  if (own_failure_->exchange(true)) return;
  tell("error: " + cause);
  // The outcome may have been sent already, and a script may hide the exit status.
  if (!run_folder_.empty() && !post_error(run_folder_, cause)) send_to_error_socket(run_folder_, cause);
}

Session* Lifecycle::session() {
  if (state_ == State::Unknown) {
    const Environment environment = Environment::read(start_folder_);
    start(environment, environment, single_process());
  }
  return state_ == State::Running ? session_.get() : nullptr;
}

void Lifecycle::turn_off() {
  state_ = State::Off;
  set_may_be_on(false);
}

void Lifecycle::start(const Environment& own, const Environment& agreed, Communicator ranks) {
  if (agreed.mode.empty()) return turn_off();
  set_may_be_on(true);
  try {
    const Settings settings = prepare(own, agreed, std::move(ranks));
    session_ = std::make_unique<Session>(settings, ranks_, *delivery_);
  } catch (const std::exception& error) {
    return conclude({{.errors = {cause_of(error)}}});
  }
}

Settings Lifecycle::prepare(const Environment& own, const Environment& agreed, Communicator ranks) {
  state_ = State::Running;
  process_ = getpid();
  run_folder_ = agreed.run_folder;
  ranks_ = std::move(ranks);
  const bool is_supervised = !run_folder_.empty();
  if (!is_supervised) delivery_ = direct_delivery(nullptr, ranks_);
  run_and_share_error(*ranks_, [&] {
    void* shared =
        mmap(nullptr, sizeof private_failure_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) throw std::bad_alloc();
    own_failure_ = new (shared) std::atomic<bool>(private_failure_.load());
  });
  Environment ruling = agreed;
  if (is_supervised) {
    std::unique_ptr<Delivery> delivery = delivery_to_command(run_folder_, ranks_);
    ruling = Environment::from_bytes(
        from_root(*ranks_, [&] { return read_command_settings(run_folder_).bytes(); }));
    delivery_ = std::move(delivery);
  }
  std::optional<Settings> settings;
  run_and_share_error(*ranks_, [&] {
    settings.emplace(ruling);
    own.check_agrees_with(ruling, is_supervised ? "the `assay` command" : "a lower rank");
  });
  if (!is_supervised) delivery_ = direct_delivery(&settings.value(), ranks_);
  return std::move(settings).value();
}

// Under `assay`, which may have started a script of many programs, the lack of any journal says it all.
// So does rank 0 for the other ranks of a launcher.
void Lifecycle::conclude_unused() {
  const Environment environment = Environment::read(start_folder_);
  if (environment.mode.empty() || !environment.run_folder.empty() || !is_first_rank()) return;
  try {
    prepare(environment, environment, single_process());
    fail("the program made no check");
  } catch (const std::exception& error) {
    conclude({{.errors = {cause_of(error)}}});
  }
}

void Lifecycle::conclude(Outcome outcome, std::unique_ptr<NewFile> output) {
  Report& report = outcome.report;
  session_.reset();
  told_program_ = allreduce_max(*ranks_, outcome.told_program ? 1 : 0) > 0;
  outcome.told_program = told_program_;
  if (allreduce_max(*ranks_, *own_failure_ ? 1 : 0) > 0)
    report.errors.emplace_back("the program misused Assay, as told above");
  if (!report.errors.empty()) report.verdict = Verdict::Error;
  state_ = report.errors.empty() || told_program_ ? State::Finished : State::Failed;
  try {
    run_and_share_error(*ranks_, [&] {
      if (!delivery_) throw Error(report.errors.at(0));
      if (ranks_->is_root()) delivery_->deliver(outcome, std::move(output));
    });
    delivery_->after_delivery();
  } catch (const std::exception& error) {
    if (ranks_->is_root()) fail_by_itself(cause_of(error));
    report.verdict = Verdict::Error;
  }
  status_ = static_cast<int>(allreduce_max(*ranks_, ranks_->is_root() ? report.exit_status() : 0));
}

}  // namespace assay::capture
