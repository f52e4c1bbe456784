#include "objects.hpp"

#include <map>

#include "core/fail.hpp"
#include "core/ranks.hpp"
#include "types.hpp"

namespace assay::cli::h5diff {
namespace {

constexpr std::string_view kGroup = "H5G_GROUP";
constexpr std::string_view kDataset = "H5G_DATASET";
constexpr std::string_view kDatatype = "H5G_TYPE";

/// `array` is the node's, if it has values.
std::string_view type_of(const Node& node, const ArrayPtr& array) {
  if (!node.object) return node.link->file.empty() ? "H5G_LINK" : "H5G_UDLINK";
  if (!array) return kGroup;
  return array->info().shapeless && node.object->storage() == "named datatype" ? kDatatype : kDataset;
}

std::string last_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

Objects::Objects(const Options& options, Output& output, Pair<std::string> subsets)
    : options_(options),
      output_(output),
      subsets_(std::move(subsets)),
      workers_(available_cores()),
      references_(options, workers_) {}

void Objects::compare(const Visit& visit) {
  const Pair<Node>& nodes = visit.nodes;
  if (!nodes[0].exists() || !nodes[1].exists()) return output_.note_difference();
  if (options_.follow_links && (!nodes[0].object || !nodes[1].object)) return compare_links(nodes);

  const Pair<std::string> paths{nodes[0].path, nodes[1].path};
  Pair<ArrayPtr> arrays;
  for (std::size_t side = 0; side < 2; ++side) {
    if (nodes[side].object && nodes[side].object->has_values()) arrays[side] = nodes[side].object->array();
  }
  const std::string_view type = type_of(nodes[0], arrays[0]);
  if (const std::string_view other = type_of(nodes[1], arrays[1]); type != other)
    return output_.not_comparable(paths,
                                  {fmt::format("is of type {}", type), fmt::format("is of type {}", other)});
  if (!nodes[0].object) return compare_links(nodes);

  if (options_.verbose_level > 0) output_.line("");
  if (type == kGroup) {
    report_equality("group", paths, true);
  } else if (type == kDatatype) {
    report_equality("datatype", paths, same_named_type(arrays[0]->info().type, arrays[1]->info().type));
  } else {
    compare_values(nodes, arrays, {"dataset", paths, {last_name(paths[0]), last_name(paths[1])}, paths},
                   subsets_);
  }
  if (visit.with_attributes) compare_attributes(nodes);
}

void Objects::report_equality(std::string_view kind, const Pair<std::string>& paths, bool same) {
  if (!same) output_.note_difference();
  if (!same || options_.verbose) output_.heading(kind, paths);
  if (options_.verbose) output_.count(same ? 0 : 1);
}

void Objects::compare_links(const Pair<Node>& nodes) {
  const auto& [first, second] = nodes;
  const Pair<std::string> paths{first.path, second.path};
  if (!options_.follow_links) {
    if (options_.verbose_level > 0) output_.line("");
    return report_equality(first.link->file.empty() ? "link" : "external link", paths,
                           first.link->file == second.link->file && first.link->path == second.link->path);
  }
  if (!first.object && !second.object) {
    if (!options_.quiet)
      Output::warn(fmt::format("<{}> and <{}> are both dangling links", paths[0], paths[1]));
    return report_equality("dangling link", paths, true);
  }
  const std::size_t side = first.object ? 1 : 0;
  output_.note_difference();
  if (options_.verbose) output_.line(fmt::format("obj{} <{}> is a dangling link.", side + 1, paths[side]));
  output_.count(1);
}

void Objects::compare_attributes(const Pair<Node>& nodes) {
  std::map<std::string, Pair<bool>> names;
  Pair<std::size_t> counts{};
  for (std::size_t side = 0; side < 2; ++side) {
    for (const std::string& name : nodes[side].object->attribute_names()) {
      names[name][side] = true;
      ++counts[side];
    }
  }
  const std::size_t common = counts[0] + counts[1] - names.size();
  if (common < names.size()) output_.note_difference();
  if (options_.verbose_level == 2) {
    output_.line("   obj1   obj2");
    output_.line(" " + std::string(38, '-'));
    for (const auto& [name, present] : names) output_.presence(present, name);
  }
  if (options_.verbose_level > 0) {
    output_.line(fmt::format("Attributes status:  {} common, {} only in obj1, {} only in obj2", common,
                             counts[0] - common, counts[1] - common));
  }
  for (const auto& [name, present] : names) {
    if (!present[0] || !present[1]) continue;
    const Pair<std::string> titles{fmt::format("{} of <{}>", name, nodes[0].path),
                                   fmt::format("{} of <{}>", name, nodes[1].path)};
    try {
      compare_values(nodes, {nodes[0].object->attribute(name), nodes[1].object->attribute(name)},
                     {"attribute", titles, titles, {name, name}});
    } catch (const std::exception& error) {
      output_.error(fmt::format("<{}>: {}", titles[0], cause_of(error)));
    }
  }
}

void Objects::compare_values(const Pair<Node>& owners, Pair<ArrayPtr> arrays, const Labels& labels,
                             const Pair<std::string>& subsets) {
  Table table(output_, options_.relative.has_value(), labels.columns,
              {shape_text(arrays[0]->info()), shape_text(arrays[1]->info())});
  Pair<std::optional<Subset>> parts;
  for (std::size_t side = 0; side < 2; ++side) {
    if (!subsets[side].empty())
      arrays[side] = parts[side].emplace(subsets[side], arrays[side]->info().shape).of(arrays[side]);
  }

  const Pair<std::string> reasons = why_not_comparable(arrays[0]->info(), arrays[1]->info());
  if (!reasons[0].empty()) {
    output_.heading(labels.kind, labels.heading);
    output_.not_comparable(labels.remarks, reasons);
    return output_.count(1);
  }
  const bool listed = options_.shows_elements();
  if (listed) output_.heading(labels.kind, labels.heading);
  if (options_.verbose) remark_on_storage(arrays, labels.remarks);
  const std::uint64_t found = count_differences(
      arrays, options_, workers_, references_.from({owners[0].object->file(), owners[1].object->file()}),
      {listed ? &table : nullptr, parts[0] ? &*parts[0] : nullptr});
  if (found > 0) output_.note_difference();
  if (!listed && found > 0) output_.heading(labels.kind, labels.heading);
  if (listed || found > 0) output_.count(found);
}

void Objects::remark_on_storage(const Pair<ArrayPtr>& arrays, const Pair<std::string>& names) const {
  const Pair<std::string> types{storage_name(arrays[0]->info().type), storage_name(arrays[1]->info().type)};
  if (types[0] == types[1]) return;
  output_.line("Warning: different storage datatype");
  for (std::size_t side = 0; side < 2; ++side)
    output_.line(fmt::format("<{}> has file datatype {}", names[side], types[side]));
}

}  // namespace assay::cli::h5diff
