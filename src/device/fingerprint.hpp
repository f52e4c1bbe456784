#pragma once

// Computes an array's fingerprint on the device that holds it, so that its values need not be copied to the
// host.

#include "device/summarize.hpp"
#include "fingerprint/sums.hpp"

namespace assay::device {

/// The sums of a block of numbers, which is `box` in an array of `shape`, by a kernel on the device that
/// holds it. Unset where the host must take them: for what `summarize` does not take, for small blocks or
/// short rows, and for doubles that are all near the least that there is.
[[nodiscard]] std::optional<fingerprint::Sums> fingerprint_sums(Device& device, const DeviceNumbers& block,
                                                                const Box& box, const Shape& shape);

}  // namespace assay::device
