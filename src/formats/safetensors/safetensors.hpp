#pragma once

#include <map>

#include "core/file.hpp"
#include "core/source.hpp"

// The safetensors format, a JSON header followed by dense tensors, as a `Source`.

namespace assay::safetensors {

/// The format has no signature: this looks for a length, and then the start of a JSON object.
[[nodiscard]] bool recognises(const File& file);

/// The tensors, with `__metadata__` as attributes.
[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<const File>& file);

/// The tensors that each shard has, by the name of its file, from a "*.safetensors.index.json".
[[nodiscard]] std::map<std::string, std::vector<std::string>> read_index(const File& file);

}  // namespace assay::safetensors
