#pragma once

// The ways in which a VTK file stores an array's values: as text, or as bytes that may be compressed and in
// base64.

#include "formats/codecs.hpp"
#include "formats/vtk/piece.hpp"

namespace assay::vtk {

/// Reads a stretch of a file from start to end. Reading past the end of the file throws.
class Cursor {
 public:
  Cursor(std::shared_ptr<const File> file, std::uint64_t start, std::uint64_t end = UINT64_MAX);

  [[nodiscard]] const std::shared_ptr<const File>& file() const { return file_; }
  [[nodiscard]] std::uint64_t offset() const { return buffer_start_ + position_; }
  [[nodiscard]] std::uint64_t left() const { return end_ - offset(); }
  /// What is left of the buffer, after filling it if it is empty. Empty at the end.
  [[nodiscard]] std::string_view available();
  void skip(std::uint64_t size_bytes);
  void read(std::span<std::byte> bytes);
  /// The next run without spaces, valid until the next call. Empty at the end.
  std::string_view word();
  /// The rest of the line, without its end.
  std::string line();

 private:
  void fill_from(std::uint64_t start);

  std::shared_ptr<const File> file_;
  std::uint64_t end_;
  std::uint64_t buffer_start_;
  std::string buffer_;
  std::size_t position_ = 0;
};

/// Parses the words of a stretch as numbers of a type, which must be little-endian.
[[nodiscard]] Segment parse_numbers(Cursor text, const DataType& type, std::uint64_t memory_bytes);

/// How an XML file stores bytes.
struct BinaryForm {
  bool is_base64 = false;
  /// Of the counts before the data.
  DataType header_type = {};
  /// Null if they are not compressed.
  Decompress decompress = nullptr;
};

/// The bytes that a header at the cursor announces.
[[nodiscard]] Segment decode_binary(Cursor data, const BinaryForm& form, std::uint64_t memory_bytes);

}  // namespace assay::vtk
