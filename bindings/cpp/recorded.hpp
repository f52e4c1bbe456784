#pragma once

// Describes a golden's arrays to a replay driver, in the terms of the public interfaces.

#include <assay/layout.hpp>
#include <assay/view.hpp>
#include <optional>
#include <string_view>

namespace assay::bindings {

/// Both are unset if the run has been failed with a message.
[[nodiscard]] std::optional<Axes> recorded_axes(std::string_view path, Order order) noexcept;
[[nodiscard]] std::optional<ElementType> recorded_element_type(std::string_view path) noexcept;

}  // namespace assay::bindings
