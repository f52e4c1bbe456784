#include <assay/paged/check.hpp>

#include "core/fail.hpp"
#include "core/flat_array.hpp"
#include "process/hooks.hpp"

namespace assay::detail {
namespace {

/// It reads past the cache, so that a check evicts nothing, and works even when the store is full.
ArrayPtr as_array(const Pages& pages, const DataType& type, const Shape& shape) {
  return derived({type, shape}, {},
                 [&pages, shape, size = type.size](const Box& box, const auto& /*inputs*/, Buffer& buffer) {
                   std::byte* dense = buffer.reserve(byte_count(box.extent, size));
                   for_each_flat_run(box, shape, size,
                                     [&](std::uint64_t from, std::size_t to, std::size_t bytes) {
                                       pages.read_uncached(from / size, bytes / size, dense + to);
                                     });
                   return dense;
                 });
}

}  // namespace

void check(const CheckName& name, const Pages& pages, ElementType type, const Axes* shape,
           const Limits& limits, CheckRole role) noexcept {
  capture::check(name, [&] {
    capture::Call call{.count = pages.size(),
                       .type = data_type_of(type),
                       .layout = {.global = shape != nullptr ? *shape : Axes(pages.shape())},
                       .is_whole = true,
                       .limits = limits,
                       .role = role};
    const Shape global = resolve_layout(call.layout, call.type.size, nullptr, 0).global;
    call.values = as_array(pages, call.type, global);
    if (role != CheckRole::Check) {
      call.write_values = [&pages, global, size = call.type.size](const Box& box, const std::byte* dense) {
        for_each_flat_run(box, global, size, [&](std::uint64_t to, std::size_t from, std::size_t bytes) {
          pages.write_uncached(to / size, bytes / size, dense + from);
        });
      };
    }
    return call;
  });
}

}  // namespace assay::detail
