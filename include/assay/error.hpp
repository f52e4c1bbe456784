#pragma once

// The one exception that Assay throws.

#include <assay/export.hpp>
#include <stdexcept>

namespace assay {

/// Bad input or bad usage. The message names the cause and is fit to show to a user.
class ASSAY_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace assay
