#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "core/source.hpp"
#include "formats/hdf5/container.hpp"

namespace assay::hdf5 {

/// Opening a small dataset costs libhdf5 far more than comparing it does. Files of many datasets repeat a
/// few kinds, so what libhdf5 says about one serves for each other whose header has the same pattern.
/// There is one for each file. Call under the lock.
class Lookalikes {
 public:
  /// The dataset `name` of `group`, whose header is at `address`, without opening it. Null unless it is
  /// contiguous and like earlier ones.
  [[nodiscard]] std::unique_ptr<Source> find(const ObjectPtr& group, const std::string& name,
                                             haddr_t address);

 private:
  struct Model;
  class Lookalike;

  /// By pattern. Null until it has been seen twice.
  std::unordered_map<std::string, std::shared_ptr<const Model>> models_;
};

}  // namespace assay::hdf5
