#include "formats/hdf5/heap.hpp"

#include <algorithm>

#include "core/array.hpp"
#include "formats/hdf5/references.hpp"

namespace assay::hdf5 {
namespace {

using Kind = DataType::Kind;

/// Calls `visit(type, element)` for each sequence, variable-length string and reference, outermost first.
template <class Visit>
void for_each_pointer(const DataType& type, std::byte* elements, std::size_t count, std::size_t stride,
                      Visit& visit) {
  if (!type.has_pointers()) return;
  if (type.kind == Kind::Compound) {
    for (const DataType& member : type.children)
      for_each_pointer(member, elements + member.member_offset, count, stride, visit);
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    std::byte* element = elements + i * stride;
    if (type.kind == Kind::Array) {
      for_each_pointer(type.children[0], element, element_count(type.shape), type.children[0].size, visit);
      continue;
    }
    visit(type, element);
    if (type.kind != Kind::Sequence) continue;
    const auto items = load<hvl_t>(element);
    if (items.len > 0)
      for_each_pointer(type.children[0], static_cast<std::byte*>(items.p), items.len, type.children[0].size,
                       visit);
  }
}

}  // namespace

void Heap::reset(std::size_t limit_bytes) {
  pieces_.clear();
  used_bytes_ = 0;
  limit_bytes_ = limit_bytes;
}

void* Heap::allocate(std::size_t size_bytes) {
  constexpr std::size_t kOverheadBytes = 32;
  note_progress();
  used_bytes_ += size_bytes + kOverheadBytes;
  return overflowed() ? nullptr
                      : pieces_.emplace_back(std::malloc(std::max<std::size_t>(size_bytes, 1))).get();
}

Handle Heap::transfer_properties() {
  Handle properties(H5Pcreate(H5P_DATASET_XFER), kSetUp);
  check(H5Pset_vlen_mem_manager(
            properties, [](std::size_t size, void* heap) { return static_cast<Heap*>(heap)->allocate(size); },
            this, [](void* /*memory*/, void* /*heap*/) {}, nullptr),
        kSetUp);
  return properties;
}

void Heap::adopt(const DataType& type, std::byte* elements, std::size_t count) {
  auto take = [this](const DataType& part, const std::byte* element) {
    if (part.kind == Kind::Sequence) pieces_.emplace_back(load<hvl_t>(element).p);
    if (part.kind == Kind::String) pieces_.emplace_back(load<void*>(element));
  };
  for_each_pointer(type, elements, count, type.size, take);
}

void Heap::resolve_references(Container& container, const DataType& type, std::byte* elements,
                              std::size_t count) {
  auto replace = [&](const DataType& part, std::byte* element) {
    if (part.kind != Kind::Reference) return;
    const std::string target = take_reference(container, element, part.size);
    void* text = allocate(target.size() + 1);
    if (overflowed()) return;
    if (text == nullptr) throw std::bad_alloc();
    std::memcpy(text, target.c_str(), target.size() + 1);
    std::memcpy(element, &text, sizeof text);
  };
  for_each_pointer(type, elements, count, type.size, replace);
}

}  // namespace assay::hdf5
