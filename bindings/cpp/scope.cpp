// The library's side of <assay/scope.hpp>.

#include <assay/scope.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "process/hooks.hpp"
#include "recorded.hpp"

namespace assay::bindings {

std::optional<Axes> recorded_axes(std::string_view path, Order order) noexcept {
  const std::optional<ArrayInfo> info = capture::recorded_info(path);
  if (!info) return std::nullopt;
  if (info->shape.size() > Axes::kMaxSize) {
    capture::fail_run(fmt::format("{} was recorded with {} axes, and a shape holds at most {}",
                                  printable(path), info->shape.size(), Axes::kMaxSize));
    return std::nullopt;
  }
  return Axes(order == Order::Fortran ? reversed(info->shape) : info->shape);
}

std::optional<ElementType> recorded_element_type(std::string_view path) noexcept {
  const std::optional<ArrayInfo> info = capture::recorded_info(path);
  if (!info) return std::nullopt;
  for (int number = 0; number <= static_cast<int>(ElementType::ComplexLongDouble); ++number) {
    const auto type = static_cast<ElementType>(number);
    if (data_type_of(type).name() == info->type.name()) return type;
  }
  capture::fail_run(fmt::format("{} was recorded as {}, a type that recorded_type has no name for",
                                printable(path), printable(info->type.name())));
  return std::nullopt;
}

}  // namespace assay::bindings

namespace assay::detail {

void scope_begin(const CheckName& name) noexcept { capture::scope_begin(name); }

void scope_end() noexcept { capture::scope_end(); }

bool replay_next(std::string_view path) noexcept { return capture::replay_next(path); }

Axes recorded_shape(std::string_view path, Order order) noexcept {
  return bindings::recorded_axes(path, order).value_or(Axes());
}

ElementType recorded_type(std::string_view path) noexcept {
  return bindings::recorded_element_type(path).value_or(ElementType::F64);
}

}  // namespace assay::detail
