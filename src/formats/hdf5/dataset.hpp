#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/array.hpp"
#include "formats/hdf5/container.hpp"
#include "formats/hdf5/filters.hpp"

// An open HDF5 dataset, and the choice of how to read its values.

namespace assay::hdf5 {

/// An open dataset, and reading it through libhdf5. Everything here is called under the lock.
struct Dataset {
  explicit Dataset(ObjectPtr opened);

  [[nodiscard]] hid_t id() const { return object->id; }
  [[nodiscard]] const std::string& path() const { return object->container->path(); }
  [[nodiscard]] Handle creation_properties() const;

  /// Reads `box` into the corner of a dense array of `memory_shape`.
  void read(const Box& box, const Shape& memory_shape, std::byte* memory, hid_t transfer = H5P_DEFAULT) const;

  /// How it is stored, in words.
  [[nodiscard]] std::string storage() const;

  ObjectPtr object;
  Handle type;
  ArrayInfo info;
};

/// Picks the fastest way to read a dataset, having checked that its values are all there.
/// `virtual_depth` counts the virtual datasets that led to it.
[[nodiscard]] std::unique_ptr<Array> open_array(Dataset dataset, int virtual_depth = 0);

[[nodiscard]] Shape chunk_shape(hid_t creation_properties, const Shape& shape);

}  // namespace assay::hdf5
