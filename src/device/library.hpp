#pragma once

// Loads a GPU vendor's shared library while the program runs, and calls its functions through their declared
// types. Assay links none of these libraries, so one build runs with or without them.

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>

namespace assay::device {

/// A vendor's shared library. It stays loaded.
class Library {
 public:
  /// The first of these that loads. If none does, `cause` says why.
  [[nodiscard]] static std::optional<Library> load(std::initializer_list<const char*> names,
                                                   std::string& cause);
  /// One that the program has loaded by itself, by the start of its file's name. It is quick to ask again.
  [[nodiscard]] static std::optional<Library> in_use(const std::string& prefix);

 private:
  template <class Signature>
  friend class Function;

  explicit Library(void* handle) : handle_(handle) {}

  /// Null if there is none.
  [[nodiscard]] void* find(const char* function) const;
  [[noreturn]] static void throw_missing(const char* function);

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
      : name_(name), address_(reinterpret_cast<Pointer>(library.find(name))) {}

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] bool exists() const { return address_ != nullptr; }
  [[nodiscard]] Pointer address() const {
    if (!exists()) Library::throw_missing(name_);
    return address_;
  }

  Result operator()(Parameters... arguments) const { return address()(arguments...); }

 private:
  const char* name_;
  Pointer address_;
};

}  // namespace assay::device
