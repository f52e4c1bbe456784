#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "core/source.hpp"
#include "formats/hdf5/container.hpp"

// A shortcut for files of many small datasets. Two object headers that differ only in their data's address,
// times and attribute values describe datasets of one type and shape, so libhdf5 need only describe one.

namespace assay::hdf5 {

/// Opening a small dataset costs libhdf5 far more than comparing it does. Files of many datasets repeat a
/// few kinds, so what libhdf5 says about one serves for each other whose header has the same pattern.
/// There is one for each file. Call under the lock.
class DatasetHeaderCache {
 public:
  /// The dataset `name` of `group`, whose header is at `address`, without opening it. Null unless it is
  /// contiguous and like earlier ones.
  [[nodiscard]] std::unique_ptr<Source> find(const ObjectPtr& group, const std::string& name,
                                             haddr_t address);

 private:
  struct Description;
  class CachedDataset;

  /// By pattern. Null until it has been seen twice.
  std::unordered_map<std::string, std::shared_ptr<const Description>> descriptions_;
};

}  // namespace assay::hdf5
