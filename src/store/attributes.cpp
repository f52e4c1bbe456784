#include "store/attributes.hpp"

#include <algorithm>

#include "core/float_environment.hpp"
#include "store/convert.hpp"
#include "store/names.hpp"
#include "store/store_file.hpp"

namespace assay {
namespace {

ArrayInfo text_info(std::string_view text) {
  check_text(text, "an attribute");
  return {{.kind = DataType::Kind::String, .size = text.size() + 1, .text = DataType::Text::NullTerminated}};
}

void write(hdf5::Editor& editor, const StoreOptions& options, const std::string& owner,
           const std::string& name, const ArrayInfo& info, const void* values) {
  check_name(name);
  if (values == nullptr && info.count() > 0) fail("the attribute \"{}\" has a null pointer", name);
  if (owner != "/" || !options.file_attributes_as_datasets)
    return editor.set_attribute(owner, name, info, static_cast<const std::byte*>(values));
  if (name.find('/') != std::string::npos)
    fail("the attribute \"{}\" cannot be a dataset, since its name has a slash", name);
  editor.create_dataset(owner + name, info);
  if (info.count() > 0)
    editor.write(owner + name,
                 {{whole(info.shape),
                   false,
                   {static_cast<const char*>(values), byte_count(info.shape, info.type.size)}}});
  editor.remove_attribute(owner, name);
}

/// Null if there is none.
std::unique_ptr<Array> find_attribute(Source* owner, const std::string& path, const std::string& name) {
  if (owner == nullptr) fail("has no {}", path);
  const std::vector<std::string> names = owner->attribute_names();
  if (std::find(names.begin(), names.end(), name) != names.end()) return owner->attribute(name);
  if (path != "/" || path_components(name) != std::vector{name} || name.find('\0') != std::string::npos)
    return nullptr;
  const std::unique_ptr<Source> dataset = owner->child(name);
  return dataset && dataset->has_values() ? dataset->array() : nullptr;
}

}  // namespace

void write_text_attribute(hdf5::Editor& editor, const std::string& owner, const std::string& name,
                          std::string_view text) {
  write(editor, {}, owner, name, text_info(text), std::string(text).c_str());
}

void Node::set_attribute(const std::string& name, std::string_view text) const {
  file_->edit(fmt::format("set {} of {}", name, path_), [&](hdf5::Editor& editor) {
    write(editor, file_->options(), path_, name, text_info(text), std::string(text).c_str());
  });
}

void Node::set_attribute(const std::string& name, const void* values, ElementType type,
                         const Axes& shape) const {
  file_->edit(fmt::format("set {} of {}", name, path_), [&](hdf5::Editor& editor) {
    write(editor, file_->options(), path_, name,
          {data_type_of(type), shape_from(shape, "the attribute's shape")}, values);
  });
}

bool Node::has_attribute(const std::string& name) const {
  return file_->inspect("find " + name + " of", path_,
                        [&](Source* owner) { return find_attribute(owner, path_, name) != nullptr; });
}

std::optional<std::string> Node::text_attribute(const std::string& name) const {
  return file_->inspect(
      "read the text " + name + " of", path_, [&](Source* owner) -> std::optional<std::string> {
        const std::unique_ptr<Array> array = find_attribute(owner, path_, name);
        if (!array) return std::nullopt;
        const ArrayInfo& info = array->info();
        if (info.type.kind != DataType::Kind::String || info.count() > 1)
          fail("the attribute \"{}\" of {} holds {} of type {}, not one string", name, path_,
               counted(info.count(), "value"), info.type.name());
        if (info.count() == 0) return "";
        std::string storage;
        return std::string(text_in(info.type, array->reader(0)->read(whole(info.shape)), storage));
      });
}

bool Node::read_attribute(const std::string& name, ElementType type, const Allocate& allocate) const {
  using Found = std::optional<std::pair<Shape, std::string>>;
  const std::string request = fmt::format("read {} as type {} of", name, static_cast<int>(type));
  const Found found = file_->inspect(request, path_, [&](Source* owner) -> Found {
    const DefaultFloatEnvironment environment;
    const std::shared_ptr<const Array> stored = find_attribute(owner, path_, name);
    if (!stored) return std::nullopt;
    try {
      const std::shared_ptr<const Array> array = converted(stored, data_type_of(type));
      const ArrayInfo& info = array->info();
      if (info.count() == 0) return std::pair(info.shapeless ? Shape{0} : info.shape, "");
      return std::pair(info.shape,
                       std::string(reinterpret_cast<const char*>(array->reader(0)->read(whole(info.shape))),
                                   info.count() * info.type.size));
    } catch (const Error& error) {
      fail("the attribute \"{}\" of {}: {}", name, path_, error.what());
    }
  });
  if (found)
    run_and_share_error(file_->ranks(), [&] {
      found->second.copy(static_cast<char*>(allocate(found->first)), found->second.size());
    });
  return found.has_value();
}

}  // namespace assay
