#pragma once

// Temporary storage for data that must be unpacked or sorted before it can be compared.

#include <vector>

#include "core/flat_array.hpp"

namespace assay {

/// Bytes that are written once and then read like a file. They vanish with the last segment that names them.
class Scratch {
 public:
  /// In memory if they fit `memory_bytes`, and else in the temporary folder. Throws if that has no room.
  Scratch(std::uint64_t size_bytes, std::uint64_t memory_bytes);

  void append(std::span<const std::byte> bytes);
  /// All that has been appended.
  [[nodiscard]] Segment finish();

 private:
  void flush();

  Segment written_;
  std::vector<std::byte> pending_;
};

}  // namespace assay
