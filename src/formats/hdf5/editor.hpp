#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/array.hpp"

// Writing the groups, datasets and attributes of an HDF5 file, for the store and for goldens.

namespace assay::hdf5 {

/// Where a dataset's values go.
struct Destination {
  ArrayInfo info;
  /// Set if they lie end to end in this very file, from here on.
  std::optional<std::uint64_t> offset;
  /// Set if chunks are stored plain (0), or shuffled and then gzipped at this level.
  std::optional<int> gzip_level;
};

/// Values for libhdf5 to write: a dense box in the dataset's own type, or a whole chunk as it is stored.
struct WriteRequest {
  Box box;
  bool is_stored_chunk = false;
  std::string bytes;
};

/// Changes the structure of one file, from one process. Paths are absolute, and missing groups are made.
///
/// libhdf5 cannot close a file after a failed write, and then crashes at exit. So the room for each change is
/// reserved first, and a full disk is found before libhdf5 meets it.
class Editor {
 public:
  /// `name` is what errors call the file. With `keeps_order`, a new file's root and each new group remember
  /// the order in which their children were made.
  Editor(std::string path, std::string name, bool create, bool keeps_order = false);
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  ~Editor();

  /// A group that is there already is kept.
  void create_group(const std::string& path);
  /// Replaces a dataset. Unless `info` has chunks, its room is allocated at once, and reads as zeros
  /// or as `values`, which are dense.
  void create_dataset(const std::string& path, const ArrayInfo& info, int gzip_level = 0,
                      const std::byte* values = nullptr);
  /// Gives the dataset at `target` a second name, by a hard link. Replaces a dataset at `path`.
  void create_link(const std::string& path, const std::string& target);
  /// False if nothing was there.
  bool remove(const std::string& path);
  void set_attribute(const std::string& owner, const std::string& name, const ArrayInfo& info,
                     const std::byte* values);
  void remove_attribute(const std::string& owner, const std::string& name);

  [[nodiscard]] Destination destination(const std::string& path);
  void write(const std::string& path, const std::vector<WriteRequest>& requests);

  /// Closes the file, so that others can open it. The next change opens it again.
  void release();

 private:
  class Open;

  template <class Work>
  auto with_room(std::uint64_t size_bytes, Work work);

  std::string path_;
  std::string name_;
  bool keeps_order_;
  std::unique_ptr<Open> open_;
};

}  // namespace assay::hdf5
