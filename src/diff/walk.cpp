#include "diff/walk.hpp"

#include <map>
#include <set>

#include "core/fail.hpp"
#include "diff/array_diff.hpp"
#include "diff/attributes.hpp"
#include "diff/naming.hpp"
#include "diff/pairing.hpp"
#include "diff/scheduler.hpp"
#include "diff/shared_files.hpp"
#include "formats/open.hpp"

namespace assay {
namespace {

using Kind = Source::Kind;
/// Null where a side has nothing of that name.
using Sides = Pair<Source*>;

/// Links can give one group exponentially many names. Past this many that the rules treat alike, further
/// ones could only repeat a result.
constexpr int kMaxAliases = 16;

struct Place {
  std::string name;
  Rules::Cursor cursor;
  int depth = 0;
  std::string absent_with = {};
};

ObjectKind object_kind(const Source& source) {
  switch (source.kind()) {
    case Kind::Folder: return ObjectKind::Folder;
    case Kind::Group: return ObjectKind::Group;
    case Kind::Bytes: return ObjectKind::File;
    case Kind::DanglingLink: return ObjectKind::Link;
    default: return ObjectKind::Array;
  }
}

Description describe(Source& source) {
  switch (source.kind()) {
    case Kind::Folder: return {"a folder", {}};
    case Kind::Group: return {"a group", {}};
    case Kind::DanglingLink: return {"a dangling link to " + source.identity(), {}};
    default: return describe(source.info());
  }
}

template <class Test>
bool any_side(const Sides& sides, Test test) {
  return (sides[0] != nullptr && test(*sides[0])) || (sides[1] != nullptr && test(*sides[1]));
}

class Walk {
 public:
  Walk(Rules& rules, const DiffOptions& options, Report& report)
      : rules_(rules), options_(options), report_(report), scheduler_(options, report) {}

  void run(const Sides& roots, const std::vector<std::string>& path) {
    Place place{roots[0]->kind() == Kind::Folder ? "" : "/", rules_.root()};
    for (const std::string& name : path) {
      place.name = child_path(place.name, name, false);
      place.cursor = rules_.enter(place.cursor, {name, &name != &path.back() || roots[0]->has_children()});
    }
    visit(roots, place);
    note_linked_files(roots);
    scheduler_.finish();
  }

  [[nodiscard]] bool skipped_arrays() const { return skipped_arrays_; }

 private:
  ArrayReport& add_entry(const Place& place, ObjectKind kind) {
    return report_.arrays.emplace_back(ArrayReport{.name = place.name.empty() ? "." : place.name,
                                                   .kind = kind,
                                                   .verdict = Verdict::Same,
                                                   .absent_with = place.absent_with});
  }

  void visit(const Sides& sides, const Place& place) {
    if (options_.on_progress) options_.on_progress({place.name, report_.arrays.size(), 0});
    const Source& either = sides[0] != nullptr ? *sides[0] : *sides[1];
    const bool paired = sides[0] != nullptr && sides[1] != nullptr;
    const bool selected = rules_.selects(place.cursor);
    if (paired && sides[0]->kind() != sides[1]->kind()) return visit_unlike(sides, place, selected);
    if (either.has_children()) return visit_parents(sides, place, selected);
    if (!selected) {
      report_.ignored += either.has_values() ? 1U : 0U;
      skipped_arrays_ = skipped_arrays_ || either.kind() == Kind::Array;
    } else if (!paired) {
      add_reason(add_described(sides, place), sides[0] != nullptr ? Reason::Missing : Reason::Extra);
    } else if (either.has_values()) {
      visit_arrays(sides, place);
    } else if (const std::string target = sides[0]->identity(); target == sides[1]->identity()) {
      report_.warnings.push_back(
          fmt::format("{} is a dangling link to {} on both sides", place.name, target));
    } else {
      add_reason(add_described(sides, place), Reason::Type);
    }
  }

  /// An entry for objects whose values are not compared.
  ArrayReport& add_described(const Sides& sides, const Place& place) {
    const bool has_array = any_side(sides, [](const Source& source) { return source.kind() == Kind::Array; });
    ArrayReport& entry = add_entry(
        place, has_array ? ObjectKind::Array : object_kind(sides[0] != nullptr ? *sides[0] : *sides[1]));
    try {
      if (sides[0] != nullptr) entry.reference = describe(*sides[0]);
      if (sides[1] != nullptr) entry.candidate = describe(*sides[1]);
    } catch (const std::exception& error) {
      add_error(entry, error);
    }
    return entry;
  }

  void visit_unlike(const Sides& sides, const Place& place, bool selected) {
    for (std::size_t side = 0; side < 2; ++side) {
      if (sides[side]->kind() == Kind::Bytes && opens_as_arrays(*sides[1 - side])) {
        const char* cause = why_no_arrays(*sides[side]);
        return report_unreadable(
            place, ObjectKind::File,
            FileError(sides[side]->file(), fmt::format("{}, unlike {}", cause, sides[1 - side]->file())));
      }
    }
    if (selected) return add_reason(add_described(sides, place), Reason::Type);
    visit({sides[0], nullptr}, place);
    visit({nullptr, sides[1]}, place);
  }

  void visit_arrays(const Sides& sides, const Place& place) {
    ArrayReport& entry = add_entry(place, object_kind(*sides[0]));
    report_.attributes_compared += compare_attributes(sides, rules_, place.cursor, entry);
    try {
      scheduler_.submit({sides[0]->array(), sides[1]->array()}, rules_.policy(place.cursor),
                        report_.arrays.size() - 1, {sides[0]->file(), sides[1]->file()});
    } catch (const std::exception& error) {
      add_error(entry, error);
    }
  }

  void visit_parents(const Sides& sides, const Place& place, bool selected) {
    const Pair<std::string> identities{sides[0] != nullptr ? sides[0]->identity() : "",
                                       sides[1] != nullptr ? sides[1]->identity() : ""};
    if (ancestors_.contains({identities, selected}) || ++visits_[{identities, place.cursor}] > kMaxAliases)
      return;
    const bool paired = sides[0] != nullptr && sides[1] != nullptr;
    const ObjectKind kind = object_kind(sides[0] != nullptr ? *sides[0] : *sides[1]);
    const std::size_t entries_before = report_.arrays.size();
    ancestors_.insert({identities, selected});
    try {
      if (place.depth >= kMaxDepth)
        fail_in((sides[0] != nullptr ? sides[0] : sides[1])->file(), "is nested deeper than the limit of {}",
                kMaxDepth);
      if (paired && selected) visit_group_attributes(sides, place);
      Place inside = place;
      if (!paired && selected && inside.absent_with.empty()) inside.absent_with = place.name;
      const auto names = [](Source* side) {
        return side != nullptr ? side->child_names() : std::vector<std::string>();
      };
      for (const PairedName& child : pair_names({names(sides[0]), names(sides[1])}))
        visit_child(sides, child, inside, kind == ObjectKind::Folder);
    } catch (const std::exception& error) {
      report_unreadable(place, kind, error);
    }
    ancestors_.erase({identities, selected});
    if (!paired && selected && report_.arrays.size() == entries_before) {
      add_reason(add_described(sides, place), sides[0] != nullptr ? Reason::Missing : Reason::Extra);
    }
  }

  void visit_group_attributes(const Sides& sides, const Place& place) {
    ArrayReport entry{.name = place.name, .kind = ObjectKind::Group, .verdict = Verdict::Same};
    report_.attributes_compared += compare_attributes(sides, rules_, place.cursor, entry);
    if (entry.verdict != Verdict::Same) report_.arrays.push_back(std::move(entry));
  }

  void visit_child(const Sides& parents, const PairedName& child, const Place& parent, bool in_folder) {
    Pair<std::unique_ptr<Source>> children;
    std::optional<Error> failure;
    for (std::size_t side = 0; side < 2; ++side) {
      if (!child.present[side]) continue;
      try {
        children[side] = parents[side]->child(child.name);
        if (!children[side]) fail_in(parents[side]->file(), "lists \"{}\", which is not there", child.name);
      } catch (const std::exception& error) {
        if (!failure) failure.emplace(error.what());
      }
    }
    const Sides sides{children[0].get(), children[1].get()};
    const bool is_file = in_folder && any_side(sides, opens_as_arrays);
    const Step step{child.name, failure || any_side(sides, std::mem_fn(&Source::has_children)),
                    is_file || (in_folder && failure)};
    const Place place{child_path(parent.name, child.name, is_file && !failure),
                      rules_.enter(parent.cursor, step, in_folder), parent.depth + 1, parent.absent_with};
    if (in_folder && rules_.rules_out(place.cursor)) {
      ++report_.ignored;
      skipped_arrays_ = skipped_arrays_ || is_file;
    } else if (failure) {
      report_unreadable(place, in_folder ? ObjectKind::File : ObjectKind::Array, *failure);
    } else {
      visit(sides, place);
      if (!is_file) return;
      note_linked_files(sides);
      if (sides[0] != nullptr && sides[1] != nullptr)
        check_shared_files({sides[0]->file(), sides[1]->file()}, sides, report_);
    }
  }

  /// An object that cannot be opened is an error if anything in it could have been selected.
  void report_unreadable(const Place& place, ObjectKind kind, const std::exception& error) {
    if (!rules_.selects(place.cursor) && !rules_.may_select_below(place.cursor)) {
      ++report_.ignored;
      return;
    }

    add_error(add_entry(place, kind), error);
  }

  void note_linked_files(const Sides& sides) {
    for (const Source* side : sides) {
      if (side == nullptr) continue;
      for (std::string& path : side->linked_files()) report_.linked_files.push_back(std::move(path));
    }
  }

  Rules& rules_;
  const DiffOptions& options_;
  Report& report_;
  Scheduler scheduler_;
  /// The pairs of groups being walked, and whether each is selected: a cycle ends on meeting one again.
  std::set<std::pair<Pair<std::string>, bool>> ancestors_;
  std::map<std::pair<Pair<std::string>, Rules::Cursor>, int> visits_;

  bool skipped_arrays_ = false;
};

}  // namespace

bool walk(const Pair<Source*>& roots, const std::vector<std::string>& path, Rules& rules,
          const DiffOptions& options, Report& report) {
  Walk walker(rules, options, report);
  walker.run(roots, path);
  return walker.skipped_arrays();
}

}  // namespace assay
