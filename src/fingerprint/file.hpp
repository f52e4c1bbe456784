#pragma once

#include <functional>
#include <string_view>

#include "core/file.hpp"
#include "fingerprint/tree.hpp"

// Fingerprint files, which docs/stored-formats.md describes.
namespace assay::fingerprint {

[[nodiscard]] bool recognises(const File& file);
/// False if nothing is there.
[[nodiscard]] bool is_fingerprint(const std::string& path);

/// A file of up to this size is parsed whole. Of a longer one, each group in the root is parsed when it is
/// opened.
inline constexpr std::uint64_t kHeldBytes = 4 << 20;

[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<const File>& file);

/// Throws if it is damaged or of another version, and says where.
[[nodiscard]] Tree tree_in(std::string_view text);
[[nodiscard]] std::string text_of(const Tree& tree);

/// The lines of one group in the root, and of all below it.
[[nodiscard]] std::string lines_of_group(const Tree& tree, std::size_t index, const std::string& name);
/// Gives `sink` the text in parts. Where `lines_for` has lines for a child of the root, by its index, they
/// stand for it.
void write(const Tree& tree, const std::function<std::string(std::size_t)>& lines_for,
           const std::function<void(std::string_view)>& sink);

/// The words as a line, which ends with their checksum.
[[nodiscard]] std::string sealed(std::string_view words);

}  // namespace assay::fingerprint
