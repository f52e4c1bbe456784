#include "formats/hdf5/lookalikes.hpp"

#include "core/flat_array.hpp"
#include "formats/hdf5/attributes.hpp"
#include "formats/hdf5/dataset.hpp"
#include "formats/hdf5/object_header.hpp"

namespace assay::hdf5 {
namespace {

constexpr std::size_t kMaxModels = 1024;

}  // namespace

struct Lookalikes::Model {
  ArrayInfo info;
  std::uint64_t size_bytes;
  std::string storage;
  std::vector<std::string> attribute_names;
};

class Lookalikes::Lookalike : public Source {
 public:
  Lookalike(ObjectPtr group, std::string name, std::shared_ptr<const Model> model, std::uint64_t data_address)
      : group_(std::move(group)),
        name_(std::move(name)),
        model_(std::move(model)),
        data_address_(data_address) {}

  [[nodiscard]] Kind kind() const override { return Kind::Array; }
  [[nodiscard]] const std::string& file() const override { return group_->container->path(); }
  std::vector<std::string> attribute_names() override { return model_->attribute_names; }
  ArrayInfo info() override { return model_->info; }
  std::string storage() override { return model_->storage; }

  std::unique_ptr<Array> attribute(const std::string& name) override {
    return locked(file(), [&] { return read_attribute(*group_, name_, name); });
  }

  std::unique_ptr<Array> array() override {
    return std::make_unique<FlatArray>(
        model_->info, std::vector<Segment>{{group_->container->file(), data_address_, model_->size_bytes}});
  }

 private:
  ObjectPtr group_;
  std::string name_;
  std::shared_ptr<const Model> model_;
  std::uint64_t data_address_;
};

std::unique_ptr<Source> Lookalikes::find(const ObjectPtr& group, const std::string& name, haddr_t address) {
  Container& container = *group->container;
  const std::optional<HeaderOutline> outline =
      container.has_plain_addresses() ? outline_header(*container.file(), address) : std::nullopt;
  if (!outline || outline->data_address >= container.file()->size()) return nullptr;
  if (models_.size() == kMaxModels) models_.clear();
  const auto [entry, is_new] = models_.try_emplace(outline->pattern);
  if (is_new) return nullptr;

  std::shared_ptr<const Model>& model = entry->second;
  if (!model) {
    try {
      const Dataset dataset(container.object_at(address));
      const hsize_t size_bytes = H5Dget_storage_size(dataset.id());
      if (dataset.info.type.has_pointers() || H5Dget_offset(dataset.id()) != outline->data_address ||
          size_bytes != dataset.info.count() * dataset.info.type.size) {
        return nullptr;
      }
      model = std::make_shared<Model>(
          Model{dataset.info, size_bytes, dataset.storage(), attribute_names(*dataset.object)});
    } catch (const Error&) {
      return nullptr;  // Opening it in the usual way reports the cause.
    }
  }
  if (!container.holds(outline->data_address, model->size_bytes)) return nullptr;
  if (outline->checksummed) verify_header(*group, name);
  return std::make_unique<Lookalike>(group, name, model, outline->data_address);
}

}  // namespace assay::hdf5
