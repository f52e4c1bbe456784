#pragma once

// Finds shared libraries while the program runs, and calls their functions through their declared types. One
// build then runs with or without a GPU vendor's library, and a program loads only the libraries that it
// needs.

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// A shared library. It stays loaded.
class Library {
 public:
  /// The first of these that loads. If none does, `cause` says why.
  [[nodiscard]] static std::optional<Library> load(std::initializer_list<const char*> names,
                                                   std::string& cause);
  /// One that the program has loaded by itself, by the start of its file's name. It is quick to ask again.
  [[nodiscard]] static std::optional<Library> in_use(const std::string& prefix);
  /// The one that holds this function or variable.
  [[nodiscard]] static std::optional<Library> holding(const void* address);
  /// The program and its libraries together, searched in the order that the program's own calls take.
  [[nodiscard]] static Library program();
  [[nodiscard]] static std::vector<Library> all_in_use();

 private:
  template <class Signature>
  friend class Function;

  explicit Library(void* handle) : handle_(handle) {}

  /// Null if neither it nor a library that it needs has one.
  [[nodiscard]] void* find(const char* function) const;
  [[noreturn]] void throw_missing(const char* function) const;

  void* handle_;
};

template <class Signature>
class Function;

/// A function of a `Library`. Arguments convert to its parameters as in any call. An old library may lack it,
/// which is an error only once it is called.
template <class Result, class... Parameters>
class Function<Result(Parameters...)> {
 public:
  using Pointer = Result (*)(Parameters...);

  Function(const Library& library, const char* name)
      : library_(library), name_(name), address_(reinterpret_cast<Pointer>(library.find(name))) {}

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] bool exists() const { return address_ != nullptr; }
  [[nodiscard]] Pointer address() const {
    if (!exists()) library_.throw_missing(name_);
    return address_;
  }

  Result operator()(Parameters... arguments) const { return address()(arguments...); }

 private:
  Library library_;
  const char* name_;
  Pointer address_;
};

/// The file that holds this function or variable. Empty if none does.
[[nodiscard]] std::string path_of_library_holding(const void* address);

/// It changes whenever the process loads a library.
[[nodiscard]] unsigned long long libraries_ever_loaded();

/// Whether the program, or a library other than `provider`, names a symbol that starts with `prefix`.
[[nodiscard]] bool is_called_from_outside(std::string_view prefix, const std::string& provider);

}  // namespace assay
