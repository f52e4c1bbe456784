#include "formats/hdf5/attributes.hpp"

#include "core/memory_array.hpp"
#include "formats/hdf5/heap.hpp"
#include "formats/hdf5/types.hpp"

namespace assay::hdf5 {

std::vector<std::string> attribute_names(const Object& owner) {
  std::vector<std::string> names;
  const auto record = [](hid_t /*owner*/, const char* name, const H5A_info_t* /*info*/,
                         void* found) -> herr_t {
    note_progress();
    static_cast<decltype(names)*>(found)->emplace_back(name);
    return 0;
  };
  check(H5Aiterate2(owner.id, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, record, &names), "list the attributes");
  return names;
}

std::unique_ptr<Array> read_attribute(const Object& start, const std::string& path, const std::string& name) {
  constexpr std::string_view kAction = "read the attribute";
  const Handle attribute(H5Aopen_by_name(start.id, path.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
                         kAction);
  const Handle type(H5Aget_type(attribute), kAction);
  ArrayInfo info = describe_array(type, Handle(H5Aget_space(attribute), kAction));
  if (info.count() > start.container->file()->size())
    fail("the attribute is damaged: it is larger than its file");

  struct Values {
    std::vector<std::byte> elements;
    Heap heap;
  };
  const auto values = std::make_shared<Values>();
  values->elements.resize(info.count() * info.type.size);
  std::byte* elements = values->elements.data();
  if (info.count() > 0) {
    check(H5Aread(attribute, type, elements), kAction);
    values->heap.adopt(info.type, elements, info.count());
    values->heap.resolve_references(*start.container, info.type, elements, info.count());
  }
  Strides strides = row_major_strides(info.shape, info.type.size);
  Shape origin(info.shape.size(), 0);
  return std::make_unique<MemoryArray>(std::move(info), elements, std::move(origin), std::move(strides),
                                       values);
}

}  // namespace assay::hdf5
