#pragma once

// Finds the object at a path in a tree of groups.

#include <memory>
#include <string>
#include <vector>

namespace assay {

/// Follows `names` from an object of a tree, such as a `Source`. Null if they lead nowhere, or `object` is.
template <class Object>
[[nodiscard]] std::shared_ptr<Object> walk_down(std::shared_ptr<Object> object,
                                                const std::vector<std::string>& names) {
  for (const std::string& name : names)
    object = object && object->has_children() ? object->child(name) : nullptr;
  return object;
}

}  // namespace assay
