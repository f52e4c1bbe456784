#include "formats/hdf5/filters.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/shuffle.hpp"
#include "formats/hdf5/hdf5.hpp"

namespace assay::hdf5 {
namespace {

/// A compressor's output for the filter after it may be a little larger than the chunk.
std::size_t room_for(std::size_t chunk_bytes) { return chunk_bytes + chunk_bytes / 8 + 4096; }

/// A decoder as a libhdf5 filter, which is not told the decoded size.
template <Decompress kDecompress>
std::size_t as_library_filter(unsigned flags, std::size_t /*count*/, const unsigned* /*parameters*/,
                              std::size_t size, std::size_t* capacity, void** data) noexcept {
  constexpr std::size_t kMaxChunkBytes = std::size_t{4} << 30;
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  try {
    for (std::size_t room = room_for(4 * size); room / 4 <= kMaxChunkBytes; room *= 4) {
      std::unique_ptr<void, decltype(&H5free_memory)> output(H5allocate_memory(room, false), H5free_memory);
      if (!output) return 0;
      const auto decoded = kDecompress({static_cast<const std::byte*>(*data), size},
                                       {static_cast<std::byte*>(output.get()), room});
      if (!decoded) continue;
      H5free_memory(std::exchange(*data, output.release()));
      *capacity = room;
      return *decoded;
    }
  } catch (const std::exception&) {
    return 0;
  }
  return 0;
}

struct KnownFilter {
  H5Z_filter_t id;
  const char* name;
  Decompress decompress = nullptr;
  H5Z_func_t for_library = nullptr;
};

constexpr std::array kKnownFilters{
    KnownFilter{H5Z_FILTER_DEFLATE, "gzip", decompress_zlib, as_library_filter<decompress_zlib>},
    KnownFilter{H5Z_FILTER_SHUFFLE, "shuffle"},
    KnownFilter{H5Z_FILTER_FLETCHER32, "fletcher32"},
    KnownFilter{32000, "lzf", decompress_lzf, as_library_filter<decompress_lzf>},
    KnownFilter{32001, "blosc", decompress_blosc, as_library_filter<decompress_blosc>},
    KnownFilter{32015, "zstd", decompress_zstd, as_library_filter<decompress_zstd>},
};

const KnownFilter* known(H5Z_filter_t id) {
  const auto* found = std::find_if(kKnownFilters.begin(), kKnownFilters.end(),
                                   [id](const KnownFilter& filter) { return filter.id == id; });
  return found == kKnownFilters.end() ? nullptr : found;
}

bool is_skipped(std::uint32_t skipped, std::size_t position) { return (skipped >> position & 1U) != 0; }

}  // namespace

std::string built_in_filters() {
  std::string text;
  for (const KnownFilter& filter : kKnownFilters)
    text += (text.empty() ? "" : ", ") + std::string(filter.name);
  return text;
}

Pipeline::Pipeline(hid_t creation_properties) {
  constexpr std::string_view kAction = "read the list of filters";
  const auto count = static_cast<unsigned>(check(H5Pget_nfilters(creation_properties), kAction));
  if (count > H5Z_MAX_NFILTERS) fail("it lists {} filters, and HDF5 allows {}", count, H5Z_MAX_NFILTERS);
  for (unsigned i = 0; i < count; ++i) {
    std::array<char, 64> name{};
    std::vector<unsigned> parameters(256);  // The most that libhdf5 hands out.
    std::size_t parameter_count = parameters.size();
    const H5Z_filter_t id = check(H5Pget_filter2(creation_properties, i, nullptr, &parameter_count,
                                                 parameters.data(), name.size(), name.data(), nullptr),
                                  kAction);
    parameters.resize(std::min(parameter_count, parameters.size()));
    const std::string_view own_name = name.data();
    const std::string short_name(own_name.substr(0, own_name.find(';')));
    filters_.push_back({id,
                        known(id) != nullptr ? known(id)->name
                        : short_name.empty() ? fmt::format("filter {}", id)
                                             : short_name,
                        parameters});
  }
}

bool Pipeline::built_in() const {
  return std::all_of(filters_.begin(), filters_.end(),
                     [](const Filter& filter) { return known(filter.id) != nullptr; });
}

std::string Pipeline::names() const {
  std::string text;
  for (const Filter& filter : filters_) text += (text.empty() ? "" : ", ") + filter.name;
  return text;
}

std::string Pipeline::signature() const {
  std::string text;
  for (const Filter& filter : filters_)
    text += fmt::format("{}({})", filter.id, fmt::join(filter.parameters, ","));
  return text;
}

void Pipeline::prepare_library() const {
  for (const Filter& filter : filters_) {
    const KnownFilter* own = known(filter.id);
    if (own == nullptr || own->for_library == nullptr || H5Zfilter_avail(filter.id) > 0) continue;
    const H5Z_class2_t decoder{H5Z_CLASS_T_VERS, own->id, 0,       1,
                               own->name,        nullptr, nullptr, own->for_library};
    check(H5Zregister(&decoder), "register a filter");
  }
}

void Pipeline::require_in_library() const {
  for (const Filter& filter : filters_) {
    if (H5Zfilter_avail(filter.id) <= 0) {
      fail(
          "it needs the HDF5 filter \"{}\" (id {}), which is not installed; set HDF5_PLUGIN_PATH to its "
          "plug-in's folder",
          filter.name, filter.id);
    }
  }
}

void Pipeline::verify_stored(Bytes stored, std::uint32_t skipped) const {
  if (!empty() && filters_.back().id == H5Z_FILTER_FLETCHER32 && !is_skipped(skipped, filters_.size() - 1))
    verify_fletcher32(stored);
}

Pipeline::Decoded Pipeline::decode(Buffer& stored, std::size_t stored_bytes, Buffer& spare,
                                   std::uint32_t skipped, std::size_t chunk_bytes,
                                   std::size_t element_bytes) const {
  Buffer* current = &stored;
  Buffer* other = &spare;
  std::size_t size = stored_bytes;
  bool shuffled = false;
  for (std::size_t position = filters_.size(); position-- > 0;) {
    if (is_skipped(skipped, position)) continue;
    const Filter& filter = filters_[position];
    const Bytes input(current->data(), size);
    if (filter.id == H5Z_FILTER_FLETCHER32) {
      size = verify_fletcher32(input).size();
    } else if (filter.id == H5Z_FILTER_SHUFFLE) {
      if (filter.parameters.empty() || filter.parameters[0] == 0)
        fail("its shuffle filter has no element size");
      const std::size_t width = filter.parameters[0];
      if (width == 1) continue;
      shuffled = position == 0 && width == element_bytes;
      if (shuffled) continue;
      const std::size_t count = size / width;
      std::byte* output = other->reserve(size);
      unshuffle(input.data(), count, width, count, output);
      std::memcpy(output + count * width, input.data() + count * width, size - count * width);
      std::swap(current, other);
    } else {
      const std::size_t room = room_for(chunk_bytes);
      const std::optional<std::size_t> decoded =
          known(filter.id)->decompress(input, {other->reserve(room), room});
      if (!decoded) fail("its {} data is damaged: it decodes to more than a chunk", filter.name);
      size = *decoded;
      std::swap(current, other);
    }
  }
  if (size != chunk_bytes)
    fail("it is damaged: it decodes to {} bytes, where a chunk has {}", size, chunk_bytes);
  // Very large chunks take the whole memory budget, so that no second copy of one may linger.
  constexpr std::size_t kKeptBytes = 16 << 20;
  if (other->capacity() > kKeptBytes) other->release();
  return {current->data(), shuffled};
}

}  // namespace assay::hdf5
