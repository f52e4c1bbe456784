#include "formats/hdf5/editor.hpp"

#include <array>

#include <unordered_set>

#include "core/file.hpp"
#include "core/text.hpp"
#include "formats/hdf5/dataset.hpp"
#include "formats/hdf5/types.hpp"

namespace assay::hdf5 {
namespace {

/// More than libhdf5's own structures grow by in one change.
constexpr std::uint64_t kHeadroomBytes = 128 << 10;
/// Names and small attributes get their place in the file only when they leave libhdf5's cache. These bound
/// what one change adds to them, and the cache.
constexpr std::uint64_t kSmallAttributeBytes = 8 << 10;
constexpr std::uint64_t kCacheBytes = 32 << 20;
/// A chunk's or a name's share of an index.
constexpr std::uint64_t kIndexEntryBytes = 1 << 10;

Handle properties(hid_t kind) { return {H5Pcreate(kind), kSetUp}; }

/// Without times, equal contents make equal files.
Handle timeless(hid_t kind) {
  Handle creation = properties(kind);
  check(H5Pset_obj_track_times(creation, false), kSetUp);
  return creation;
}

/// For a group, or for a file's root.
Handle group_properties(hid_t kind, bool keeps_order) {
  Handle creation = timeless(kind);
  // h5py and netCDF list children in this order only if it is indexed too.
  if (keeps_order)
    check(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED), kSetUp);
  return creation;
}

Handle open_file(const std::string& path, bool create, bool keeps_order) {
  const Handle access = plain_access();
  // HDF5 1.8's format has large attributes and quick wide groups, and every reader knows it.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST), kSetUp);
  const Handle creation = group_properties(H5P_FILE_CREATE, keeps_order);
  const auto open = [&] {
    return create ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access)
                  : H5Fopen(path.c_str(), H5F_ACC_RDWR, access);
  };
  return open_with_lock_if_any(access, open, create ? "create it" : "open it as HDF5");
}

Handle dataset_properties(const ArrayInfo& info, int gzip_level) {
  Handle creation = timeless(H5P_DATASET_CREATE);
  if (info.chunk.empty()) {
    check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY), kSetUp);
    check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER), kSetUp);
    return creation;
  }
  check(H5Pset_chunk(creation, static_cast<int>(info.chunk.size()), to_dims(info.chunk).data()),
        "set the chunk shape");
  if (gzip_level > 0) {
    check(H5Pset_shuffle(creation), kSetUp);
    check(H5Pset_deflate(creation, static_cast<unsigned>(gzip_level)), "set the compression");
  }
  return creation;
}

std::optional<int> gzip_level_of(hid_t creation) {
  unsigned options = 0;
  check(H5Pget_chunk_opts(creation, &options), kSetUp);
  const int count = check(H5Pget_nfilters(creation), kSetUp);
  if (count == 0) return 0;
  std::array<unsigned, 1> level{};
  const auto filter = [&](unsigned i) {
    std::size_t values = level.size();
    return H5Pget_filter2(creation, i, nullptr, &values, level.data(), 0, nullptr, nullptr);
  };
  const bool ours =
      options == 0 && count == 2 && filter(0) == H5Z_FILTER_SHUFFLE && filter(1) == H5Z_FILTER_DEFLATE;
  return ours && level[0] >= 1 && level[0] <= 9 ? std::optional(static_cast<int>(level[0])) : std::nullopt;
}

}  // namespace

/// The file while libhdf5 has it open. Used under the lock.
class Editor::Open {
 public:
  Open(const std::string& path, const std::string& name, bool create, bool keeps_order)
      : file_(File::open_to_write(path, name, create)),
        used_bytes_(create ? 0 : file_->size()),
        group_creation_(group_properties(H5P_GROUP_CREATE, keeps_order)) {
    if (create) file_->reserve(0, kHeadroomBytes);
    id_ = open_file(path, create, keeps_order);
    check(H5Pset_char_encoding(link_creation_, H5T_CSET_UTF8), kSetUp);
  }

  [[nodiscard]] hid_t id() const { return id_; }
  [[nodiscard]] hid_t link_creation() const { return link_creation_; }
  [[nodiscard]] hid_t contiguous_creation() const { return contiguous_creation_; }
  /// The program has shut libhdf5 down, which closed the file.
  [[nodiscard]] bool is_stale() const { return id_.is_stale(); }

  void reserve(std::uint64_t size_bytes) {
    unplaced_bytes_ = std::min(
        unplaced_bytes_ + kIndexEntryBytes + std::min(size_bytes, kSmallAttributeBytes), kCacheBytes);
    const std::uint64_t needed = used_bytes() + size_bytes + unplaced_bytes_ + kHeadroomBytes;
    if (needed <= reserved_bytes_) return;
    const std::uint64_t start = std::max(reserved_bytes_, used_bytes_);
    try {
      file_->reserve(start, needed + kHeadroomBytes - start);
    } catch (const Error&) {
      file_->extend_to(0, /*trim=*/true);
      file_->reserve(used_bytes_, std::max(start - used_bytes_, std::uint64_t{1}));
      throw;
    }
    reserved_bytes_ = needed + kHeadroomBytes;
  }

  /// Makes new space read as zeros. Below the furthest end so far, it may hold something that was removed.
  void clear(std::uint64_t offset, std::uint64_t size_bytes) const {
    file_->extend_to(offset + size_bytes);
    if (offset < used_bytes_) file_->clear(offset, std::min(size_bytes, used_bytes_ - offset));
  }

  void write(std::uint64_t offset, std::span<const std::byte> bytes) const { file_->write(offset, bytes); }

  void close() {
    if (is_stale()) return;
    check(H5Fclose(id_.release()), "finish writing it");
    file_->extend_to(0, /*trim=*/true);
    file_->flush(/*to_disk=*/false);
  }

  /// What is at `path`, if anything. With `make_groups`, those above it are made.
  H5I_type_t find(const std::string& path, bool make_groups) const {
    std::string reached;
    H5I_type_t kind = H5I_GROUP;
    const std::string parent = path.substr(0, path.rfind('/'));
    if (make_groups && !parent.empty() && parent == new_group_ && paths_in_new_group_.insert(path).second)
      return H5I_UNINIT;
    if (parent == known_group_) reached = parent;
    for (const std::string& name : path_components(path.substr(reached.size()))) {
      if (kind == H5I_UNINIT && make_groups) {
        make_group(reached);
      } else if (kind != H5I_GROUP) {
        if (make_groups) fail("{} is not a group", reached);
        return H5I_UNINIT;
      }
      reached += "/" + name;
      kind = H5I_UNINIT;
      if (check(H5Lexists(id_, reached.c_str(), H5P_DEFAULT), "search for " + reached) == 0) continue;
      const hid_t object = H5Oopen(id_, reached.c_str(), H5P_DEFAULT);
      kind = object < 0 ? H5I_BADID : H5Iget_type(Handle(object, kSetUp));
    }
    if (make_groups) known_group_ = parent;
    if (make_groups && parent == new_group_) paths_in_new_group_.insert(path);
    return kind;
  }

  void forget_groups() const { known_group_ = new_group_ = std::string(); }

  void make_group(const std::string& path) const {
    const Handle group(H5Gcreate2(id_, path.c_str(), link_creation_, group_creation_, H5P_DEFAULT),
                       "create " + path);
    new_group_ = path;
    paths_in_new_group_.clear();
  }

  /// `cache_bytes` holds a chunk while several requests go into it.
  [[nodiscard]] Handle dataset(const std::string& path, std::size_t cache_bytes = 0) const {
    const Handle access = properties(H5P_DATASET_ACCESS);
    check(H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, cache_bytes, 1), kSetUp);
    return {H5Dopen2(id_, path.c_str(), access), "open " + path};
  }

  [[nodiscard]] bool holds(hid_t object) const {
    const auto get = [&](char* text, std::size_t size) { return H5Fget_name(object, text, size); };
    return identity_of(fetch_text(get, kSetUp)) == file_->identity();
  }

 private:
  std::uint64_t used_bytes() {
    hsize_t size = 0;
    check(H5Fget_filesize(id_, &size), "measure it");
    return used_bytes_ = std::max<std::uint64_t>(used_bytes_, size);
  }

  std::shared_ptr<File> file_;
  std::uint64_t used_bytes_;
  std::uint64_t reserved_bytes_ = 0;
  std::uint64_t unplaced_bytes_ = 0;
  Handle link_creation_ = properties(H5P_LINK_CREATE);
  Handle contiguous_creation_ = dataset_properties({}, 0);
  Handle group_creation_;
  Handle id_;
  /// The latest group that something was made in. The next thing mostly goes there too.
  mutable std::string known_group_;
  /// The latest group that was made. It holds at most the paths that `find` has since made room for.
  mutable std::string new_group_;
  mutable std::unordered_set<std::string> paths_in_new_group_;
};

template <class Work>
auto Editor::with_room(std::uint64_t size_bytes, Work work) {
  return locked(name_, [&] {
    if (!open_ || open_->is_stale())
      open_ = std::make_unique<Open>(path_, name_, /*create=*/false, keeps_order_);
    open_->reserve(size_bytes);
    const LongWork writing;
    return work(*open_);
  });
}

Editor::Editor(std::string path, std::string name, bool create, bool keeps_order)
    : path_(std::move(path)), name_(std::move(name)), keeps_order_(keeps_order) {
  open_ = locked(name_, [&] { return std::make_unique<Open>(path_, name_, create, keeps_order_); });
}

Editor::~Editor() {
  try {
    release();
  } catch (const std::exception&) {  // Whoever wants to know calls `release`.
  }
}

void Editor::release() {
  if (const std::unique_ptr<Open> closing = std::move(open_)) locked(name_, [&] { closing->close(); });
}

void Editor::create_group(const std::string& path) {
  with_room(0, [&](const Open& file) {
    const H5I_type_t kind = file.find(path, /*make_groups=*/true);
    if (kind == H5I_UNINIT) return file.make_group(path);
    if (kind != H5I_GROUP) fail("{} exists, and is not a group", path);
  });
}

void Editor::create_dataset(const std::string& path, const ArrayInfo& info, int gzip_level,
                            const std::byte* values) {
  const std::uint64_t size_bytes = info.chunk.empty() ? byte_count(info.shape, info.type.size) : 0;
  with_room(size_bytes, [&](const Open& file) {
    const H5I_type_t kind = file.find(path, /*make_groups=*/true);
    if (kind == H5I_GROUP) fail("{} is a group; remove it to put a dataset there", path);
    const Handle type = make_type(info.type);
    const Handle chunked = info.chunk.empty() ? Handle() : dataset_properties(info, gzip_level);
    const hid_t creation = info.chunk.empty() ? file.contiguous_creation() : hid_t{chunked};
    if (kind != H5I_UNINIT) check(H5Ldelete(file.id(), path.c_str(), H5P_DEFAULT), "replace " + path);
    const Handle dataset(H5Dcreate2(file.id(), path.c_str(), type, make_space(info.shape),
                                    file.link_creation(), creation, H5P_DEFAULT),
                         "create " + path);
    if (size_bytes == 0) return;
    values != nullptr ? file.write(H5Dget_offset(dataset), {values, size_bytes})
                      : file.clear(H5Dget_offset(dataset), size_bytes);
  });
}

void Editor::create_link(const std::string& path, const std::string& target) {
  with_room(0, [&](const Open& file) {
    const Handle dataset = file.dataset(target);  // It stays open, should `path` be its only name.
    const H5I_type_t kind = file.find(path, /*make_groups=*/true);
    if (kind == H5I_GROUP) fail("{} is a group; remove it to put a dataset there", path);
    if (kind != H5I_UNINIT) check(H5Ldelete(file.id(), path.c_str(), H5P_DEFAULT), "replace " + path);
    check(H5Olink(dataset, file.id(), path.c_str(), file.link_creation(), H5P_DEFAULT), "create " + path);
  });
}

bool Editor::remove(const std::string& path) {
  return with_room(0, [&](const Open& file) {
    if (file.find(path, /*make_groups=*/false) == H5I_UNINIT) return false;
    file.forget_groups();
    check(H5Ldelete(file.id(), path.c_str(), H5P_DEFAULT), "remove " + path);
    return true;
  });
}

void Editor::set_attribute(const std::string& owner, const std::string& name, const ArrayInfo& info,
                           const std::byte* values) {
  with_room(2 * byte_count(info.shape, info.type.size), [&](const Open& file) {
    const std::string action = fmt::format("write the attribute \"{}\" of {}", name, owner);
    const Handle object(H5Oopen(file.id(), owner.c_str(), H5P_DEFAULT), action);
    const Handle type = make_type(info.type, values);
    // A new value is first tried under another name, so that a refusal leaves the old one.
    const bool replaces = check(H5Aexists(object, name.c_str()), action) > 0;
    const auto write_as = [&](const std::string& given) {
      const Handle attribute(
          H5Acreate2(object, given.c_str(), type, make_space(info.shape), H5P_DEFAULT, H5P_DEFAULT), action);
      if (info.count() > 0) check(H5Awrite(attribute, type, values), action);
    };
    if (replaces) {
      std::string trial = name + "+";
      while (check(H5Aexists(object, trial.c_str()), action) > 0) trial += "+";
      write_as(trial);
      check(H5Adelete(object, trial.c_str()), action);
      check(H5Adelete(object, name.c_str()), action);
    }
    write_as(name);
  });
}

void Editor::remove_attribute(const std::string& owner, const std::string& name) {
  with_room(0, [&](const Open& file) {
    if (check(H5Aexists_by_name(file.id(), owner.c_str(), name.c_str(), H5P_DEFAULT), "search " + owner) > 0)
      check(H5Adelete_by_name(file.id(), owner.c_str(), name.c_str(), H5P_DEFAULT), "remove an attribute");
  });
}

Destination Editor::destination(const std::string& path) {
  return with_room(0, [&](const Open& file) {
    const Handle dataset = file.dataset(path);
    if (!file.holds(dataset)) fail("{} lies in another file, which the store does not write to", path);
    Destination destination{
        describe_array(Handle(H5Dget_type(dataset), kSetUp), Handle(H5Dget_space(dataset), kSetUp))};
    if (const haddr_t offset = H5Dget_offset(dataset);
        offset != HADDR_UNDEF && H5Dget_storage_size(dataset) > 0) {
      destination.offset = offset;
      return destination;
    }
    const Handle creation(H5Dget_create_plist(dataset), kSetUp);
    const H5D_layout_t layout = check(H5Pget_layout(creation), kSetUp);
    if (layout == H5D_VIRTUAL || check(H5Pget_external_count(creation), kSetUp) > 0)
      fail("{} keeps its values elsewhere, where the store does not write", path);
    if (layout == H5D_CHUNKED) {
      destination.info.chunk = chunk_shape(creation, destination.info.shape);
      destination.gzip_level = gzip_level_of(creation);
    }
    return destination;
  });
}

void Editor::write(const std::string& path, const std::vector<WriteRequest>& requests) {
  if (requests.empty()) return;
  const Destination target = destination(path);
  const ArrayInfo& info = target.info;
  const std::uint64_t unit_bytes =
      target.offset ? 0 : byte_count(info.chunk.empty() ? info.shape : info.chunk, info.type.size);
  std::uint64_t size_bytes = info.chunk.empty() ? unit_bytes : 0;
  Shape last_chunk;
  for (const WriteRequest& request : requests) {
    if (info.chunk.empty()) break;
    Shape chunk = request.box.start;
    for (std::size_t axis = 0; axis < chunk.size(); ++axis) chunk[axis] /= info.chunk[axis];
    if (chunk != last_chunk)
      size_bytes +=
          kIndexEntryBytes + (request.is_stored_chunk ? request.bytes.size() : unit_bytes + unit_bytes / 8);
    last_chunk = std::move(chunk);
  }
  with_room(size_bytes, [&](const Open& file) {
    const std::string action = "write " + path;
    Handle dataset = file.dataset(path, unit_bytes);
    const Handle type(H5Dget_type(dataset), action);
    for (const auto& [box, is_stored_chunk, bytes] : requests) {
      if (is_stored_chunk) {
        check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, to_dims(box.start).data(), bytes.size(), bytes.data()),
              action);
      } else {
        check(H5Dwrite(dataset, type, make_space(box.extent), make_space(info.shape, box), H5P_DEFAULT,
                       bytes.data()),
              action);
      }
    }
    check(H5Dclose(dataset.release()), action);
  });
}

}  // namespace assay::hdf5
