#include "formats/hdf5/references.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "core/number.hpp"

namespace assay::hdf5 {
namespace {

constexpr std::string_view kFollowReference = "follow a reference";

/// Such as "{(2,2)-(7,7)}" for blocks, or "{(6,9) (2,2)}" for points.
std::string region_text(hid_t space) {
  const H5S_sel_type kind = check(H5Sget_select_type(space), kFollowReference);
  if (kind == H5S_SEL_ALL) return "{all}";
  if (kind == H5S_SEL_NONE) return "{}";
  const bool blocks = kind == H5S_SEL_HYPERSLABS;
  const std::size_t rank = shape_of_space(space).size();
  const auto count = static_cast<hsize_t>(check(
      blocks ? H5Sget_select_hyper_nblocks(space) : H5Sget_select_elem_npoints(space), kFollowReference));
  const std::size_t corners = blocks ? 2 * count : count;
  Dims coordinates(corners * rank);
  check((blocks ? H5Sget_select_hyper_blocklist : H5Sget_select_elem_pointlist)(space, 0, count,
                                                                                coordinates.data()),
        kFollowReference);
  std::string text = "{";
  for (std::size_t i = 0; i < corners; ++i) {
    const char* separator = i == 0 ? "" : blocks && i % 2 == 1 ? "-" : " ";
    text += fmt::format("{}({})", separator, fmt::join(std::span(coordinates).subspan(i * rank, rank), ","));
  }
  return text + "}";
}

#if H5_VERSION_GE(1, 12, 0)
std::string revised_reference_text(Container& container, H5R_ref_t reference) {
  const std::unique_ptr<H5R_ref_t, decltype(&H5Rdestroy)> owner(&reference, H5Rdestroy);
  // libhdf5 would look for another file in the working directory, and open it for writing.
  const std::string file =
      fetch_text([&](char* name, std::size_t size) { return H5Rget_file_name(&reference, name, size); },
                 kFollowReference);
  if (identity_of(file) != container.file()->identity()) {
    fail("it refers to an object in another file, {}, and Assay does not follow such references", file);
  }
  std::string text = container.path_of(
      address_of(Handle(H5Ropen_object(&reference, H5P_DEFAULT, H5P_DEFAULT), kFollowReference)));
  if (H5Rget_type(&reference) == H5R_DATASET_REGION2) {
    text += region_text(Handle(H5Ropen_region(&reference, H5P_DEFAULT, H5P_DEFAULT), kFollowReference));
  } else if (H5Rget_type(&reference) == H5R_ATTR) {
    text += "@" +
            fetch_text([&](char* name, std::size_t size) { return H5Rget_attr_name(&reference, name, size); },
                       kFollowReference);
  }
  return text;
}
#else
/// Removes the first bytes from `rest`, and returns them.
std::string_view take(std::string_view& rest, std::uint64_t count) {
  if (count > rest.size()) fail("a reference is damaged: it is cut short");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

template <class Number>
Number take(std::string_view& rest) {
  return load<Number>(reinterpret_cast<const std::byte*>(take(rest, sizeof(Number)).data()));
}

/// The object in a global heap that a stored length, address and index lead to.
std::string heap_object(const File& file, std::string_view id) {
  constexpr std::size_t kHeaderBytes = 16;
  const auto length = take<std::uint32_t>(id);
  const auto address = take<std::uint64_t>(id);
  const auto index = take<std::uint32_t>(id);
  const std::string header = file.read_text(std::min(address, file.size()), kHeaderBytes);
  std::string_view rest = header;
  if (take(rest, 8).substr(0, 4) != "GCOL") fail("a reference is damaged: it leads to no heap");
  const std::string heap = file.read_text(address, std::min(take<std::uint64_t>(rest), file.size()));
  rest = heap;
  take(rest, kHeaderBytes);
  for (;;) {
    const auto number = static_cast<std::uint16_t>(take<std::uint64_t>(rest));
    if (number == 0) fail("a reference is damaged: its heap has no object {}", index);
    std::string_view object = take(rest, take<std::uint64_t>(rest));
    if (number == index) return std::string(take(object, length));
    take(rest, -object.size() % 8);
  }
}

/// A kind and flags lead the target's address, its file if that is another, and an attribute's name.
std::string stored_reference_text(Container& container, std::string_view rest) {
  constexpr std::uint8_t kObject = 2;
  constexpr std::uint8_t kAttribute = 4;
  const auto kind = take<std::uint8_t>(rest);
  const bool external = (take<std::uint8_t>(rest) & 1) != 0;
  if ((kind != kObject && kind != kAttribute) || !container.has_plain_addresses()) {
    fail("its references need HDF5 1.12 or later, and Assay was built with {}.{}", H5_VERS_MAJOR,
         H5_VERS_MINOR);
  }
  const std::string body =
      kind == kObject && !external ? std::string(rest) : heap_object(*container.file(), rest);
  rest = body;
  if (take<std::uint8_t>(rest) != sizeof(haddr_t)) fail("a reference is damaged: it holds no address");
  const auto address = take<haddr_t>(rest);
  const auto take_name = [&] { return std::string(take(rest, take<std::uint16_t>(rest))); };
  std::string text;
  if (external) {
    const std::string file = take_name();
    text = file + ":" + container.open_linked(file)->path_of(address);
  } else {
    text = container.path_of(address);
  }
  return kind == kAttribute ? text + "@" + take_name() : text;
}
#endif

}  // namespace

std::string take_reference(Container& container, const std::byte* reference, std::size_t size) {
  if (std::all_of(reference, reference + size, [](std::byte byte) { return byte == std::byte{0}; }))
    return "";
  if (size == sizeof(hobj_ref_t)) {
    const auto address = load<haddr_t>(reference);
    return address == HADDR_UNDEF ? "" : container.path_of(address);
  }
#if H5_VERSION_GE(1, 12, 0)
  if (size == sizeof(H5R_ref_t)) return revised_reference_text(container, load<H5R_ref_t>(reference));
#else
  if (size == kStoredReferenceBytes)
    return stored_reference_text(container, {reinterpret_cast<const char*>(reference), size});
#endif
  if (size != sizeof(hdset_reg_ref_t)) fail("its references are of a kind that Assay does not know");
  const Handle target(H5Rdereference2(container.id(), H5P_DEFAULT, H5R_DATASET_REGION, reference),
                      kFollowReference);
  return container.path_of(address_of(target)) +
         region_text(Handle(H5Rget_region(container.id(), H5R_DATASET_REGION, reference), kFollowReference));
}

}  // namespace assay::hdf5
