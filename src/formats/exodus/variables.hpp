#pragma once

// The netCDF variables of one Exodus file. It keeps track of those that nothing has asked for.

#include <optional>
#include <set>

#include "core/source.hpp"

namespace assay::exodus {

class Variables {
 public:
  explicit Variables(std::shared_ptr<Source> root);

  [[nodiscard]] const std::string& file() const { return root_->file(); }
  [[nodiscard]] const std::set<std::string>& unused() const { return unused_; }

  /// Unset if there is no such variable. Throws unless it has so many axes.
  [[nodiscard]] std::optional<ArrayInfo> info(const std::string& name, std::size_t rank);
  /// Throws if there is none.
  [[nodiscard]] ArrayPtr open(const std::string& name) const;
  [[nodiscard]] std::string attribute(const std::string& name, const std::string& attribute) const;

  /// A name for each row of a variable of letters, or for each of `ids` if there are any. One that is empty
  /// becomes `kind` and its id, and one that is taken gets a number.
  [[nodiscard]] std::vector<std::string> names(const std::string& name, const std::string& kind,
                                               std::vector<std::int64_t> ids = {});
  /// Of all blocks or sets of one kind, such as "eb".
  [[nodiscard]] std::vector<std::string> entity_names(const std::string& prefix, const std::string& kind);

 private:
  std::shared_ptr<Source> root_;
  std::set<std::string> all_;
  std::set<std::string> unused_;
};

/// The array without `axis`, at one index along it.
[[nodiscard]] ArrayPtr slice_at(const ArrayPtr& array, std::size_t axis, std::uint64_t index);

}  // namespace assay::exodus
