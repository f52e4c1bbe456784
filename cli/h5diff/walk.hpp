#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "blocks/plan.hpp"
#include "core/source.hpp"
#include "options.hpp"

// Walking two HDF5 files side by side in h5diff's order, which follows links only on request.

namespace assay::cli::h5diff {

/// What one file has under a name.
struct Node {
  /// From the root of the file, by way of any links.
  std::string path;
  /// Null for a link that is not followed, or that leads nowhere.
  std::shared_ptr<Source> object;
  std::optional<LinkTarget> link;

  [[nodiscard]] bool exists() const { return object || link; }
  [[nodiscard]] bool is_group() const { return object && object->has_children(); }
};

/// What a group has under a name, if anything. `path` is the result's.
[[nodiscard]] Node node_in(Source& group, const std::string& name, std::string path, const Options& options);

struct Visit {
  /// At least one exists.
  const Pair<Node>& nodes;
  /// The path from the objects being compared, which --exclude-path goes by.
  const std::string& name;
  bool with_attributes;
};

/// Visits two objects and, if both are groups, all that is below them and not excluded, in h5diff's order.
/// An error, from the walk or from `visit`, goes to `on_error` with its path, and the walk goes on.
void walk(const Pair<Node>& roots, const Options& options, const std::function<void(const Visit&)>& visit,
          const std::function<void(const std::string&)>& on_error);

}  // namespace assay::cli::h5diff
