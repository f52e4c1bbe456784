#pragma once

// Loads a library that only one file format or flag needs, when that is first used. A program that links
// Assay for its checks then loads none of them, nor the many libraries that they need in turn.

#include "core/fail.hpp"
#include "core/shared_library.hpp"

namespace assay {

/// Declared only for its type, which has neither `noexcept` nor the attributes of the function.
template <class Result, class... Parameters>
Function<Result(Parameters...)> function_like(Result (*)(Parameters...));

/// By its soname, as the loader would find it, or else in the folder where the build found it.
[[nodiscard]] inline Library load_on_demand(const char* soname, const char* folder) {
  std::string cause;
  const std::optional<Library> library =
      Library::load({soname, fmt::format("{}/{}", folder, soname).c_str()}, cause);
  if (!library) fail("this needs {}, which cannot be loaded: {}", soname, cause);
  return *library;
}

}  // namespace assay

/// A function of the library that cmake/OnDemand.cmake calls `library`, with the type that its header gives
/// it.
#ifdef ASSAY_LOADS_ON_DEMAND
#define ASSAY_ON_DEMAND(library, function)                                                        \
  [] {                                                                                            \
    static const auto address =                                                                   \
        decltype(assay::function_like(function))(                                                 \
            assay::load_on_demand(ASSAY_##library##_SONAME, ASSAY_##library##_FOLDER), #function) \
            .address();                                                                           \
    return address;                                                                               \
  }()
#else
#define ASSAY_ON_DEMAND(library, function) function
#endif
