#include "report/error_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/pictures.hpp"

namespace assay {
namespace {

using State = PictureCell::State;

constexpr std::uint64_t kLeastElements = 16;
constexpr std::uint64_t kColumns = 64;
constexpr std::uint64_t kRows = 12;
/// A character is about this many times as tall as it is wide.
constexpr std::uint64_t kCharacterAspect = 2;
constexpr std::uint64_t kLeastColumns = 32;

struct Symbol {
  char character;
  std::string_view meaning;
  int colour;
};

constexpr std::array<Symbol, 5> kSymbols{{{'-', "too low", 34},
                                          {'+', "too high", 31},
                                          {'#', "differs", 31},
                                          {'!', "NaN, infinity or fill", 35},
                                          {'o', "within 10x of the largest error", 33}}};

/// Null for a cell of no interest. Where only the norm fails, the largest errors are marked.
const Symbol* symbol_for(const PictureCell& cell, const PictureScale& passing, bool only_norm) {
  if (cell.fails())
    return &kSymbols.at(static_cast<std::size_t>(cell.state) - static_cast<std::size_t>(State::TooLow));
  if (!only_norm || cell.state != State::Passing) return nullptr;
  const double decades = std::log10(passing.high) - std::log10(passing.low);
  return decades * (PictureCell::kTopLevel - cell.error) <= PictureCell::kTopLevel ? &kSymbols.back()
                                                                                   : nullptr;
}

/// The one or two longest that are longer than 1, in order.
std::vector<std::size_t> axes_to_show(const Shape& shape) {
  std::vector<std::size_t> axes(shape.size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  std::stable_sort(axes.begin(), axes.end(),
                   [&](std::size_t first, std::size_t second) { return shape[first] > shape[second]; });
  axes.resize(axes.size() > 1 && shape[axes[1]] > 1 ? 2 : 1);
  std::sort(axes.begin(), axes.end());
  return axes;
}

/// Such as "[0..95 down, 0..127 across, all]", as the caller writes indices.
std::string axes_text(const ArrayReport& entry, const Shape& shape, const std::vector<std::size_t>& shown) {
  const Origin origin = entry.origin.value_or(Origin());
  const unsigned base = origin.index_base;
  std::string text;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = origin.axes_reversed ? shape.size() - 1 - i : i;
    const char* direction = axis == shown.back() ? "across" : axis == shown[0] ? "down" : nullptr;
    text += i == 0 ? "" : ", ";
    text += direction == nullptr ? "all" : fmt::format("{}..{} {}", base, shape[axis] - 1 + base, direction);
  }
  return base == 0 ? "[" + text + "]" : "(" + text + ")";
}

/// With a cell for each character.
Raster shrunk(const Raster& raster, const std::vector<std::size_t>& shown) {
  const Shape counts = raster.counts();
  const Shape& shape = raster.box.extent;
  std::uint64_t columns = kColumns;
  Shape factors = counts;
  if (shown.size() == 2) {
    const double aspect = static_cast<double>(shape[shown[1]]) / static_cast<double>(shape[shown[0]]);
    columns = static_cast<std::uint64_t>(
        std::clamp(aspect * kRows * kCharacterAspect, double{kLeastColumns}, double{kColumns}));
    factors[shown[0]] = divide_up(counts[shown[0]], kRows);
  }
  factors[shown.back()] = divide_up(counts[shown.back()], columns);
  return coarsened(raster, factors);
}

}  // namespace

std::vector<std::string> error_map(const ArrayReport& entry, bool colour) {
  if (!entry.pictures || !entry.pictures->positions.empty() ||
      element_count(entry.pictures->overview.box.extent) < kLeastElements)
    return {};
  const Shape& shape = entry.pictures->overview.box.extent;
  const std::vector<std::size_t> shown = axes_to_show(shape);
  const Raster map = shrunk(entry.pictures->overview, shown);
  const bool only_norm =
      std::none_of(map.cells.begin(), map.cells.end(), [](const PictureCell& cell) { return cell.fails(); });

  const std::uint64_t columns = map.cells_along(shown.back());
  std::vector<std::string> lines(1 + map.cells.size() / columns);
  std::array<bool, kSymbols.size()> used{};
  for (std::size_t i = 0; i < map.cells.size(); ++i) {
    std::string& line = lines[1 + i / columns];
    const Symbol* symbol = symbol_for(map.cells[i], map.passing, only_norm);
    if (symbol == nullptr) {
      line += '.';
      continue;
    }
    used.at(static_cast<std::size_t>(symbol - kSymbols.data())) = true;
    line += colour ? fmt::format("\x1b[1;{}m{}\x1b[0m", symbol->colour, symbol->character)
                   : std::string(1, symbol->character);
  }
  lines[0] = "map of " + axes_text(entry, shape, shown) + ":";
  for (std::size_t i = 0; i < kSymbols.size(); ++i) {
    if (used[i]) lines[0] += fmt::format("  {} {}", kSymbols[i].character, kSymbols[i].meaning);
  }
  return lines;
}

}  // namespace assay
