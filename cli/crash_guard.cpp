#include "crash_guard.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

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

  void write() {
    text_[size_++] = '\n';
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, text_.data(), size_);
  }

 private:
  std::array<char, 2048> text_{};
  std::size_t size_ = 0;
};

[[noreturn]] void give_up(const char* file, const char* what) {
  Line line;
  line << "assay: error: ";
  if (file != nullptr) line << file << ": ";
  line << what;
  if (object_name[0] != '\0') line << ", at or just after " << object_name.data();
  line << (file != nullptr ? "; it or another input is probably damaged"
                           : "; either a damaged HDF5 file corrupted memory, or this is a bug in Assay");
  line.write();
  _exit(2);
}

void on_crash(int /*signal*/) {
  const char* file = hdf5::file_in_use();
  give_up(file, file != nullptr ? "libhdf5 crashed on it" : "crashed");
}

void on_second(int /*signal*/) {
  const char* file = hdf5::file_in_use();
  if (file != nullptr && hdf5::seconds_in_short_call() >= kStuckSeconds)
    give_up(file, "libhdf5 is stuck on it");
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

void note_object(std::string_view name) {
  name = name.substr(0, object_name.size() - 1);
  for (std::size_t i = 0; i <= name.size(); ++i)
    object_name[i].store(i < name.size() ? name[i] : '\0', std::memory_order_relaxed);
}

}  // namespace assay::cli
