#pragma once

#include <cstdlib>
#include <memory>
#include <vector>

#include "core/data_type.hpp"
#include "formats/hdf5/container.hpp"

// The memory that variable-length strings and sequences take while a block is compared, with a limit on it.

namespace assay::hdf5 {

/// Owns the variable-length data that one read leaves behind.
class Heap {
 public:
  /// Frees everything. Past `limit_bytes`, later allocations fail.
  void reset(std::size_t limit_bytes);
  [[nodiscard]] bool overflowed() const { return used_bytes_ > limit_bytes_; }

  /// Transfer properties under which libhdf5 allocates from this heap. Call under the lock.
  [[nodiscard]] Handle transfer_properties();

  /// Takes over the memory that libhdf5 allocated by itself for these elements.
  void adopt(const DataType& type, std::byte* elements, std::size_t count);

  /// Replaces each reference in these elements by a pointer to its target's path. Call under the lock.
  void resolve_references(Container& container, const DataType& type, std::byte* elements, std::size_t count);

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  void* allocate(std::size_t size_bytes);

  std::vector<std::unique_ptr<void, Free>> pieces_;
  std::size_t used_bytes_ = 0;
  std::size_t limit_bytes_ = SIZE_MAX;
};

}  // namespace assay::hdf5
