#include "align/goldens.hpp"

#include <set>

#include "core/fail.hpp"
#include "core/golden_names.hpp"

namespace assay {
namespace {

/// A folder, or a group of a golden together with the group at the same path in the tree of ghosts.
class GhostView : public Source {
 public:
  /// `ghosts` is null for a folder. `hidden` names a child that is not listed.
  GhostView(std::unique_ptr<Source> own, std::shared_ptr<Source> ghosts, std::string hidden = {})
      : own_(std::move(own)), ghosts_(std::move(ghosts)), hidden_(std::move(hidden)) {}

  [[nodiscard]] Kind kind() const override { return own_->kind(); }
  [[nodiscard]] const std::string& file() const override { return own_->file(); }
  std::vector<std::string> child_names() override { return with_ghosts(own_->child_names()); }
  std::vector<std::string> attribute_names() override { return own_->attribute_names(); }
  std::unique_ptr<Array> attribute(const std::string& name) override { return own_->attribute(name); }
  [[nodiscard]] std::vector<std::string> linked_files() const override { return own_->linked_files(); }

  /// Two links to one group can have different ghosts.
  std::string identity() override { return own_->identity() + (ghosts_ ? ' ' + ghosts_->identity() : ""); }

  std::vector<std::string> names_in_creation_order() override {
    std::vector<std::string> names = own_->names_in_creation_order();
    return names.empty() ? names : with_ghosts(std::move(names));
  }

  std::unique_ptr<Source> child(const std::string& name) override {
    std::unique_ptr<Source> own = own_->child(name);
    if (!ghosts_) return own ? with_ghosts_beside_arrays(std::move(own)) : nullptr;
    if (!own && name.ends_with(golden::kGhostsSuffix))
      return ghosts_->child(name.substr(0, name.size() - golden::kGhostsSuffix.size()));
    std::unique_ptr<Source> ghosts = own && own->has_children() ? ghosts_->child(name) : nullptr;
    if (!ghosts || !ghosts->has_children()) return own;
    return std::make_unique<GhostView>(std::move(own), std::move(ghosts));
  }

 private:
  /// Every child of `ghosts_` is either continued by a group here or listed, so that none goes uncompared.
  std::vector<std::string> with_ghosts(std::vector<std::string> names) {
    if (!ghosts_) return names;
    const std::vector<std::string> stored = ghosts_->child_names();
    std::set<std::string> unlisted(stored.begin(), stored.end());
    std::vector<std::string> listed;
    for (const std::string& name : names) {
      if (name == hidden_) continue;
      if (name.ends_with(golden::kGhostsSuffix))
        fail_in(file(), "\"{}\" is a name that a golden keeps for ghost cells", name);
      listed.push_back(name);
      if (unlisted.erase(name) > 0 && !is_group_in_both(name))
        listed.push_back(name + std::string(golden::kGhostsSuffix));
    }
    for (const std::string& name : unlisted) listed.push_back(name + std::string(golden::kGhostsSuffix));
    return listed;
  }

  bool is_group_in_both(const std::string& name) {
    const auto has_group = [&](Source& parent) {
      const std::unique_ptr<Source> child = parent.child(name);
      return child && child->has_children();
    };
    try {
      return has_group(*own_) && has_group(*ghosts_);
    } catch (const Error&) {
      return false;  // Opening it again reports the cause under its own name.
    }
  }

  std::unique_ptr<Source> own_;
  std::shared_ptr<Source> ghosts_;
  std::string hidden_;
};

}  // namespace

bool is_marked_golden(Source& root) {
  try {
    return golden::is_golden(root);
  } catch (const Error&) {
    return false;
  }
}

bool is_marked_scope(Source& object) {
  try {
    return golden::is_scope(object);
  } catch (const Error&) {
    return false;
  }
}

std::unique_ptr<Source> with_ghosts_beside_arrays(std::unique_ptr<Source> root) {
  if (root->kind() == Source::Kind::Folder) return std::make_unique<GhostView>(std::move(root), nullptr);
  if (root->kind() != Source::Kind::Group || !is_marked_golden(*root)) return root;
  const std::shared_ptr<Source> unowned(std::shared_ptr<Source>(), root.get());
  std::shared_ptr<Source> ghosts = descend(unowned, std::string(golden::kGhostsPath));
  if (!ghosts || !ghosts->has_children()) return root;
  const bool holds_only_ghosts = root->child(golden::kReservedGroup)->child_names().size() == 1;
  return std::make_unique<GhostView>(std::move(root), std::move(ghosts),
                                     holds_only_ghosts ? golden::kReservedGroup : "");
}

PickedPath::PickedPath(const InputPath& input, std::vector<std::string> path, bool ends_in_group)
    : names_(std::move(path)), ends_in_group_(ends_in_group), are_scopes_(names_.size()) {
  if (names_.empty() || input.inner != names_) return;
  std::unique_ptr<Source> object = open_path(input.path);
  in_golden_ = is_marked_golden(*object);
  for (std::size_t depth = 0; depth < names_.size() && object && in_golden_; ++depth) {
    object = object->child(names_[depth]);
    are_scopes_[depth] = object && is_marked_scope(*object);
  }
}

Step PickedPath::step(std::size_t depth) const {
  return {.name = names_[depth],
          .has_children = depth + 1 < names_.size() || ends_in_group_,
          .in_golden = in_golden_,
          .is_scope = are_scopes_[depth]};
}

}  // namespace assay
