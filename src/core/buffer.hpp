#pragma once

// Working memory that a reader or a kernel uses again for each block.

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace assay {

/// Uninitialised, reusable memory, aligned to a cache line.
class Buffer {
 public:
  /// Makes room for `size_bytes`. Growing discards the contents.
  std::byte* reserve(std::size_t size_bytes);
  void release() { *this = Buffer(); }

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] std::size_t capacity() const { return data_ ? data_.get_deleter().size_bytes : 0; }

 private:
  struct Free {
    std::size_t size_bytes;
    void operator()(std::byte* data) const;
  };

  std::unique_ptr<std::byte, Free> data_{nullptr, Free{0}};
};

}  // namespace assay
