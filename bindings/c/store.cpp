#include <assay/store.h>

#include <cstdlib>
#include <variant>

#include "common.hpp"
#include "store/store_file.hpp"

struct assay_node {
  std::variant<assay::Store, assay::Group, assay::Dataset> node;
};

namespace assay::c {
namespace {

template <class Kind>
const Kind* find_as(const assay_node* given) {
  if (given == nullptr) return nullptr;
  return std::visit(
      [](const auto& node) -> const Kind* {
        if constexpr (std::is_base_of_v<Kind, std::decay_t<decltype(node)>>) return &node;
        return nullptr;
      },
      given->node);
}

template <class Kind>
const Kind& as(const assay_node* given, std::string_view what) {
  if (given == nullptr) fail("the {} is null", what);
  if (const Kind* node = find_as<Kind>(given)) return *node;
  fail("{} is not a {}", find_as<Node>(given)->path(), what);
}

const Group& group_in(const assay_node* given) { return as<Group>(given, "group or file"); }
const Dataset& dataset_in(const assay_node* given) { return as<Dataset>(given, "dataset"); }
const Node& node_in(const assay_node* given) { return as<Node>(given, "node"); }

/// The store refuses an empty name on every rank, which a null one here could not be.
std::string text(const char* given) { return given == nullptr ? "" : given; }

/// Runs `work`, which returns a node or perhaps one, and hands that over.
template <class Work>
assay_status make_node(assay_node** out, assay_error* error, Work work) {
  if (out != nullptr) *out = nullptr;
  return status_of(error, [&] {
    auto node = std::optional(work());
    if (node && out != nullptr) *out = new assay_node{*node};
    return node.has_value();
  });
}

StoreOptions options_from(const assay_store_options* options) {
  const assay_store_options given = sized(options, "assay_store_options");
  StoreOptions result{given.ranks != nullptr ? given.ranks->ranks : nullptr,
                      static_cast<Strategy>(given.strategy), given.add_h5_suffix != 0,
                      given.file_attributes_as_datasets != 0, given.sync != 0};
  for (const char* const* hint = given.hints; hint != nullptr && hint[0] != nullptr; hint += 2) {
    if (hint[1] == nullptr) fail("the hint \"{}\" has no value", hint[0]);
    result.hints[hint[0]] = hint[1];
  }
  return result;
}

template <class Void>
std::vector<Block<Void>> blocks_from(const assay_node* dataset, std::size_t count,
                                     const assay_block* blocks) {
  std::vector<Block<Void>> result;
  StoreFile::of(node_in(dataset)).prepare(/*for_change=*/std::is_const_v<Void>, [&] {
    const std::size_t rank = dataset_in(dataset).shape().size();
    if (count > 0 && blocks == nullptr) fail("the list of {} blocks is null", count);
    for (std::size_t i = 0; i < count; ++i) {
      const Layout& layout =
          result.emplace_back(Block<Void>{blocks[i].data, layout_from(blocks[i].layout)}).layout;
      if (layout.extent.size() != rank)
        fail("the layout's rank is {}, and the dataset's is {}", layout.extent.size(), rank);
    }
  });
  return result;
}

/// Runs `read(allocate)`, and leaves its array in `values`, or null there if it gives none.
template <class Read>
assay_status read_values(assay_type type, assay_values* values, assay_error* error, Read read) {
  *values = {};
  const assay_status status = status_of(error, [&] {
    return read([&](const Shape& shape) {
      values->rank = static_cast<int>(shape.size());
      std::copy(shape.begin(), shape.end(), std::begin(values->shape));
      values->values =
          std::malloc(std::max<std::size_t>(byte_count(shape, data_type_of(type_from(type)).size), 1));
      if (values->values == nullptr) throw std::bad_alloc();
      return values->values;
    });
  });
  if (status != ASSAY_OK) std::free(std::exchange(*values, {}).values);
  return status;
}

}  // namespace
}  // namespace assay::c

using namespace assay;
using namespace assay::c;

assay_status assay_store_create(const char* path, const assay_store_options* options, assay_node** file,
                                assay_error* error) {
  return make_node(file, error, [&] { return Store::create(text(path), options_from(options)); });
}

assay_status assay_store_open(const char* path, assay_access access, const assay_store_options* options,
                              assay_node** file, assay_error* error) {
  return make_node(file, error, [&] {
    return Store::open(text(path), static_cast<Store::Access>(access), options_from(options));
  });
}

assay_status assay_store_close(assay_node* file, assay_error* error) {
  const std::unique_ptr<assay_node> released(file);
  return status_of(error, [&] { as<Store>(file, "file").close(); });
}

void assay_node_release(assay_node* node) { delete node; }

assay_status assay_create_group(const assay_node* parent, const char* name, const char* description,
                                assay_node** group, assay_error* error) {
  return make_node(group, error,
                   [&] { return group_in(parent).create_group(text(name), text(description)); });
}

assay_status assay_open_group(const assay_node* parent, const char* name, assay_node** group,
                              assay_error* error) {
  return make_node(group, error, [&] { return group_in(parent).open_group(text(name)); });
}

assay_status assay_create_dataset(const assay_node* parent, const char* name, assay_type type, int rank,
                                  const int64_t* shape, const assay_dataset_options* options,
                                  assay_node** dataset, assay_error* error) {
  return make_node(dataset, error, [&] {
    Axes lengths;
    DatasetOptions wanted;
    StoreFile::of(group_in(parent)).prepare(/*for_change=*/true, [&] {
      const assay_dataset_options given = sized(options, "assay_dataset_options");
      lengths = axes_from(rank, shape);
      wanted = {text(given.description), axes_from(given.chunk != nullptr ? rank : 0, given.chunk),
                given.gzip_level};
    });
    return group_in(parent).create_dataset(text(name), type_from(type), lengths, wanted);
  });
}

assay_status assay_open_dataset(const assay_node* parent, const char* name, int rank, const int64_t* shape,
                                assay_node** dataset, assay_error* error) {
  return make_node(dataset, error, [&] {
    const Group& group = group_in(parent);
    std::optional<Dataset> found = group.find_dataset(text(name));
    if (!found || rank < 0) return found;
    Axes lengths;
    StoreFile::of(group).prepare(/*for_change=*/false, [&] { lengths = axes_from(rank, shape); });
    return std::optional(group.open_dataset(text(name), lengths));
  });
}

assay_status assay_first_dataset(const assay_node* parent, assay_node** dataset, assay_error* error) {
  return make_node(dataset, error, [&] { return group_in(parent).first_dataset(); });
}

assay_status assay_find(const assay_node* parent, const char* name, assay_error* error) {
  return status_of(error, [&] { return group_in(parent).exists(text(name)); });
}

assay_status assay_remove(const assay_node* parent, const char* name, assay_error* error) {
  return status_of(error, [&] { return group_in(parent).remove(text(name)); });
}

const char* assay_node_path(const assay_node* node) {
  return node == nullptr ? "" : find_as<Node>(node)->path().c_str();
}

int assay_dataset_rank(const assay_node* dataset) {
  const auto* found = find_as<Dataset>(dataset);
  return found == nullptr ? -1 : static_cast<int>(found->shape().size());
}

int64_t assay_dataset_length(const assay_node* dataset, int axis) {
  if (axis < 0 || axis >= assay_dataset_rank(dataset)) return -1;
  return static_cast<int64_t>(find_as<Dataset>(dataset)->shape()[static_cast<std::size_t>(axis)]);
}

assay_type assay_dataset_type(const assay_node* dataset) {
  const auto* found = find_as<Dataset>(dataset);
  const std::optional<ElementType> type = found != nullptr ? found->type() : std::nullopt;
  return type ? static_cast<assay_type>(*type) : ASSAY_NO_TYPE;
}

assay_status assay_write(const assay_node* dataset, assay_type type, const void* data,
                         const assay_layout* layout, assay_error* error) {
  const assay_block block{const_cast<void*>(data), layout};
  if (layout != nullptr) return assay_write_blocks(dataset, type, 1, &block, error);
  return status_of(error, [&] {
    blocks_from<const void>(dataset, 0, nullptr);  // In step with ranks that have a layout.
    dataset_in(dataset).write_all(data, type_from(type));
  });
}

assay_status assay_read(const assay_node* dataset, assay_type type, void* data, const assay_layout* layout,
                        assay_error* error) {
  const assay_block block{data, layout};
  return status_of(error, [&] {
    std::vector<Block<void>> blocks = blocks_from<void>(dataset, layout != nullptr ? 1 : 0, &block);
    if (layout == nullptr) blocks.push_back({data, {}});
    dataset_in(dataset).read(blocks, type_from(type));
  });
}

assay_status assay_write_blocks(const assay_node* dataset, assay_type type, size_t count,
                                const assay_block* blocks, assay_error* error) {
  return status_of(error, [&] {
    const auto given = blocks_from<const void>(dataset, count, blocks);
    dataset_in(dataset).write(given, type_from(type));
  });
}

assay_status assay_read_blocks(const assay_node* dataset, assay_type type, size_t count,
                               const assay_block* blocks, assay_error* error) {
  return status_of(error, [&] {
    const auto wanted = blocks_from<void>(dataset, count, blocks);
    dataset_in(dataset).read(wanted, type_from(type));
  });
}

assay_status assay_read_all(const assay_node* dataset, assay_type type, assay_values* values,
                            assay_error* error) {
  return read_values(type, values, error, [&](const Node::Allocate& allocate) {
    dataset_in(dataset).read_all(type_from(type), allocate);
  });
}

assay_status assay_set_text_attribute(const assay_node* owner, const char* name, const char* text,
                                      assay_error* error) {
  return status_of(error, [&] { node_in(owner).set_attribute(c::text(name), c::text(text)); });
}

assay_status assay_set_attribute(const assay_node* owner, const char* name, assay_type type, int rank,
                                 const int64_t* shape, const void* values, assay_error* error) {
  return status_of(error, [&] {
    Axes lengths;
    StoreFile::of(node_in(owner)).prepare(/*for_change=*/true, [&] { lengths = axes_from(rank, shape); });
    node_in(owner).set_attribute(text(name), values, type_from(type), lengths);
  });
}

assay_status assay_get_text_attribute(const assay_node* owner, const char* name, char** text,
                                      assay_error* error) {
  *text = nullptr;
  return status_of(error, [&] {
    const std::optional<std::string> found = node_in(owner).text_attribute(c::text(name));
    if (found && (*text = strdup(found->c_str())) == nullptr) throw std::bad_alloc();
    return found.has_value();
  });
}

assay_status assay_get_attribute(const assay_node* owner, const char* name, assay_type type,
                                 assay_values* values, assay_error* error) {
  return read_values(type, values, error, [&](const Node::Allocate& allocate) {
    return node_in(owner).read_attribute(text(name), type_from(type), allocate);
  });
}
