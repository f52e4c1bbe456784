#pragma once

// Throws `Error` with a formatted message. The library reports all bad input in this way.

#include <fmt/format.h>

#include <assay/error.hpp>
#include <new>
#include <string>
#include <utility>

namespace assay {

/// An error whose message starts with the path of the file at fault.
class FileError : public Error {
 public:
  FileError(const std::string& path, const std::string& cause) : Error(path + ": " + cause) {}
};

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
[[noreturn]] void fail_in(const std::string& path, fmt::format_string<Arguments...> format,
                          Arguments&&... arguments) {
  throw FileError(path, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Its message, fit to show to a user.
[[nodiscard]] inline const char* cause_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "there is not enough memory" : error.what();
}

/// Runs `work`, and puts `path` before the message of any error that names no file yet.
template <class Work>
decltype(auto) with_file_in_errors(const std::string& path, Work&& work) {
  try {
    return work();
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    throw FileError(path, error.what());
  }
}

}  // namespace assay
