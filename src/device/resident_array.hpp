#pragma once

// Reads and writes an array of the program's where it resides: in host memory, or on a CUDA, HIP or OpenCL
// device. With `Mapped::Device`, a host's pointer stands for the copy that OpenMP or OpenACC has made of it.

#include <assay/device.hpp>
#include <optional>

#include "compare/kernel.hpp"
#include "core/array.hpp"
#include "core/strided.hpp"

namespace assay::fingerprint {
struct Sums;
}  // namespace assay::fingerprint

namespace assay::device {

/// A caller's array, in host memory or on whichever device holds it, once the work queued there has finished.
/// Its element [0, ..., 0] is `offset_bytes` from `data`, and `strides` are in bytes.
[[nodiscard]] ArrayPtr resident_array(ArrayInfo info, const void* data, std::int64_t offset_bytes,
                                      Strides strides, const DeviceAccess& access);
[[nodiscard]] ArrayPtr resident_array(const View& view, Stream stream);

/// For such an array that OpenMP or OpenACC has mapped: why its host's copy may not stand for the device's.
/// Empty if the copies have the same bytes, or there is only one.
[[nodiscard]] std::string doubt_about_host_copy(const ArrayInfo& info, const void* data,
                                                std::int64_t offset_bytes, const Strides& strides,
                                                const DeviceAccess& access);

/// The reverse of `resident_array`: copies dense elements in C order into the caller's array, and returns
/// when they have arrived. The bytes between strided elements are not touched, so other work may be using
/// them.
void write_resident(void* data, std::int64_t offset_bytes, const Shape& extent, const Strides& strides_bytes,
                    std::size_t element_bytes, const DeviceAccess& access, const std::byte* dense);

/// By a kernel, if both are such arrays on one device, and `summarize` takes them.
[[nodiscard]] std::optional<Summary> summarize_in_place(const Array& reference, const Array& candidate,
                                                        const Tolerance& tolerance);

/// By a kernel, if `array` is such an array on a device, and `fingerprint_sums` takes its part from `start`
/// on, which is `box` in an array of `shape`.
[[nodiscard]] std::optional<fingerprint::Sums> fingerprint_in_place(const Array& array, const Shape& start,
                                                                    const Box& box, const Shape& shape);

}  // namespace assay::device
