#include "align/aligned.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "align/goldens.hpp"
#include "align/keyed.hpp"
#include "align/merged.hpp"
#include "align/meshes.hpp"
#include "align/rename_map.hpp"
#include "align/reshape.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "core/raw_format.hpp"
#include "core/text.hpp"
#include "core/walk_down.hpp"
#include "fingerprint/tree.hpp"
#include "formats/mesh_source.hpp"
#include "formats/raw/raw.hpp"
#include "formats/text/text.hpp"
#include "formats/tree.hpp"

namespace assay {
namespace {

std::shared_ptr<Source> typed(std::shared_ptr<Source> stored, const Reading& reading) {
  std::shared_ptr<Source> other =
      stored && has_settings(reading.raw) ? stored->read_as(reading.raw) : nullptr;
  return other ? std::move(other) : std::move(stored);
}

struct Side {
  std::size_t index;
  Counterpart counterpart;
};

bool is_a_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

/// An object as the rules see it. It keeps the groups above it alive, since the ids of its rows may lie
/// there.
class AlignedObject : public std::enable_shared_from_this<AlignedObject> {
 public:
  AlignedObject(const Rules& rules, Side side, std::shared_ptr<Source> stored, Rules::Cursor cursor,
                std::shared_ptr<const AlignedObject> parent, std::string name, RenameMap renames = {},
                std::optional<Halves> halves = std::nullopt)
      : rules_(rules),
        side_(side.index),
        counterpart_(side.counterpart),
        stored_(std::move(stored)),
        cursor_(std::move(cursor)),
        parent_(std::move(parent)),
        name_(std::move(name)),
        renames_(std::move(renames)),
        halves_(std::move(halves)) {
    // A rule that lays an array out anew does not fit its ghosts, which have another shape.
    if (!is_among_ghosts()) reading_ = rules.reading(cursor_, side_);
    if (!stays_bytes()) stored_ = typed(stored_, reading_);
    if (stored_->kind() == Source::Kind::Folder && reading_.merge.value_or(false)) stored_ = merged_folder();
    if (reading_.mesh.value_or(false) && !rules_.rules_out(cursor_)) read_as_mesh();
    in_folder_format_ =
        starts_a_file() ? is_a_folder(stored_->file()) : parent_ && parent_->in_folder_format_;
    if (counterpart_ != Counterpart::Fingerprint && !rules_.rules_out(cursor_) && text::recognises(*stored_))
      stored_ = as_text();
    in_golden_ = starts_a_file() ? is_marked_golden(*stored_) : parent_ && parent_->in_golden_;
    if (side_ == 0 || !stored_->has_children()) return;
    for (const Rename& rename : rules.renames(*stored_, cursor_, starts_a_file()))
      renames_.add(rename, stored_);
  }

  [[nodiscard]] Source& stored() const { return *stored_; }
  [[nodiscard]] std::vector<std::string> linked_files() const {
    return (mesh_file_ ? mesh_file_ : stored_)->linked_files();
  }
  [[nodiscard]] const Reading& reading() const { return reading_; }
  [[nodiscard]] const Halves* halves() const { return halves_ ? &*halves_ : nullptr; }

  [[nodiscard]] std::vector<std::string> child_names() const {
    std::vector<std::string> names = renames_.child_names(*stored_);
    std::erase_if(names, [this](const std::string& name) {
      const std::shared_ptr<const AlignedObject> group = renames_.leads_out_of(name) ? child(name) : nullptr;
      return group && group->stored().has_children() && group->child_names().empty() &&
             group->stored().attribute_names().empty();
    });
    std::set<std::string_view> taken;
    for (const auto& [name, parts] : pairs()) {
      taken.insert(parts.begin(), parts.end());
      names.push_back(name);
    }
    std::erase_if(names, [&](const std::string& name) { return taken.contains(name); });
    return names;
  }

  [[nodiscard]] bool has_children() const { return stored_->has_children(); }

  [[nodiscard]] std::shared_ptr<const AlignedObject> child(const std::string& name) const {
    if (!has_children()) return nullptr;
    if (const auto pair = pairs().find(name); pair != pairs().end()) {
      const Halves halves = open_halves(name, pair->second);
      if (fingerprint::is_stored(halves.sources[0]->info())) refuse_for_fingerprint({}, {}, /*is_pair=*/true);
      return std::make_shared<AlignedObject>(rules_, Side{side_, counterpart_}, paired(halves),
                                             pair_cursor(name, pair->second), shared_from_this(), name,
                                             RenameMap(), halves);
    }
    std::shared_ptr<Source> object = renames_.child(*stored_, name);
    if (renames_.leads_into(name) && !object) object = source_of({}, stored_->file());
    if (!object) return nullptr;
    if (renames_.leads_into(name) && !object->has_children())
      fail_in(object->file(), "a rule renames something into {}, which is not a group", name);
    const bool is_file = stored_->kind() == Source::Kind::Folder && object->kind() != Source::Kind::Folder;
    const Rules::Cursor cursor = rules_.after(cursor_, {.name = name,
                                                        .has_children = object->has_children(),
                                                        .is_file = is_file,
                                                        .is_scope = in_golden_ && is_marked_scope(*object)});
    return std::make_shared<AlignedObject>(rules_, Side{side_, counterpart_}, std::move(object), cursor,
                                           shared_from_this(), name, renames_.below(name));
  }

  /// By itself, each half could take a sign of its own, and a conjugate would pass.
  void refuse_lone_half() const {
    if (halves_ || stored_->kind() != Source::Kind::Array) return;
    if (!is_half(name_, reading_) && !repeats_a_half()) return;
    fail_in(stored_->file(),
            "{} is half of a pair, but the other half is missing or not under the same rule; to compare it "
            "alone, give it pair = false",
            name_);
  }

  /// Bytes that have no type have no cells or rows either.
  [[nodiscard]] bool is_laid_out_anew() const {
    return (reading_.crop || reading_.transpose || reading_.flip || reading_.key) &&
           stored_->kind() == Source::Kind::Array && stored_->info().type.kind != DataType::Kind::Opaque;
  }

  [[nodiscard]] ArrayPtr reshaped_array() const {
    return with_file_in_errors(stored_->file(), [&] { return reshaped(stored_->array(), reading_); });
  }

  [[nodiscard]] ArrayPtr aligned_array() const {
    ArrayPtr array = reshaped_array();
    const std::string key = reading_.key.value_or("");
    if (key.empty() || array->info().shape.empty()) return array;
    const ArrayPtr member = member_of(array, key);
    return with_file_in_errors(stored_->file(), [&] {
      return keyed(array, reshaped_axes(), member ? RowIds{key, member} : find_ids(key), stored_->file());
    });
  }

  [[nodiscard]] std::vector<Axis> reshaped_axes() const { return reshaped(stored_->axes(), reading_); }

  /// Whether neither it nor anything below it needs a view.
  [[nodiscard]] bool is_as_stored() const {
    return stored_->kind() == Source::Kind::Group && !in_folder_format_ && !rules_.changes_reading();
  }

 private:
  using HalfNames = std::array<std::string, 2>;

  /// A type that is given for a whole folder is not meant for its text files: read as floats, their letters
  /// are tiny numbers that any `atol` passes. What a fingerprint holds as bytes may be such a file.
  [[nodiscard]] bool stays_bytes() const {
    if (stored_->kind() != Source::Kind::Bytes || !parent_ || !has_settings(reading_.raw) ||
        rules_.gives_type_by_name(cursor_, side_))
      return false;
    return fingerprint::is_stored(stored_->info()) || raw::looks_like_text(*File::open(stored_->file()));
  }

  [[nodiscard]] std::shared_ptr<Source> as_text() const {
    const bool may_be_table = reading_.table.value_or(true) && !rules_.policy(cursor_).limits.bits;
    return text::open(stored_, {rules_.ignored_lines(cursor_), may_be_table});
  }

  void read_as_mesh() {
    const double tolerance = reading_.mesh_tolerance.value_or(mesh::kDefaultTolerance);
    const bool is_folder = stored_->kind() == Source::Kind::Folder;
    std::shared_ptr<Source> mesh = !is_folder ? as_mesh(stored_, starts_a_file(), tolerance)
                                   : !parent_ && counterpart_ == Counterpart::File
                                       ? sole_mesh_in(stored_, tolerance)
                                       : nullptr;
    if (mesh && counterpart_ == Counterpart::Fingerprint)
      fail("a fingerprint has no cells, so the rule's mesh cannot apply to it");
    if (mesh) {
      mesh_file_ = std::exchange(stored_, std::move(mesh));
    } else if (is_folder && counterpart_ != Counterpart::Fingerprint) {
      stored_ = with_pieces_joined(
          stored_, parent_ ? &parent_->stored() : nullptr, tolerance, [this](const std::string& name) {
            return rules_.selects(
                rules_.after(cursor_, {.name = name, .has_children = true, .is_file = true}));
          });
    }
  }

  [[nodiscard]] std::shared_ptr<Source> merged_folder() const {
    if (reading_.mesh.value_or(false))
      fail_in(stored_->file(), "cannot be both merged and read as meshes; --mesh alone joins pieces");
    return merged(stored_, [this](const std::vector<std::string>& path) {
      Rules::Cursor cursor = cursor_;
      for (const std::string& name : path)
        cursor = rules_.after(cursor, {name, /*has_children=*/&name != &path.back()});
      return rules_.rules_out(cursor);
    });
  }

  /// In a golden, the rules for "z.r" also cover "z.r#2", which has no ending to be paired by.
  [[nodiscard]] bool repeats_a_half() const {
    const std::string given(golden::given_name(name_));
    return given != name_ && stored_->info().type.number.is_float() &&
           is_half(given,
                   rules_.reading(rules_.after(parent_->cursor_, {.name = name_, .in_golden = true}), side_));
  }

  [[nodiscard]] Rules::Cursor pair_cursor(const std::string& name, const HalfNames& parts) const {
    return rules_.after(cursor_,
                        {.name = name, .is_file = stored_->kind() == Source::Kind::Folder, .halves = parts});
  }

  [[nodiscard]] Halves open_halves(const std::string& name, const HalfNames& parts) const {
    const Reading reading = rules_.reading(pair_cursor(name, parts), side_);
    const auto open = [&](const std::string& part) {
      std::shared_ptr<Source> half = typed(renames_.child(*stored_, part), reading);
      if (!half || half->kind() != Source::Kind::Array) fail_in(stored_->file(), "{} is no array", part);
      if (mesh_field_of(*half) != nullptr) fail("the fields of a mesh cannot be paired");
      return half;
    };
    return {parts, {open(parts[0]), open(parts[1])}};
  }

  /// What is not two arrays that open is left as it is, to be reported under its own names.
  [[nodiscard]] bool can_pair(const std::string& name, const HalfNames& parts,
                              const Suffixes& suffixes) const {
    try {
      if (rules_.reading(pair_cursor(name, parts), side_).pair != suffixes) return false;
      static_cast<void>(open_halves(name, parts));
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  /// The pairs among the children. Each has the name that its halves start with, or both of theirs if that is
  /// empty or taken.
  [[nodiscard]] const std::map<std::string, HalfNames>& pairs() const {
    if (pairs_) return *pairs_;
    std::map<std::string, HalfNames> found;
    for (const Suffixes& suffixes : rules_.pair_suffixes(side_)) {
      if (is_among_ghosts()) break;
      const std::vector<std::string> listed = renames_.child_names(*stored_);
      const std::set<std::string> names(listed.begin(), listed.end());
      const auto is_free = [&](const std::string& name) {
        return !name.empty() && !names.contains(name) && !found.contains(name);
      };
      for (const std::string& real : names) {
        if (!real.ends_with(suffixes[0])) continue;
        const std::string stem = real.substr(0, real.size() - suffixes[0].size());
        const HalfNames parts{real, stem + suffixes[1]};
        const std::string name = is_free(stem) ? stem : parts[0] + "+" + parts[1];
        if (names.contains(parts[1]) && is_free(name) && can_pair(name, parts, suffixes))
          found.emplace(name, parts);
      }
    }
    return pairs_.emplace(std::move(found));
  }

  [[nodiscard]] bool is_among_ghosts() const {
    return parent_ && parent_->in_golden_ &&
           (name_.ends_with(golden::kGhostsSuffix) || parent_->name_.ends_with(golden::kGhostsSuffix));
  }

  [[nodiscard]] bool starts_a_file() const {
    return stored_->kind() != Source::Kind::Folder &&
           (!parent_ || parent_->stored().kind() == Source::Kind::Folder);
  }

  /// Beside the array, or else in the nearest group or folder above that has them.
  [[nodiscard]] RowIds find_ids(const std::string& key) const {
    for (std::shared_ptr<const AlignedObject> group = parent_; group; group = group->parent_) {
      if (key.starts_with('/') && !group->starts_a_file()) continue;
      const std::shared_ptr<const AlignedObject> ids = walk_down(group, path_components(key));
      if (!ids || ids->stored().kind() != Source::Kind::Array) continue;
      const std::vector<std::string> dimensions = ids->stored().axis_names();
      return {key, ids->reshaped_array(), dimensions.empty() ? "" : dimensions[0]};
    }
    fail("the key {} is no array, and no member of this one", key);
  }

  const Rules& rules_;
  std::size_t side_;
  Counterpart counterpart_;
  std::shared_ptr<Source> stored_;
  Rules::Cursor cursor_;
  Reading reading_;
  bool in_golden_ = false;
  /// Whether it is in a data set that is a folder, which may have other files in it.
  bool in_folder_format_ = false;
  /// Set if `stored_` is a mesh that was made of this.
  std::shared_ptr<Source> mesh_file_;
  std::shared_ptr<const AlignedObject> parent_;
  std::string name_;
  RenameMap renames_;
  std::optional<Halves> halves_;
  mutable std::optional<std::map<std::string, HalfNames>> pairs_;
};

class AlignedSource : public Source {
 public:
  explicit AlignedSource(std::shared_ptr<const AlignedObject> aligned)
      : object_(std::move(aligned)), stored_(object_->stored()) {}

  [[nodiscard]] const Halves* halves() const { return object_->halves(); }
  [[nodiscard]] Kind kind() const override { return stored_.kind(); }
  [[nodiscard]] const std::string& file() const override { return stored_.file(); }
  std::vector<std::string> child_names() override { return object_->child_names(); }
  std::vector<std::string> names_in_creation_order() override { return stored_.names_in_creation_order(); }
  std::string identity() override { return stored_.identity(); }
  std::vector<std::string> attribute_names() override { return stored_.attribute_names(); }
  std::unique_ptr<Array> attribute(const std::string& name) override { return stored_.attribute(name); }
  [[nodiscard]] bool has_shapeless_attributes() const override { return stored_.has_shapeless_attributes(); }
  ArrayInfo info() override { return stored_.info(); }
  std::string storage() override { return stored_.storage(); }
  Remarks remarks() override { return stored_.remarks(); }
  Source& underlying() override { return stored_; }
  [[nodiscard]] std::vector<std::string> linked_files() const override { return object_->linked_files(); }

  std::unique_ptr<Source> child(const std::string& name) override {
    if (object_->is_as_stored()) return stored_.child(name);
    std::shared_ptr<const AlignedObject> child = object_->child(name);
    return child ? std::make_unique<AlignedSource>(std::move(child)) : nullptr;
  }

  std::unique_ptr<Array> array() override {
    object_->refuse_lone_half();
    if (mesh_field_of(stored_) != nullptr && object_->is_laid_out_anew())
      fail("a field that is matched by its mesh takes no crop, transpose, flip or key");
    if (const ArrayInfo info = stored_.info(); kind() == Kind::Array && fingerprint::is_stored(info))
      refuse_for_fingerprint(object_->reading(), info.shape, /*is_pair=*/false);
    return object_->is_laid_out_anew() ? std::make_unique<ForwardingArray>(object_->aligned_array())
                                       : stored_.array();
  }

  std::vector<Axis> axes() override {
    std::vector<Axis> axes = object_->reshaped_axes();
    // A key has put the rows in an order of its own.
    for (Axis& axis : axes) axis.values = object_->reading().key.value_or("").empty() ? axis.values : nullptr;
    return axes;
  }

 private:
  std::shared_ptr<const AlignedObject> object_;
  Source& stored_;
};

}  // namespace

std::shared_ptr<Source> open_aligned(const InputPath& input, const Rules& rules, std::size_t side,
                                     const std::vector<std::string>& reported, Counterpart counterpart) {
  std::shared_ptr<Source> root = is_shard_index(input.path)
                                     ? merged_shards(input.path)
                                     : with_ghosts_beside_arrays(open_path(input.path));
  const bool may_hold_text = counterpart != Counterpart::Fingerprint &&
                             (is_a_folder(input.path) || root->kind() == Source::Kind::Bytes);
  if (!may_hold_text && !rules.changes_reading()) return input.pick(std::move(root));
  std::shared_ptr<const AlignedObject> aligned;
  std::size_t depth = 0;
  return input.pick(std::move(root), [&](std::shared_ptr<Source> object) {
    // The groups on the way keep their own paths: they serve only to find keys.
    const bool is_picked = depth == input.inner.size();
    const std::span<const std::string> path = is_picked ? reported : std::span(input.inner).first(depth);
    const PickedPath picked(input, {path.begin(), path.end()}, object->has_children());
    Rules::Cursor cursor = rules.at_root();
    for (std::size_t i = 0; i < path.size(); ++i) cursor = rules.after(cursor, picked.step(i));
    const std::string name = depth > 0 ? input.inner[depth - 1] : "";
    aligned = std::make_shared<AlignedObject>(rules, Side{side, counterpart}, std::move(object),
                                              std::move(cursor), aligned, name);
    ++depth;
    return std::make_shared<AlignedSource>(aligned);
  });
}

void refuse_for_fingerprint(const Reading& reading, const Shape& shape, bool is_pair) {
  const auto refuse = [](const char* key) {
    fail("a fingerprint has no cells, so the rule's {} cannot apply to it", key);
  };
  if (is_pair) refuse("pair");
  if (shape.empty()) return;
  if (reading.transpose && (reading.transpose->reverses || !reading.transpose->axes.empty()))
    refuse("transpose");
  if (reading.flip && !reading.flip->empty()) refuse("flip");
  for (const auto& [low, high] : reading.crop.value_or(Crop()).widths) {
    if (low > 0 || high > 0) refuse("crop");
  }
  if (!reading.key.value_or("").empty()) refuse("key");
}

const Halves* halves_of(const Source& source) {
  const auto* aligned = dynamic_cast<const AlignedSource*>(&source);
  return aligned != nullptr ? aligned->halves() : nullptr;
}

}  // namespace assay
