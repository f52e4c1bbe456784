#include "process/error_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>

namespace assay::capture {
namespace {

constexpr std::size_t kLongestError = 2048;

/// In Linux's abstract namespace, under the folder's own random name.
sockaddr_un address_for(const std::string& run_folder) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  run_folder.substr(run_folder.rfind('/') + 1).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return address;
}

int datagram_socket() { return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0); }

}  // namespace

// Where a sandbox forbids sockets, every call on the descriptor fails, and the folder serves alone.
ErrorSocket::ErrorSocket(const std::string& run_folder) : descriptor_(datagram_socket()) {
  const sockaddr_un address = address_for(run_folder);
  [[maybe_unused]] const int status =
      bind(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

ErrorSocket::~ErrorSocket() { close(descriptor_); }

std::vector<std::string> ErrorSocket::take_errors() const {
  std::vector<std::string> errors;
  std::array<char, kLongestError> text{};
  for (ssize_t size = 0; (size = recv(descriptor_, text.data(), text.size(), 0)) > 0;)
    errors.emplace_back(text.data(), static_cast<std::size_t>(size));
  return errors;
}

void send_to_error_socket(const std::string& run_folder, const std::string& cause) {
  const int descriptor = datagram_socket();
  const sockaddr_un address = address_for(run_folder);
  sendto(descriptor, cause.data(), std::min(cause.size(), kLongestError), MSG_NOSIGNAL,
         reinterpret_cast<const sockaddr*>(&address), sizeof address);
  close(descriptor);
}

}  // namespace assay::capture
