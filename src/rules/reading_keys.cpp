#include "rules/reading_keys.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/raw_format.hpp"

namespace assay {
namespace {

std::optional<std::uint64_t> count_in(const toml::node& node) {
  const std::int64_t value = node.is_integer() ? node.as_integer()->get() : -1;
  return value < 0 ? std::nullopt : std::optional<std::uint64_t>(value);
}

std::array<std::uint64_t, 2> widths_in(const toml::node& node) {
  const toml::array* pair = node.as_array();
  const bool is_pair = pair != nullptr && pair->size() == 2;
  const std::optional<std::uint64_t> low = count_in(is_pair ? pair->front() : node);
  const std::optional<std::uint64_t> high = count_in(is_pair ? pair->back() : node);
  if (!low || !high)
    fail("crop must be a width such as 2, or a list with a width or [low, high] for each axis");
  return {*low, *high};
}

Crop crop_in(const toml::node& node) {
  if (!node.is_array()) return {{widths_in(node)}, true};
  Crop crop;
  for (const toml::node& axis : *node.as_array()) crop.widths.push_back(widths_in(axis));
  return crop;
}

Transpose transpose_in(const toml::node& node) {
  if (node.is_boolean()) return {node.as_boolean()->get()};
  Transpose transpose;
  if (const toml::array* list = node.as_array()) {
    for (const toml::node& axis : *list) transpose.axes.push_back(count_in(axis).value_or(UINT64_MAX));
  }
  std::vector<std::uint64_t> sorted = transpose.axes;
  std::sort(sorted.begin(), sorted.end());
  if (sorted.empty() || sorted.back() != sorted.size() - 1 ||
      std::unique(sorted.begin(), sorted.end()) != sorted.end())
    fail("transpose must be true, false, or a list such as [2, 0, 1] with each axis once, from 0");
  return transpose;
}

std::vector<std::uint64_t> flip_in(const toml::node& node) {
  std::vector<std::uint64_t> axes;
  if (const toml::array* list = node.as_array()) {
    for (const toml::node& axis : *list) axes.push_back(count_in(axis).value_or(UINT64_MAX));
  }
  std::ranges::sort(axes);
  const bool is_list = node.is_array() || node.value_exact<bool>() == false;
  if (!is_list || std::ranges::adjacent_find(axes) != axes.end() || std::ranges::count(axes, UINT64_MAX) > 0)
    fail("flip must be false, or a list of axes such as [0, 2], each once and from 0");
  return axes;
}

std::vector<std::int64_t> shape_in(const toml::node& node) {
  const toml::array* list = node.as_array();
  if (list == nullptr || (!list->empty() && !list->is_homogeneous<std::int64_t>()))
    fail("shape must be a list of whole numbers, such as [64, 128] or [-1, 3]");
  std::vector<std::int64_t> shape;
  for (const toml::node& length : *list) shape.push_back(length.as_integer()->get());
  return shape;
}

Suffixes suffixes_in(const toml::node& node) {
  if (node.value_exact<bool>() == false) return {};
  const toml::array* list = node.as_array();
  if (list == nullptr || list->size() != 2 || !list->is_homogeneous<std::string>())
    fail(R"(pair must be false, or the endings of a real and an imaginary part, such as [".r", ".i"])");
  Suffixes suffixes{list->front().value_or(""), list->back().value_or("")};
  if (suffixes[0].ends_with(suffixes[1]) || suffixes[1].ends_with(suffixes[0]))
    fail("pair needs two endings that tell the parts apart: neither may be empty, or end with the other");
  if ((suffixes[0] + suffixes[1]).find('/') != std::string::npos)
    fail("the endings of a pair cannot have a slash: both parts lie in one group");
  return suffixes;
}

}  // namespace

std::optional<UpTo> up_to_in(const toml::node& value) {
  const std::string_view word = value.value_or(std::string_view());
  if (word == "sign") return UpTo::Sign;
  if (word == "phase") return UpTo::Phase;
  if (word == "factor") return UpTo::Factor;
  if (value.value_exact<bool>() != false) fail(R"(up_to must be "sign", "phase", "factor" or false)");
  return std::nullopt;
}

void validate_mesh_tolerance(double tolerance) {
  if (!(tolerance >= 0 && tolerance < 0.5))
    fail("the mesh tolerance is a share of an edge, from 0 to below 0.5, but is {}", tolerance);
}

bool fit_is_shared(const toml::node& value) {
  const std::string_view word = value.value_or(std::string_view());
  if (word != "array" && word != "group") fail(R"(fit must be "array" or "group")");
  return word == "group";
}

void set_from_toml(Reading& reading, std::string_view key, const toml::node& value) {
  if (key == "crop") {
    reading.crop = crop_in(value);
  } else if (key == "transpose") {
    reading.transpose = transpose_in(value);
  } else if (key == "flip") {
    reading.flip = flip_in(value);
  } else if (key == "mesh_tolerance") {
    if (!value.is_number()) fail("mesh_tolerance must be a number, without quotes");
    reading.mesh_tolerance = value.value_or(-1.0);
    validate_mesh_tolerance(reading.mesh_tolerance.value());
  } else if (key == "merge" || key == "table" || key == "mesh") {
    if (!value.is_boolean()) fail("{} must be true or false", key);
    (key == "merge"  ? reading.merge
     : key == "mesh" ? reading.mesh
                     : reading.table) = value.as_boolean()->get();
  } else if (key == "pair") {
    reading.pair = suffixes_in(value);
  } else if (key == "shape") {
    reading.raw.shape = shape_in(value);
    validate(reading.raw);
  } else if (key == "offset") {
    reading.raw.offset = count_in(value);
    if (!reading.raw.offset) fail("offset must be a whole number of bytes, not negative and without quotes");
  } else if (!value.is_string()) {
    fail("{} must be text in quotes", key);
  } else if (key == "key") {
    reading.key = value.as_string()->get();
  } else {
    set_from_text(reading.raw, key, value.as_string()->get());
  }
}

}  // namespace assay
