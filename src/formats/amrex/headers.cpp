#include "formats/amrex/headers.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay::amrex {
namespace {

/// Reads words between spaces, brackets and commas.
class HeaderText {
 public:
  explicit HeaderText(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view line() {
    const std::size_t end = rest_.find('\n');
    if (end == std::string_view::npos) fail("is truncated");
    return trimmed(std::exchange(rest_, rest_.substr(end + 1)).substr(0, end));
  }

  std::string_view word() {
    constexpr std::string_view kBetween = " \t\r\n(),";
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kBetween), rest_.size()));
    if (rest_.empty()) fail("is truncated");
    const std::size_t length = std::min(rest_.find_first_of(kBetween), rest_.size());
    return std::exchange(rest_, rest_.substr(length)).substr(0, length);
  }

  template <class Number>
  Number number() {
    const std::string_view text = word();
    Number value{};
    if (const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        error != std::errc() || end != text.data() + text.size())
      fail("has \"{}\" where a number belongs", printable(text, 40));
    return value;
  }

  /// Of things that each take some of the text that is left.
  std::size_t count() {
    const auto value = number<std::uint64_t>();
    if (value > rest_.size()) fail("is truncated: it is too short for a list of {}", value);
    return value;
  }

  std::vector<double> reals(std::size_t count) {
    std::vector<double> values;
    while (values.size() < count) values.push_back(number<double>());
    return values;
  }

  std::vector<std::int64_t> indices(std::size_t count) {
    std::vector<std::int64_t> values;
    while (values.size() < count) values.insert(values.begin(), number<std::int32_t>());
    return values;
  }

  IndexBox box(std::size_t dimensions) {
    IndexBox cells{indices(dimensions), indices(dimensions)};
    if (std::ranges::any_of(indices(dimensions), [](std::int64_t type) { return type != 0; }))
      fail("has values on nodes or faces, and Assay reads only those of cells");
    if (!std::ranges::equal(cells.low, cells.high, std::less_equal())) fail("has a box without cells");
    return cells;
  }

  /// The fields of a float, and then the place of each of its bytes.
  DataType real_type() {
    const std::vector<std::int64_t> format = indices(count());
    const std::vector<std::int64_t> order = indices(count());
    const std::size_t size = order.size();
    const bool is_ieee = format.size() == 8 && ((size == 8 && format[6] == 11 && format[5] == 52) ||
                                                (size == 4 && format[6] == 8 && format[5] == 23));
    const bool is_little_endian = std::ranges::is_sorted(order);
    if (!is_ieee || !(is_little_endian || std::ranges::is_sorted(order, std::greater())))
      fail("has a format of numbers that is neither f32 nor f64");
    return number_type(size == 8 ? kF64 : kF32, !is_little_endian);
  }

 private:
  std::string_view rest_;
};

std::string path_inside(std::string_view name) {
  if (name.empty() || name[0] == '/' || std::ranges::count(path_components(name), "..") > 0)
    fail("names the file \"{}\", which is outside the plotfile", printable(name, 80));
  return std::string(name);
}

}  // namespace

Shape IndexBox::extent() const {
  Shape lengths;
  for (std::size_t axis = 0; axis < low.size(); ++axis)
    lengths.push_back(static_cast<std::uint64_t>(high[axis] - low[axis] + 1));
  return lengths;
}

Box IndexBox::within(const IndexBox& outer) const {
  Box box{{}, extent()};
  for (std::size_t axis = 0; axis < low.size(); ++axis) {
    if (low[axis] < outer.low[axis] || high[axis] > outer.high[axis])
      fail("has a box that lies outside its domain or its data");
    box.start.push_back(static_cast<std::uint64_t>(low[axis] - outer.low[axis]));
  }
  return box;
}

Header parse_header(std::string_view text) {
  HeaderText in(text);
  Header header;
  in.line();
  header.components.resize(in.count());
  in.line();
  for (std::string& name : header.components) name = in.line();
  const std::size_t dimensions = in.count();
  if (dimensions < 1 || dimensions > 3) fail("has {} dimensions", dimensions);
  header.time = in.number<double>();
  header.levels.resize(in.count() + 1);
  header.low = in.reals(dimensions);
  header.high = in.reals(dimensions);
  in.line();
  in.line();  // The domains give the ratios of refinement too.
  for (Level& level : header.levels) level.domain = in.box(dimensions);
  for (Level& level : header.levels) level.step = in.number<std::int64_t>();
  for (Level& level : header.levels) level.cell_size = in.reals(dimensions);
  header.coordinate_system = in.number<std::int64_t>();
  in.word();
  for (Level& level : header.levels) {
    in.word();
    // Its time and step, and the position of each box, only repeat what is said elsewhere.
    in.reals(2 + 2 * dimensions * in.count());
    level.prefix = path_inside(in.word());
  }
  header.rest = trimmed(in.rest());
  return header;
}

std::vector<Fab> parse_level_header(std::string_view text, std::size_t dimensions) {
  HeaderText in(text);
  const auto version = in.number<int>();
  if (version < 1 || version > 4) fail("has the version {}, which Assay does not know", version);
  in.word();
  const auto components = in.number<std::uint64_t>();
  in.line();
  const std::string_view ghosts_line = in.line();
  const std::vector<std::int64_t> ghosts =
      HeaderText(ghosts_line).indices(ghosts_line.starts_with('(') ? dimensions : 1);
  std::vector<Fab> fabs(in.count());
  in.word();
  for (Fab& fab : fabs) fab.cells = in.box(dimensions);
  if (in.count() != fabs.size()) fail("does not list data for each of its boxes");
  for (Fab& fab : fabs) {
    if (in.word() != "FabOnDisk:") fail("does not list data for each of its boxes");
    fab.file = path_inside(in.word());
    fab.offset = in.number<std::uint64_t>();
  }
  if (version == 1) return fabs;
  const DataType type =
      HeaderText(in.rest().substr(std::min(in.rest().find("(("), in.rest().size()))).real_type();
  for (Fab& fab : fabs) {
    FabLayout& layout = fab.layout.emplace(FabLayout{type, fab.cells, components});
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      layout.cells.low[axis] -= ghosts[axis % ghosts.size()];
      layout.cells.high[axis] += ghosts[axis % ghosts.size()];
    }
  }
  return fabs;
}

FabLayout parse_fab_header(std::string_view text, std::size_t dimensions) {
  HeaderText in(text);
  if (in.word() != "FAB") fail("has no box of binary data where its level's header says");
  FabLayout layout{in.real_type(), in.box(dimensions), in.number<std::uint64_t>()};
  in.line();
  layout.header_bytes = text.size() - in.rest().size();
  return layout;
}

}  // namespace assay::amrex
