// Nothing can catch SIGKILL, so a monitor process stands between `assay` and the command. It adopts the
// command's orphans, and when `assay` dies or is told to stop, it ends every process below itself.

#include "child.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <sstream>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/launcher.hpp"

namespace assay::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::array kStopSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
/// Batch systems send these as warnings, which a program may survive.
constexpr std::array kWarningSignals{SIGUSR1, SIGUSR2};
/// Slurm kills a job 30 s after asking it to stop, and the report must be written before that.
constexpr std::chrono::seconds kTimeToStop{15};
/// For a launcher to end its ranks on other machines.
constexpr std::chrono::seconds kTimeToCleanUp{2};

/// In memory that the three processes share.
struct ChildState {
  pid_t process = 0;
  int exec_error = 0;
  bool has_ended = false;
  int wait_status = 0;
  int stop_signal = 0;
};

bool is_stop(int signal) {
  return std::find(kStopSignals.begin(), kStopSignals.end(), signal) != kStopSignals.end();
}

/// Returns the signal, or -1 once the time is up.
int next_signal(const sigset_t& signals, std::chrono::milliseconds wait, siginfo_t& info) {
  const timespec timeout{wait.count() / 1000, wait.count() % 1000 * 1'000'000};
  return sigtimedwait(&signals, &info, &timeout);
}

/// The numbers among the names in a folder of /proc.
std::vector<int> numbers_in(const char* folder) {
  std::vector<int> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    int number = 0;
    if (std::istringstream(entry->path().filename()) >> number) numbers.push_back(number);
  }
  return numbers;
}

std::vector<pid_t> descendants() {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t process : numbers_in("/proc")) {
    const std::string status = read_proc_entry(std::to_string(process), "stat");
    char state = 0;
    pid_t parent = 0;
    if (std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parent)
      children.emplace(parent, process);
  }
  std::vector<pid_t> found{getpid()};
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto [first, last] = children.equal_range(found[i]);
    for (auto child = first; child != last; ++child) found.push_back(child->second);
  }
  found.erase(found.begin());
  return found;
}

bool has_checks(pid_t process) {
  const std::string libraries = read_proc_entry(std::to_string(process), "maps");
  return libraries.find("/libassay") != std::string::npos ||
         libraries.find("/assay/_engine") != std::string::npos;
}

class Monitor {
 public:
  Monitor(ChildState& state, const sigset_t& signals, pid_t parent)
      : state_(state), signals_(signals), parent_(parent) {}

  void run() {
    std::optional<Clock::time_point> deadline;
    while (getppid() == parent_ && !(deadline && Clock::now() > *deadline)) {
      const bool has_children = reap();
      if (state_.has_ended && (state_.stop_signal != 0 || !has_children || !any_has_checks())) break;
      siginfo_t info{};
      const int signal = next_signal(signals_, std::chrono::milliseconds(state_.has_ended ? 50 : 1000), info);
      if (signal <= 0 || signal == SIGCHLD) continue;
      // What the terminal, or a kill of the whole group, sends has reached the command already.
      if (info.si_code == SI_USER && info.si_pid == parent_ && !state_.has_ended)
        kill(state_.process, signal);
      if (!is_stop(signal) || deadline) continue;
      state_.stop_signal = signal;
      deadline = Clock::now() + kTimeToStop;
    }
    if (getppid() != parent_ || state_.stop_signal != 0) end_all();
  }

 private:
  /// Returns whether any child is left.
  bool reap() {
    for (int status = 0;;) {
      const pid_t process = waitpid(-1, &status, WNOHANG);
      if (process <= 0) return process == 0;
      if (process != state_.process) continue;
      state_.wait_status = status;
      state_.has_ended = true;
    }
  }

  static bool any_has_checks() {
    const std::vector<pid_t> all = descendants();
    return std::any_of(all.begin(), all.end(), has_checks);
  }

  void end_all() {
    for (const pid_t process : descendants()) kill(process, SIGTERM);
    const Clock::time_point start = Clock::now();
    while (reap() && Clock::now() < start + 3 * kTimeToCleanUp) {
      if (Clock::now() > start + kTimeToCleanUp) {
        for (const pid_t process : descendants()) kill(process, SIGKILL);
      }
      siginfo_t info{};
      next_signal(signals_, std::chrono::milliseconds(20), info);
    }
  }

  ChildState& state_;
  const sigset_t& signals_;
  pid_t parent_;
};

/// Runs in the monitor's process, which has every signal blocked. `mask` is the one for the command.
[[noreturn]] void start_and_monitor(const std::vector<char*>& arguments, bool output_to_errors,
                                    const sigset_t& signals, const sigset_t& mask, pid_t parent,
                                    ChildState& state) {
  prctl(PR_SET_PDEATHSIG, SIGCHLD);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t process = fork();
  if (process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (output_to_errors) dup2(STDERR_FILENO, STDOUT_FILENO);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    execvp(arguments[0], arguments.data());
  }
  if (process <= 0) {
    state.exec_error = errno;
    _exit(127);
  }
  state.process = process;
  // The locks must go with `assay`, so that the next run need not wait for this process.
  for (const int descriptor : numbers_in("/proc/self/fd")) close(descriptor);
  Monitor(state, signals, parent).run();
  _exit(0);
}

}  // namespace

std::string Ending::text() const {
  return signal != 0 ? fmt::format("the program was ended by signal {} ({})", signal, strsignal(signal))
                     : fmt::format("the program exited with status {}", status);
}

Ending run_child(std::vector<std::string> command, bool output_to_errors,
                 const std::function<void()>& each_minute) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  void* memory = mmap(nullptr, sizeof(ChildState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<ChildState> state(new (memory) ChildState(),
                                          [](ChildState* shared) { munmap(shared, sizeof *shared); });

  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, there would be no status to wait for.
  sigset_t signals;
  sigemptyset(&signals);
  const auto listen_for = [&](int signal) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  };
  listen_for(SIGCHLD);
  std::for_each(kStopSignals.begin(), kStopSignals.end(), listen_for);
  std::for_each(kWarningSignals.begin(), kWarningSignals.end(), listen_for);
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &signals, &mask);

  const pid_t parent = getpid();
  const pid_t monitor = fork();
  if (monitor < 0) fail_with_errno(command[0]);
  if (monitor == 0) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, nullptr);
    start_and_monitor(arguments, output_to_errors, signals, mask, parent, *state);
  }
  int stop_signal = 0;
  for (int status = 0; waitpid(monitor, &status, WNOHANG) == 0;) {
    siginfo_t info{};
    const int signal = next_signal(signals, std::chrono::minutes(1), info);
    if (signal < 0) each_minute();
    if (signal < 0 || signal == SIGCHLD) continue;
    if (is_stop(signal)) stop_signal = signal;
    if (info.si_code != SI_KERNEL) kill(monitor, signal);
  }
  if (state->exec_error != 0) fail("cannot run {}: {}", command[0], std::strerror(state->exec_error));
  const int status = state->wait_status;
  // A program may answer a request to stop by exiting 0, with its work half done.
  if (stop_signal == 0) stop_signal = state->stop_signal;
  if (stop_signal == 0 && (!state->has_ended || WIFSIGNALED(status)))
    stop_signal = state->has_ended ? WTERMSIG(status) : SIGKILL;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 0, stop_signal, state->process};
}

}  // namespace assay::cli
