#pragma once

// An array of any size that is read one box at a time. Files, memory and devices all appear to the rest of
// Assay through this interface.

#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/data_type.hpp"
#include "core/shape.hpp"

namespace assay {

struct ArrayInfo {
  DataType type;
  Shape shape;
  /// HDF5's null dataspace: no shape and no elements.
  bool shapeless = false;
  StorageOrder order = StorageOrder::RowMajor;
  /// If set, reading any element costs reading its whole chunk. A reader keeps the last one.
  Shape chunk = {};

  [[nodiscard]] std::uint64_t count() const { return shapeless ? 0 : element_count(shape); }
};

/// The variable-length data of a box does not fit the reader's budget: ask for less.
struct BoxTooLarge : std::exception {};

/// One thread's access to an array. Values that cannot be read throw `Error`; they are never made up.
class Reader {
 public:
  virtual ~Reader() = default;

  /// The elements of a non-empty box, dense and in C order, valid until the next call.
  virtual const std::byte* read(const Box& box) = 0;

  /// The next reads will go through this box in order, so a reader may fetch ahead within it.
  virtual void expect(const Box& /*region*/) {}

  /// The chunk that starts at `start` as it is stored, valid until the next call; empty if never written.
  /// Only for arrays that have an `encoding`.
  virtual std::span<const std::byte> read_encoded(const Shape& /*start*/) { return {}; }
};

class Array;
using ArrayPtr = std::shared_ptr<const Array>;

/// A named axis of an array.
struct Axis {
  std::string name;
  /// Its coordinates, along one axis. Null if it has none.
  ArrayPtr values = nullptr;
  /// Their attributes of these names, as the CF conventions mean them.
  std::string units = {};
  std::string calendar = {};
  std::string bounds = {};
};

/// Where an element is, in the terms of the file that holds it.
struct Location {
  struct Label {
    Axis axis;
    std::uint64_t position;
  };

  Shape index;
  std::vector<Label> labels = {};
};

/// An open array. Any thread may make a reader, which must not outlive it.
class Array {
 public:
  explicit Array(ArrayInfo info) : info_(std::move(info)) {}
  virtual ~Array() = default;

  [[nodiscard]] const ArrayInfo& info() const { return info_; }

  /// `heap_bytes` bounds the variable-length data of one read, unless that is of a single element.
  [[nodiscard]] virtual std::unique_ptr<Reader> reader(std::size_t heap_bytes) const = 0;

  /// At least the number of elements that were ever written.
  [[nodiscard]] virtual std::uint64_t stored_elements() const { return info_.count(); }

  /// Visits boxes that cover what was written. All the elements outside them have one and the same value.
  virtual void for_each_stored(const std::function<void(const Box&)>& visit) const {
    visit(whole(info_.shape));
  }

  /// Empty unless chunks need decoding. Arrays of one type, shape, chunk shape and encoding hold the same
  /// values if all their encoded chunks are equal.
  [[nodiscard]] virtual std::string encoding() const { return {}; }

  /// Whether no part can be read before all has been unpacked, checked or sorted. The first read sees to
  /// that.
  [[nodiscard]] virtual bool needs_preparing() const { return false; }
  /// Does so now, in about this much memory, unless it has been done.
  virtual void prepare(std::uint64_t /*memory_bytes*/) const {}

  [[nodiscard]] virtual Location locate(Shape index) const { return {std::move(index)}; }
  /// If its rows have been put in the order of their ids: those ids, as signed 128-bit integers.
  [[nodiscard]] virtual ArrayPtr row_ids() const { return nullptr; }

 private:
  ArrayInfo info_;
};

}  // namespace assay
