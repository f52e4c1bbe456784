#include "diff/walk.hpp"

#include <map>
#include <set>
#include <tuple>

#include "align/aligned.hpp"
#include "align/array_pair.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "diff/attributes.hpp"
#include "diff/axis_names.hpp"
#include "diff/members.hpp"
#include "diff/naming.hpp"
#include "diff/pairing.hpp"
#include "diff/recorded_run.hpp"
#include "diff/scheduler.hpp"
#include "diff/shared_files.hpp"
#include "diff/split_folders.hpp"
#include "diff/text_files.hpp"
#include "engine/fitting.hpp"
#include "engine/whole_arrays.hpp"
#include "fingerprint/file.hpp"
#include "formats/open.hpp"
#include "formats/text/text.hpp"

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

/// Finished entries are passed on when so many have gathered. That waits for the threads, so it must be rare.
constexpr std::size_t kEntriesPerBatch = 4096;

/// Where the walk is, and what follows from the way there.
struct Location {
  std::string name;
  Rules::Cursor cursor;
  int depth = 0;
  std::string absent_with = {};
  /// Whether every rank comes here.
  bool on_all_ranks = false;
  /// Whether either side is a golden.
  bool in_golden = false;
  /// Set if the roots are two recorded runs.
  std::optional<RecordedCheck> check = std::nullopt;
  /// Null at the roots.
  const Location* parent = nullptr;
  /// The last part of the name.
  std::string_view own_name = {};
  /// Whether the route from the roots would open another object.
  bool is_off_route = false;
};

/// The same location, once it has fallen to this rank alone.
Location own(Location location) {
  location.on_all_ranks = false;
  return location;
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

template <class Test>
bool any_side(const Sides& sides, Test test) {
  return (sides[0] != nullptr && test(*sides[0])) || (sides[1] != nullptr && test(*sides[1]));
}

bool has_unread_table(Source& source) {
  const text::FreeText* text = text::free_text_of(source);
  return text != nullptr && !text->error.empty();
}

class Walk {
 public:
  Walk(Rules& rules, const EngineOptions& options, const Ranks& ranks, Report& report, EntryStream& stream)
      : rules_(rules),
        options_(options),
        report_(report),
        stream_(stream),
        partition_(ranks),
        scheduler_(options, report, ranks.cores()),
        opener_(options.memory_bytes, options.explain) {}

  WalkResult run(const Sides& roots, const PickedPath& path) {
    Location location{roots[0]->kind() == Kind::Folder ? "" : "/", rules_.root()};
    for (std::size_t depth = 0; depth < path.names().size(); ++depth) {
      location.name = child_path(location.name, path.names()[depth], false);
      location.cursor = rules_.enter(location.cursor, path.step(depth));
    }
    location.in_golden = path.in_golden();
    if (path.names().empty() && are_recorded_runs(roots)) location.check.emplace();
    skips_ghosts_ = any_side(roots, [](Source& root) { return fingerprint::is_fingerprint(root.file()); });
    location.on_all_ranks = !partition_.is_all();
    if (!path.names().empty()) location.own_name = path.names().back();
    const Pair<std::unique_ptr<Source>> wholes = read_alike(roots, rules_, location.cursor, walked_.warnings);
    visit({wholes[0] ? wholes[0].get() : roots[0], wholes[1] ? wholes[1].get() : roots[1]}, location);
    scheduler_.finish();
    walked_.names_hash = partition_.names_hash();
    return std::move(walked_);
  }

 private:
  /// Whether it falls to this rank to deal with what is at `location`.
  bool takes(const Location& location) { return !location.on_all_ranks || partition_.takes(location.name); }

  ArrayReport& add_entry(const Location& location, ObjectKind kind) {
    walked_.positions.push_back(
        {partition_.unit(), location.on_all_ranks ? EntryPosition::kAnyRank : entries_made_});
    ++entries_made_;
    ArrayReport& entry =
        report_.arrays.emplace_back(ArrayReport{.name = location.name.empty() ? "." : location.name,
                                                .kind = kind,
                                                .verdict = Verdict::Same,
                                                .absent_with = location.absent_with});
    if (location.check && !location.check->origin().field.empty()) entry.origin = location.check->origin();
    return entry;
  }

  /// Entries must go out in order, so they stay while another rank, or an array that was left for later, may
  /// still have an earlier one.
  void pass_on_finished_entries() {
    if (report_.arrays.size() < kEntriesPerBatch || !partition_.is_all() || !walked_.large_arrays.empty())
      return;
    scheduler_.finish();
    walked_.positions.clear();
    stream_.pass_on(report_.arrays);
  }

  void visit(const Sides& sides, const Location& location) {
    if (options_.on_progress) options_.on_progress({location.name, report_.arrays.size(), 0});
    const Source& either = sides[0] != nullptr ? *sides[0] : *sides[1];
    const bool paired = sides[0] != nullptr && sides[1] != nullptr;
    const bool alike = paired && sides[0]->kind() == sides[1]->kind();
    if (location.on_all_ranks && !(alike && either.has_children())) {
      if (takes(location)) visit(sides, own(location));
      return;
    }
    const bool selected = is_selected(sides, location);
    if (paired && !alike) return visit_unlike(sides, location, selected);
    if (either.has_children()) return visit_parents(sides, location, selected);
    if (!selected || !paired) previous_check(location, nullptr);
    if (!selected) {
      report_.ignored += either.has_values() ? 1U : 0U;
      walked_.skipped_arrays = walked_.skipped_arrays || either.kind() == Kind::Array;
    } else if (are_texts(sides)) {
      visit_texts(sides, location);
    } else if (!paired) {
      add_reason(add_described(sides, location), sides[0] != nullptr ? Reason::Missing : Reason::Extra);
    } else if (either.has_values()) {
      visit_arrays(sides, location);
    } else if (const std::string target = sides[0]->identity(); target == sides[1]->identity()) {
      report_.warnings.push_back(
          fmt::format("{} is a dangling link to {} on both sides", location.name, target));
    } else {
      add_reason(add_described(sides, location), Reason::Type);
    }
  }

  /// An array counts as selected if any of its members is.
  bool is_selected(const Sides& sides, const Location& location) {
    const bool selected = rules_.selects(location.cursor);
    const auto is_no_array = [](const Source& side) { return side.kind() != Kind::Array; };
    if (any_side(sides, is_no_array))
      return selected || hides_selected_column(sides, rules_, location.cursor);
    if (!rules_.may_reach_members(location.cursor)) return selected;
    try {
      Policy unused;
      return select_members({sides[0] != nullptr ? sides[0]->array() : nullptr,
                             sides[1] != nullptr ? sides[1]->array() : nullptr},
                            rules_, location.cursor, unused);
    } catch (const Error&) {
      return !rules_.rules_out(location.cursor);
    }
  }

  /// An entry for objects whose values are not compared.
  ArrayReport& add_described(const Sides& sides, const Location& location) {
    const bool has_array = any_side(sides, [](const Source& source) { return source.kind() == Kind::Array; });
    ArrayReport& entry = add_entry(
        location, has_array ? ObjectKind::Array : object_kind(sides[0] != nullptr ? *sides[0] : *sides[1]));
    try {
      if (sides[0] != nullptr) entry.reference = describe(*sides[0]);
      if (sides[1] != nullptr) entry.candidate = describe(*sides[1]);
    } catch (const std::exception& error) {
      add_error(entry, error);
    }
    return entry;
  }

  void visit_unlike(const Sides& sides, const Location& location, bool selected) {
    for (std::size_t side = 0; side < 2; ++side) {
      if (sides[side]->kind() == Kind::Bytes && opens_as_arrays(*sides[1 - side])) {
        const std::string cause = why_no_arrays(*sides[side]);
        return report_unreadable(
            location, ObjectKind::File,
            FileError(sides[side]->file(), fmt::format("{}, unlike {}", cause, sides[1 - side]->file())));
      }
    }
    if (selected) return add_reason(add_described(sides, location), Reason::Type);
    visit({sides[0], nullptr}, location);
    visit({nullptr, sides[1]}, location);
  }

  /// A rank that shares the walk with others sees only some of a field's checks, so it can name none.
  ArrayPtr previous_check(const Location& location, const ArrayPtr& reference) {
    return location.check && partition_.is_all() ? latest_checks_.exchange(*location.check, reference)
                                                 : nullptr;
  }

  void visit_texts(const Sides& sides, const Location& location) {
    const bool is_in_table =
        any_side(sides, [](Source& side) { return text::free_text_of(side)->is_outside_table; });
    const Location& file = is_in_table && location.parent != nullptr ? *location.parent : location;
    const bool is_named = file.parent == nullptr || rules_.gives_limits_by_name(file.cursor) ||
                          rules_.gives_limits_by_name(location.cursor);
    const Policy given = rules_.policy(location.cursor);
    const std::uint64_t ignored_before = report_.ignored_lines;
    ArrayReport result{.verdict = Verdict::Same};
    try {
      if (!compare_texts(sides, policy_for_text(given, is_named), result, report_))
        return visit_arrays(sides, location);
    } catch (const std::exception& error) {
      add_error(result, error);
    }
    if (result.verdict == Verdict::Same && result.compared == 0 && report_.ignored_lines > ignored_before) {
      ++report_.ignored;
      return;
    }
    if (!is_named && result.errors && result.mismatches > 0 &&
        (given.limits.atol || given.limits.scaled || given.limits.rel_l2))
      result.hints.emplace_back(
          "in a folder, free text takes only rtol and ulp, unless a [[rule]] that names the file sets its "
          "tolerance");
    if (!options_.explain) result.hints.clear();
    ArrayReport& entry = add_entry(location, ObjectKind::File);
    result.name = std::move(entry.name);
    result.kind = entry.kind;
    result.absent_with = std::move(entry.absent_with);
    entry = std::move(result);
  }

  /// Returns the first fault.
  std::string take_remarks(const Sides& sides) {
    std::string fault;
    for (Source* side : sides) {
      const Remarks remarks = side != nullptr ? side->remarks() : Remarks();
      if (fault.empty()) fault = remarks.fault;
      walked_.warnings.insert(remarks.warnings.begin(), remarks.warnings.end());
      report_.ignored_lines += remarks.ignored_lines;
    }
    return fault;
  }

  /// Unset, with the entry failed, if their values are not to be compared.
  std::optional<Pair<ArrayPtr>> open_arrays(const Sides& sides, const Location& location, Policy& policy,
                                            ArrayReport& entry) {
    const auto fail_entry = [&](Reason reason, const std::string& message) {
      add_reason(entry, reason);
      entry.reference = describe(*sides[0]);
      entry.candidate = describe(*sides[1]);
      if (entry.verdict != Verdict::Error) entry.message = message;
      return std::nullopt;
    };
    if (const std::string fault = take_remarks(sides); !fault.empty())
      return fail_entry(Reason::Copies, fault);
    ArrayPair pair = opener_.open(sides, std::string(location.own_name), policy);
    if (!pair.hint.empty() && options_.explain) entry.hints.push_back(pair.hint);
    if (!pair.unmatched.empty()) return fail_entry(Reason::Coordinates, pair.unmatched);
    visit_attributes(sides, location, entry, pair.are_instants);
    walked_.warnings.insert(pair.warnings.begin(), pair.warnings.end());
    if (rules_.may_reach_members(location.cursor))
      static_cast<void>(select_members(pair.arrays, rules_, location.cursor, policy));
    return compare_axis_names(pair, entry, report_.warnings) ? std::optional(std::move(pair.arrays))
                                                             : std::nullopt;
  }

  void visit_arrays(const Sides& sides, const Location& location) {
    ArrayReport& entry = add_entry(location, object_kind(*sides[0]));
    try {
      Policy policy = rules_.policy(location.cursor, options_.limits_of_arrays
                                                         ? options_.limits_of_arrays(*sides[0], *sides[1])
                                                         : Limits());
      policy.lists_passing_members = options_.lists_passing_members;
      std::optional<Pair<ArrayPtr>> opened = open_arrays(sides, location, policy, entry);
      ArrayPtr previous = previous_check(location, opened ? opened->front() : nullptr);
      if (!opened) return;
      Pair<ArrayPtr>& arrays = *opened;
      const ArrayInfo& info = arrays[0]->info();
      const std::uint64_t size_bytes =
          std::max(arrays[0]->stored_elements(), arrays[1]->stored_elements()) * info.type.size;
      const bool same_shape = info.shape == arrays[1]->info().shape;
      bool& shared = policy.equivalence.shared;
      shared = shared && same_shape && takes_a_factor(info.type, arrays[1]->info().type, policy);
      // Text that has come to be compared as bytes would open as something else again, and every rank that
      // opens the field of a mesh must match the meshes.
      const bool stays =
          location.is_off_route || any_side(sides, text::free_text_of) || any_side(sides, mesh_field_of);
      if (!shared && (partition_.is_all() || size_bytes < kLargeBytes || !same_shape || stays)) {
        return scheduler_.submit(std::move(arrays), policy, report_.arrays.size() - 1,
                                 {sides[0]->file(), sides[1]->file()}, std::move(previous));
      }
      walked_.large_arrays.push_back({route_, std::string(location.own_name), policy, size_bytes,
                                      is_divisible({arrays[0].get(), arrays[1].get()}),
                                      walked_.positions.back(), std::move(entry),
                                      shared ? sharing_group(location, policy.equivalence).name : ""});
      report_.arrays.pop_back();
      walked_.positions.pop_back();
    } catch (const std::exception& error) {
      add_error(entry, error);
    }
  }

  /// The location whose arrays share a factor with the one at `location`.
  [[nodiscard]] const Location& sharing_group(const Location& location,
                                              const Equivalence& equivalence) const {
    std::vector<const Location*> locations;
    std::vector<Rules::Cursor> cursors;
    for (const Location* above = &location; above != nullptr; above = above->parent) {
      locations.insert(locations.begin(), above);
      cursors.insert(cursors.begin(), above->cursor);
    }
    return *locations[rules_.sharing_group(equivalence, cursors)];
  }

  /// Another name for a group gives no repeated result if its arrays carry the factor of a group above it.
  void refuse_shared_alias(const Location& location) {
    const Equivalence equivalence = rules_.policy(location.cursor).equivalence;
    const Location child{.cursor = Rules::Cursor(), .parent = &location};
    if (!equivalence.shared || &sharing_group(child, equivalence) == &location) return;
    report_unreadable(
        location, ObjectKind::Group,
        Error(fmt::format(
            R"(is one of more than {} links to one group, which is the limit under fit = "group")",
            kMaxAliases)));
  }

  void visit_attributes(const Sides& sides, const Location& location, ArrayReport& entry,
                        bool are_instants = false) {
    const AttributeCounts counts =
        compare_attributes(sides, rules_, location.cursor, {location.in_golden, are_instants}, entry);
    report_.attributes_compared += counts.compared;
    for (const std::string& name : counts.ignored_units)
      walked_.ignored_units.insert(name + " of " + entry.name);
  }

  void visit_parents(const Sides& sides, const Location& location, bool selected) {
    const Pair<std::string> identities{sides[0] != nullptr ? sides[0]->identity() : "",
                                       sides[1] != nullptr ? sides[1]->identity() : ""};
    if (ancestors_.contains({identities, selected})) return;
    if (++visits_[{identities, location.cursor, location.on_all_ranks}] > kMaxAliases)
      return refuse_shared_alias(location);
    const bool paired = sides[0] != nullptr && sides[1] != nullptr;
    const ObjectKind kind = object_kind(sides[0] != nullptr ? *sides[0] : *sides[1]);
    const std::uint64_t entries_before = entries_made_;
    ancestors_.insert({identities, selected});
    try {
      if (location.depth >= kMaxDepth)
        fail_in((sides[0] != nullptr ? sides[0] : sides[1])->file(), "is nested deeper than the limit of {}",
                kMaxDepth);
      if (paired && takes(location)) {
        take_remarks(sides);
        if (selected) visit_group_attributes(sides, own(location));
      }
      Location inside = location;
      if (location.name.ends_with('/')) inside.in_golden = any_side(sides, is_marked_golden);
      if (!paired && selected && inside.absent_with.empty()) inside.absent_with = location.name;
      const auto names = [](Source* side) {
        return side != nullptr ? side->child_names() : std::vector<std::string>();
      };
      std::vector<PairedName> children = pair_names({names(sides[0]), names(sides[1])});
      if (inside.in_golden) sort_as_recorded(sides, children);
      if (paired && kind == ObjectKind::Folder && options_.explain && selected &&
          are_split_differently(sides, children)) {
        walked_.warnings.insert(
            fmt::format("{} and {} have the same arrays in other files; if each is one data set in parts, "
                        "--merge joins them",
                        sides[0]->file(), sides[1]->file()));
      }
      visit_children(sides, children, inside, kind == ObjectKind::Folder);
    } catch (const std::exception& error) {
      report_unreadable(location, kind, error);
    }
    ancestors_.erase({identities, selected});
    if (!paired && selected && entries_made_ == entries_before) {
      add_reason(add_described(sides, location), sides[0] != nullptr ? Reason::Missing : Reason::Extra);
    }
  }

  void visit_children(const Sides& parents, const std::vector<PairedName>& children, Location parent,
                      bool in_folder) {
    const std::size_t batch = parent.on_all_ranks ? partition_.batch_size_for(children.size()) : 0;
    parent.on_all_ranks = parent.on_all_ranks && batch == 0;
    bool taken = true;
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (batch > 0) partition_.note(children[i].name);
      if (batch > 0 && i % batch == 0) taken = partition_.takes(parent.name);
      if (!taken) continue;
      route_.resize(static_cast<std::size_t>(parent.depth));
      route_.push_back(children[i].name);
      visit_child(parents, children[i], parent, in_folder);
      pass_on_finished_entries();
    }
  }

  void visit_group_attributes(const Sides& sides, const Location& location) {
    ArrayReport entry{.name = location.name, .kind = ObjectKind::Group, .verdict = Verdict::Same};
    visit_attributes(sides, location, entry);
    if (entry.verdict == Verdict::Same) return;
    ArrayReport& added = add_entry(location, ObjectKind::Group);
    entry.origin = std::move(added.origin);
    added = std::move(entry);
  }

  void visit_child(const Sides& parents, const PairedName& child, const Location& parent, bool in_folder) {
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
    bool is_off_route = parent.is_off_route;
    for (std::size_t side = 0; side < 2 && in_folder && children[0] && children[1]; ++side) {
      std::unique_ptr<Source> plain = as_fingerprinted(*children[side], *children[1 - side]);
      is_off_route = is_off_route || plain;
      if (plain) children[side] = std::move(plain);
    }
    if (!failure && any_side({children[0].get(), children[1].get()},
                             [](const Source& side) { return side.kind() == Kind::Bytes; })) {
      const Rules::Cursor cursor = rules_.after(parent.cursor, {.name = child.name, .is_file = in_folder});
      Pair<std::unique_ptr<Source>> wholes =
          read_alike({children[0].get(), children[1].get()}, rules_, cursor, walked_.warnings);
      for (std::size_t side = 0; side < 2; ++side) {
        if (wholes[side]) children[side] = std::move(wholes[side]);
      }
    }
    const Sides sides{children[0].get(), children[1].get()};
    const bool is_file = in_folder && any_side(sides, opens_as_arrays);
    Step step{child.name, failure || any_side(sides, std::mem_fn(&Source::has_children)),
              is_file || (in_folder && (failure || any_side(sides, has_unread_table))), parent.in_golden};
    step.is_scope = parent.in_golden && any_side(sides, is_marked_scope);
    if (const Halves* pair = failure ? nullptr : halves_of(sides[0] != nullptr ? *sides[0] : *sides[1]))
      step.halves = pair->names;
    const Location location{
        child_path(parent.name, child.name, is_file && !failure),
        rules_.enter(parent.cursor, step, in_folder),
        parent.depth + 1,
        parent.absent_with,
        parent.on_all_ranks,
        parent.in_golden,
        parent.check ? std::optional(parent.check->below(child.name, sides, step.is_scope)) : std::nullopt,
        &parent,
        child.name,
        is_off_route};
    if (const std::optional<std::string> problem = rules_.half_picked(parent.cursor, step)) {
      if (takes(location)) add_error(add_entry(own(location), ObjectKind::Array), Error(*problem));
    } else if (skips_ghosts_ && parent.in_golden && child.name.ends_with(golden::kGhostsSuffix) &&
               child.present[0] != child.present[1]) {
      walked_.skipped_ghosts = walked_.skipped_ghosts || rules_.selects(location.cursor);
    } else if (in_folder && rules_.rules_out(location.cursor)) {
      report_.ignored += takes(location) ? 1U : 0U;
      walked_.skipped_arrays = walked_.skipped_arrays || is_file;
    } else if (failure) {
      report_unreadable(location, in_folder ? ObjectKind::File : ObjectKind::Array, *failure);
    } else {
      const std::uint64_t entries_before = entries_made_;
      visit(sides, location);
      if (in_folder && entries_made_ > entries_before) note_same_file(parents, sides, location);
      const auto file_of = [](const Source* side) { return side != nullptr ? side->file() : ""; };
      if (is_file) note_linked_files({file_of(sides[0]), file_of(sides[1])}, sides, walked_.linked_files);
    }
  }

  /// Only the outermost is noted of folders that are one.
  void note_same_file(const Sides& folders, const Sides& entries, const Location& location) {
    if (entries[0] != nullptr && entries[1] != nullptr &&
        are_one_file(entries[0]->file(), entries[1]->file()) &&
        !are_one_file(folders[0]->file(), folders[1]->file()))
      walked_.same_files.insert(location.name);
  }

  /// An object that cannot be opened is an error if anything in it could have been selected.
  void report_unreadable(const Location& location, ObjectKind kind, const std::exception& error) {
    const bool taken = takes(location);
    if (rules_.selects(location.cursor) || rules_.may_select_below(location.cursor)) {
      add_error(add_entry(location, kind),
                error);  // Taken or not, since the other ranks may not have failed.
    } else if (taken) {
      ++report_.ignored;
    }
  }

  Rules& rules_;
  const EngineOptions& options_;
  Report& report_;
  EntryStream& stream_;
  WalkPartition partition_;
  Scheduler scheduler_;
  ArrayOpener opener_;
  WalkResult walked_;
  LatestChecks latest_checks_;
  /// Set if a side is a fingerprint, which holds no ghosts.
  bool skips_ghosts_ = false;
  std::uint64_t entries_made_ = 0;
  /// The names that lead from the roots to the object in hand.
  std::vector<std::string> route_;
  /// The pairs of groups being walked, and whether each is selected: a cycle ends on meeting one again.
  std::set<std::pair<Pair<std::string>, bool>> ancestors_;
  /// Visits that all ranks make are counted apart, so that all stop making them at the same point.
  std::map<std::tuple<Pair<std::string>, Rules::Cursor, bool>, int> visits_;
};

}  // namespace

WalkResult walk(const Pair<Source*>& roots, const PickedPath& path, Rules& rules,
                const EngineOptions& options, const Ranks& ranks, Report& report, EntryStream& stream) {
  return Walk(rules, options, ranks, report, stream).run(roots, path);
}

}  // namespace assay
