#include "align/golden_place.hpp"

#include "core/fail.hpp"
#include "core/golden_names.hpp"

namespace assay {

// Here and below, what is unreadable is reported where it is compared.
GoldenPlace::GoldenPlace(Source& root) {
  try {
    if (golden::is_golden(root)) root_ = &root;
  } catch (const Error&) {
    root_ = nullptr;
  }
}

bool GoldenPlace::is_reserved() const {
  return (path_ + '/').starts_with(fmt::format("/{}/", golden::kReservedGroup));
}

GoldenPlace GoldenPlace::below(const std::string& name) const {
  GoldenPlace child = *this;
  if (in_golden()) child.path_ += '/' + name;
  return child;
}

bool GoldenPlace::is_scope(Source& object) const {
  if (!in_golden() || !object.has_children()) return false;
  try {
    if (!path_.starts_with(golden::kGhostsPath)) return golden::is_scope(object);
    const std::shared_ptr<Source> owner =
        descend({std::shared_ptr<Source>(), root_}, path_.substr(golden::kGhostsPath.size()));
    return owner && golden::is_scope(*owner);
  } catch (const Error&) {
    return false;
  }
}

PickedPath::PickedPath(const InputPath& input, std::vector<std::string> path, bool ends_in_group)
    : names_(std::move(path)), ends_in_group_(ends_in_group), are_scopes_(names_.size()) {
  if (names_.empty() || input.inner != names_) return;
  root_ = open_path(input.path);
  place_ = GoldenPlace(*root_);
  std::shared_ptr<Source> object = root_;
  for (std::size_t depth = 0; depth < names_.size() && object && place_.in_golden(); ++depth) {
    object = object->child(names_[depth]);
    place_ = place_.below(names_[depth]);
    are_scopes_[depth] = object && place_.is_scope(*object);
  }
}

Step PickedPath::step(std::size_t depth) const {
  return {.name = names_[depth],
          .has_children = depth + 1 < names_.size() || ends_in_group_,
          .in_golden = place_.in_golden(),
          .is_scope = are_scopes_[depth]};
}

}  // namespace assay
