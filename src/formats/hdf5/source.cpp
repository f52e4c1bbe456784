#include "core/memory_array.hpp"
#include "formats/dangling_link.hpp"
#include "formats/hdf5/attributes.hpp"
#include "formats/hdf5/dataset.hpp"
#include "formats/hdf5/dataset_header_cache.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/hdf5/links.hpp"
#include "formats/hdf5/types.hpp"

namespace assay::hdf5 {
namespace {

/// A group, a dataset, or a named datatype, which counts as an array of that type with no shape.
class ObjectSource : public Source {
 public:
  /// Call under the lock.
  explicit ObjectSource(ObjectPtr object, std::shared_ptr<DatasetHeaderCache> header_cache = nullptr)
      : object_(std::move(object)),
        header_cache_(std::move(header_cache)),
        class_(H5Iget_type(object_->id)) {}

  [[nodiscard]] Kind kind() const override { return class_ == H5I_GROUP ? Kind::Group : Kind::Array; }
  [[nodiscard]] const std::string& file() const override { return object_->container->path(); }
  [[nodiscard]] hid_t id() const { return object_->id; }
  std::string identity() override { return object_->identity(); }

  std::vector<std::string> child_names() override {
    links_ = locked(file(), [&] { return links_in(*object_); });
    std::vector<std::string> names;
    names.reserve(links_.size());
    for (const auto& link : links_) names.push_back(link.first);
    return names;
  }

  std::vector<std::string> names_in_creation_order() override {
    if (links_.empty()) links_ = locked(file(), [&] { return links_in(*object_); });
    std::map<std::int64_t, std::string> ordered;
    for (const auto& [name, link] : links_) {
      if (!link.creation_order || !ordered.emplace(*link.creation_order, name).second) return {};
    }
    std::vector<std::string> names;
    names.reserve(ordered.size());
    for (auto& entry : ordered) names.push_back(std::move(entry.second));
    return names;
  }

  std::unique_ptr<Source> child(const std::string& name) override {
    return locked(file(), [&]() -> std::unique_ptr<Source> {
      const auto listed = links_.find(name);
      const std::optional<Link> link = listed != links_.end() ? listed->second : find_link(*object_, name);
      if (!link) return nullptr;
      if (!header_cache_) header_cache_ = std::make_shared<DatasetHeaderCache>();
      if (link->type == H5L_TYPE_HARD && listed != links_.end()) {
        if (std::unique_ptr<Source> dataset = header_cache_->find(object_, name, link->address))
          return dataset;
      }
      ObjectPtr target = follow(object_, name, *link);
      if (!target) return std::make_unique<DanglingLink>(file(), target_of(*object_, name, *link));
      // Links into one file tend to come together, and opening it costs far more than an object does.
      const bool same_file = target->container == object_->container;
      if (!same_file) last_linked_ = target->container;
      return std::make_unique<ObjectSource>(std::move(target), same_file ? header_cache_ : nullptr);
    });
  }

  std::optional<LinkTarget> link(const std::string& name) override {
    return locked(file(), [&]() -> std::optional<LinkTarget> {
      const auto listed = links_.find(name);
      const std::optional<Link> found = listed != links_.end() ? listed->second : find_link(*object_, name);
      if (!found || found->type == H5L_TYPE_HARD) return std::nullopt;
      LinkTarget target = read_target(*object_, name, *found);
      target.file_is_missing = !target.file.empty() && !object_->container->locate(target.file);
      return target;
    });
  }

  std::vector<std::string> attribute_names() override {
    return locked(file(), [&] { return hdf5::attribute_names(*object_); });
  }

  std::unique_ptr<Array> attribute(const std::string& name) override {
    return locked(file(), [&] { return read_attribute(*object_, ".", name); });
  }

  ArrayInfo info() override {
    return locked(file(), [&] {
      return class_ == H5I_DATASET ? Dataset(object_).info
                                   : ArrayInfo{translate_type(object_->id), {}, /*shapeless=*/true};
    });
  }

  std::string storage() override {
    return class_ == H5I_DATASET ? locked(file(), [&] { return Dataset(object_).storage(); })
                                 : "named datatype";
  }

  std::unique_ptr<Array> array() override {
    if (class_ != H5I_DATASET) return std::make_unique<MemoryArray>(info(), nullptr, Shape(), Strides());
    return locked(file(), [&] { return open_array(Dataset(object_)); });
  }

  [[nodiscard]] std::vector<std::string> linked_files() const override {
    const Lock lock;
    return object_->container->linked_files();
  }

 private:
  ObjectPtr object_;
  /// Shared with the other groups of its file.
  std::shared_ptr<DatasetHeaderCache> header_cache_;
  H5I_type_t class_;
  std::map<std::string, Link> links_;
  std::shared_ptr<Container> last_linked_;
};

}  // namespace

bool recognises(const File& file) {
  if (file.read_text(0, kSignature.size()) == kSignature) return true;
  // A tar archive's header would pass for a user block, and hide all its members but the first.
  if (file.read_text(257, 5) == "ustar") return false;
  for (std::uint64_t offset = 512; offset < file.size(); offset *= 2) {
    if (file.read_text(offset, kSignature.size()) == kSignature) return true;
  }
  return false;
}

std::unique_ptr<Source> open(const std::shared_ptr<const File>& file) {
  return locked(file->path(),
                [&] { return std::make_unique<ObjectSource>(std::make_shared<Container>(file)->root()); });
}

bool tracks_creation_order(Source& group) {
  constexpr std::string_view kAction = "read the group's properties";
  return locked(group.file(), [&] {
    const Handle properties(H5Gget_create_plist(dynamic_cast<ObjectSource&>(group).id()), kAction);
    unsigned flags = 0;
    check(H5Pget_link_creation_order(properties, &flags), kAction);
    return flags != 0;
  });
}

bool is_unlimited(Source& dataset) {
  constexpr std::string_view kAction = "read the shape";
  const auto* object = dynamic_cast<ObjectSource*>(&dataset);
  return object != nullptr && locked(dataset.file(), [&] {
           std::array<hsize_t, H5S_MAX_RANK> limits{};
           check(
               H5Sget_simple_extent_dims(Handle(H5Dget_space(object->id()), kAction), nullptr, limits.data()),
               kAction);
           return limits[0] == H5S_UNLIMITED;
         });
}

void with_library(const std::string& path, const std::function<void()>& work) {
  locked(path, [&] {
    refuse_if_harmful(path);
    work();
  });
}

}  // namespace assay::hdf5
