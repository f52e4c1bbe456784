#pragma once

#include <string_view>

#include "core/file.hpp"
#include "fingerprint/tree.hpp"

// Fingerprint files, which docs/fingerprints.md describes.
namespace assay::fingerprint {

[[nodiscard]] bool recognises(const File& file);
/// False if nothing is there.
[[nodiscard]] bool is_fingerprint(const std::string& path);

[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<const File>& file);

/// Throws if it is damaged or of another version, and says where.
[[nodiscard]] Tree tree_in(std::string_view text);
[[nodiscard]] std::string text_of(const Tree& tree);

/// The words as a line, which ends with their checksum.
[[nodiscard]] std::string sealed(std::string_view words);

}  // namespace assay::fingerprint
