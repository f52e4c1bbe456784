#include "formats/hdf5/container.hpp"

#include <filesystem>

namespace assay::hdf5 {
namespace {

namespace fs = std::filesystem;

/// libhdf5's caches hold many times this in memory, and by default grow to 32 MiB.
constexpr std::size_t kMetadataCacheBytes = 256 << 10;
/// Only chunks of variable-length data are read from libhdf5 in parts.
constexpr std::size_t kChunkCacheBytes = 4 << 20;
constexpr std::size_t kChunkCacheSlots = 521;

#if H5_VERSION_GE(1, 12, 0)
using ObjectInfo = H5O_info2_t;
using LinkInfo = H5L_info2_t;
constexpr auto kGetObjectInfo = H5Oget_info_by_name3;
constexpr auto kVisitObjects = H5Ovisit3;
constexpr auto kGetLinkInfo = H5Lget_info2;
constexpr auto kIterateLinks = H5Literate2;

haddr_t address_from(hid_t location, H5O_token_t token) {
  haddr_t address = HADDR_UNDEF;
  H5VLnative_token_to_addr(location, token, &address);
  return address;
}
haddr_t address_in(hid_t location, const ObjectInfo& info) { return address_from(location, info.token); }
haddr_t address_in(hid_t location, const LinkInfo& info) { return address_from(location, info.u.token); }

hid_t open_at(hid_t file, haddr_t address) {
  H5O_token_t token{};
  return H5VLnative_addr_to_token(file, address, &token) < 0 ? H5I_INVALID_HID
                                                             : H5Oopen_by_token(file, token);
}
#else
using ObjectInfo = H5O_info_t;
using LinkInfo = H5L_info_t;
constexpr auto kGetObjectInfo = H5Oget_info_by_name2;
constexpr auto kVisitObjects = H5Ovisit2;
constexpr auto kGetLinkInfo = H5Lget_info;
constexpr auto kIterateLinks = H5Literate;

haddr_t address_in(hid_t /*location*/, const ObjectInfo& info) { return info.addr; }
haddr_t address_in(hid_t /*location*/, const LinkInfo& info) { return info.u.address; }
hid_t open_at(hid_t file, haddr_t address) { return H5Oopen_by_addr(file, address); }
#endif

Link link_from(hid_t group, const LinkInfo& info) {
  return {info.type, info.type == H5L_TYPE_HARD ? address_in(group, info) : HADDR_UNDEF,
          info.corder_valid ? std::optional(info.corder) : std::nullopt};
}

Handle open_read_only(const std::string& path) {
  refuse_if_harmful(path);
  const Handle access = plain_access();
  check(H5Pset_cache(access, 0, kChunkCacheSlots, kChunkCacheBytes, 1.0), kSetUp);
#ifdef H5F_RFIC_UNUSUAL_NUM_UNUSED_NUMERIC_BITS
  // Newer versions take numbers with many unused bits for damage, though the nbit filter is meant for them.
  check(H5Pset_relax_file_integrity_checks(access, H5F_RFIC_UNUSUAL_NUM_UNUSED_NUMERIC_BITS), kSetUp);
#endif
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  check(H5Pget_mdc_config(access, &cache), kSetUp);
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = kMetadataCacheBytes;
  cache.incr_mode = H5C_incr__off;
  check(H5Pset_mdc_config(access, &cache), kSetUp);

  return open_with_lock_if_any(
      access, [&] { return H5Fopen(path.c_str(), H5F_ACC_RDONLY, access); }, "open it as HDF5");
}

}  // namespace

std::string Object::identity() const { return fmt::format("{}@{}", container->file()->identity(), address); }

Container::Container(std::shared_ptr<const File> file, std::shared_ptr<OpenFiles> open_files)
    : file_(std::move(file)), open_files_(std::move(open_files)), id_(open_read_only(path())) {
  constexpr std::string_view kAction = "read the file's properties";
  unsigned intent = 0;
  check(H5Fget_intent(id_, &intent), kAction);
  host_is_writing_ = (intent & H5F_ACC_RDWR) != 0;
  std::size_t address_bytes = 0;
  std::size_t length_bytes = 0;
  check(H5Pget_sizes(Handle(H5Fget_create_plist(id_), kAction), &address_bytes, &length_bytes), kAction);
  const bool has_user_block = file_->read_text(0, kSignature.size()) != kSignature;
  // A cache image holds the current headers and B-tree nodes. Those at their own addresses may be older.
  haddr_t image_address = HADDR_UNDEF;
  hsize_t image_bytes = 0;
  check(H5Fget_mdc_image_info(id_, &image_address, &image_bytes), kAction);
  const bool has_cache_image = image_address != HADDR_UNDEF || image_bytes > 0;
  if (haddr_t end = 0; !host_is_writing_ && H5Fget_eoa(id_, &end) >= 0) end_of_data_ = end;
  has_plain_addresses_ =
      address_bytes == 8 && length_bytes == 8 && !has_user_block && !has_cache_image && !host_is_writing_;
}

// NOLINTNEXTLINE(bugprone-exception-escape): a lock throws always or never, and one was taken to open it.
Container::~Container() {
  const Lock lock(path().c_str());  // Names the file, should libhdf5 crash or loop while closing it.
  id_ = Handle();
}

std::vector<std::string> Container::linked_files() const {
  std::vector<std::string> paths;
  for (const auto& member : open_files_->by_path) paths.push_back(member.first);
  return paths;
}

ObjectPtr Container::root() {
  Handle root(H5Gopen2(id_, "/", H5P_DEFAULT), "open the root group");
  const haddr_t address = address_of(root);
  return std::make_shared<Object>(Object{shared_from_this(), std::move(root), address});
}

ObjectPtr Container::object_at(haddr_t address) {
  const LongWork opening;  // A virtual dataset's strided selections can take libhdf5 minutes to decode.
  return std::make_shared<Object>(
      Object{shared_from_this(), Handle(open_at(id_, address), "open the object"), address});
}

const std::string& Container::path_of(haddr_t address) {
  // libhdf5 would search the whole file for each reference.
  if (paths_.empty()) {
    using Paths = decltype(paths_);
    const auto record = [](hid_t location, const char* name, const ObjectInfo* info, void* paths) -> herr_t {
      note_progress();
      static_cast<Paths*>(paths)->emplace(address_in(location, *info),
                                          name == std::string_view(".") ? "/" : "/" + std::string(name));
      return 0;
    };
    Paths paths;
    check(kVisitObjects(id_, H5_INDEX_NAME, H5_ITER_INC, record, &paths, H5O_INFO_BASIC),
          "find the targets of references");
    paths_ = std::move(paths);
  }
  const auto found = paths_.find(address);
  if (found == paths_.end())
    fail("a reference points to address {}, where there is no object with a path", address);
  return found->second;
}

std::optional<std::string> Container::locate(const std::string& name) const {
  std::error_code ignored;
  const fs::path named = name;
  if (named.is_absolute() && fs::exists(named, ignored)) return name;
  const fs::path relative = named.is_absolute() ? named.filename() : named;
  for (const fs::path& self : {fs::path(path()), fs::canonical(path(), ignored)}) {
    const fs::path beside = self.parent_path() / relative;
    if (!self.empty() && fs::exists(beside, ignored)) return beside.string();
  }
  return std::nullopt;
}

std::shared_ptr<const File> Container::open_raw(const std::string& name) {
  const std::optional<std::string> found = locate(name);
  if (!found) fail("the file \"{}\" that it points to is missing", name);
  open_files_->by_path.try_emplace(*found);
  return File::open(*found);
}

std::shared_ptr<Container> Container::open_linked(const std::string& name) {
  std::shared_ptr<const File> file = open_raw(name);
  if (file->identity() == file_->identity()) return shared_from_this();
  std::weak_ptr<Container>& member = open_files_->by_path[file->path()];
  std::shared_ptr<Container> linked = member.lock();
  if (!linked) {
    member = linked = locked(file->path(), [&] { return std::make_shared<Container>(file, open_files_); });
  }
  return linked;
}

haddr_t address_of(hid_t object) {
  ObjectInfo info{};
  check(kGetObjectInfo(object, ".", &info, H5O_INFO_BASIC, H5P_DEFAULT), "read an object's header");
  return address_in(object, info);
}

void verify_header(const Object& group, const std::string& name) {
  ObjectInfo info{};
  check(kGetObjectInfo(group.id, name.c_str(), &info, H5O_INFO_BASIC, H5P_DEFAULT),
        "read an object's header");
}

std::map<std::string, Link> links_in(const Object& group) {
  struct Listing {
    std::map<std::string, Link> links;
    std::string repeated;
  } listing;
  const auto record = [](hid_t location, const char* name, const LinkInfo* info, void* data) -> herr_t {
    note_progress();
    Listing& found = *static_cast<Listing*>(data);
    if (!found.links.emplace(name, link_from(location, *info)).second)
      found.repeated = fmt::format("\"{}\"", name);
    return 0;
  };
  check(kIterateLinks(group.id, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, record, &listing), "list the group");
  if (!listing.repeated.empty()) fail("a group is damaged: it lists {} twice", listing.repeated);
  return std::move(listing.links);
}

std::optional<Link> find_link(const Object& group, const std::string& name) {
  if (H5Iget_type(group.id) != H5I_GROUP) return std::nullopt;
  if (check(H5Lexists(group.id, name.c_str(), H5P_DEFAULT), "search the group") == 0) return std::nullopt;
  LinkInfo info{};
  check(kGetLinkInfo(group.id, name.c_str(), &info, H5P_DEFAULT), "read a link");
  return link_from(group.id, info);
}

}  // namespace assay::hdf5
