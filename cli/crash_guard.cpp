#include "crash_guard.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstring>
#include <iostream>
#include <set>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "formats/hdf5/hdf5.hpp"

namespace assay::cli {
namespace {

/// Seconds of processor time after which one short libhdf5 call counts as an endless loop.
constexpr int kStuckSeconds = 5;

std::array<std::atomic<char>, 256> object_name;
std::array<char, 64 << 10> signal_stack;

/// Builds a line with nothing but what a signal handler may call.
class Line {
 public:
  template <class Letter>
  Line& operator<<(const Letter* text) {
    for (; *text != '\0' && size_ + 1 < text_.size(); ++text) {
      const char letter = *text;
      text_[size_++] = letter >= ' ' && letter <= '~' ? letter : '?';
    }
    return *this;
  }

  [[nodiscard]] const char* text() const { return text_.data(); }

  void write() {
    text_[size_++] = '\n';
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, text_.data(), size_);
  }

 private:
  std::array<char, 2048> text_{};
  std::size_t size_ = 0;
};

/// What a child of `run_isolated` leaves for its parent, in memory that they share.
struct CrashNote {
  /// Set by the first thread that crashes, which then fills in the rest.
  std::atomic<bool> is_claimed = false;
  /// Empty if libhdf5 was not at work.
  std::array<char, PATH_MAX> file = {};
  Line cause = {};
};

/// Null but in such a child.
CrashNote* crash_note = nullptr;

[[noreturn]] void end_program(const char* file, const char* what) {
  Line cause;
  cause << what;
  if (object_name[0] != '\0') cause << ", at or just after " << object_name.data();
  cause << (file != nullptr ? "; it or another input is probably damaged"
                            : "; either a damaged HDF5 file corrupted memory, or this is a bug in Assay");
  if (crash_note == nullptr) {
    Line line;
    line << "assay: error: ";
    if (file != nullptr) line << file << ": ";
    (line << cause.text()).write();
    _exit(2);
  }
  while (crash_note->is_claimed.exchange(true)) pause();
  crash_note->cause = cause;
  if (file != nullptr) std::strncpy(crash_note->file.data(), file, crash_note->file.size() - 1);
  _exit(2);
}

void on_crash(int /*signal*/) {
  const char* file = hdf5::file_in_use();
  end_program(file, file != nullptr ? "libhdf5 crashed on it" : "crashed");
}

void on_second(int /*signal*/) {
  const char* file = hdf5::file_in_use();
  if (file != nullptr && hdf5::seconds_in_short_call() >= kStuckSeconds)
    end_program(file, "libhdf5 is stuck on it");
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void guard_against_crashes() {
  const stack_t stack{.ss_sp = signal_stack.data(), .ss_flags = 0, .ss_size = signal_stack.size()};
  sigaltstack(&stack, nullptr);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT}) handle(signal, on_crash);
  handle(SIGVTALRM, on_second);
  const itimerval each_second{{1, 0}, {1, 0}};
  setitimer(ITIMER_VIRTUAL, &each_second, nullptr);
}

int run_isolated(const std::function<int()>& work, const std::function<int(const std::string&)>& give_up) {
  void* shared = mmap(nullptr, sizeof(CrashNote), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return work();
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, the child's status would be lost.
  const pid_t parent = getpid();
  for (std::set<std::string> harmful;;) {
    auto* note = new (shared) CrashNote;
    std::cout.flush();
    const pid_t child = fork();
    if (child < 0) return work();
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != parent) _exit(2);
      crash_note = note;
      guard_against_crashes();  // Timers are not inherited.
      return work();
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
      if (errno != EINTR) fail_with_errno("waiting for the comparison");
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE) std::raise(SIGPIPE);
    if (WIFSIGNALED(status))
      return give_up(fmt::format("the comparison was ended by signal {} ({})", WTERMSIG(status),
                                 strsignal(WTERMSIG(status))));
    if (!note->is_claimed) return WEXITSTATUS(status);
    const std::string file = note->file.data();
    if (file.empty()) return give_up(note->cause.text());
    if (!harmful.insert(file).second) return give_up(file + ": " + note->cause.text());
    hdf5::mark_as_harmful(file, note->cause.text());
  }
}

void note_object(std::string_view name) {
  name = name.substr(0, object_name.size() - 1);
  for (std::size_t i = 0; i <= name.size(); ++i)
    object_name[i].store(i < name.size() ? name[i] : '\0', std::memory_order_relaxed);
}

}  // namespace assay::cli
