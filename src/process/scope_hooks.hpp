#pragma once

// Where scopes and replay drivers enter the library, from any language. Nothing here throws.

#include <assay/check.hpp>
#include <optional>
#include <string_view>

#include "core/array.hpp"

namespace assay::capture {

void scope_begin(const CheckName& name) noexcept;
void scope_end() noexcept;

/// Bindings call this even when checks are off, since the program must then fail with a message.
[[nodiscard]] bool replay_next(std::string_view path) noexcept;

/// A recorded array, with its axes as files have them. Unset if the run has been failed with a message.
[[nodiscard]] std::optional<ArrayInfo> recorded_info(std::string_view path) noexcept;

/// Whether inputs and outputs may be written in this run.
[[nodiscard]] bool overwrites() noexcept;

}  // namespace assay::capture
