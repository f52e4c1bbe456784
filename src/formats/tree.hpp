#pragma once

#include <functional>
#include <map>

#include "core/source.hpp"

// A helper for writing a format: give it the names of the arrays, and it makes the `Source` with their
// groups.

namespace assay {

/// A group or array of a format that lists all that it holds when it is opened.
struct TreeNode {
  /// Null for a group.
  ArrayPtr array = nullptr;
  std::string storage = {};
  std::vector<Axis> axes = {};
  std::map<std::string, ArrayPtr> attributes = {};
  std::map<std::string, std::shared_ptr<TreeNode>> children = {};
  /// If set, it opens the object, and nothing else here counts.
  std::function<std::unique_ptr<Source>()> open = {};
  /// As `Source::has_shapeless_attributes`.
  bool shapeless_attributes = false;

  /// Slashes in the name make groups. If "a" and "a/b" are both arrays, the first becomes "a/(array)".
  /// Throws if the name is taken.
  void add(const std::string& name, TreeNode node);
  /// Goes to the deepest object that the name's slashes lead to, under the rest of the name.
  void add_attribute(const std::string& name, ArrayPtr value);
  /// That object. It takes what led there off the name.
  [[nodiscard]] TreeNode& owner_of(std::string_view& name);
};

[[nodiscard]] std::unique_ptr<Source> source_of(TreeNode node, const std::string& file);

/// A scalar, or a list, of text or of numbers, that owns a copy of its bytes.
[[nodiscard]] ArrayPtr held_array(const DataType& type, const Shape& shape, std::string bytes);
[[nodiscard]] ArrayPtr held_text(std::string text);

}  // namespace assay
