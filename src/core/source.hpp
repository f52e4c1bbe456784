#pragma once

// What a file format must provide: a tree of named groups and arrays that can be listed and read.

#include <assay/raw_format.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/array.hpp"

namespace assay {

/// Groups and folders nest at most this deep.
inline constexpr int kMaxDepth = 256;

/// Where a soft or external link points.
struct LinkTarget {
  /// Empty for a soft link.
  std::string file;
  std::string path;
  bool file_is_missing = false;
};

/// What a view must say about an object that it has put together.
struct Remarks {
  /// Why the object fails, whatever it is compared with.
  std::string fault = {};
  std::vector<std::string> warnings = {};
  std::uint64_t ignored_lines = 0;
};

/// One object in a tree of named arrays: a folder, a file, a group or an array. Each format implements it.
/// One thread uses it at a time. What it returns may outlive it, and every failure throws `Error`.
class Source {
 public:
  /// `Bytes` is a file in no known format, read as an array of bytes.
  enum class Kind { Folder, Group, Array, Bytes, DanglingLink };

  virtual ~Source() = default;

  [[nodiscard]] virtual Kind kind() const = 0;
  /// The file or folder that holds it, for messages.
  [[nodiscard]] virtual const std::string& file() const = 0;

  /// Of a folder or group, in any order.
  [[nodiscard]] virtual std::vector<std::string> child_names() { return {}; }
  /// Its children's names in the order that they were made. Empty unless the file keeps that order.
  [[nodiscard]] virtual std::vector<std::string> names_in_creation_order() { return {}; }
  /// Follows links. Null if there is no such name.
  [[nodiscard]] virtual std::unique_ptr<Source> child(const std::string& /*name*/) { return nullptr; }
  /// Describes a child without following it. Unset unless it is a soft or external link in an HDF5 file.
  [[nodiscard]] virtual std::optional<LinkTarget> link(const std::string& /*name*/) { return std::nullopt; }
  /// The same for two routes to one folder or group. For a dangling link, its target.
  [[nodiscard]] virtual std::string identity() { return {}; }

  [[nodiscard]] virtual std::vector<std::string> attribute_names() { return {}; }
  [[nodiscard]] virtual std::unique_ptr<Array> attribute(const std::string& /*name*/) { return nullptr; }

  /// Whether its format cannot tell an attribute that is a scalar from a list of one value.
  [[nodiscard]] virtual bool has_shapeless_attributes() const { return false; }

  /// These three are for arrays and bytes. Only `array` needs the values to be readable.
  [[nodiscard]] virtual ArrayInfo info() { return {}; }
  /// In words, for listings.
  [[nodiscard]] virtual std::string storage() { return {}; }
  [[nodiscard]] virtual std::unique_ptr<Array> array() { return nullptr; }

  /// Empty unless the format names an array's axes.
  [[nodiscard]] virtual std::vector<Axis> axes() { return {}; }
  [[nodiscard]] std::vector<std::string> axis_names() {
    std::vector<std::string> names;
    for (Axis& axis : axes()) names.push_back(std::move(axis.name));
    return names;
  }

  /// It may have to read the values.
  [[nodiscard]] virtual Remarks remarks() { return {}; }
  /// The object without the rules' view of it.
  [[nodiscard]] virtual Source& underlying() { return *this; }

  /// The same bytes, read as a user describes them. Null if they describe themselves, or nothing changes.
  [[nodiscard]] virtual std::unique_ptr<Source> read_as(const RawFormat& /*format*/) { return nullptr; }

  /// The other files that this input has led to so far.
  [[nodiscard]] virtual std::vector<std::string> linked_files() const { return {}; }

  [[nodiscard]] bool has_children() const { return kind() == Kind::Folder || kind() == Kind::Group; }
  [[nodiscard]] bool has_values() const { return kind() == Kind::Array || kind() == Kind::Bytes; }
};

}  // namespace assay
