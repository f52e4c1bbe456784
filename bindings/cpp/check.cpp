// Turns the arguments of the templates in <assay/check.hpp> into calls of the capture library.

#include <assay/check.hpp>

#include "core/fail.hpp"
#include "process/hooks.hpp"

namespace assay::detail {

void check(const CheckName& name, const void* data, std::size_t count, ElementType type, const Axes& shape,
           const Layout* layout, const Limits& limits, const DeviceAccess& access, CheckRole role) noexcept {
  capture::check(name, [&] {
    if (layout == nullptr && shape.empty() && count == kUnknownCount)
      fail("its pointer has an empty shape; for one number, check the number itself");
    return capture::Call{.data = data,
                         .count = count,
                         .type = data_type_of(type),
                         .layout = layout != nullptr ? *layout : Layout{.global = shape},
                         .is_whole = layout == nullptr,
                         .limits = limits,
                         .access = access,
                         .role = role};
  });
}

void check(const CheckName& name, const View& view, const Limits& limits, Stream stream,
           CheckRole role) noexcept {
  capture::check(name, [&] {
    return capture::Call{.data = view.data(),
                         .type = data_type_of(view.type()),
                         .layout = {.global = view.shape(), .strides = view.strides()},
                         .is_whole = true,
                         .limits = limits,
                         .access = view.access().on(stream),
                         .role = role};
  });
}

}  // namespace assay::detail
