#include "formats/hdf5/links.hpp"

#include <set>

#include "core/text.hpp"

namespace assay::hdf5 {

LinkTarget read_target(const Object& group, const std::string& name, const Link& link) {
  if (link.type != H5L_TYPE_SOFT && link.type != H5L_TYPE_EXTERNAL) {
    fail("the link \"{}\" is of a user-defined kind, which Assay cannot follow", name);
  }
  // A link's value is at most 64 KiB long.
  std::string value((std::size_t{64} << 10) + 1, '\0');
  check(H5Lget_val(group.id, name.c_str(), value.data(), value.size() - 1, H5P_DEFAULT), "read a link");
  if (link.type == H5L_TYPE_SOFT) return {"", value.substr(0, value.find('\0'))};
  const char* file = nullptr;
  const char* path = nullptr;
  check(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, &path), "read an external link");
  return {file, path};
}

namespace {

constexpr int kMaxHops = 256;

class Resolver {
 public:
  ObjectPtr follow(const ObjectPtr& group, const std::string& name, const Link& link) {
    if (link.type == H5L_TYPE_HARD) return group->container->object_at(link.address);
    const auto [entry, is_new] = being_followed_.insert(group->identity() + "/" + name);
    if (!is_new) return nullptr;
    if (++hops_ > kMaxHops) fail("a path leads through more links than the limit of {}", kMaxHops);
    const LinkTarget target = read_target(*group, name, link);
    const bool external = link.type == H5L_TYPE_EXTERNAL;
    ObjectPtr object =
        resolve(external ? group->container->open_linked(target.file)->root() : group, target.path);
    being_followed_.erase(entry);
    return object;
  }

  ObjectPtr resolve(const ObjectPtr& start, const std::string& path) {
    ObjectPtr object = path.starts_with('/') ? start->container->root() : start;
    for (const std::string& name : path_components(path)) {
      const ObjectPtr parent = object;
      const std::optional<Link> link = find_link(*parent, name);
      object = link ? follow(parent, name, *link) : nullptr;
      if (!object) break;
    }
    return object;
  }

 private:
  std::set<std::string> being_followed_;
  int hops_ = 0;
};

}  // namespace

ObjectPtr follow(const ObjectPtr& group, const std::string& name, const Link& link) {
  return Resolver().follow(group, name, link);
}

ObjectPtr resolve(const ObjectPtr& start, const std::string& path) { return Resolver().resolve(start, path); }

std::string target_of(const Object& group, const std::string& name, const Link& link) {
  const LinkTarget target = read_target(group, name, link);
  return target.file.empty() ? target.path : target.file + ":" + target.path;
}

}  // namespace assay::hdf5
