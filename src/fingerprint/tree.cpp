#include "fingerprint/tree.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace assay::fingerprint {
namespace {

ArrayInfo info_of(const Fingerprint& values) {
  // No file's tag starts with a null character, and `DataType::name` gives what follows one.
  return {{.size = 1, .tag = '\0' + values.type},
          values.shape.value_or(Shape()),
          !values.shape,
          StorageOrder::Any};
}

class StoredArray : public Array {
 public:
  explicit StoredArray(std::shared_ptr<const Fingerprint> given)
      : Array(info_of(*given)), values(std::move(given)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t /*heap_bytes*/) const override {
    fail("this needs the values themselves, and one side is only their fingerprint");
  }

  const std::shared_ptr<const Fingerprint> values;
};

template <class Map>
std::vector<std::string> names_in(const Map& map) {
  std::vector<std::string> names;
  std::transform(map.begin(), map.end(), std::back_inserter(names),
                 [](const auto& entry) { return entry.first; });
  return names;
}

struct OpenTree {
  Tree tree;
  std::string file;
  std::string part;
};

class ObjectSource : public Source {
 public:
  ObjectSource(std::shared_ptr<const OpenTree> open, std::size_t index)
      : open_(std::move(open)), index_(index), object_(open_->tree[index]) {}

  [[nodiscard]] Kind kind() const override { return object_.kind; }
  [[nodiscard]] const std::string& file() const override { return open_->file; }
  std::vector<std::string> child_names() override { return names_in(object_.children); }
  std::vector<std::string> attribute_names() override { return names_in(object_.attributes); }
  [[nodiscard]] bool has_shapeless_attributes() const override { return object_.shapeless_attributes; }
  ArrayInfo info() override { return info_of(object_.values); }
  std::string storage() override { return "fingerprint"; }
  std::unique_ptr<Array> array() override { return array_of(object_.values); }
  std::unique_ptr<Array> attribute(const std::string& name) override {
    return array_of(object_.attributes.at(name));
  }

  std::string identity() override {
    return kind() == Kind::DanglingLink ? object_.target
                                        : fmt::format("{}#{}#{}", file(), open_->part, index_);
  }

  std::unique_ptr<Source> child(const std::string& name) override {
    const auto found = object_.children.find(name);
    return found == object_.children.end() ? nullptr : std::make_unique<ObjectSource>(open_, found->second);
  }

  std::unique_ptr<Source> read_as(const RawFormat& format) override {
    if (kind() == Kind::Bytes && !format.type.empty())
      fail_in(file(), "has only a hash of this file's bytes; give the type to `assay fingerprint` too");
    return nullptr;
  }

 private:
  [[nodiscard]] std::unique_ptr<Array> array_of(const Fingerprint& values) const {
    return std::make_unique<StoredArray>(std::shared_ptr<const Fingerprint>(open_, &values));
  }

  std::shared_ptr<const OpenTree> open_;
  std::size_t index_;
  const Object& object_;
};

}  // namespace

std::unique_ptr<Source> source_of(Tree tree, const std::string& file, const std::string& part) {
  return std::make_unique<ObjectSource>(std::make_shared<OpenTree>(OpenTree{std::move(tree), file, part}), 0);
}

const Fingerprint* stored_in(const Array& array) {
  const auto* stored = dynamic_cast<const StoredArray*>(&array);
  return stored != nullptr ? stored->values.get() : nullptr;
}

ArrayPtr as_scalar(Fingerprint single) {
  single.shape = Shape();
  return std::make_shared<StoredArray>(std::make_shared<Fingerprint>(std::move(single)));
}

}  // namespace assay::fingerprint
