#pragma once

#include <assay/communicator.hpp>
#include <assay/error.hpp>
#include <assay/export.hpp>
#include <assay/layout.hpp>
#include <assay/view.hpp>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// HDF5 files that any number of ranks write and read together. Every rank makes every call, in one order and
// with the same names and shapes; only the blocks differ. An error on any rank throws `Error` on all.
// One thread at a time uses a store and what comes from it.
namespace assay {

class StoreFile;

/// How the values of contiguous datasets move.
enum class Strategy {
  /// Ranks trade pieces where that helps, so that each writes and reads long runs.
  Auto,
  /// These two are libhdf5's own transfer modes.
  Independent,
  Collective,
};

/// How a file is created or opened.
struct StoreOptions {
  /// Left empty, this process works alone.
  Communicator ranks = {};
  Strategy strategy = Strategy::Auto;
  /// Adds ".h5" to a name that does not end in it.
  bool add_h5_suffix = false;
  /// Writes the file's own attributes as datasets in its root, where MPB and h5utils keep them.
  bool file_attributes_as_datasets = false;
  /// Waits until what is written is on disk.
  bool sync = false;
  /// For MPI-IO, such as {"striping_factor", "16"}.
  std::map<std::string, std::string> hints = {};
};

/// How a new dataset is stored.
struct DatasetOptions {
  /// Becomes the attribute "description", unless it is empty.
  std::string description = {};
  /// Left out, the dataset is contiguous, or has chunks of about 1 MiB if it is compressed.
  Axes chunk = {};
  /// From 1 to 9 shuffles and compresses the chunks.
  int gzip_level = 0;
};

/// A whole array, in C order.
template <class T>
struct Values {
  std::vector<std::uint64_t> shape;
  std::vector<T> values;
};

/// One of a rank's blocks. `T` is const for writing, and void where the element type is given apart.
template <class T>
struct Block {
  T* data;
  Layout layout;
};

/// A file, group or dataset. It is a name within its store, and cheap to copy.
class ASSAY_API Node {
 public:
  /// Given the shape of what is about to be read, returns the memory for it.
  using Allocate = std::function<void*(const std::vector<std::uint64_t>&)>;

  /// From the root, such as "/fields/rho".
  [[nodiscard]] const std::string& path() const { return path_; }

  /// These replace an attribute of the same name, with rank 0's value.
  void set_attribute(const std::string& name, std::string_view text) const;
  void set_attribute(const std::string& name, const void* values, ElementType type, const Axes& shape) const;
  template <class T>
  void set_attribute(const std::string& name, const T* values, const Axes& shape) const {
    set_attribute(name, values, element_type_of<T>(), shape);
  }
  template <class T>
  void set_attribute(const std::string& name, std::initializer_list<T> values) const {
    set_attribute(name, values.begin(), {values.size()});
  }
  void set_attribute(const std::string& name, std::nullptr_t) const = delete;
  /// A number, or a contiguous range of them.
  template <class T, std::enable_if_t<!std::is_convertible_v<const T&, std::string_view>, int> = 0>
  void set_attribute(const std::string& name, const T& value) const {
    if constexpr (is_range<T>(0)) {
      set_attribute(name, std::data(value), {std::size(value)});
    } else {
      set_attribute(name, &value, {});
    }
  }

  /// A file's attribute is also looked for as a dataset in its root. An absent one is no error.
  [[nodiscard]] bool has_attribute(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> text_attribute(const std::string& name) const;
  bool read_attribute(const std::string& name, ElementType type, const Allocate& allocate) const;
  template <class T>
  [[nodiscard]] std::optional<Values<T>> attribute(const std::string& name) const {
    Values<T> result;
    if (!read_attribute(name, element_type_of<T>(), into(result))) return std::nullopt;
    return result;
  }

 protected:
  Node(std::shared_ptr<StoreFile> file, std::string path) : file_(std::move(file)), path_(std::move(path)) {}

  template <class T>
  static Allocate into(Values<T>& result) {
    static_assert(!std::is_same_v<T, bool>, "read booleans as std::uint8_t: vector<bool> has no array");
    return [&result](const std::vector<std::uint64_t>& shape) {
      std::size_t count = 1;
      for (const std::uint64_t length : shape) count *= length;
      result = {shape, std::vector<T>(count)};
      return result.values.data();
    };
  }

  std::shared_ptr<StoreFile> file_;
  std::string path_;

 private:
  friend class StoreFile;

  template <class T>
  static constexpr auto is_range(int /*preferred*/) -> decltype(std::data(std::declval<const T&>()), true) {
    return true;
  }
  template <class T>
  static constexpr bool is_range(long /*otherwise*/) {
    return false;
  }
};

/// Values are converted between memory and the file: real numbers to any floating type, complex ones to any
/// complex type, and integers to integers that hold them.
class ASSAY_API Dataset : public Node {
 public:
  /// These two involve no other rank. The type is unset if no `ElementType` has its values.
  [[nodiscard]] const std::vector<std::uint64_t>& shape() const { return shape_; }
  [[nodiscard]] std::optional<ElementType> type() const { return type_; }

  /// Each rank gives any number of blocks, and no two may own the same cell. Other cells stay as they were.
  void write(const std::vector<Block<const void>>& blocks, ElementType type) const;
  template <class T>
  void write(const std::vector<Block<T>>& blocks) const {
    write(erased<const void>(blocks), element_type_of<std::remove_const_t<T>>());
  }
  template <class T>
  void write(const T* data, const Layout& layout) const {
    write({{data, layout}}, element_type_of<T>());
  }
  /// The whole array, in C order, from rank 0. The other ranks' pointers are not used.
  void write_all(const void* data, ElementType type) const;
  template <class T>
  void write_all(const T* data) const {
    write_all(data, element_type_of<T>());
  }

  /// Blocks may overlap. Their ghosts, and the memory between their elements, are left alone.
  void read(const std::vector<Block<void>>& blocks, ElementType type) const;
  template <class T>
  void read(const std::vector<Block<T>>& blocks) const {
    read(erased<void>(blocks), element_type_of<T>());
  }
  template <class T>
  void read(T* data, const Layout& layout) const {
    read({{data, layout}}, element_type_of<T>());
  }
  /// The whole array, on every rank.
  void read_all(ElementType type, const Allocate& allocate) const;
  template <class T>
  [[nodiscard]] Values<T> read_all() const {
    Values<T> result;
    read_all(element_type_of<T>(), into(result));
    return result;
  }

 private:
  friend class Group;

  Dataset(std::shared_ptr<StoreFile> file, std::string path, std::vector<std::uint64_t> shape,
          std::optional<ElementType> type)
      : Node(std::move(file), std::move(path)), shape_(std::move(shape)), type_(type) {}

  template <class Void, class T>
  static std::vector<Block<Void>> erased(const std::vector<Block<T>>& blocks) {
    std::vector<Block<Void>> result;
    result.reserve(blocks.size());
    for (const Block<T>& block : blocks) result.push_back({block.data, block.layout});
    return result;
  }

  std::vector<std::uint64_t> shape_;
  std::optional<ElementType> type_;
};

/// A name may be a path, such as "step_1/rho"; missing groups on it are made. Shapes are in C order.
class ASSAY_API Group : public Node {
 public:
  /// A group that exists is kept.
  Group create_group(const std::string& name, const std::string& description = {}) const;
  /// Throws if there is no such group.
  [[nodiscard]] Group open_group(const std::string& name) const;

  /// Replaces a dataset of that name. The new one reads as zeros until it is written.
  Dataset create_dataset(const std::string& name, ElementType type, const Axes& shape,
                         const DatasetOptions& options = {}) const;
  template <class T>
  Dataset create_dataset(const std::string& name, const Axes& shape,
                         const DatasetOptions& options = {}) const {
    return create_dataset(name, element_type_of<T>(), shape, options);
  }

  /// Throws if there is no such dataset.
  [[nodiscard]] Dataset open_dataset(const std::string& name) const;
  /// Throws unless it has this shape.
  [[nodiscard]] Dataset open_dataset(const std::string& name, const Axes& shape) const;
  /// Unset if no dataset has that name.
  [[nodiscard]] std::optional<Dataset> find_dataset(const std::string& name) const;
  /// The dataset of numbers whose name comes first, byte by byte. Unset if there is none.
  [[nodiscard]] std::optional<Dataset> first_dataset() const;

  /// Whether a dataset or group has that name.
  [[nodiscard]] bool exists(const std::string& name) const;
  /// Of its members, in the order of their bytes.
  [[nodiscard]] std::vector<std::string> names() const;
  /// Removes a dataset, or a group with all in it. False if there was none.
  bool remove(const std::string& name) const;

 protected:
  using Node::Node;
};

/// A file, which is also its root group.
class ASSAY_API Store : public Group {
 public:
  enum class Access { ReadOnly, ReadWrite };

  /// The file gets its name only in `close`. Until then, and if anything fails, an earlier one stays whole.
  [[nodiscard]] static Store create(const std::string& path, const StoreOptions& options = {});
  /// Changes are made in place, so a writer that is killed can leave the file damaged.
  [[nodiscard]] static Store open(const std::string& path, Access access = Access::ReadOnly,
                                  const StoreOptions& options = {});

  /// Finishes the file, and may be repeated. A new file is discarded if any change to it failed, and then
  /// this throws; it is also discarded if this is never called.
  void close() const;

 private:
  using Group::Group;
};

}  // namespace assay
