#include "formats/hdf5/dataset_header_cache.hpp"

#include "core/flat_array.hpp"
#include "formats/hdf5/attributes.hpp"
#include "formats/hdf5/dataset.hpp"
#include "formats/hdf5/object_header.hpp"

namespace assay::hdf5 {
namespace {

constexpr std::size_t kMaxDescriptions = 1024;

}  // namespace

struct DatasetHeaderCache::Description {
  ArrayInfo info;
  std::uint64_t size_bytes;
  std::string storage;
  std::vector<std::string> attribute_names;
};

class DatasetHeaderCache::CachedDataset : public Source {
 public:
  CachedDataset(ObjectPtr group, std::string name, std::shared_ptr<const Description> description,
                std::uint64_t data_address)
      : group_(std::move(group)),
        name_(std::move(name)),
        description_(std::move(description)),
        data_address_(data_address) {}

  [[nodiscard]] Kind kind() const override { return Kind::Array; }
  [[nodiscard]] const std::string& file() const override { return group_->container->path(); }
  std::vector<std::string> attribute_names() override { return description_->attribute_names; }
  ArrayInfo info() override { return description_->info; }
  std::string storage() override { return description_->storage; }

  std::unique_ptr<Array> attribute(const std::string& name) override {
    return locked(file(), [&] { return read_attribute(*group_, name_, name); });
  }

  std::unique_ptr<Array> array() override {
    return std::make_unique<FlatArray>(
        description_->info,
        std::vector<Segment>{{group_->container->file(), data_address_, description_->size_bytes}});
  }

 private:
  ObjectPtr group_;
  std::string name_;
  std::shared_ptr<const Description> description_;
  std::uint64_t data_address_;
};

std::unique_ptr<Source> DatasetHeaderCache::find(const ObjectPtr& group, const std::string& name,
                                                 haddr_t address) {
  Container& container = *group->container;
  const std::optional<HeaderOutline> outline =
      container.has_plain_addresses() ? outline_header(*container.file(), address) : std::nullopt;
  if (!outline || outline->data_address >= container.file()->size()) return nullptr;
  if (descriptions_.size() == kMaxDescriptions) descriptions_.clear();
  const auto [entry, is_new] = descriptions_.try_emplace(outline->pattern);
  if (is_new) return nullptr;

  std::shared_ptr<const Description>& description = entry->second;
  if (!description) {
    try {
      const Dataset dataset(container.object_at(address));
      const hsize_t size_bytes = H5Dget_storage_size(dataset.id());
      if (dataset.info.type.has_pointers() || H5Dget_offset(dataset.id()) != outline->data_address ||
          size_bytes != dataset.info.count() * dataset.info.type.size) {
        return nullptr;
      }
      description = std::make_shared<Description>(
          Description{dataset.info, size_bytes, dataset.storage(), attribute_names(*dataset.object)});
    } catch (const Error&) {
      return nullptr;  // Opening it in the usual way reports the cause.
    }
  }
  if (!container.holds(outline->data_address, description->size_bytes)) return nullptr;
  if (outline->checksummed) verify_header(*group, name);
  return std::make_unique<CachedDataset>(group, name, description, outline->data_address);
}

}  // namespace assay::hdf5
