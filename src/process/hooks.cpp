#include "process/hooks.hpp"

#include <unistd.h>

#include <cerrno>
#include <mutex>

#include "core/fail.hpp"
#include "core/float_environment.hpp"
#include "core/mpi_conflict.hpp"
#include "core/text.hpp"
#include "process/lifecycle.hpp"

namespace assay::capture {
namespace {

constexpr int kError = static_cast<int>(Verdict::Error);

/// A signal handler may call exit, or even a check, while its thread is inside Assay.
thread_local bool inside = false;

struct ProcessState {
  std::mutex mutex;
  Lifecycle lifecycle;
};

/// Never destroyed, since exit handlers use it.
ProcessState& process_state() {
  static auto* const state = new ProcessState();
  return *state;
}

Lifecycle& lifecycle() { return process_state().lifecycle; }

/// Runs `work` alone, with plain arithmetic, and leaves the caller's errno as it was.
/// It gets null in a forked child or a signal handler, where the session is out of reach.
template <class Work>
void enter(Work work) noexcept {
  const int callers_errno = errno;
  const DefaultFloatEnvironment environment;
  Lifecycle& run = lifecycle();
  const bool in_reach = !inside && !run.is_forked();
  std::unique_lock lock(process_state().mutex, std::defer_lock);
  if (in_reach) lock.lock();
  const bool was_inside = std::exchange(inside, true);
  try {
    work(in_reach ? &run : nullptr);
  } catch (const std::exception& error) {
    run.fail_by_itself(cause_of(error));
  }
  inside = was_inside;
  errno = callers_errno;
}

}  // namespace

void check(const CheckName& name, const std::function<Call()>& make_call) noexcept {
  enter([&](Lifecycle* run) {
    if (run != nullptr) return run->check(name, make_call);
    lifecycle().fail_by_itself("a forked process or a signal handler cannot make checks");
  });
}

int step(std::int64_t number) noexcept {
  int stop_with = 0;
  enter([&](Lifecycle* run) {
    if (run != nullptr && run->step(number)) stop_with = run->status();
  });
  return stop_with;
}

void scope_begin(const CheckName& name) noexcept {
  enter([&](Lifecycle* run) {
    if (Session* session = run != nullptr ? run->session() : nullptr) session->scope_begin(name);
  });
}

std::string linked_scope_begin(const CheckName& name, const ScopeLinks& links) noexcept {
  std::string path;
  enter([&](Lifecycle* run) {
    Session* session = run != nullptr ? run->session() : nullptr;
    if (session == nullptr) return;
    session->scope_begin(name, links);
    path = session->current_scope();
  });
  return path;
}

void scope_end() noexcept {
  enter([](Lifecycle* run) {
    if (Session* session = run != nullptr ? run->session() : nullptr) session->scope_end();
  });
}

bool overwrites() noexcept {
  bool writes = false;
  enter([&](Lifecycle* run) {
    if (const Session* session = run != nullptr ? run->session() : nullptr) writes = session->overwrites();
  });
  return writes;
}

bool replay_next(std::string_view path) noexcept {
  bool has_call = false;
  enter([&](Lifecycle* run) {
    if (run == nullptr) fail("a forked process or a signal handler cannot replay");
    has_call = run->replay_next(path);
  });
  return has_call;
}

std::optional<ArrayInfo> recorded_info(std::string_view path) noexcept {
  std::optional<ArrayInfo> info;
  enter([&](Lifecycle* run) {
    if (run == nullptr) fail("a forked process or a signal handler cannot replay");
    info = run->recorded_info(path);
  });
  return info;
}

void fail_run(const std::string& cause) noexcept {
  enter([&](Lifecycle* run) {
    // Asking starts the session, which gives the failure a way to the `assay` that started the program.
    if (run != nullptr) static_cast<void>(run->is_unfinished());
    lifecycle().fail_by_itself(cause);
  });
}

void watch_process() {
  static_cast<void>(lifecycle());
  on_exit(
      [](int given, void* /*argument*/) {
        const int status = given & 0xff;  // All that the parent will see.
        int wanted = status != 0 ? status : kError;
        if (inside) lifecycle().fail_by_itself("the program exited in the middle of a check");
        enter([&](Lifecycle* run) {
          wanted = run != nullptr ? run->on_exit(status) : lifecycle().is_forked() ? status : wanted;
        });
        // glibc lets a handler call exit: the remaining handlers run, and buffers are flushed, unlike with
        // _exit.
        if (wanted != status) std::exit(wanted);
      },
      nullptr);
  // Its status is not known here, so it cannot count as a success.
  std::at_quick_exit([] {
    int status = 0;
    enter([&](Lifecycle* run) {
      if (run == nullptr) return;
      if (run->is_unfinished()) run->fail_by_itself("the program left by quick_exit");
      status = run->on_exit(std::nullopt);
    });
    if (status != 0) _exit(status);
  });
}

void refuse_another_mpi(const void* own) {
  const std::optional<MpiConflict> conflict = find_mpi_conflict(own);
  if (!conflict) return;
  if (!conflict->assays_comes_first && environment_variable("ASSAY_MODE").empty()) return;
  lifecycle().fail_by_itself(conflict->message);
  _exit(kError);
}

bool use_ranks(const std::function<Communicator()>& make_ranks) noexcept {
  bool on = false;
  enter([&](Lifecycle* run) { on = run != nullptr && run->use_ranks(make_ranks); });
  return on;
}

void finish_unasked() noexcept {
  enter([](Lifecycle* run) {
    if (run != nullptr) run->finish(/*told_program=*/false, "");
  });
}

}  // namespace assay::capture

namespace assay::detail {

using capture::enter;
using capture::Lifecycle;

void step(std::int64_t number) noexcept {
  if (const int status = capture::step(number); status != 0) std::exit(status);
}

int finish() noexcept {
  int status = capture::kError;
  enter([&](Lifecycle* run) { status = run != nullptr ? run->finish(/*told_program=*/true, "") : 0; });
  return status;
}

ASSAY_API std::optional<Report> last_check() {
  std::optional<Report> report = Report{.errors = {"the array was not compared"}};
  enter([&](Lifecycle* run) {
    if (run != nullptr) report = run->last_check();
  });
  return report;
}

}  // namespace assay::detail
