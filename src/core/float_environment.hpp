#pragma once

// Shields Assay's arithmetic from the rounding mode, traps and flush-to-zero of the program that calls it.

#include <cfenv>

namespace assay {

/// Gives this thread, and threads that it starts, plain IEEE arithmetic until the end of the scope.
/// Under a caller's flush-to-zero, subnormals would compare equal; under its traps, a NaN would kill it.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace assay
