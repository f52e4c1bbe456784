#pragma once

#include <map>

#include "core/source.hpp"
#include "fingerprint/fingerprint.hpp"

// The groups, arrays and attributes that a fingerprint file stands in for, and reading them as a `Source`.

namespace assay::fingerprint {

/// One object of what a fingerprint file stands in for.
struct Object {
  Source::Kind kind = Source::Kind::Group;
  /// Of an array, or of a file of bytes.
  Fingerprint values = {};
  /// Of a dangling link.
  std::string target = {};
  std::map<std::string, Fingerprint> attributes = {};
  /// As `Source::has_shapeless_attributes`.
  bool shapeless_attributes = false;
  /// Indices into the tree. Links can lead to a group from several others, and from within itself.
  std::map<std::string, std::size_t> children = {};

  [[nodiscard]] bool has_children() const {
    return kind == Source::Kind::Folder || kind == Source::Kind::Group;
  }
};

/// The root comes first.
using Tree = std::vector<Object>;

/// Its arrays have the names of their types and their shapes. Reading one throws. `part` tells
/// several trees from one file apart.
[[nodiscard]] std::unique_ptr<Source> source_of(Tree tree, const std::string& file,
                                                const std::string& part = "");

/// Whether it describes one of those.
[[nodiscard]] inline bool is_stored(const ArrayInfo& info) { return info.type.tag.starts_with('\0'); }
/// Null unless the array is one of those.
[[nodiscard]] const Fingerprint* stored_in(const Array& array);

/// An array of one element, with no axes.
[[nodiscard]] ArrayPtr as_scalar(Fingerprint single);

}  // namespace assay::fingerprint
