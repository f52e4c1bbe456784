#include <algorithm>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "core/strided.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/netcdf/dimensions.hpp"
#include "formats/netcdf/netcdf.hpp"
#include "formats/tree.hpp"

// netCDF-4 is read as a view of plain HDF5, since libnetcdf leaves out what it has no type for.
namespace assay::netcdf {
namespace {

/// Goes before the name of a variable that shares it with a dimension, without being its coordinates.
constexpr std::string_view kClashPrefix = "_nc4_non_coord_";
/// Files from before netCDF 4.4.1 are known by one of their first objects.
constexpr int kObjectsToTry = 256;

bool is_own_attribute(const std::string& name) {
  return name == "_NCProperties" || name == "_nc3_strict" || name.starts_with("_Netcdf4");
}

bool has_own_attribute(Source& object) {
  const std::vector<std::string> names = object.attribute_names();
  return std::any_of(names.begin(), names.end(), is_own_attribute);
}

bool holds_a_dimension(Source& group, bool any_scale, int& tries) {
  for (const std::string& name : group.child_names()) {
    if (tries-- <= 0) break;
    const std::unique_ptr<Source> child = group.child(name);
    if (!child) continue;
    const FindAttribute find = attributes_of(*child);
    if (has_own_attribute(*child) || (any_scale ? is_scale(find) : is_only_a_dimension(find)) ||
        (child->has_children() && holds_a_dimension(*child, any_scale, tries)))
      return true;
  }
  return false;
}

bool is_netcdf4(Source& root) {
  try {
    int tries = kObjectsToTry;
    return has_own_attribute(root) ||
           (hdf5::tracks_creation_order(root) && !golden::is_golden(root) &&
            holds_a_dimension(root, attributes_of(root)("Conventions") != nullptr, tries));
  } catch (const Error&) {
    return false;  // What is unreadable is reported where it is compared.
  }
}

/// Cells beyond what is stored hold `element`.
ArrayPtr padded(const ArrayPtr& stored, const Shape& shape, const ArrayPtr& element) {
  ArrayInfo info = stored->info();
  const Box present = whole(std::exchange(info.shape, shape));
  return derived(std::move(info), {stored, element}, [=](const Box& box, const auto& inputs, Buffer& buffer) {
    const bool meets = element_count(present.extent) > 0 && overlap(box, present);
    const Box part = meets ? intersection(box, present) : Box();
    if (meets && part == box) return inputs[0]->read(box);
    const std::size_t size = element->info().type.size;
    const Strides strides = row_major_strides(box.extent, size);
    std::byte* dense = buffer.reserve(byte_count(box.extent, size));
    copy_box(box.extent, size, inputs[1]->read(whole(element->info().shape)), Strides(strides.size(), 0),
             dense, strides);
    if (meets)
      copy_box(part.extent, size, inputs[0]->read(part), row_major_strides(part.extent, size), dense,
               strides);
    return static_cast<const std::byte*>(dense);
  });
}

class Netcdf4Source : public Source {
 public:
  Netcdf4Source(std::shared_ptr<Source> plain, std::string path, std::shared_ptr<Dimensions> dimensions)
      : plain_(std::move(plain)), path_(std::move(path)), dimensions_(std::move(dimensions)) {}

  [[nodiscard]] Kind kind() const override { return plain_->kind(); }
  [[nodiscard]] const std::string& file() const override { return plain_->file(); }
  std::string identity() override { return plain_->identity(); }
  std::string storage() override { return plain_->storage(); }
  [[nodiscard]] std::vector<std::string> linked_files() const override { return plain_->linked_files(); }
  [[nodiscard]] bool has_shapeless_attributes() const override { return true; }

  std::vector<std::string> child_names() override {
    std::vector<std::string> names = plain_->child_names();
    std::erase_if(names, [this](const std::string& name) { return is_dimension_alone(name); });
    for (std::string& name : names) {
      if (name.starts_with(kClashPrefix) && is_dimension_alone(name.substr(kClashPrefix.size())))
        name.erase(0, kClashPrefix.size());
    }
    return names;
  }

  std::unique_ptr<Source> child(const std::string& name) override {
    const std::string stored = is_dimension_alone(name) ? std::string(kClashPrefix) + name : name;
    std::unique_ptr<Source> plain = plain_->child(stored);
    if (!plain || plain->file() != file()) return plain;
    return std::make_unique<Netcdf4Source>(std::move(plain), path_ + "/" + stored, dimensions_);
  }

  std::vector<std::string> attribute_names() override {
    std::vector<std::string> names = plain_->attribute_names();
    const bool scale = is_scale(attributes());
    std::erase_if(names, [=](const std::string& name) {
      return is_own_attribute(name) || name == "DIMENSION_LIST" ||
             (scale && (name == "CLASS" || name == "NAME" || name == "REFERENCE_LIST"));
    });
    return names;
  }

  std::unique_ptr<Array> attribute(const std::string& name) override {
    ArrayPtr value = plain_->attribute(name);
    if (const ArrayInfo& empty = value->info(); empty.shapeless) {
      const bool is_text = empty.type.kind == DataType::Kind::String && !empty.type.has_pointers();
      value = is_text ? held_text("") : held_array(empty.type, {0}, "");
    }
    ArrayInfo info = value->info();
    // netCDF's text has a length, and may go on after a null character.
    if (info.type.kind == DataType::Kind::String && info.type.text == DataType::Text::NullTerminated)
      info.type.text = DataType::Text::NullPadded;
    return std::make_unique<ForwardingArray>(std::move(info), value);
  }

  ArrayInfo info() override { return as_variable(plain_->info()); }

  std::unique_ptr<Array> array() override {
    ArrayPtr stored = plain_->array();
    const ArrayInfo info = as_variable(stored->info());
    if (info.shape != stored->info().shape)
      stored = padded(stored, info.shape, unwritten_element(stored->info().type, attributes()));
    return with_axes(std::make_shared<ForwardingArray>(info, stored), axes_of_dimensions());
  }

  std::vector<Axis> axes() override {
    return dimensions().size() == plain_->info().shape.size() ? axes_of_dimensions() : std::vector<Axis>();
  }

 private:
  std::vector<Axis> axes_of_dimensions() {
    std::vector<Axis> axes;
    for (const Dimension& dimension : dimensions()) axes.push_back(dimension.axis);
    return axes;
  }

  bool is_dimension_alone(const std::string& name) {
    const auto [entry, is_new] = dimensions_alone_.try_emplace(name);
    try {
      const std::unique_ptr<Source> child = is_new ? plain_->child(name) : nullptr;
      if (child) entry->second = child->has_values() && is_only_a_dimension(attributes_of(*child));
    } catch (const Error&) {
      return false;  // It is listed, and fails when it is opened.
    }
    return entry->second;
  }

  const FindAttribute& attributes() {
    if (!attributes_) attributes_ = attributes_of(*plain_);
    return attributes_;
  }

  const std::vector<Dimension>& dimensions() {
    if (!own_dimensions_) own_dimensions_ = dimensions_->of(path_, attributes());
    return *own_dimensions_;
  }

  ArrayInfo as_variable(ArrayInfo info) {
    if (info.shapeless) return info;
    info.type = with_conventions(info.type, attributes());
    for (std::size_t axis = 0; axis < std::min(info.shape.size(), dimensions().size()); ++axis)
      info.shape[axis] = std::max(info.shape[axis], dimensions()[axis].grown_to);
    return info;
  }

  std::shared_ptr<Source> plain_;
  std::string path_;
  std::shared_ptr<Dimensions> dimensions_;
  FindAttribute attributes_;
  std::optional<std::vector<Dimension>> own_dimensions_;
  std::map<std::string, bool> dimensions_alone_;
};

}  // namespace

std::unique_ptr<Source> open_hdf5(const std::shared_ptr<const File>& file) {
  std::unique_ptr<Source> plain = hdf5::open(file);
  if (!is_netcdf4(*plain)) return plain;
  const std::shared_ptr<Source> root = std::move(plain);
  return std::make_unique<Netcdf4Source>(root, "", std::make_shared<Dimensions>(root));
}

}  // namespace assay::netcdf
