#include "align/aligned.hpp"

#include <algorithm>

#include "align/keyed.hpp"
#include "align/moves.hpp"
#include "align/reshape.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/raw_format.hpp"
#include "core/text.hpp"
#include "formats/tree.hpp"

namespace assay {
namespace {

/// An object, where the rules see it.
class Place : public std::enable_shared_from_this<Place> {
 public:
  Place(const Rules& rules, std::size_t side, std::shared_ptr<Source> stored, Rules::Cursor cursor,
        std::shared_ptr<const Place> parent, Moves moves = {})
      : rules_(rules),
        side_(side),
        stored_(std::move(stored)),
        cursor_(std::move(cursor)),
        reading_(rules.reading(cursor_, side)),
        parent_(std::move(parent)),
        moves_(std::move(moves)) {
    if (std::shared_ptr<Source> typed =
            says_anything(reading_.raw) ? stored_->read_as(reading_.raw) : nullptr)
      stored_ = typed;
    if (side == 0 || !stored_->has_children()) return;
    for (const Rename& rename : rules.renames(cursor_, starts_a_file())) moves_.add(rename, stored_);
  }

  [[nodiscard]] Source& stored() const { return *stored_; }
  [[nodiscard]] const Reading& reading() const { return reading_; }

  [[nodiscard]] std::vector<std::string> child_names() const {
    std::vector<std::string> names = moves_.child_names(*stored_);
    std::erase_if(names, [this](const std::string& name) {
      const std::shared_ptr<const Place> group = moves_.leads_out_of(name) ? child(name) : nullptr;
      return group && group->stored().has_children() && group->child_names().empty() &&
             group->stored().attribute_names().empty();
    });
    return names;
  }

  [[nodiscard]] std::shared_ptr<const Place> child(const std::string& name) const {
    if (!stored_->has_children()) return nullptr;
    std::shared_ptr<Source> object = moves_.child(*stored_, name);
    if (moves_.leads_into(name) && !object) object = source_of({}, stored_->file());
    if (!object) return nullptr;
    if (moves_.leads_into(name) && !object->has_children())
      fail_in(object->file(), "a rule renames something into {}, which is not a group", name);
    const bool is_file = stored_->kind() == Source::Kind::Folder && object->kind() != Source::Kind::Folder;
    const Rules::Cursor cursor = rules_.after(cursor_, {name, object->has_children(), is_file});
    return std::make_shared<Place>(rules_, side_, std::move(object), cursor, shared_from_this(),
                                   moves_.below(name));
  }

  /// Bytes that have no type have no cells or rows either.
  [[nodiscard]] bool is_laid_out_anew() const {
    return (reading_.crop || reading_.transpose || reading_.key) && stored_->kind() == Source::Kind::Array &&
           stored_->info().type.kind != DataType::Kind::Opaque;
  }

  [[nodiscard]] ArrayPtr reshaped_array() const {
    return blaming(stored_->file(), [&] { return reshaped(stored_->array(), reading_); });
  }

  [[nodiscard]] ArrayPtr aligned_array() const {
    ArrayPtr array = reshaped_array();
    const std::string key = reading_.key.value_or("");
    if (key.empty() || array->info().shape.empty()) return array;
    const ArrayPtr member = member_of(array, key);
    return blaming(stored_->file(),
                   [&] { return keyed(array, member ? member : find_ids(key), key, stored_->file()); });
  }

 private:
  [[nodiscard]] bool starts_a_file() const {
    return stored_->kind() != Source::Kind::Folder &&
           (!parent_ || parent_->stored().kind() == Source::Kind::Folder);
  }

  /// Beside the array, or else in the nearest group or folder above that has them.
  [[nodiscard]] ArrayPtr find_ids(const std::string& key) const {
    for (std::shared_ptr<const Place> group = parent_; group; group = group->parent_) {
      std::shared_ptr<const Place> ids = !key.starts_with('/') || group->starts_a_file() ? group : nullptr;
      for (const std::string& name : path_components(key)) ids = ids ? ids->child(name) : nullptr;
      if (ids && ids->stored().kind() == Source::Kind::Array) return ids->reshaped_array();
    }
    fail("the key {} is no array, and no member of this one", key);
  }

  const Rules& rules_;
  std::size_t side_;
  std::shared_ptr<Source> stored_;
  Rules::Cursor cursor_;
  Reading reading_;
  std::shared_ptr<const Place> parent_;
  Moves moves_;
};

class Aligned : public Source {
 public:
  explicit Aligned(std::shared_ptr<const Place> place)
      : place_(std::move(place)), stored_(place_->stored()) {}

  [[nodiscard]] Kind kind() const override { return stored_.kind(); }
  [[nodiscard]] const std::string& file() const override { return stored_.file(); }
  std::vector<std::string> child_names() override { return place_->child_names(); }
  std::string identity() override { return stored_.identity(); }
  std::vector<std::string> attribute_names() override { return stored_.attribute_names(); }
  std::unique_ptr<Array> attribute(const std::string& name) override { return stored_.attribute(name); }
  [[nodiscard]] bool has_shapeless_attributes() const override { return stored_.has_shapeless_attributes(); }
  ArrayInfo info() override { return stored_.info(); }
  std::string storage() override { return stored_.storage(); }
  [[nodiscard]] std::vector<std::string> linked_files() const override { return stored_.linked_files(); }

  std::unique_ptr<Source> child(const std::string& name) override {
    std::shared_ptr<const Place> child = place_->child(name);
    return child ? std::make_unique<Aligned>(std::move(child)) : nullptr;
  }

  std::unique_ptr<Array> array() override {
    return place_->is_laid_out_anew() ? std::make_unique<ForwardingArray>(place_->aligned_array())
                                      : stored_.array();
  }

  std::vector<std::string> axis_names() override {
    const std::vector<std::string> stored = stored_.axis_names();
    std::vector<std::string> names;
    for (const std::size_t axis : axes_after(place_->reading(), stored.size())) names.push_back(stored[axis]);
    return names;
  }

 private:
  std::shared_ptr<const Place> place_;
  Source& stored_;
};

}  // namespace

std::shared_ptr<Source> open_aligned(const Operand& operand, const Rules& rules, std::size_t side,
                                     const std::vector<std::string>& reported) {
  if (!rules.changes_reading()) return operand.open();
  std::shared_ptr<const Place> place;
  std::size_t depth = 0;
  return operand.open([&](std::shared_ptr<Source> object) {
    // The groups on the way keep their own paths: they serve only to find keys.
    const bool is_picked = depth == operand.inner.size();
    const std::span<const std::string> path = is_picked ? reported : std::span(operand.inner).first(depth);
    Rules::Cursor cursor = rules.at_root();
    for (const std::string& name : path)
      cursor = rules.after(cursor, {name, &name != &path.back() || object->has_children()});
    place = std::make_shared<Place>(rules, side, std::move(object), std::move(cursor), place);
    ++depth;
    return std::make_shared<Aligned>(place);
  });
}

}  // namespace assay
