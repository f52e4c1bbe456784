#include "formats/adios/connection.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"

namespace assay::adios {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxFailures = 8;

/// The folder of the program or library that this code is in.
fs::path own_folder() {
  Dl_info info{};
  link_map* module = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  const bool in_library = module != nullptr && module->l_name[0] != '\0';
  std::error_code ignored;
  return fs::canonical(in_library ? module->l_name : "/proc/self/exe", ignored).parent_path();
}

std::string reader_program() {
  if (const std::string_view chosen = environment_variable("ASSAY_ADIOS_READER"); !chosen.empty())
    return std::string(chosen);
  for (const char* folder : {".", ASSAY_BIN_TO_HELPERS, ASSAY_LIB_TO_HELPERS}) {
    const fs::path program = own_folder() / folder / "assay-adios-reader";
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  fail(
      "is an ADIOS file, and this installation of Assay has no ADIOS2; `./dev install` fetches it, or "
      "configure "
      "with -DASSAY_ADIOS2=ON -DADIOS2_ROOT=its prefix");
}

/// ADIOS2's messages come with colours, the time, and the name of the function that threw.
std::string plain_cause(std::string message) {
  for (std::size_t start = 0; (start = message.find("\x1b[")) != std::string::npos;)
    message.erase(start, std::min(message.find('m', start), message.size() - 1) + 1 - start);
  if (const std::size_t end = message.find("> : "); end != std::string::npos) message.erase(0, end + 4);
  std::replace(message.begin(), message.end(), '\n', ' ');
  message.erase(message.find_last_not_of(' ') + 1);
  if (message.find("didn't compile with") != std::string::npos)
    message += "; build Assay with ADIOS2_ROOT set to one that has it";
  if (message.find(".bp.dir/") != std::string::npos)
    message += "; the data of NAME.bp must be in NAME.bp.dir/NAME.bp.0 and so on";
  return message.erase(0, message.find_first_not_of(' '));
}

}  // namespace

Connection::Connection(std::string engine, std::string path)
    : engine_(std::move(engine)), path_(std::move(path)), contents_(deserialized<Contents>(start())) {}

void Connection::ask(const Request& request, std::string& answer) {
  const std::scoped_lock lock(mutex_);
  if (failures_ == kMaxFailures) std::rethrow_exception(last_failure_);
  try {
    if (socket_ < 0) start();
    static_cast<void>(send_message(socket_, serialized(request)));  // If it has gone, receiving says why.
    receive(answer);
  } catch (const Error&) {
    ++failures_;
    last_failure_ = std::current_exception();
    throw;
  }
}

std::string Connection::start() {
  std::string program = with_file_in_errors(path_, reader_program);
  std::string path = fs::weakly_canonical(fs::absolute(path_));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_with_errno(path_);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const std::array<char*, 4> arguments{program.data(), engine_.data(), path.data(), nullptr};
  const int failure = posix_spawn(&process_, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (failure != 0) {
    close(ends[0]);
    fail_in(path_, "cannot run {}: {}", program, std::strerror(failure));
  }
  socket_ = ends[0];
  std::string answer;
  receive(answer);
  return answer;
}

void Connection::receive(std::string& answer) {
  std::string cause;
  if (receive_message(socket_, cause) && cause.empty() && receive_message(socket_, answer)) return;
  const int status = stop();
  if (!cause.empty()) fail_in(path_, "ADIOS2 cannot read it: {}", plain_cause(cause));
  if (WIFEXITED(status)) fail_in(path_, "the ADIOS reader ended with status {}", WEXITSTATUS(status));
  fail_in(path_, "ADIOS2 crashed on it ({}), so it is probably damaged, or has an empty step",
          strsignal(WTERMSIG(status)));
}

int Connection::stop() {
  int status = 0;
  if (socket_ < 0) return status;
  shutdown(socket_, SHUT_RDWR);  // The reader ends on that, even if a fork has copied the socket.
  close(std::exchange(socket_, -1));
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

}  // namespace assay::adios
