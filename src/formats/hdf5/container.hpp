#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/file.hpp"
#include "formats/hdf5/library.hpp"

// An HDF5 file that is open for reading, and the objects and links in it. Everything here is called under the
// lock.
namespace assay::hdf5 {

class Container;

/// An open group, dataset or named datatype.
struct Object {
  std::shared_ptr<Container> container;
  Handle id;
  haddr_t address;

  /// The same for every route to it, across files.
  [[nodiscard]] std::string identity() const;
};

using ObjectPtr = std::shared_ptr<const Object>;

struct Link {
  H5L_type_t type;
  /// Of a hard link.
  haddr_t address;
  /// Its place among the links of its group, if the group keeps their order.
  std::optional<std::int64_t> creation_order = std::nullopt;
};

/// One open HDF5 file.
class Container : public std::enable_shared_from_this<Container> {
 public:
  /// The files that one input has led to, so that each is opened once.
  struct OpenFiles {
    std::map<std::string, std::weak_ptr<Container>> by_path;
  };

  explicit Container(std::shared_ptr<const File> file,
                     std::shared_ptr<OpenFiles> open_files = std::make_shared<OpenFiles>());

  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  ~Container();

  [[nodiscard]] hid_t id() const { return id_; }
  [[nodiscard]] const std::shared_ptr<const File>& file() const { return file_; }
  [[nodiscard]] const std::string& path() const { return file_->path(); }
  [[nodiscard]] std::vector<std::string> linked_files() const;

  /// Whether this very program has the file open for writing, so that not all may be in it yet.
  [[nodiscard]] bool host_is_writing() const { return host_is_writing_; }

  /// Whether its addresses are 8-byte offsets into the file, and each structure there is up to date. Only
  /// then may anything but libhdf5 read its structures.
  [[nodiscard]] bool has_plain_addresses() const { return has_plain_addresses_; }
  /// False for a stretch that ends past the size in the superblock, which libhdf5 refuses to read.
  [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t size_bytes) const {
    return address <= end_of_data_ && size_bytes <= end_of_data_ - address;
  }

  [[nodiscard]] ObjectPtr root();
  [[nodiscard]] ObjectPtr object_at(haddr_t address);
  /// The first path to it in name order. Throws if there is none.
  [[nodiscard]] const std::string& path_of(haddr_t address);

  /// Finds a file that this one names: beside this one, and never in the working directory, where the
  /// reference and the candidate would both find the same file. Unset if there is none.
  [[nodiscard]] std::optional<std::string> locate(const std::string& name) const;
  /// These throw if `locate` finds nothing.
  [[nodiscard]] std::shared_ptr<const File> open_raw(const std::string& name);
  [[nodiscard]] std::shared_ptr<Container> open_linked(const std::string& name);

 private:
  std::shared_ptr<const File> file_;
  std::shared_ptr<OpenFiles> open_files_;
  Handle id_;
  bool host_is_writing_ = false;
  bool has_plain_addresses_ = false;
  std::uint64_t end_of_data_ = UINT64_MAX;
  std::unordered_map<haddr_t, std::string> paths_;
};

[[nodiscard]] haddr_t address_of(hid_t object);
/// Throws if the header of a member of `group` fails its checksum.
void verify_header(const Object& group, const std::string& name);
[[nodiscard]] std::map<std::string, Link> links_in(const Object& group);
[[nodiscard]] std::optional<Link> find_link(const Object& group, const std::string& name);

}  // namespace assay::hdf5
