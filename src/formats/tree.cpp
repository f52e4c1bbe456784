#include "formats/tree.hpp"

#include <atomic>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay {
namespace {

constexpr const char* kOwnArray = "(array)";

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

class NodeSource : public Source {
 public:
  NodeSource(std::shared_ptr<const TreeNode> node, std::string file)
      : node_(std::move(node)), file_(std::move(file)) {}

  [[nodiscard]] Kind kind() const override { return node_->array ? Kind::Array : Kind::Group; }
  [[nodiscard]] const std::string& file() const override { return file_; }
  std::vector<std::string> child_names() override { return keys_of(node_->children); }
  std::string identity() override { return fmt::format("{}@{}", file_, serial_); }
  std::vector<std::string> attribute_names() override { return keys_of(node_->attributes); }
  [[nodiscard]] bool has_shapeless_attributes() const override { return node_->shapeless_attributes; }
  ArrayInfo info() override { return node_->array->info(); }
  std::string storage() override { return node_->storage; }
  std::unique_ptr<Array> array() override { return std::make_unique<ForwardingArray>(node_->array); }
  std::vector<Axis> axes() override { return node_->axes; }

  std::unique_ptr<Source> child(const std::string& name) override {
    const auto found = node_->children.find(name);
    if (found == node_->children.end()) return nullptr;
    if (found->second->open) return with_file_in_errors(file_, found->second->open);
    return std::make_unique<NodeSource>(found->second, file_);
  }

  std::unique_ptr<Array> attribute(const std::string& name) override {
    return std::make_unique<ForwardingArray>(node_->attributes.at(name));
  }

 private:
  std::shared_ptr<const TreeNode> node_;
  std::string file_;
  /// A tree has no links, so no two of its groups are one.
  std::uint64_t serial_ = made++;
  static inline std::atomic<std::uint64_t> made = 0;
};

bool is_group(const TreeNode& node) { return !node.array && !node.open; }

}  // namespace

void TreeNode::add(const std::string& name, TreeNode node) {
  const std::vector<std::string> components = path_components(name);
  if (components.size() > kMaxDepth) fail("a name is nested deeper than the limit of {}", kMaxDepth);
  TreeNode* parent = this;
  for (std::size_t i = 0; i < components.size(); ++i) {
    std::shared_ptr<TreeNode>& next = parent->children[components[i]];
    if (!next && i + 1 == components.size()) {
      next = std::make_shared<TreeNode>(std::move(node));
      return;
    }
    if (!next) next = std::make_shared<TreeNode>();
    if (!is_group(*next)) next = std::make_shared<TreeNode>(TreeNode{.children = {{kOwnArray, next}}});
    parent = next.get();
  }
  if (!parent->children.emplace(kOwnArray, std::make_shared<TreeNode>(std::move(node))).second)
    fail("has two arrays named \"{}\"", name);
}

TreeNode& TreeNode::owner_of(std::string_view& name) {
  TreeNode* owner = this;
  for (std::size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/')) {
    const auto found = owner->children.find(std::string(name.substr(0, slash)));
    if (slash > 0 && (found == owner->children.end() || found->second->open)) break;
    if (slash > 0) owner = found->second.get();
    name.remove_prefix(slash + 1);
  }
  return *owner;
}

void TreeNode::add_attribute(const std::string& name, ArrayPtr value) {
  std::string_view rest = name;
  TreeNode& owner = owner_of(rest);
  if (!owner.attributes.emplace(rest, std::move(value)).second) fail("has two attributes named \"{}\"", name);
}

std::unique_ptr<Source> source_of(TreeNode node, const std::string& file) {
  return std::make_unique<NodeSource>(std::make_shared<TreeNode>(std::move(node)), file);
}

ArrayPtr held_array(const DataType& type, const Shape& shape, std::string bytes) {
  if (bytes.size() != byte_count(shape, type.size)) fail("a value has the wrong size for its type and shape");
  const auto owner = std::make_shared<std::string>(std::move(bytes));
  return dense_array(type, shape, owner->data(), owner);
}

ArrayPtr held_text(std::string text) {
  if (text.empty()) text.push_back('\0');
  const DataType type{.kind = DataType::Kind::String, .size = text.size()};
  return held_array(type, {}, std::move(text));
}

}  // namespace assay
