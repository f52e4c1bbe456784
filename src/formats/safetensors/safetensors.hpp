#pragma once

#include "core/file.hpp"
#include "core/source.hpp"

// The safetensors format, a JSON header followed by dense tensors, as a `Source`.

namespace assay::safetensors {

/// The format has no signature: this looks for a length, and then the start of a JSON object.
[[nodiscard]] bool recognises(const File& file);

/// The tensors, with `__metadata__` as attributes.
[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<const File>& file);

}  // namespace assay::safetensors
