#pragma once

// The base of the readers of formats that store an array as equal chunks. Such a format only loads a chunk;
// cutting and joining boxes is done here.

#include <optional>

#include "core/array.hpp"
#include "core/buffer.hpp"
#include "core/strided.hpp"

namespace assay {

/// Serves boxes from an array's chunks, and keeps the chunk that it loaded last.
class ChunkedReader : public Reader {
 public:
  /// `info` must outlive it.
  explicit ChunkedReader(const ArrayInfo& info);

  const std::byte* read(const Box& box) final;

 protected:
  struct Chunk {
    /// `Shuffled` is undone piece by piece, in cache. `Uniform` is one element that stands for all.
    enum class Form { Plain, Shuffled, Uniform };

    /// In C order over the full chunk shape, even where that reaches outside the array.
    const std::byte* data;
    Form form = Form::Plain;
  };

  /// The result must stay valid until the next call.
  virtual Chunk load(const Shape& start) = 0;

  /// The part of the chunk at `start` that is inside the array.
  [[nodiscard]] Box inside_array(const Shape& start) const;
  /// For when a loaded chunk's memory is put to other use.
  void forget_chunk() { loaded_start_.reset(); }

 private:
  /// Loads the chunk that holds `piece`, and returns the piece's offset in it.
  std::int64_t seek(const Box& piece);

  const ArrayInfo& info_;
  Strides strides_;
  std::optional<Shape> loaded_start_;
  Chunk chunk_{};
  Buffer dense_;
};

}  // namespace assay
