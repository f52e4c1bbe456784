#include "formats/hdf5/dataset.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <climits>

#include "core/flat_array.hpp"
#include "core/text.hpp"
#include "formats/hdf5/chunked_array.hpp"
#include "formats/hdf5/library_array.hpp"
#include "formats/hdf5/types.hpp"
#include "formats/hdf5/virtual_array.hpp"

namespace assay::hdf5 {
namespace {

constexpr std::string_view kReadLayout = "read the dataset's layout";

Handle space_of(hid_t dataset) {
  const LongWork measuring;  // For a growing virtual dataset, libhdf5 opens every source.
  return {H5Dget_space(dataset), "read the shape"};
}

/// Raw data in other files. libhdf5 would look for them in the working directory, and pad short ones.
std::vector<Segment> external_segments(const Dataset& dataset, hid_t properties, int count) {
  if (dataset.info.type.has_pointers())
    fail("it keeps variable-length data in external files, which Assay does not read");
  std::vector<Segment> segments;
  std::uint64_t needed = byte_count(dataset.info.shape, dataset.info.type.size);
  for (int i = 0; i < count && needed > 0; ++i) {
    std::array<char, PATH_MAX> name{};
    off_t offset = 0;
    hsize_t size = 0;
    check(H5Pget_external(properties, static_cast<unsigned>(i), name.size() - 1, name.data(), &offset, &size),
          kReadLayout);
    const Segment& segment = segments.emplace_back(Segment{dataset.object->container->open_raw(name.data()),
                                                           static_cast<std::uint64_t>(offset),
                                                           std::min<std::uint64_t>(size, needed)});
    needed -= segment.size_bytes;
  }
  return segments;
}

}  // namespace

Dataset::Dataset(ObjectPtr opened)
    : object(std::move(opened)),
      type(H5Dget_type(id()), "read the element type"),
      info(describe_array(type, space_of(id()))) {}

Handle Dataset::creation_properties() const {
  const LongWork copying_mappings;
  return {H5Dget_create_plist(id()), kReadLayout};
}

void Dataset::read(const Box& box, const Shape& memory_shape, std::byte* memory, hid_t transfer) const {
  // libhdf5 leaves memory alone where nothing was written and no fill value is due.
  std::memset(memory, 0, byte_count(memory_shape, info.type.size));
  const Handle from = make_space(info.shape, box);
  const Handle to = make_space(memory_shape, whole(box.extent));
  try {
    check(H5Dread(id(), type, to, from, transfer, memory), "read its values");
  } catch (const Error&) {
    Pipeline(creation_properties()).require_in_library();
    throw;
  }
}

std::string Dataset::storage() const {
  const Handle properties = creation_properties();
  const H5D_layout_t layout = check(H5Pget_layout(properties), kReadLayout);
  if (layout == H5D_COMPACT) return "compact";
  if (layout == H5D_VIRTUAL) {
    std::size_t count = 0;
    check(H5Pget_virtual_count(properties, &count), kReadLayout);
    return "virtual, " + counted(count, "mapping");
  }
  if (const int files = check(H5Pget_external_count(properties), kReadLayout); files > 0) {
    return "in " + counted(static_cast<std::uint64_t>(files), "external file");
  }
  const LongWork summing_chunks;
  const hsize_t stored = H5Dget_storage_size(id());
  const std::string size = stored == 0 && info.count() > 0 ? "never written" : size_text(stored);
  if (layout == H5D_CONTIGUOUS) return "contiguous, " + size;
  const Pipeline pipeline(properties);
  return fmt::format("chunks [{}], {}{}", fmt::join(chunk_shape(properties, info.shape), ","),
                     pipeline.empty() ? "" : pipeline.names() + ", ", size);
}

Shape chunk_shape(hid_t creation_properties, const Shape& shape) {
  std::array<hsize_t, H5S_MAX_RANK + 1> dims{};
  const int rank = check(H5Pget_chunk(creation_properties, H5S_MAX_RANK, dims.data()), kReadLayout);
  Shape chunk(dims.begin(), dims.begin() + std::min(rank, H5S_MAX_RANK));
  if (chunk.empty() || chunk.size() != shape.size() || element_count(chunk) == 0)
    fail("its chunk shape is damaged");
  return chunk;
}

std::unique_ptr<Array> open_array(Dataset dataset, int virtual_depth) {
  if (dataset.object->container->host_is_writing()) check(H5Dflush(dataset.id()), "flush the dataset");
  // Contiguous data is told by its address, because fetching the creation properties is slow.
  if (const haddr_t offset = H5Dget_offset(dataset.id());
      offset != HADDR_UNDEF && !dataset.info.type.has_pointers()) {
    const std::shared_ptr<const File>& file = dataset.object->container->file();
    const hsize_t size = H5Dget_storage_size(dataset.id());
    if (size > 0 && offset < file->size() && dataset.object->container->holds(offset, size))
      return std::make_unique<FlatArray>(std::move(dataset.info), std::vector<Segment>{{file, offset, size}});
  }

  const Handle properties = dataset.creation_properties();
  const H5D_layout_t layout = check(H5Pget_layout(properties), kReadLayout);
  if (layout == H5D_VIRTUAL) return open_virtual(std::move(dataset), properties, virtual_depth);
  if (layout == H5D_CHUNKED) return open_chunked(std::move(dataset), properties);
  if (const int files = check(H5Pget_external_count(properties), kReadLayout); files > 0) {
    return std::make_unique<FlatArray>(dataset.info, external_segments(dataset, properties, files));
  }
  return open_unchunked(std::move(dataset));
}

}  // namespace assay::hdf5
