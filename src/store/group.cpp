#include <fmt/ranges.h>

#include <algorithm>

#include "store/attributes.hpp"
#include "store/convert.hpp"
#include "store/names.hpp"
#include "store/store_file.hpp"

namespace assay {
namespace {

std::optional<ElementType> element_type_for(const DataType& stored) {
  for (int number = 0; number <= static_cast<int>(ElementType::ComplexLongDouble); ++number) {
    const auto type = static_cast<ElementType>(number);
    if (data_type_of(type).name() == stored.name()) return type;
  }
  return std::nullopt;
}

Shape chunk_for(const ArrayInfo& info, const DatasetOptions& options) {
  if (options.gzip_level < 0 || options.gzip_level > 9)
    fail("the gzip level must be from 0 to 9, not {}", options.gzip_level);
  Shape chunk = shape_from(options.chunk, "the chunk");
  if (!chunk.empty() && (chunk.size() != info.shape.size() || element_count(chunk) == 0))
    fail("a dataset of {} cannot have chunks of {}", IndexStyle().shape_text(info.shape),
         IndexStyle().shape_text(chunk));
  if (info.shape.empty() || info.count() == 0) return {};
  if (chunk.empty() && options.gzip_level > 0) return default_chunk(info);
  for (std::size_t axis = 0; axis < chunk.size(); ++axis)
    chunk[axis] = std::min(chunk[axis], info.shape[axis]);
  if (byte_count(chunk, info.type.size) > UINT32_MAX) fail("a chunk must be smaller than 4 GiB");
  return chunk;
}

std::vector<std::string> sorted_names(Source* group, const std::string& path) {
  if (group == nullptr || !group->has_children()) fail("has no group {}", path);
  std::vector<std::string> names = group->child_names();
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace

Group Group::create_group(const std::string& name, const std::string& description) const {
  const std::string path = path_from(path_, name);
  file_->edit("create the group " + path, [&](hdf5::Editor& editor) {
    check_name(name);
    editor.create_group(path);
    if (!description.empty()) write_text_attribute(editor, path, "description", description);
  });
  return {file_, path};
}

Group Group::open_group(const std::string& name) const {
  const std::string path = path_from(path_, name);
  if (!file_->inspect("open the group", path,
                      [](Source* object) { return object != nullptr && object->has_children(); }))
    fail_in(file_->name(), "has no group {}", path);
  return {file_, path};
}

Dataset Group::create_dataset(const std::string& name, ElementType type, const Axes& shape,
                              const DatasetOptions& options) const {
  const std::string path = path_from(path_, name);
  file_->edit(fmt::format("create {} of type {} and shape [{}], with chunks [{}] and gzip {}", path,
                          static_cast<int>(type), fmt::join(shape, ","), fmt::join(options.chunk, ","),
                          options.gzip_level),
              [&](hdf5::Editor& editor) {
                check_name(name);
                check_text(options.description, "a description");
                ArrayInfo info{data_type_of(type), shape_from(shape, "the shape")};
                info.chunk = chunk_for(info, options);
                editor.create_dataset(path, info, options.gzip_level);
                if (!options.description.empty())
                  write_text_attribute(editor, path, "description", options.description);
              });
  return {file_, path, {shape.begin(), shape.end()}, type};
}

std::optional<Dataset> Group::find_dataset(const std::string& name) const {
  const std::string path = path_from(path_, name);
  const std::optional<ArrayInfo> info = file_->inspect("open", path, [](Source* object) {
    return object != nullptr && object->has_values() ? std::optional(object->info()) : std::nullopt;
  });
  if (!info) return std::nullopt;
  return Dataset(file_, path, info->shape, element_type_for(info->type));
}

Dataset Group::open_dataset(const std::string& name) const {
  std::optional<Dataset> dataset = find_dataset(name);
  if (!dataset) fail_in(file_->name(), "has no dataset {}", path_from(path_, name));
  return *std::move(dataset);
}

Dataset Group::open_dataset(const std::string& name, const Axes& shape) const {
  Dataset dataset = open_dataset(name);
  run_and_share_error(file_->ranks(), [&] {
    if (const Shape expected = shape_from(shape, "the shape"); dataset.shape() != expected) {
      fail_in(file_->name(), "{} has the shape {}, not {}", dataset.path(),
              IndexStyle().shape_text(dataset.shape()), IndexStyle().shape_text(expected));
    }
  });
  return dataset;
}

std::optional<Dataset> Group::first_dataset() const {
  const std::string first =
      file_->inspect("find the first dataset in", path_, [&](Source* group) -> std::string {
        for (const std::string& name : sorted_names(group, path_)) {
          const std::unique_ptr<Source> child = group->child(name);
          if (child && child->has_values() && is_numeric(child->info().type) && !child->info().shapeless)
            return name;
        }
        return "";
      });
  return first.empty() ? std::nullopt : find_dataset(first);
}

bool Group::exists(const std::string& name) const {
  return file_->inspect("find", path_from(path_, name),
                        [&](Source* object) { return object != nullptr && !name.empty(); });
}

std::vector<std::string> Group::names() const {
  return file_->inspect("list", path_, [&](Source* group) { return sorted_names(group, path_); });
}

bool Group::remove(const std::string& name) const {
  const std::string path = path_from(path_, name);
  bool removed = false;
  file_->edit("remove " + path, [&](hdf5::Editor& editor) {
    check_name(name);
    removed = editor.remove(path);
  });
  return broadcast(file_->ranks(), removed);
}

Store Store::create(const std::string& path, const StoreOptions& options) {
  return {std::make_shared<StoreFile>(path, StoreFile::Mode::Create, options), "/"};
}

Store Store::open(const std::string& path, Access access, const StoreOptions& options) {
  return {std::make_shared<StoreFile>(
              path, access == Access::ReadWrite ? StoreFile::Mode::Update : StoreFile::Mode::Read, options),
          "/"};
}

void Store::close() const { file_->close(); }

}  // namespace assay
