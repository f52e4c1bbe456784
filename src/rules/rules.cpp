#include "rules/rules.hpp"

#include <algorithm>

#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "core/raw_format.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"
#include "rules/reading_keys.hpp"
#include "rules/rename_pattern.hpp"

namespace assay {
namespace {

std::optional<bool> if_set(bool flag) { return flag ? std::optional(true) : std::nullopt; }

Settings settings_of_flags(const DiffOptions& options) {
  const Limits& limits = options.limits;
  const Reading reading{.raw = options.raw,
                        .merge = if_set(options.merge),
                        .mesh = if_set(options.mesh),
                        .mesh_tolerance = options.mesh_tolerance};
  Settings settings{.limits = sets_a_limit(limits) ? std::optional(limits) : std::nullopt,
                    .forbid_nan = if_set(limits.forbid_nan),
                    .allow_type_change = if_set(limits.allow_type_change),
                    .ignore = std::nullopt,
                    .ignore_attr = options.ignore_attr,
                    .readings = {reading, reading},
                    .attrs = options.attrs,
                    .ignore_lines = options.ignore_lines};
  if (allows_outliers(limits)) settings.outliers = limits.outliers;
  if (options.align || options.overlap)
    settings.alignment = options.overlap ? Alignment::Overlap : Alignment::Whole;
  return settings;
}

}  // namespace

MemberPolicy Policy::of_member(const std::string& name) const {
  const auto found = std::ranges::find(members, name, &MemberPolicy::name);
  return found != members.end() ? *found : MemberPolicy{name, limits, from_rule};
}

std::vector<std::string> Policy::ignored_members() const {
  std::vector<std::string> names;
  for (const MemberPolicy& member : members) {
    if (member.is_ignored) names.push_back(member.name);
  }
  return names;
}

RuleTables tables_for(const DiffOptions& options) {
  if (!options.rules_file.empty()) return read_rules(options.rules_file, options.profile);
  if (!options.profile.empty())
    fail("the profile \"{}\" needs a rules file: add --rules FILE", options.profile);
  return {};
}

Rules::Rules(const DiffOptions& options) : Rules(options, tables_for(options)) {}

Rules::Rules(const DiffOptions& options, RuleTables tables)
    : only_(globs_.add(options.only)), ignore_(globs_.add(options.ignore)) {
  validate(options.limits);
  validate(options.raw);
  validate_mesh_tolerance(options.mesh_tolerance.value_or(0));
  if (options.mesh_tolerance && !options.mesh && options.rules_file.empty())
    fail("--mesh-tolerance needs --mesh");
  for (const std::string& pattern : options.ignore_lines) static_cast<void>(Regex(pattern));
  for (Settings& defaults : tables.defaults) add_layer({.settings = std::move(defaults)});
  add_layer({.settings = settings_of_flags(options)});
  for (Rule& rule : tables.rules) add_layer(std::move(rule));
  uses_.resize(globs_.size(), Use::None);
  root_ = globs_.at_root();
}

void Rules::add_layer(Rule rule) {
  if (rule.settings.equivalence) rule.settings.equivalence->rule = layers_.size();
  Globs ignore_attr = globs_.add(rule.settings.ignore_attr, /*for_attributes=*/true);
  Globs match = globs_.add(rule.match);
  if (match.empty()) defaults_.push_back(layers_.size());
  for (const std::size_t glob : match) layer_of_glob_[glob] = layers_.size();
  may_take_back_ignore_ = may_take_back_ignore_ || (!match.empty() && rule.settings.ignore == false);
  layers_.push_back({std::move(match), std::move(rule.settings), std::move(ignore_attr),
                     std::move(rule.origin), std::move(rule.rename)});
}

Rules::Cursor Rules::root() {
  for (const std::size_t glob : root_.covering()) uses_[glob] = Use::Object;
  return root_;
}

Rules::Cursor Rules::enter(const Cursor& cursor, const Step& step, bool in_folder) {
  Cursor next = after(cursor, step);
  for (const auto& [i, state] : next.entries()) {
    if (globs_[i].ends_at(state) && uses_[i] != Use::Object)
      uses_[i] = in_folder && !step.has_children ? Use::File : Use::Object;
    if (globs_[i].would_end_from_step(state)) uses_[i] = std::max(uses_[i], Use::OnlyFromStep);
  }
  return next;
}

/// The globs of one list have consecutive numbers.
bool Rules::any_covers(const Globs& globs, const Cursor& cursor) {
  if (globs.empty()) return false;
  const std::span<const std::size_t> covering = cursor.covering();
  const auto found = std::ranges::lower_bound(covering, globs.front());
  return found != covering.end() && *found <= globs.back();
}

std::vector<const Rules::Layer*> Rules::layers_at(const Cursor& cursor) const {
  std::vector<const Layer*> layers;
  layers.reserve(defaults_.size() + cursor.covering().size());
  for (const std::size_t position : defaults_) layers.push_back(&layers_[position]);
  for (const std::size_t glob : cursor.covering()) {
    if (const auto found = layer_of_glob_.find(glob); found != layer_of_glob_.end())
      layers.push_back(&layers_[found->second]);
  }
  std::ranges::sort(layers);
  layers.erase(std::unique(layers.begin(), layers.end()), layers.end());
  return layers;
}

bool Rules::applies(const Layer& layer, const Cursor& cursor) {
  return layer.match.empty() || any_covers(layer.match, cursor);
}

bool Rules::is_wanted(const Cursor& cursor) const { return only_.empty() || any_covers(only_, cursor); }

bool Rules::is_ignored(const Cursor& cursor) const {
  bool ignored = false;
  for (const Layer* layer : layers_at(cursor)) ignored = layer->settings.ignore.value_or(ignored);
  return ignored || any_covers(ignore_, cursor);
}

bool Rules::rules_out(const Cursor& cursor) const {
  if (any_covers(ignore_, cursor)) return true;
  return is_ignored(cursor) && !may_take_back_ignore_;
}

bool Rules::may_select_below(const Cursor& cursor) const {
  const auto may_match = [&](std::size_t i) { return globs_[i].may_match_below(cursor[i]); };
  return !rules_out(cursor) && (is_wanted(cursor) || std::any_of(only_.begin(), only_.end(), may_match));
}

bool Rules::ignores_attribute(const Cursor& cursor, const std::string& name) const {
  Attributes attrs = Attributes::All;
  const std::vector<const Layer*> layers = layers_at(cursor);
  for (const Layer* layer : layers) attrs = layer->settings.attrs.value_or(attrs);
  if (attrs == Attributes::None) return true;
  if (attrs == Attributes::Units && !name.empty() && name != "units" && name != "calendar") return true;
  const auto matches = [&](std::size_t i) { return globs_[i].ends_at(globs_[i].after(cursor[i], {name})); };
  return std::ranges::any_of(
      layers, [&](const Layer* layer) { return std::ranges::any_of(layer->ignore_attr, matches); });
}

Policy Rules::policy(const Cursor& cursor, const Limits& given) const {
  Policy policy{given};
  bool forbid_nan = given.forbid_nan;
  bool allow_type_change = given.allow_type_change;
  Outliers outliers = given.outliers;
  for (const Layer* layer : layers_at(cursor)) {
    if (layer->settings.limits) {
      policy.limits = *layer->settings.limits;
      policy.from_rule = !layer->match.empty();
    }
    outliers = layer->settings.outliers.value_or(outliers);
    policy.alignment = layer->settings.alignment.value_or(policy.alignment);
    policy.equivalence = layer->settings.equivalence.value_or(policy.equivalence);
    forbid_nan = layer->settings.forbid_nan.value_or(forbid_nan);
    allow_type_change = layer->settings.allow_type_change.value_or(allow_type_change);
  }
  policy.limits.forbid_nan = forbid_nan;
  policy.limits.allow_type_change = allow_type_change;
  policy.limits.outliers = outliers;
  return policy;
}

bool Rules::may_reach_members(const Cursor& array) const {
  return std::ranges::any_of(array.entries(), [&](const Cursor::Entry& entry) {
    return globs_[entry.first].may_reach_members(entry.second);
  });
}

std::vector<MemberPolicy> Rules::enter_members(const Cursor& array, const std::vector<std::string>& names) {
  std::vector<MemberPolicy> members;
  for (const std::string& name : names) {
    std::vector<Cursor::Entry> entries;
    for (const auto& [i, state] : array.entries()) {
      if (globs_[i].ends_at(entries.emplace_back(i, globs_[i].at_member(state, name)).second))
        uses_[i] = Use::Object;
    }
    const Cursor cursor(std::move(entries));
    const Policy own = policy(cursor);
    members.push_back({name, own.limits, own.from_rule, !selects(cursor)});
    if (members.back().is_ignored) continue;
    // A compound is needed for as long as anything in it is.
    for (MemberPolicy& outer : members)
      outer.is_ignored = outer.is_ignored && !name.starts_with(outer.name + '.');
  }
  return members;
}

bool Rules::names_object(const Layer& layer, const Cursor& cursor) const {
  return std::ranges::any_of(layer.match, [&](std::size_t i) {
    return globs_[i].ends_at(cursor[i]) && !globs_[i].takes_any_name();
  });
}

bool Rules::gives_limits_by_name(const Cursor& cursor) const {
  const auto strongest = std::find_if(layers_.rbegin(), layers_.rend(), [&](const Layer& layer) {
    return layer.settings.limits && applies(layer, cursor);
  });
  return strongest != layers_.rend() && names_object(*strongest, cursor);
}

std::vector<std::string> Rules::ignored_lines(const Cursor& cursor) const {
  std::vector<std::string> patterns;
  for (const Layer& layer : layers_) {
    const std::vector<std::string>& own = layer.settings.ignore_lines;
    if (applies(layer, cursor)) patterns.insert(patterns.end(), own.begin(), own.end());
  }
  return patterns;
}

std::size_t Rules::sharing_group(const Equivalence& equivalence, std::span<const Cursor> route) const {
  const Globs& match = layers_.at(equivalence.rule).match;
  for (std::size_t depth = route.size() - 1; depth > 0; --depth) {
    const auto ends_here = [&](std::size_t i) { return globs_[i].ends_at(route[depth][i]); };
    if (std::any_of(match.begin(), match.end(), ends_here)) return std::min(depth, route.size() - 2);
  }
  return 0;
}

std::optional<std::string> Rules::half_picked(const Cursor& parent, const Step& step) const {
  if (step.halves.empty()) return std::nullopt;
  const Cursor pair = after(parent, step);
  for (const std::string& name : step.halves) {
    const Cursor half = after(parent, {name, false, step.is_file, step.in_golden});
    const auto message = [&](const std::string& who) {
      return fmt::format("{} matches {}, which is half of this pair; match {}, or both halves with one glob",
                         who, name, step.name);
    };
    if (is_wanted(half) && !is_wanted(pair) && !is_ignored(pair)) return message("--only");
    for (const Layer& layer : layers_) {
      const Settings& given = layer.settings;
      const bool judges = given.limits || given.forbid_nan || given.allow_type_change || given.equivalence;
      const bool counts = selects(pair) ? judges : is_wanted(pair) && given.ignore == false;
      if (counts && applies(layer, half) && !applies(layer, pair))
        return message("the rule at " + layer.origin);
    }
  }
  return std::nullopt;
}

std::vector<Suffixes> Rules::pair_suffixes(std::size_t side) const {
  std::vector<Suffixes> all;
  for (const Layer& layer : layers_) {
    const std::optional<Suffixes>& pair = layer.settings.readings.at(side).pair;
    if (pair && !pair->front().empty() && std::find(all.begin(), all.end(), *pair) == all.end())
      all.push_back(*pair);
  }
  return all;
}

bool Rules::changes_reading() const {
  const auto changes = [](const Reading& reading) {
    return has_settings(reading.raw) || reading.transpose || reading.flip || reading.crop || reading.key ||
           reading.pair || reading.merge || reading.mesh;
  };
  return std::any_of(layers_.begin(), layers_.end(), [&](const Layer& layer) {
    return !layer.rename.empty() || changes(layer.settings.readings[0]) ||
           changes(layer.settings.readings[1]);
  });
}

Reading Rules::reading(const Cursor& cursor, std::size_t side) const {
  Reading result;
  for (const Layer* layer : layers_at(cursor)) {
    const Reading& given = layer->settings.readings.at(side);
    override_with(result.raw, given.raw);
    if (given.transpose) result.transpose = given.transpose;
    if (given.flip) result.flip = given.flip;
    if (given.merge) result.merge = given.merge;
    if (given.mesh) result.mesh = given.mesh;
    if (given.mesh_tolerance) result.mesh_tolerance = given.mesh_tolerance;
    if (given.table) result.table = given.table;
    if (given.crop) result.crop = given.crop;
    if (given.key) result.key = given.key;
    if (given.pair) result.pair = given.pair;
  }
  return result;
}

bool Rules::gives_type_by_name(const Cursor& cursor, std::size_t side) const {
  return std::ranges::any_of(layers_, [&](const Layer& layer) {
    return !layer.settings.readings.at(side).raw.type.empty() && names_object(layer, cursor);
  });
}

std::vector<Rename> Rules::renames(Source& group, const Cursor& cursor, bool is_root_of_file) const {
  std::vector<Rename> found;
  for (const Layer& layer : layers_) {
    if (layer.rename.empty() || (layer.rename.starts_with('/') && !is_root_of_file)) continue;
    for (const std::size_t i : layer.match) {
      if (!globs_[i].may_match_below(cursor[i])) continue;
      for (Rename& rename : RenamePattern(globs_[i].pattern(), layer.rename).find_in(group)) {
        Glob::State state = cursor[i];
        for (const std::string& name : rename.in_reference)
          state = globs_[i].after(state, {name, /*has_children=*/true});
        if (globs_[i].ends_at(state)) found.push_back(std::move(rename));
      }
    }
  }
  std::ranges::reverse(found);
  return found;
}

void Rules::add_uses(const std::vector<Use>& uses) {
  for (std::size_t i = 0; i < uses_.size(); ++i) uses_[i] = std::max(uses_[i], uses.at(i));
}

bool Rules::only_names_files() const {
  return !only_.empty() &&
         std::all_of(only_.begin(), only_.end(), [this](std::size_t i) { return uses_[i] == Use::File; });
}

std::optional<std::string> Rules::unmatched(std::size_t glob) const {
  if (uses_[glob] >= Use::File) return std::nullopt;
  const std::string& pattern = globs_[glob].pattern();
  return fmt::format(
      "\"{}\" matches nothing{}", pattern,
      uses_[glob] == Use::OnlyFromStep
          ? fmt::format("; to match it in each step, write \"/{}*/{}\"", golden::kStepPrefix, pattern)
          : "");
}

std::vector<std::string> Rules::unmatched_only() const {
  std::vector<std::string> messages;
  for (const std::size_t i : only_) {
    if (const std::optional<std::string> text = unmatched(i)) messages.push_back("--only " + *text);
  }
  return messages;
}

std::vector<std::string> Rules::unused() const {
  std::vector<std::string> messages;
  for (const std::size_t i : ignore_) {
    if (const std::optional<std::string> text = unmatched(i)) messages.push_back("--ignore " + *text);
  }
  for (const Layer& layer : layers_) {
    for (const std::size_t i : layer.match) {
      if (const std::optional<std::string> text = unmatched(i))
        messages.push_back(fmt::format("{}: the rule for {}", layer.origin, *text));
    }
  }
  return messages;
}

}  // namespace assay
