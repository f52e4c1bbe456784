#include "calibrate/series.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calibrate/names.hpp"
#include "core/golden_names.hpp"
#include "core/text.hpp"

namespace assay::calibrate {
namespace {

/// Whether globs for ranges of its steps match just those, and all of them are to be calibrated alike.
bool holds_together(const Series& series) {
  return series.samples.size() > 1 &&
         std::all_of(series.samples.begin(), series.samples.end(), [&](const Sample& sample) {
           return sample.noise.is_open && sample.noise.is_group == series.is_group() &&
                  sample.name ==
                      fmt::format("{}{:0{}}{}", series.before, sample.step, series.width, series.after);
         });
}

void mark_shadowed(std::vector<Series>& all) {
  std::map<std::string_view, bool> has_rule;
  for (const Series& series : all) {
    const bool varies = series.varies();
    for (const Sample& sample : series.samples) has_rule[sample.name] = varies;
  }
  for (Series& series : all) {
    series.is_shadowed = std::any_of(series.samples.begin(), series.samples.end(), [&](const Sample& sample) {
      const std::string_view given = golden::given_name(sample.name);
      return given != sample.name && has_rule[given];
    });
  }
}

/// Groups go from the top down, then arrays, then shadowed ones.
std::ptrdiff_t stage_of(const Series& series) {
  if (!series.is_group()) return series.is_shadowed ? PTRDIFF_MAX : PTRDIFF_MAX - 1;
  const std::string& name = series.samples[0].name;
  return std::count(name.begin(), name.end() - 1, '/');
}

}  // namespace

bool Series::varies() const {
  return std::any_of(samples.begin(), samples.end(),
                     [](const Sample& sample) { return sample.noise.needs.any(); });
}

std::vector<Series> gather_series(const NoiseByName& noise) {
  std::vector<Series> all;
  std::map<std::pair<std::string, std::string>, Series> stepped;
  for (const auto& [name, measured] : noise) {
    const std::optional<StepInName> step = find_step(name);
    if (!step) {
      all.push_back({.before = name, .samples = {{name, 0, measured}}});
      continue;
    }
    Series& series =
        stepped.try_emplace({step->before, step->after}, Series{step->before, step->after, SIZE_MAX})
            .first->second;
    series.width = std::min(series.width, step->digits.size());
    series.samples.push_back({name, std::stoull(step->digits), measured});
  }
  for (auto& [key, series] : stepped) {
    std::sort(series.samples.begin(), series.samples.end(),
              [](const Sample& first, const Sample& second) { return first.step < second.step; });
    if (holds_together(series)) {
      all.push_back(std::move(series));
    } else {
      for (const Sample& sample : series.samples) all.push_back({.before = sample.name, .samples = {sample}});
    }
  }
  mark_shadowed(all);
  std::sort(all.begin(), all.end(), [](const Series& first, const Series& second) {
    return stage_of(first) != stage_of(second) ? stage_of(first) < stage_of(second)
                                               : natural_less(first.samples[0].name, second.samples[0].name);
  });
  return all;
}

}  // namespace assay::calibrate
