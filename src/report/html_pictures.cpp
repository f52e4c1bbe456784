#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "core/pictures.hpp"
#include "core/text.hpp"
#include "report/html_data.hpp"
#include "report/wording.hpp"

namespace assay::page {
namespace {

using Json = nlohmann::json;

/// Without padding.
std::string base64(std::span<const std::byte> bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  unsigned bits = 0;
  int count = 0;
  for (const std::byte byte : bytes) {
    bits = bits << 8 | std::to_integer<unsigned>(byte);
    for (count += 8; count >= 6; count -= 6) text += kDigits[bits >> (count - 6) & 63];
  }
  if (count > 0) text += kDigits[bits << (6 - count) & 63];
  return text;
}

Json raster_json(const Raster& raster) {
  static_assert(sizeof(PictureCell) == 4, "the script reads a cell as its four bytes");
  const auto ends = [](const PictureScale& scale) { return Json::array({scale.low, scale.high}); };
  return {{"start", raster.box.start},
          {"extent", raster.box.extent},
          {"cell", raster.cell},
          {"cells", base64(std::as_bytes(std::span(raster.cells)))},
          {"reference", ends(raster.reference)},
          {"candidate", ends(raster.candidate)},
          {"failing", ends(raster.failing)},
          {"passing", ends(raster.passing)}};
}

Json worst_json(const ArrayReport& entry, const Worst& worst) {
  std::string coordinates;
  for (const Coordinate& coordinate : worst.coordinates)
    coordinates += (coordinates.empty() ? "" : ", ") + coordinate.name + "=" + coordinate.value.text;
  const auto size = [](std::optional<long double> error) { return error ? error_text(*error) : ""; };
  const bool dotted = !worst.member.empty() && !worst.member.starts_with('[');
  return {{"index", index_text(entry, worst.index) + (dotted ? "." : "") + short_name(worst.member)},
          {"coordinates", printable(coordinates, 300)},
          {"reference", printable(worst.reference.text, 160)},
          {"candidate", printable(worst.candidate.text, 160)},
          {"abs", size(worst.abs_error)},
          {"rel", size(worst.rel_error)}};
}

/// Each is x, y, z and the error, which is null if it has no size. About `most` are kept, the worst among
/// them.
Json positions_json(const std::vector<PlottedPosition>& positions, std::uint64_t most) {
  const auto rounded = [](double value, int digits) {
    return std::isfinite(value) ? Json::parse(fmt::format("{:.{}g}", value, digits)) : Json();
  };
  const auto fails = [](const PlottedPosition& plotted) { return plotted.error > 0; };
  const auto failing = static_cast<std::uint64_t>(std::ranges::count_if(positions, fails));
  const auto worst = std::ranges::max_element(positions, {}, &PlottedPosition::error);
  std::array<std::uint64_t, 2> seen{};
  Json list = Json::array();
  for (const PlottedPosition& plotted : positions) {
    const std::uint64_t period = divide_up(fails(plotted) ? failing : positions.size() - failing, most / 2);
    if (seen.at(fails(plotted) ? 1 : 0)++ % period != 0 && &plotted != &*worst) continue;
    const auto& [x, y, z] = plotted.position;
    list.push_back({rounded(x, 7), rounded(y, 7), rounded(z, 7), rounded(plotted.error, 2)});
  }
  return list;
}

}  // namespace

Json pictures_json(const ArrayReport& entry, std::uint64_t max_cells) {
  const Pictures& pictures = *entry.pictures;
  const Raster& overview = pictures.overview;
  const ErrorHistogram& histogram = pictures.histogram;
  const Origin origin = entry.origin.value_or(Origin());
  Json object{
      {"overview", raster_json(overview.cells.size() <= max_cells
                                   ? overview
                                   : coarsened(overview, cell_for(overview.counts(), max_cells, max_cells)))},
      {"closeUp", pictures.close_up ? raster_json(*pictures.close_up) : Json()},
      {"focus", pictures.focus},
      {"moved", !pictures.worst.empty() && pictures.worst[0].index != pictures.focus && !entry.origin},
      {"member", short_name(pictures.member)},
      {"complex", pictures.complex},
      {"reversed", origin.axes_reversed},
      {"base", origin.index_base},
      {"histogram",
       {{"ofLimit", histogram.of_limit},
        {"firstExponent", histogram.first_exponent},
        {"passing", histogram.passing},
        {"failing", histogram.failing},
        {"equal", histogram.equal},
        {"unsized", histogram.unsized},
        {"unmatched", histogram.unmatched},
        {"unseen", histogram.unseen}}},
      {"worst", Json::array()}};
  for (const Worst& worst : pictures.worst) object["worst"].push_back(worst_json(entry, worst));
  if (!pictures.positions.empty()) {
    // A position takes as much text as eight cells.
    object["positions"] = positions_json(pictures.positions, std::max<std::uint64_t>(max_cells / 8, 2));
    object["overview"] = object["closeUp"] = nullptr;
  }
  return object;
}

}  // namespace assay::page
