#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <span>

#include "core/wire.hpp"

// Between Assay and the program that reads ADIOS files for it. That is a process of its own because ADIOS2
// brings its own HDF5, MPI, OpenSSL and C++ runtime, and can crash on a damaged file.
//
// The reader gets the engine's name and the path as arguments, and a socket as its standard input. It answers
// at once with `Contents`, and then once for each `Request`. An answer is a message with the cause of a
// failure, or an empty one and then a message with the result.
namespace assay::adios {

/// An attribute, or the single values that the writers of a step gave.
struct Values {
  /// ADIOS2's name for it.
  std::string type;
  bool is_list = false;
  /// The text or the bytes of each.
  std::vector<std::string> items = {};

  bool operator==(const Values&) const = default;
};

using Attributes = std::map<std::string, Values>;

struct Variable {
  enum class Form { Values, Global, Local };

  std::string name;
  Form form = Form::Values;
  /// The items are only for `Form::Values`.
  Values values = {};
  Shape shape = {};
  std::vector<Box> blocks = {};
  /// Only BP5 tells.
  std::optional<bool> compressed = std::nullopt;
  /// How many earlier steps have it.
  std::uint64_t occurrence = 0;
};

struct Step {
  std::vector<Variable> variables;
  /// As they were at this step.
  Attributes attributes;
};

struct Contents {
  std::uint64_t steps = 0;
  /// As they were at the end.
  Attributes attributes;
};

/// For a `Step`, if `variable` is empty. Otherwise for the dense elements of a box, with zeros in its holes.
struct Request {
  /// For a variable, its occurrence.
  std::uint64_t step = 0;
  std::string variable = {};
  /// Of a local array.
  std::optional<std::uint64_t> block = std::nullopt;
  Box box = {};
};

ASSAY_SEND_MEMBERS(Values, type, is_list, items)
ASSAY_SEND_MEMBERS(Variable, name, form, values, shape, blocks, compressed, occurrence)
ASSAY_SEND_MEMBERS(Step, variables, attributes)
ASSAY_SEND_MEMBERS(Contents, steps, attributes)
ASSAY_SEND_MEMBERS(Request, step, variable, block, box)

/// Calls `move(data, size)` until all is sent or received. False once the other end has gone.
template <class Byte, class Move>
bool move_all(std::span<Byte> bytes, Move move) {
  while (!bytes.empty()) {
    const ssize_t count = move(bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

[[nodiscard]] inline bool send_message(int socket, std::string_view message) {
  const auto send_some = [=](const void* data, std::size_t size) {
    return send(socket, data, size, MSG_NOSIGNAL);
  };
  const std::uint64_t size = message.size();
  return move_all(std::as_bytes(std::span(&size, 1)), send_some) && move_all(std::span(message), send_some);
}

[[nodiscard]] inline bool receive_message(int socket, std::string& message) {
  const auto receive_some = [=](void* data, std::size_t size) { return recv(socket, data, size, 0); };
  std::uint64_t size = 0;
  if (!move_all(std::as_writable_bytes(std::span(&size, 1)), receive_some)) return false;
  message.resize(size);
  return move_all(std::span(message), receive_some);
}

}  // namespace assay::adios
