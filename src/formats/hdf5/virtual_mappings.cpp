#include "formats/hdf5/virtual_mappings.hpp"

#include <algorithm>

#include "formats/hdf5/links.hpp"

namespace assay::hdf5 {
namespace {

constexpr std::string_view kReadMappings = "read the virtual dataset's mappings";
/// How far past the last of a numbered series of sources to look for a stray one, which reveals a gap.
constexpr std::uint64_t kGapLookahead = 64;

/// A regular selection that repeats without end along one axis.
struct Unlimited {
  Dims start;
  Dims stride;
  Dims count;
  Dims block;
  std::size_t axis;

  static std::optional<Unlimited> of(hid_t space) {
    if (H5Sget_select_type(space) != H5S_SEL_HYPERSLABS || H5Sis_regular_hyperslab(space) <= 0)
      return std::nullopt;
    const Dims zeros(shape_of_space(space).size());
    Unlimited slab{zeros, zeros, zeros, zeros, 0};
    check(H5Sget_regular_hyperslab(space, slab.start.data(), slab.stride.data(), slab.count.data(),
                                   slab.block.data()),
          kReadMappings);
    for (; slab.axis < zeros.size(); ++slab.axis) {
      if (slab.count[slab.axis] == H5S_UNLIMITED || slab.block[slab.axis] == H5S_UNLIMITED) return slab;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool one_block() const { return block[axis] == H5S_UNLIMITED; }

  /// How many positions along the axis it selects below `length`.
  [[nodiscard]] hsize_t positions_below(hsize_t length) const {
    const hsize_t span = length - std::min(length, start[axis]);
    return one_block() ? span
                       : span / stride[axis] * block[axis] + std::min(span % stride[axis], block[axis]);
  }

  /// Selects `positions` along the axis, from the start of block `first_block` on.
  void select(hid_t space, hsize_t first_block, hsize_t positions) const {
    Unlimited part = *this;
    const auto add = [&](hsize_t blocks, hsize_t length, H5S_seloper_t operation) {
      part.count[axis] = blocks;
      part.block[axis] = length;
      check(H5Sselect_hyperslab(space, operation, part.start.data(), stride.data(), part.count.data(),
                                part.block.data()),
            kReadMappings);
      part.start[axis] += blocks * stride[axis];
    };
    part.start[axis] += first_block * stride[axis];
    const hsize_t whole_blocks = positions / block[axis];
    if (whole_blocks > 0) add(whole_blocks, block[axis], H5S_SELECT_SET);
    if (positions % block[axis] > 0)
      add(1, positions % block[axis], whole_blocks > 0 ? H5S_SELECT_OR : H5S_SELECT_SET);
  }
};

/// "%b" stands for the block's number and "%%" for a percent sign.
std::string numbered(const std::string& pattern, std::uint64_t number) {
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '%' && i + 1 < pattern.size() && pattern[++i] == 'b') {
      name += std::to_string(number);
    } else {
      name += pattern[i];
    }
  }
  return name;
}

ObjectPtr find_source(const Dataset& virtual_dataset, const std::string& file, const std::string& name) {
  const std::shared_ptr<Container>& home = virtual_dataset.object->container;
  if (file != "." && !home->locate(file)) return nullptr;
  ObjectPtr source = resolve((file == "." ? home : home->open_linked(file))->root(), name);
  return source && H5Iget_type(source->id) == H5I_DATASET ? source : nullptr;
}

class MappingResolver {
 public:
  explicit MappingResolver(Dataset& dataset) : dataset_(dataset), shape_(dataset.info.shape) {}

  void add(hid_t properties, std::size_t i) {
    const std::string file = fetch_text(
        [&](char* text, std::size_t size) { return H5Pget_virtual_filename(properties, i, text, size); },
        kReadMappings);
    const std::string name = fetch_text(
        [&](char* text, std::size_t size) { return H5Pget_virtual_dsetname(properties, i, text, size); },
        kReadMappings);
    Handle target(H5Pget_virtual_vspace(properties, i), kReadMappings);
    if (H5Sget_select_type(target) == H5S_SEL_NONE) return;
    const Handle source(H5Pget_virtual_srcspace(properties, i), kReadMappings);
    const std::optional<Unlimited> endless_target = Unlimited::of(target);
    if (!endless_target) return add_one(numbered(file, 0), numbered(name, 0), std::move(target), source);
    if (const std::optional<Unlimited> endless_source = Unlimited::of(source)) {
      return add_growing(numbered(file, 0), numbered(name, 0), *endless_target, *endless_source);
    }
    add_series(file, name, *endless_target, source);
  }

  std::vector<Mapping> finish() {
    const Handle space = make_space(shape_);
    for (const Mapping& mapping : mappings_) check(H5Sextent_copy(mapping.target, space), kReadMappings);
    dataset_.info.shape = shape_;
    return std::move(mappings_);
  }

 private:
  void add_one(const std::string& file, const std::string& name, Handle target, hid_t selection) {
    const Shape source_shape = open_source(dataset_, file, name).info.shape;
    Handle source = make_space(source_shape);
    bool fits = true;
    if (H5Sget_select_type(selection) != H5S_SEL_ALL) {
      fits = shape_of_space(selection).size() == source_shape.size();
      if (fits) check(H5Sselect_copy(source, selection), kReadMappings);
    }
    if (!fits || H5Sselect_valid(source) <= 0 || selected_count(source) != selected_count(target)) {
      fail("its virtual source {}:{} does not have the shape that the mapping needs", file, name);
    }
    if (selected_count(target) == 0) return;
    const Box bounds = bounds_of(target);
    if (bounds.start.size() != shape_.size()) fail("its mapping from {}:{} is damaged", file, name);
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      shape_[axis] = std::max(shape_[axis], bounds.start[axis] + bounds.extent[axis]);
    }
    mappings_.push_back({file, name, std::move(target), std::move(source), bounds});
  }

  /// The target takes as much as the source has now.
  void add_growing(const std::string& file, const std::string& name, const Unlimited& target,
                   const Unlimited& source) {
    const Shape source_shape = open_source(dataset_, file, name).info.shape;
    if (source_shape.size() != source.start.size())
      fail("its virtual source {}:{} has the wrong number of axes", file, name);
    const hsize_t positions = source.positions_below(source_shape[source.axis]);
    if (positions == 0) return;
    Handle target_space = make_space(shape_);
    const Handle source_space = make_space(source_shape);
    target.select(target_space, 0, positions);
    source.select(source_space, 0, positions);
    add_one(file, name, std::move(target_space), source_space);
  }

  /// Each block of the target comes from a source of its own, numbered from 0.
  void add_series(const std::string& file, const std::string& name, const Unlimited& target,
                  hid_t selection) {
    if (numbered(file + name, 0) == numbered(file + name, 1))
      fail("its mapping from {}:{} is damaged", file, name);
    const auto exists = [&](std::uint64_t block) {
      return find_source(dataset_, numbered(file, block), numbered(name, block)) != nullptr;
    };
    // Every block that libhdf5's shape covers is needed, and so is every one before the last that exists.
    std::uint64_t blocks = std::max<std::uint64_t>(
        divide_up(target.positions_below(dataset_.info.shape[target.axis]), target.block[target.axis]), 1);
    for (std::uint64_t block = blocks; block < blocks + kGapLookahead; ++block) {
      if (exists(block)) blocks = block + 1;
    }
    for (std::uint64_t block = 0; block < blocks; ++block) {
      Handle space = make_space(shape_);
      target.select(space, block, target.block[target.axis]);
      add_one(numbered(file, block), numbered(name, block), std::move(space), selection);
    }
  }

  Dataset& dataset_;
  Shape shape_;
  std::vector<Mapping> mappings_;
};

}  // namespace

std::vector<Mapping> resolve_mappings(Dataset& dataset, hid_t creation_properties) {
  std::size_t count = 0;
  check(H5Pget_virtual_count(creation_properties, &count), kReadMappings);
  MappingResolver resolver(dataset);
  for (std::size_t i = 0; i < count; ++i) resolver.add(creation_properties, i);
  return resolver.finish();
}

Dataset open_source(const Dataset& virtual_dataset, const std::string& file, const std::string& name) {
  ObjectPtr source = find_source(virtual_dataset, file, name);
  if (!source) fail("its virtual source {}:{} is missing", file, name);
  const std::string path = source->container->path();
  return with_file_in_errors(path, [&] { return Dataset(std::move(source)); });
}

Box bounds_of(hid_t space) {
  const Shape shape = shape_of_space(space);
  if (shape.empty()) return {};
  Dims first(shape.size());
  Dims last(shape.size());
  check(H5Sget_select_bounds(space, first.data(), last.data()), kReadMappings);
  Box box{{first.begin(), first.end()}, shape};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) box.extent[axis] = last[axis] - first[axis] + 1;
  return box;
}

std::uint64_t selected_count(hid_t space) {
  return static_cast<std::uint64_t>(check(H5Sget_select_npoints(space), kReadMappings));
}

}  // namespace assay::hdf5
