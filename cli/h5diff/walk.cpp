#include "walk.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "../crash_guard.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay::cli::h5diff {
namespace {

/// h5diff also looks in the working directory and under a prefix, where both sides can find the same file.
/// A link that it might follow there must not pass as one that leads nowhere.
void check_really_missing(const Source& group, const std::string& file) {
  std::error_code ignored;
  const std::filesystem::path named = file;
  if (std::filesystem::exists(named.is_absolute() ? named.filename() : named, ignored) ||
      !environment_variable("HDF5_EXT_PREFIX").empty()) {
    fail_in(group.file(),
            "the file \"{}\" that it links to is not beside it, and Assay searches neither the working "
            "directory nor HDF5_EXT_PREFIX",
            file);
  }
}

std::string below(const std::string& path, const std::string& name) {
  return path.ends_with('/') ? path + name : path + "/" + name;
}

bool has_any_below(const std::set<std::string>& paths, const std::string& group) {
  const std::string prefix = below(group, "");
  const auto next = paths.lower_bound(prefix);
  return next != paths.end() && next->starts_with(prefix);
}

class Walk {
 public:
  Walk(const Options& options, const std::function<void(const Visit&)>& visit,
       const std::function<void(const std::string&)>& on_error)
      : options_(options), visit_(visit), on_error_(on_error) {}

  void run(const Pair<Node>& roots) {
    const bool with_attributes = !options_.excluded_attributes.contains(roots[0].path);
    if (!roots[0].is_group() || !roots[1].is_group())
      return guarded(roots[0].path, [&] { visit_({roots, "", with_attributes}); });

    // h5diff names the root group "/" and any other "", so one never matches the other.
    const Pair<std::string> names{roots[0].path == "/" ? "/" : "", roots[1].path == "/" ? "/" : ""};
    const auto visit_top = [&](const Pair<Node>& nodes, const std::string& name) {
      if (!options_.excluded_paths.contains(name))
        guarded(roots[0].path, [&] { visit_({nodes, name, with_attributes}); });
    };
    if (names[0] == names[1] || options_.excluded_paths.contains("/")) {
      visit_top(roots, std::max(names[0], names[1]));
    } else {
      visit_top({roots[0], {}}, names[0]);
      visit_top({Node{}, roots[1]}, names[1]);
    }
    Pair<Listed> listed;
    guarded(roots[0].path, [&] {
      enter(roots, "", with_attributes || names[0] == "/", {&listed[0], &listed[1]});
    });
  }

 private:
  /// The identities of the groups whose members have been listed since the last soft or external link.
  using Listed = std::set<std::string>;

  template <class Work>
  void guarded(const std::string& path, Work work) {
    try {
      note_object(path);
      work();
    } catch (const std::exception& error) {
      on_error_(fmt::format("<{}>: {}", path, cause_of(error)));
    }
  }

  /// h5diff lists a group's members under only the first of its hard links. `followed_before` marks a side
  /// that a soft or external link has led to again.
  void enter(const Pair<Node>& nodes, const std::string& name, bool with_attributes, Pair<Listed*> listed,
             const Pair<bool>& followed_before = {}) {
    Pair<Listed> behind_link;
    Pair<bool> entered{};
    Pair<std::string> identities;
    for (std::size_t side = 0; side < 2; ++side) {
      if (!nodes[side].is_group()) continue;
      identities[side] = nodes[side].object->identity();
      if (nodes[side].link) listed[side] = &behind_link[side];
      entered[side] = listed[side]->insert(identities[side]).second && !followed_before[side];
    }
    const bool both = nodes[0].is_group() && nodes[1].is_group();
    if (!entered[0] && !entered[1]) {
      // h5diff stops here, even if it has never compared these two groups with each other.
      if (!both || compared_.contains(identities) || ancestors_.contains(identities)) return;
      entered = {true, true};
    }
    if (ancestors_.size() >= kMaxDepth) fail("it is nested deeper than the limit of {}", kMaxDepth);
    const bool in_full = with_attributes && !has_any_below(options_.excluded_paths, name) &&
                         !has_any_below(options_.excluded_attributes, nodes[0].path);
    if (entered[0] && entered[1] && in_full) compared_.insert(identities);

    std::map<std::string, Pair<bool>> children;
    for (std::size_t side = 0; side < 2; ++side) {
      if (!entered[side]) continue;
      for (const std::string& child : nodes[side].object->child_names()) children[child][side] = true;
    }
    // h5diff misses the members of a group that it has listed before, even those that the other side lacks.
    if (const std::size_t side = entered[0] ? 1 : 0; both && !entered[side]) {
      for (const std::string& child : nodes[side].object->child_names())
        children.try_emplace(child, Pair<bool>{side == 0, side == 1});
    }
    const auto ancestor = ancestors_.insert(identities);
    for (const auto& child : children) {
      guarded(below(nodes[child.second[0] ? 0 : 1].path, child.first),
              [&] { visit_child(nodes, child, name + "/" + child.first, with_attributes, listed); });
    }
    ancestors_.erase(ancestor);
  }

  void visit_child(const Pair<Node>& parents, const std::pair<const std::string, Pair<bool>>& child,
                   const std::string& name, bool with_attributes, const Pair<Listed*>& listed) {
    if (options_.excluded_paths.contains(name)) return;
    Pair<Node> nodes;
    Pair<bool> followed_before{};
    for (std::size_t side = 0; side < 2; ++side) {
      if (!child.second[side]) continue;
      Source& parent = *parents[side].object;
      nodes[side] = node_in(parent, child.first, below(parents[side].path, child.first), options_);
      if (!nodes[side].exists()) fail_in(parent.file(), "lists \"{}\", which is not there", child.first);
      if (const Node& node = nodes[side]; node.link && node.object)
        followed_before[side] = !followed_[side].insert({node.link->file, node.link->path}).second;
    }
    // h5diff lists only the first link with a given text, so to it the other side has a name too many.
    if (followed_before[0] != followed_before[1] && child.second[0] && child.second[1])
      nodes[followed_before[0] ? 0 : 1] = {};
    with_attributes = with_attributes && !options_.excluded_attributes.contains(nodes[0].path);
    visit_({nodes, name, with_attributes});
    enter(nodes, name, with_attributes, listed, followed_before);
  }

  const Options& options_;
  const std::function<void(const Visit&)>& visit_;
  const std::function<void(const std::string&)>& on_error_;
  /// The file and path of each link that has been followed.
  Pair<std::set<Pair<std::string>>> followed_;
  /// Pairs of groups, by identity: those compared with nothing excluded, and those being walked.
  std::set<Pair<std::string>> compared_;
  std::multiset<Pair<std::string>> ancestors_;
};

}  // namespace

Node node_in(Source& group, const std::string& name, std::string path, const Options& options) {
  Node node{std::move(path), nullptr, group.link(name)};
  if (node.link && !options.follow_links) return node;
  if (node.link && node.link->file_is_missing) {
    check_really_missing(group, node.link->file);
  } else {
    node.object = group.child(name);
    if (node.object && node.object->kind() == Source::Kind::DanglingLink) node.object.reset();
  }
  if (node.link && !node.object && options.forbid_dangling) fail_in(group.file(), "it is a dangling link");
  return node;
}

void walk(const Pair<Node>& roots, const Options& options, const std::function<void(const Visit&)>& visit,
          const std::function<void(const std::string&)>& on_error) {
  Walk(options, visit, on_error).run(roots);
}

}  // namespace assay::cli::h5diff
