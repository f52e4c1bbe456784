#include "diff/tree_fingerprint.hpp"

#include "align/aligned.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "diff/naming.hpp"
#include "fingerprint/builder.hpp"
#include "formats/tree.hpp"

namespace assay::fingerprint {
namespace {

using Kind = Source::Kind;

class TreeFingerprinter {
 public:
  struct Location {
    std::string name;
    Rules::Cursor cursor;
    int depth = 0;
    bool in_golden = false;
  };

  TreeFingerprinter(Rules& rules, const Resources& resources,
                    const std::function<void(std::string_view)>& on_object)
      : rules_(rules), resources_(resources), on_object_(on_object) {}

  /// Returns its index in the tree, unless it is left out.
  std::optional<std::size_t> add(Source& source, const Location& location) {
    on_object_(location.name);
    if (source.has_children()) return add_parent(source, location);
    if (!rules_.selects(location.cursor)) {
      result.ignored += source.has_values() ? 1U : 0U;
      return std::nullopt;
    }
    Object object{source.kind()};
    if (source.has_values()) {
      named(location, [&] { object.values = values_of(source, location); });
      add_attributes(source, location, object);
    } else {
      object.target = source.identity();
    }
    result.tree.push_back(std::move(object));
    return result.tree.size() - 1;
  }

  TreeFingerprint result;

 private:
  template <class Work>
  static void named(const Location& location, Work work) {
    try {
      work();
    } catch (const Error& error) {
      fail("{}: {}", location.name, error.what());
    }
  }

  Fingerprint values_of(Source& source, const Location& location) {
    if (source.kind() == Kind::Array)
      refuse_for_fingerprint(rules_.reading(location.cursor, 0), source.info().shape,
                             halves_of(source) != nullptr);
    if (const std::string fault = source.remarks().fault; !fault.empty()) throw Error(fault);
    const std::unique_ptr<Array> array = source.array();
    ++result.arrays;
    if (stored_in(*array) == nullptr) result.size_bytes += array->info().count() * array->info().type.size;
    return fingerprint_of(*array, resources_);
  }

  void add_attributes(Source& source, const Location& location, Object& object) {
    if (rules_.ignores_attribute(location.cursor, "")) return;
    object.shapeless_attributes = source.has_shapeless_attributes();
    named(location, [&] {
      const bool in_golden = location.in_golden || golden::is_golden(source);
      for (const std::string& name : source.attribute_names()) {
        // Assay's own would change the file with every run, and with every line that moves in the source.
        const bool skipped = (in_golden && name.starts_with(golden::kAttributePrefix)) ||
                             rules_.ignores_attribute(location.cursor, name);
        if (!skipped) object.attributes.emplace(name, fingerprint_of(*source.attribute(name), resources_));
      }
    });
  }

  std::optional<std::size_t> add_parent(Source& source, const Location& location) {
    const std::size_t own = result.tree.size();
    const auto [known, is_new] = groups_.try_emplace({source.identity(), location.cursor}, own);
    if (!is_new) return known->second;
    if (location.depth >= kMaxDepth)
      fail_in(source.file(), "is nested deeper than the limit of {}", kMaxDepth);
    Object object{source.kind()};
    result.tree.emplace_back();
    const bool selected = rules_.selects(location.cursor);
    if (selected) add_attributes(source, location, object);
    const bool in_folder = source.kind() == Kind::Folder;
    const bool in_golden = location.name.ends_with('/') ? golden::is_golden(source) : location.in_golden;
    if (in_golden && location.name.ends_with('/')) mark_as_golden(object);
    if (in_golden && golden::is_scope(source)) mark_as_scope(object);
    for (const std::string& name : source.child_names()) {
      // A program's ghosts cannot be checked against a fingerprint, so it holds none.
      if (in_golden && name.ends_with(golden::kGhostsSuffix)) continue;
      const std::unique_ptr<Source> child = open_child(source, name, location);
      if (!child) continue;
      const bool is_file = in_folder && opens_as_arrays(*child);
      const Step step{
          name, child->has_children(), is_file, in_golden, {}, in_golden && is_marked_scope(*child)};
      const Location below{child_path(location.name, name, is_file),
                           rules_.enter(location.cursor, step, in_folder), location.depth + 1, in_golden};
      if (in_folder && rules_.rules_out(below.cursor)) {
        ++result.ignored;
      } else if (const std::optional<std::size_t> added = add(*child, below)) {
        object.children.emplace(name, *added);
      }
    }
    const bool is_kept = selected || location.depth == 0 || !object.children.empty();
    result.tree[own] = std::move(object);
    return known->second = is_kept ? std::optional(own) : std::nullopt;
  }

  /// Null if it cannot be opened, and nothing in it could be selected.
  std::unique_ptr<Source> open_child(Source& parent, const std::string& name, const Location& location) {
    const bool in_folder = parent.kind() == Kind::Folder;
    try {
      std::unique_ptr<Source> child = parent.child(name);
      if (!child) fail_in(parent.file(), "lists \"{}\", which is not there", name);
      return child;
    } catch (const Error&) {
      const Rules::Cursor cursor = rules_.enter(location.cursor, {name, true, in_folder}, in_folder);
      if (rules_.selects(cursor) || rules_.may_select_below(cursor)) throw;
      ++result.ignored;
      return nullptr;
    }
  }

  Rules& rules_;
  const Resources& resources_;
  const std::function<void(std::string_view)>& on_object_;
  /// Names of one group that the rules treat alike share an object, which also ends cycles.
  std::map<std::pair<std::string, Rules::Cursor>, std::optional<std::size_t>> groups_;
};

}  // namespace

TreeFingerprint fingerprint_of_tree(Source& root, const PickedPath& picked, Rules& rules,
                                    const Resources& resources,
                                    const std::function<void(std::string_view)>& on_object) {
  TreeFingerprinter::Location location{root.kind() == Kind::Folder ? "" : "/", rules.root()};
  const std::vector<std::string>& path = picked.names();
  for (std::size_t depth = 0; depth < path.size(); ++depth) {
    location.name = child_path(location.name, path[depth], false);
    location.cursor = rules.enter(location.cursor, picked.step(depth));
  }
  location.in_golden = picked.in_golden();
  TreeFingerprinter fingerprinter(rules, resources, on_object);
  // Rules go by paths, so a group keeps its own. One array, like a .npy file, takes the other side's.
  for (std::size_t depth = 0; root.has_children() && depth < path.size(); ++depth) {
    Object& above = fingerprinter.result.tree.emplace_back(Object{.children = {{path[depth], depth + 1}}});
    if (depth == 0 && location.in_golden) mark_as_golden(above);
    if (depth > 0 && picked.step(depth - 1).is_scope) mark_as_scope(above);
  }
  fingerprinter.add(root, location);
  return std::move(fingerprinter.result);
}

void mark_as_golden(Object& root) {
  constexpr std::int64_t kFormat = 1;
  ThreadPool caller_only(1);
  root.attributes[golden::kFormatAttribute] =
      fingerprint_of(*dense_array(data_type_of(ElementType::I64), {}, &kFormat), {caller_only, 1 << 20});
}

void mark_as_scope(Object& group) {
  ThreadPool caller_only(1);
  group.attributes[golden::kScopeAttribute] = fingerprint_of(*held_text(""), {caller_only, 1 << 20});
}

}  // namespace assay::fingerprint
