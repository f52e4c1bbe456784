#include "child.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include "core/fail.hpp"
#include "core/file.hpp"

namespace assay::cli {
namespace {

constexpr std::array kStopSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

std::atomic<pid_t> child = 0;
std::atomic<int> stop_signal = 0;

void pass_on(int signal, siginfo_t* info, void* /*context*/) {
  stop_signal = signal;
  // What the terminal sends has reached the child already.
  if (child > 0 && info->si_code != SI_KERNEL) kill(child, signal);
}

}  // namespace

std::string Ending::text() const {
  return signal != 0 ? fmt::format("the program was ended by signal {} ({})", signal, strsignal(signal))
                     : fmt::format("the program exited with status {}", status);
}

Ending run_child(std::vector<std::string> command, bool output_to_errors) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, there would be no status to wait for.
  std::array<struct sigaction, kStopSignals.size()> before{};
  for (std::size_t i = 0; i < before.size(); ++i) {
    struct sigaction action {};
    action.sa_sigaction = pass_on;
    action.sa_flags = SA_SIGINFO;
    sigaction(kStopSignals[i], nullptr, &before[i]);
    if (before[i].sa_handler != SIG_IGN) sigaction(kStopSignals[i], &action, nullptr);
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output_to_errors) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t started = 0;
  const int failure = posix_spawnp(&started, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) fail("cannot run {}: {}", command[0], std::strerror(failure));
  child = started;
  int status = 0;
  while (waitpid(started, &status, 0) < 0) {
    if (errno != EINTR) fail_with_errno(command[0]);
  }
  child = 0;
  for (std::size_t i = 0; i < before.size(); ++i) sigaction(kStopSignals[i], &before[i], nullptr);
  // A program may answer a request to stop by exiting 0, with its work half done.
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 0,
          WIFSIGNALED(status) ? WTERMSIG(status) : stop_signal.load()};
}

}  // namespace assay::cli
