#include "align/joined_axis.hpp"

#include <algorithm>
#include <numeric>

#include "align/coordinates.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay {
namespace {

/// Months differ in length by far less, and a missing one doubles the step.
constexpr double kGapRatio = 1.5;

using Keys = std::vector<Quad>;

/// Files that have the same coordinates, as all the tiles of a row do, share them.
struct AxisParts {
  std::map<Keys, std::vector<std::uint32_t>> files_by_keys;
  bool are_strings = false;
};

std::optional<AxisParts> read_parts(const DataSet& data, const DataSet::Object& coordinates) {
  AxisParts parts;
  std::map<std::string, std::size_t> strings;
  std::optional<TimeUnits> first_times;
  for (const std::uint32_t file : coordinates.files) {
    std::vector<Axis> axes;
    data.with_part(coordinates, file, [&](Source& part) { axes = part.axes(); });
    if (axes.empty() || axes[0].name != coordinates.name() || !axes[0].values) return std::nullopt;
    const Axis& axis = axes[0];
    const DataType::Kind kind = axis.values->info().type.kind;
    if (kind != DataType::Kind::String && kind != DataType::Kind::Number) return std::nullopt;
    const std::optional<TimeUnits> times = TimeUnits::parse(axis.units, axis.calendar);
    if (file == coordinates.files[0]) first_times = times;
    if (times.has_value() != first_times.has_value() || (times && !times->shares_calendar(*first_times)))
      fail_in(data.path_of(file), "its {} does not convert to that of {}", axis.name,
              data.name_of(coordinates.files[0]));
    parts.are_strings = kind == DataType::Kind::String;
    Keys keys = parts.are_strings
                    ? Keys()
                    : with_file_in_errors(data.path_of(file), [&] { return numbers_along(axis); });
    for (Quad& key : keys) key = times ? times->instant(key) : key;
    for (const std::string& text : parts.are_strings ? strings_along(axis) : std::vector<std::string>())
      keys.push_back(static_cast<Quad>(strings.try_emplace(text, strings.size()).first->second));
    parts.files_by_keys[std::move(keys)].push_back(file);
  }
  return parts;
}

/// `owners` has a file for each coordinate.
std::string gap_warning(const DataSet& data, const std::string& name, const Keys& all,
                        const std::vector<std::uint32_t>& owners) {
  const auto step = [&](std::size_t i) { return i > 0 && i < all.size() ? all[i] - all[i - 1] : 0; };
  const auto is_seam = [&](std::size_t i) { return i > 0 && i < all.size() && owners[i] != owners[i - 1]; };
  for (std::size_t i = 1; all.size() > 2 && i < all.size(); ++i) {
    // Where files hold one coordinate each, the steps beside a gap may be gaps too.
    const bool has_neighbours = step(i - 1) > 0 && step(i + 1) > 0;
    const Quad usual = is_seam(i - 1) && is_seam(i + 1) && has_neighbours
                           ? std::min(step(i - 1), step(i + 1))
                           : std::max(step(i - 1), step(i + 1));
    if (is_seam(i) && step(i) > kGapRatio * usual) {
      return fmt::format("{}: {} has a gap between {} and {}; is a file missing?", data.location(), name,
                         data.name_of(owners[i - 1]), data.name_of(owners[i]));
    }
  }
  return "";
}

}  // namespace

std::optional<JoinedAxis> join_axis(const DataSet& data, const DataSet::Object& coordinates) {
  const std::optional<AxisParts> parts = read_parts(data, coordinates);
  if (!parts) return std::nullopt;
  JoinedAxis axis;
  axis.first_file = coordinates.files.at(0);
  if (parts->files_by_keys.size() == 1) {
    axis.length = parts->files_by_keys.begin()->first.size();
    for (const std::uint32_t file : coordinates.files) axis.positions[file] = IndexMap::identity(axis.length);
    return axis;
  }
  Keys all;
  bool some_ascend = false;
  bool some_descend = false;
  for (const auto& [keys, files] : parts->files_by_keys) {
    all.insert(all.end(), keys.begin(), keys.end());
    if (keys.size() > 1) (std::is_sorted(keys.rbegin(), keys.rend()) ? some_descend : some_ascend) = true;
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  axis.length = all.size();
  const bool descends = some_descend && !some_ascend && !parts->are_strings;
  std::vector<std::uint32_t> owners(all.size(), UINT32_MAX);
  for (const auto& [keys, files] : parts->files_by_keys) {
    std::vector<std::uint64_t> positions;
    for (const Quad key : keys) {
      const auto rank = static_cast<std::uint64_t>(std::ranges::lower_bound(all, key) - all.begin());
      if (std::exchange(owners[rank], files[0]) == files[0])
        fail_in(data.path_of(files[0]),
                "the coordinate {} repeats the value at index {}, so the files cannot be joined by it",
                coordinates.name(), positions.size());
      positions.push_back(descends ? all.size() - 1 - rank : rank);
    }
    const IndexMap map(std::move(positions));
    for (const std::uint32_t file : files) axis.positions[file] = map;
  }
  axis.first_file = descends ? owners.back() : owners.front();
  if (!parts->are_strings) axis.warning = gap_warning(data, coordinates.name(), all, owners);
  return axis;
}

}  // namespace assay
