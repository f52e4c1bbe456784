#include "align/axis_match.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay {
namespace {

using AxisPair = std::array<Axis, 2>;
using KeyPair = std::array<std::vector<Quad>, 2>;

constexpr std::size_t kRememberedMatches = 16;
constexpr std::uint64_t kComparedBytes = 64 << 10;
/// KeyPair, their order and their partners, for one coordinate of one side.
constexpr std::uint64_t kBytesPerCoordinate = 48;
constexpr std::uint64_t kNoPartner = UINT64_MAX;
constexpr std::array kSideNames{"reference", "candidate"};

bool holds_strings(const Axis& axis) { return axis.values->info().type.kind == DataType::Kind::String; }

/// Reads both in slices, so it serves for any length.
bool are_stored_alike(const AxisPair& axes, bool must_be_monotonic) {
  const ArrayInfo& info = axes[0].values->info();
  if (info.type != axes[1].values->info().type || info.shape != axes[1].values->info().shape ||
      holds_strings(axes[0]) || axes[0].units != axes[1].units || axes[0].calendar != axes[1].calendar)
    return false;
  if (info.count() == 0) return true;
  const std::array readers{axes[0].values->reader(0), axes[1].values->reader(0)};
  const Grid slices = slices_of(whole(info.shape), info.type.size, kComparedBytes);
  Decoder decoder;
  std::optional<Quad> previous;
  bool ascends = true;
  bool descends = true;
  for (std::uint64_t slice = 0; slice < slices.size(); ++slice) {
    const Box box = slices[slice];
    const std::byte* elements = readers[0]->read(box);
    if (std::memcmp(elements, readers[1]->read(box), box.extent[0] * info.type.size) != 0) return false;
    if (!must_be_monotonic) continue;
    decoder.decode(info.type, elements, info.type.size, box.extent[0], /*keep_nan=*/true);
    for (std::size_t i = 0; i < box.extent[0]; ++i) {
      const Quad value = number_at(decoder, i);
      ascends = ascends && (!previous || value > *previous);
      descends = descends && (!previous || value < *previous);
      previous = value;
    }
    if (!ascends && !descends) return false;
  }
  return true;
}

/// A string's key is its place among those of both sides.
KeyPair keys_of_strings(const AxisPair& axes) {
  const std::array strings{strings_along(axes[0]), strings_along(axes[1])};
  std::vector<std::string_view> all(strings[0].begin(), strings[0].end());
  all.insert(all.end(), strings[1].begin(), strings[1].end());
  std::ranges::sort(all);
  KeyPair keys;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const std::string& text : strings.at(side))
      keys.at(side).push_back(static_cast<Quad>(std::ranges::lower_bound(all, text) - all.begin()));
  }
  return keys;
}

/// From one end of an axis to the other.
class Range {
 public:
  Range(const std::vector<Quad>& keys, bool wraps) : wraps_(wraps) {
    Quad key = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      key = wraps && i > 0 ? key + degrees_east(keys[i] - keys[i - 1] + 180) - 180 : keys[i];
      low_ = i == 0 ? key : std::min(low_, key);
      high_ = i == 0 ? key : std::max(high_, key);
    }
  }

  [[nodiscard]] bool has(Quad key) const {
    return wraps_ ? degrees_east(key - low_) <= high_ - low_ : key >= low_ && key <= high_;
  }

 private:
  bool wraps_;
  Quad low_ = 1;
  Quad high_ = 0;
};

class Matching {
 public:
  Matching(const AxisPair& axes, const std::array<std::string, 2>& files) : axes_(axes), files_(files) {}

  AxisMatch run() {
    if (const std::string obstacle = make_keys(); !obstacle.empty())
      return {.unmatched = obstacle, .unmatched_inside = obstacle};
    find_partners();
    std::array<std::vector<std::uint64_t>, 2> positions;
    for (std::uint64_t i = 0; i < partners_[0].size(); ++i) {
      if (partners_[0][i] == kNoPartner) continue;
      positions[0].push_back(i);
      positions[1].push_back(partners_[0][i]);
    }
    match_.positions = {IndexMap(std::move(positions[0])), IndexMap(std::move(positions[1]))};
    for (std::size_t side = 0; side < 2; ++side) describe_unmatched(side);
    return std::move(match_);
  }

 private:
  /// Returns why no coordinate of one side can be one of the other's.
  std::string make_keys() {
    if (holds_strings(axes_[0]) != holds_strings(axes_[1]))
      return fmt::format("the coordinate {} holds strings on one side only", axes_[0].name);
    if (holds_strings(axes_[0])) {
      keys_ = keys_of_strings(axes_);
      return "";
    }
    match_.scale =
        CoordinateScale({axes_[0].values->info().type.number, axes_[1].values->info().type.number});
    const std::array times{TimeUnits::parse(axes_[0].units, axes_[0].calendar),
                           TimeUnits::parse(axes_[1].units, axes_[1].calendar)};
    const bool have_one_calendar = times[0] && times[1] && times[0]->shares_calendar(*times[1]);
    const bool are_unknown_times =
        !times[0] && !times[1] && axes_[0].units.find(" since ") != std::string::npos &&
        (axes_[0].units != axes_[1].units || axes_[0].calendar != axes_[1].calendar);
    if (are_unknown_times || ((times[0] || times[1]) && !have_one_calendar)) {
      const auto meaning = [](const Axis& axis) {
        return fmt::format("\"{}\"{}", axis.units, axis.calendar.empty() ? "" : " (" + axis.calendar + ")");
      };
      return fmt::format("{} is in {} in the reference, which does not convert to the candidate's {}",
                         axes_[0].name, meaning(axes_[0]), meaning(axes_[1]));
    }
    if (have_one_calendar) match_.scale.use_times({*times[0], *times[1]});
    for (std::size_t side = 0; side < 2; ++side)
      keys_.at(side) = with_file_in_errors(files_.at(side), [&] { return numbers_along(axes_.at(side)); });
    if (is_longitude(axes_[0]) && is_longitude(axes_[1])) match_.scale.use_longitudes(meridians_differ());
    for (std::size_t side = 0; side < 2; ++side) {
      for (Quad& value : keys_.at(side)) value = match_.scale.key(side, value);
    }
    return "";
  }

  [[nodiscard]] bool meridians_differ() const {
    const auto turns = [](const std::vector<Quad>& values) {
      return std::pair(std::ranges::any_of(values, [](Quad value) { return value < 0; }),
                       std::ranges::any_of(values, [](Quad value) { return value > 180; }));
    };
    return turns(keys_[0]) != turns(keys_[1]);
  }

  [[nodiscard]] std::string text_at(std::size_t side, std::uint64_t position) const {
    return printable(coordinate_at(axes_.at(side), position).text, 60);
  }

  [[nodiscard]] std::vector<std::uint64_t> sorted_positions(std::size_t side) const {
    const std::vector<Quad>& keys = keys_.at(side);
    const auto key_at = [&](std::uint64_t i) { return keys[i]; };
    std::vector<std::uint64_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, key_at);
    if (const auto repeat = std::ranges::adjacent_find(order, {}, key_at); repeat != order.end()) {
      fail_in(files_.at(side),
              "the coordinate {} repeats {}, at the indices {} and {}, so cells cannot be matched by it",
              axes_.at(side).name, text_at(side, repeat[0]), repeat[0], repeat[1]);
    }
    return order;
  }

  void find_partners() {
    const std::array order{sorted_positions(0), sorted_positions(1)};
    partners_ = {std::vector(order[0].size(), kNoPartner), std::vector(order[1].size(), kNoPartner)};
    auto first = order[0].begin();
    auto second = order[1].begin();
    while (first != order[0].end() && second != order[1].end()) {
      if (match_.scale.are_same(keys_[0][*first], keys_[1][*second])) {
        partners_[0][*first] = *second;
        partners_[1][*second++] = *first++;
      } else {
        ++(keys_[0][*first] < keys_[1][*second] ? first : second);
      }
    }
  }

  void describe_unmatched(std::size_t side) {
    const Range other(keys_.at(1 - side), match_.scale.wraps());
    std::array<std::vector<std::uint64_t>, 2> lists;
    auto& [inside, beyond] = lists;
    for (std::uint64_t i = 0; i < keys_.at(side).size(); ++i) {
      if (partners_.at(side)[i] == kNoPartner)
        (holds_strings(axes_[0]) || other.has(keys_.at(side)[i]) ? inside : beyond).push_back(i);
    }
    const auto lone = [&](std::uint64_t position, std::uint64_t count) {
      return fmt::format("{}={}{} only in the {}", axes_.at(side).name, text_at(side, position),
                         count > 1 ? fmt::format(" and {} more are", with_commas(count - 1)) : " is",
                         kSideNames.at(side));
    };
    const auto note = [](std::string& text, const std::string& more) {
      text += (text.empty() ? "" : "; ") + more;
    };
    if (!inside.empty()) note(match_.unmatched_inside, lone(inside[0], inside.size()));
    if (inside.size() + beyond.size() > 0)
      note(match_.unmatched, lone(inside.empty() ? beyond[0] : inside[0], inside.size() + beyond.size()));
    if (beyond.empty()) return;
    const bool is_one_stretch = beyond.back() - beyond[0] + 1 == beyond.size();
    match_.beyond.at(side) =
        fmt::format("{} of {} in the {} ({})", with_commas(beyond.size()), with_commas(keys_.at(side).size()),
                    kSideNames.at(side),
                    beyond.size() == 1 ? text_at(side, beyond[0])
                    : is_one_stretch   ? text_at(side, beyond[0]) + " to " + text_at(side, beyond.back())
                                       : "at both ends");
  }

  const AxisPair& axes_;
  const std::array<std::string, 2>& files_;
  KeyPair keys_;
  std::array<std::vector<std::uint64_t>, 2> partners_;
  AxisMatch match_;
};

AxisMatch match_anew(const AxisPair& axes, const std::array<std::string, 2>& files, bool finds_repeats,
                     std::uint64_t memory_bytes) try {
  for (const Axis& axis : axes) {
    const DataType& type = axis.values->info().type;
    if (type.kind != DataType::Kind::Number && type.kind != DataType::Kind::String)
      fail("the coordinate {} is of type {}, and only numbers and strings can be matched", axis.name,
           type.name());
  }
  const std::uint64_t length = axes[0].values->info().count();
  if (are_stored_alike(axes, /*must_be_monotonic=*/finds_repeats))
    return {{IndexMap::identity(length), IndexMap::identity(length)}, CoordinateScale()};
  if (const std::uint64_t needed = (length + axes[1].values->info().count()) * kBytesPerCoordinate;
      needed > memory_bytes / 2)
    fail("sorting the coordinates of {} needs a --memory of {}", axes[0].name, size_text(2 * needed));
  return Matching(axes, files).run();
} catch (const Error& error) {
  return {.error = error.what()};
}

}  // namespace

AxisMatch AxisMatcher::match(const AxisPair& axes, const std::array<std::string, 2>& files,
                             bool finds_repeats) {
  std::erase_if(known_, [](const Known& one) { return one.values[0].expired() || one.values[1].expired(); });
  for (const Known& one : known_) {
    if (one.values[0].lock() == axes[0].values && one.values[1].lock() == axes[1].values &&
        one.finds_repeats == finds_repeats)
      return one.match;
  }
  if (known_.size() == kRememberedMatches) known_.pop_front();
  known_.push_back({{axes[0].values, axes[1].values},
                    finds_repeats,
                    match_anew(axes, files, finds_repeats, memory_bytes_)});
  return known_.back().match;
}

}  // namespace assay
