#pragma once

// --merge: the files of a folder as one data set, whose arrays share a root.

#include <functional>

#include "core/source.hpp"

namespace assay {

/// Takes the names that lead from the folder to one of its files.
using FileFilter = std::function<bool(const std::vector<std::string>&)>;

/// Arrays of one name are joined by their coordinates. A file keeps its own name if it is no group of arrays,
/// cannot be opened, or `is_left_out`.
[[nodiscard]] std::unique_ptr<Source> merged(const std::shared_ptr<Source>& folder,
                                             const FileFilter& is_left_out);

/// Whether it is named as the index of a checkpoint in several safetensors files.
[[nodiscard]] bool is_shard_index(const std::string& path);

/// The files that such an index names. Throws if one lacks a tensor that the index gives it.
[[nodiscard]] std::unique_ptr<Source> merged_shards(const std::string& index);

}  // namespace assay
