#include "formats/netcdf/dimensions.hpp"

#include <algorithm>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/open.hpp"

namespace assay::netcdf {
namespace {

using Kind = DataType::Kind;

/// Calls `visit(type, element)` for each element of a list.
template <class Visit>
void for_each_in(const ArrayPtr& list, Visit visit) {
  if (!list || list->info().count() == 0) return;
  const ArrayInfo& info = list->info();
  const std::unique_ptr<Reader> reader = list->reader(SIZE_MAX);
  const std::byte* elements = reader->read(whole(info.shape));
  for (std::uint64_t i = 0; i < info.count(); ++i) visit(info.type, elements + i * info.type.size);
}

std::string target_of(const DataType& type, const std::byte* reference) {
  if (type.kind != Kind::Reference) fail("a dimension is not given by a reference");
  std::string storage;
  return std::string(text_in(type, reference, storage));
}

}  // namespace

FindAttribute attributes_of(Source& object) {
  return [&object, names = object.attribute_names()](const std::string& name) -> ArrayPtr {
    return std::find(names.begin(), names.end(), name) == names.end() ? nullptr : object.attribute(name);
  };
}

bool is_scale(const FindAttribute& find) { return text_of(find("CLASS")) == "DIMENSION_SCALE"; }

bool is_only_a_dimension(const FindAttribute& find) {
  return is_scale(find) &&
         text_of(find("NAME")).starts_with("This is a netCDF dimension but not a netCDF variable");
}

std::vector<Dimension> Dimensions::of(const std::string& path, const FindAttribute& find) {
  std::vector<Dimension> dimensions;
  try {
    if (is_scale(find)) return {at(path)};
    for_each_in(find("DIMENSION_LIST"), [&](const DataType& type, const std::byte* element) {
      if (type.kind != Kind::Sequence || load<Sequence>(element).length == 0)
        fail("an axis has no dimension");
      dimensions.push_back(at(target_of(type.children[0], load<Sequence>(element).data)));
    });
  } catch (const Error&) {
    return {};  // Tools that copy HDF5 objects break these references, and leave the values whole.
  }
  return dimensions;
}

const Dimension& Dimensions::at(const std::string& path) {
  if (const auto found = known_.find(path); found != known_.end()) return found->second;
  const std::shared_ptr<Source> scale = descend(root_, path);
  if (!scale || !scale->has_values()) fail("the dimension {} is missing", path);
  const FindAttribute find = attributes_of(*scale);
  Dimension dimension{{path.substr(path.rfind('/') + 1)}};
  const Shape shape = scale->info().shape;
  const bool is_variable = !is_only_a_dimension(find);
  if (!shape.empty() && hdf5::is_unlimited(*scale))
    dimension.grown_to = std::max(is_variable ? shape[0] : 0, longest_user(find));
  if (is_variable && shape.size() == 1) {
    const ArrayPtr stored = scale->array();
    ArrayInfo info = stored->info();
    info.type = with_conventions(info.type, find);
    dimension.axis = coordinate_axis(dimension.axis.name,
                                     std::make_shared<ForwardingArray>(std::move(info), stored), find);
  }
  return known_[path] = std::move(dimension);
}

std::uint64_t Dimensions::longest_user(const FindAttribute& find) const {
  std::uint64_t longest = 0;
  for_each_in(find("REFERENCE_LIST"), [&](const DataType& type, const std::byte* element) {
    if (type.children.size() != 2 || type.children[1].kind != Kind::Number)
      fail("a dimension's users are malformed");
    const DataType& dataset = type.children[0];
    const DataType& number = type.children[1];
    const std::shared_ptr<Source> user = descend(root_, target_of(dataset, element + dataset.member_offset));
    const Shape shape = user && user->has_values() ? user->info().shape : Shape();
    const U128 axis = integer_in(number, element + number.member_offset).magnitude;
    if (axis < shape.size()) longest = std::max(longest, shape[static_cast<std::size_t>(axis)]);
  });
  return longest;
}

}  // namespace assay::netcdf
