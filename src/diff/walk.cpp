#include "diff/walk.hpp"

#include <map>
#include <set>
#include <tuple>

#include "align/aligned.hpp"
#include "align/packed_arrays.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "diff/attributes.hpp"
#include "diff/axis_names.hpp"
#include "diff/naming.hpp"
#include "diff/pairing.hpp"
#include "diff/scheduler.hpp"
#include "diff/shared_files.hpp"
#include "engine/fitting.hpp"
#include "engine/whole_arrays.hpp"
#include "formats/open.hpp"

namespace assay {
namespace {

using Kind = Source::Kind;
/// Null where a side has nothing of that name.
using Sides = Pair<Source*>;

/// Links can give one group exponentially many names. Past this many that the rules treat alike, further
/// ones could only repeat a result.
constexpr int kMaxAliases = 16;

/// Under several ranks, arrays from this size on are given out by size once the walk is done.
constexpr std::uint64_t kLargeBytes = 1 << 20;

struct Place {
  std::string name;
  Rules::Cursor cursor;
  int depth = 0;
  std::string absent_with = {};
  /// Whether every rank comes here.
  bool common = false;
  Pair<GoldenPlace> goldens = {};
  /// Null at the roots.
  const Place* parent = nullptr;

  [[nodiscard]] bool in_golden() const { return goldens[0].in_golden() || goldens[1].in_golden(); }
};

Place own(Place place) {
  place.common = false;
  return place;
}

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

/// Puts the children of a golden's group in the order that they were recorded, where a side keeps that order.
/// Names that it lacks follow, and the reserved group comes last.
void sort_as_recorded(const Sides& groups, std::vector<PairedName>& children) {
  std::map<std::string, std::size_t> order;
  for (Source* group : groups) {
    if (group == nullptr) continue;
    for (std::string& name : group->names_in_creation_order()) order.emplace(std::move(name), order.size());
  }
  order[golden::kReservedGroup] = SIZE_MAX;
  const auto place_of = [&](const PairedName& child) {
    const auto found = order.find(child.name);
    return found != order.end() ? found->second : SIZE_MAX - 1;
  };
  std::stable_sort(children.begin(), children.end(), [&](const PairedName& first, const PairedName& second) {
    return place_of(first) < place_of(second);
  });
}

template <class Test>
bool any_side(const Sides& sides, Test test) {
  return (sides[0] != nullptr && test(*sides[0])) || (sides[1] != nullptr && test(*sides[1]));
}

class Walk {
 public:
  Walk(Rules& rules, const DiffOptions& options, std::uint64_t max_pictured, const Ranks& ranks,
       Report& report)
      : rules_(rules),
        options_(options),
        report_(report),
        portion_(ranks),
        scheduler_(options, report, ranks.cores(), max_pictured) {}

  Walked run(const Sides& roots, const PickedPath& path) {
    Place place{roots[0]->kind() == Kind::Folder ? "" : "/", rules_.root()};
    for (std::size_t depth = 0; depth < path.names().size(); ++depth) {
      place.name = child_path(place.name, path.names()[depth], false);
      place.cursor = rules_.enter(place.cursor, path.step(depth));
    }
    place.goldens[0] = path.golden_place();
    place.common = !portion_.is_all();
    visit(roots, place);
    scheduler_.finish();
    walked_.trail = portion_.trail();
    return std::move(walked_);
  }

 private:
  /// Whether it falls to this rank to deal with what is at `place`.
  bool takes(const Place& place) { return !place.common || portion_.takes(place.name); }

  ArrayReport& add_entry(const Place& place, ObjectKind kind) {
    walked_.positions.push_back({portion_.unit(), place.common ? Position::kAnyRank : entries_made_});
    ++entries_made_;
    return report_.arrays.emplace_back(ArrayReport{.name = place.name.empty() ? "." : place.name,
                                                   .kind = kind,
                                                   .verdict = Verdict::Same,
                                                   .absent_with = place.absent_with});
  }

  void visit(const Sides& sides, const Place& place) {
    if (options_.on_progress) options_.on_progress({place.name, report_.arrays.size(), 0});
    const Source& either = sides[0] != nullptr ? *sides[0] : *sides[1];
    const bool paired = sides[0] != nullptr && sides[1] != nullptr;
    const bool alike = paired && sides[0]->kind() == sides[1]->kind();
    if (place.common && !(alike && either.has_children())) {
      if (takes(place)) visit(sides, own(place));
      return;
    }
    const bool selected = rules_.selects(place.cursor);
    if (paired && !alike) return visit_unlike(sides, place, selected);
    if (either.has_children()) return visit_parents(sides, place, selected);
    if (!selected) {
      report_.ignored += either.has_values() ? 1U : 0U;
      walked_.skipped_arrays = walked_.skipped_arrays || either.kind() == Kind::Array;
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
        const std::string cause = why_no_arrays(*sides[side]);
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
    visit_attributes(sides, place, entry);
    try {
      Pair<ArrayPtr> arrays = open_arrays(sides);
      if (!compare_axis_names(sides, {&arrays[0]->info(), &arrays[1]->info()}, entry, report_.warnings))
        return;
      const ArrayInfo& info = arrays[0]->info();
      const std::uint64_t size_bytes =
          std::max(arrays[0]->stored_elements(), arrays[1]->stored_elements()) * info.type.size;
      Policy policy = rules_.policy(place.cursor);
      const bool same_shape = info.shape == arrays[1]->info().shape;
      bool& shared = policy.equivalence.shared;
      shared = shared && same_shape && takes_a_factor(info.type, arrays[1]->info().type, policy);
      if (!shared && (portion_.is_all() || size_bytes < kLargeBytes || !same_shape)) {
        return scheduler_.submit(std::move(arrays), policy, report_.arrays.size() - 1,
                                 {sides[0]->file(), sides[1]->file()});
      }
      walked_.large_arrays.push_back({route_, policy, size_bytes,
                                      is_divisible({arrays[0].get(), arrays[1].get()}),
                                      walked_.positions.back(), std::move(entry),
                                      shared ? sharing_group(place, policy.equivalence).name : ""});
      report_.arrays.pop_back();
      walked_.positions.pop_back();
    } catch (const std::exception& error) {
      add_error(entry, error);
    }
  }

  /// The place whose arrays share a factor with the one at `place`.
  [[nodiscard]] const Place& sharing_group(const Place& place, const Equivalence& equivalence) const {
    std::vector<const Place*> places;
    std::vector<Rules::Cursor> cursors;
    for (const Place* above = &place; above != nullptr; above = above->parent) {
      places.insert(places.begin(), above);
      cursors.insert(cursors.begin(), above->cursor);
    }
    return *places[rules_.sharing_group(equivalence, cursors)];
  }

  /// Another name for a group gives no repeated result if its arrays carry the factor of a group above it.
  void refuse_shared_alias(const Place& place) {
    const Equivalence equivalence = rules_.policy(place.cursor).equivalence;
    const Place child{.cursor = Rules::Cursor(place.cursor.size()), .parent = &place};
    if (!equivalence.shared || &sharing_group(child, equivalence) == &place) return;
    report_unreadable(
        place, ObjectKind::Group,
        Error(fmt::format(
            R"(is one of more than {} links to one group, which is the limit under fit = "group")",
            kMaxAliases)));
  }

  void visit_attributes(const Sides& sides, const Place& place, ArrayReport& entry) {
    const AttributeCounts counts = compare_attributes(sides, rules_, place.cursor, place.in_golden(), entry);
    report_.attributes_compared += counts.compared;
    for (const std::string& name : counts.ignored_units)
      walked_.ignored_units.insert(name + " of " + entry.name);
  }

  void visit_parents(const Sides& sides, const Place& place, bool selected) {
    const Pair<std::string> identities{sides[0] != nullptr ? sides[0]->identity() : "",
                                       sides[1] != nullptr ? sides[1]->identity() : ""};
    if (ancestors_.contains({identities, selected})) return;
    if (++visits_[{identities, place.cursor, place.common}] > kMaxAliases) return refuse_shared_alias(place);
    const bool paired = sides[0] != nullptr && sides[1] != nullptr;
    const ObjectKind kind = object_kind(sides[0] != nullptr ? *sides[0] : *sides[1]);
    const std::uint64_t entries_before = entries_made_;
    ancestors_.insert({identities, selected});
    try {
      if (place.depth >= kMaxDepth)
        fail_in((sides[0] != nullptr ? sides[0] : sides[1])->file(), "is nested deeper than the limit of {}",
                kMaxDepth);
      if (paired && selected && takes(place)) visit_group_attributes(sides, own(place));
      Place inside = place;
      for (std::size_t side = 0; side < 2 && place.name.ends_with('/'); ++side) {
        if (sides[side] != nullptr) inside.goldens[side] = GoldenPlace(*sides[side]);
      }
      if (!paired && selected && inside.absent_with.empty()) inside.absent_with = place.name;
      const auto names = [](Source* side) {
        return side != nullptr ? side->child_names() : std::vector<std::string>();
      };
      std::vector<PairedName> children = pair_names({names(sides[0]), names(sides[1])});
      if (inside.in_golden()) sort_as_recorded(sides, children);
      visit_children(sides, children, inside, kind == ObjectKind::Folder);
    } catch (const std::exception& error) {
      report_unreadable(place, kind, error);
    }
    ancestors_.erase({identities, selected});
    if (!paired && selected && entries_made_ == entries_before) {
      add_reason(add_described(sides, place), sides[0] != nullptr ? Reason::Missing : Reason::Extra);
    }
  }

  void visit_children(const Sides& parents, const std::vector<PairedName>& children, Place parent,
                      bool in_folder) {
    const std::size_t run = parent.common ? portion_.run_for(children.size()) : 0;
    parent.common = parent.common && run == 0;
    bool taken = true;
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (run > 0) portion_.note(children[i].name);
      if (run > 0 && i % run == 0) taken = portion_.takes(parent.name);
      if (!taken) continue;
      route_.resize(static_cast<std::size_t>(parent.depth));
      route_.push_back(children[i].name);
      visit_child(parents, children[i], parent, in_folder);
    }
  }

  void visit_group_attributes(const Sides& sides, const Place& place) {
    ArrayReport entry{.name = place.name, .kind = ObjectKind::Group, .verdict = Verdict::Same};
    visit_attributes(sides, place, entry);
    if (entry.verdict != Verdict::Same) add_entry(place, ObjectKind::Group) = std::move(entry);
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
    Step step{child.name, failure || any_side(sides, std::mem_fn(&Source::has_children)),
              is_file || (in_folder && failure), parent.in_golden()};
    const Pair<GoldenPlace> goldens{parent.goldens[0].below(child.name), parent.goldens[1].below(child.name)};
    for (std::size_t side = 0; side < 2; ++side)
      step.is_scope = step.is_scope || (sides[side] != nullptr && goldens[side].is_scope(*sides[side]));
    if (const Halves* pair = failure ? nullptr : halves_of(sides[0] != nullptr ? *sides[0] : *sides[1]))
      step.halves = pair->names;
    const Place place{child_path(parent.name, child.name, is_file && !failure),
                      rules_.enter(parent.cursor, step, in_folder),
                      parent.depth + 1,
                      parent.absent_with,
                      parent.common,
                      goldens,
                      &parent};
    if (const std::optional<std::string> problem = rules_.half_picked(parent.cursor, step)) {
      if (takes(place)) add_error(add_entry(own(place), ObjectKind::Array), Error(*problem));
    } else if (in_folder && rules_.rules_out(place.cursor)) {
      report_.ignored += takes(place) ? 1U : 0U;
      walked_.skipped_arrays = walked_.skipped_arrays || is_file;
    } else if (failure) {
      report_unreadable(place, in_folder ? ObjectKind::File : ObjectKind::Array, *failure);
    } else {
      const std::uint64_t entries_before = entries_made_;
      visit(sides, place);
      if (in_folder && entries_made_ > entries_before) note_same_file(parents, sides, place);
      const auto file_of = [](const Source* side) { return side != nullptr ? side->file() : ""; };
      if (is_file) note_linked_files({file_of(sides[0]), file_of(sides[1])}, sides, walked_.linked_files);
    }
  }

  /// Only the outermost is noted of folders that are one.
  void note_same_file(const Sides& folders, const Sides& entries, const Place& place) {
    if (entries[0] != nullptr && entries[1] != nullptr &&
        are_one_file(entries[0]->file(), entries[1]->file()) &&
        !are_one_file(folders[0]->file(), folders[1]->file()))
      walked_.same_files.insert(place.name);
  }

  /// An object that cannot be opened is an error if anything in it could have been selected.
  void report_unreadable(const Place& place, ObjectKind kind, const std::exception& error) {
    const bool taken = takes(place);
    if (rules_.selects(place.cursor) || rules_.may_select_below(place.cursor)) {
      add_error(add_entry(place, kind), error);  // Taken or not, since the other ranks may not have failed.
    } else if (taken) {
      ++report_.ignored;
    }
  }

  Rules& rules_;
  const DiffOptions& options_;
  Report& report_;
  Portion portion_;
  Scheduler scheduler_;
  Walked walked_;
  std::uint64_t entries_made_ = 0;
  /// The names that lead from the roots to the object in hand.
  std::vector<std::string> route_;
  /// The pairs of groups being walked, and whether each is selected: a cycle ends on meeting one again.
  std::set<std::pair<Pair<std::string>, bool>> ancestors_;
  /// Visits that all ranks make are counted apart, so that all stop making them at the same point.
  std::map<std::tuple<Pair<std::string>, Rules::Cursor, bool>, int> visits_;
};

}  // namespace

Walked walk(const Pair<Source*>& roots, const PickedPath& path, Rules& rules, const DiffOptions& options,
            std::uint64_t max_pictured, const Ranks& ranks, Report& report) {
  return Walk(rules, options, max_pictured, ranks, report).run(roots, path);
}

}  // namespace assay
