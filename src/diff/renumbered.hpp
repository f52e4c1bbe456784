#pragma once

#include <cstdint>
#include <string>

#include "blocks/plan.hpp"

// Noticing that a comparison in stored order has failed on one mesh in two numberings.

namespace assay {

/// Advice to use --mesh on two files, or on the first mesh that two folders share. Empty unless it would
/// help. Meshes that are too large for the memory are only sampled.
[[nodiscard]] std::string advice_on_numbering(const Pair<std::string>& paths, std::uint64_t memory_bytes);

}  // namespace assay
