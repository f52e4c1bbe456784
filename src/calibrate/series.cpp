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
           return sample.noise.takes_a_limit && sample.noise.is_group == series.is_group() &&
                  sample.name ==
                      fmt::format("{}{:0{}}{}", series.before, sample.step, series.width, series.after);
         });
}

/// Whether the glob for `ruled` reaches `name`: each component is the same, or a repeat of it.
bool reaches(const std::string& ruled, const std::string& name) {
  return std::ranges::equal(path_components(ruled), path_components(name),
                            [](const std::string& glob, const std::string& component) {
                              return glob == component || glob == golden::given_name(component);
                            });
}

void mark_shadowed(std::vector<Series>& all) {
  std::map<std::string, std::vector<const std::string*>> with_rule;
  for (const Series& series : all) {
    if (!series.varies() || series.is_per_kernel) continue;
    for (const Sample& sample : series.samples)
      with_rule[golden::without_repeats(sample.name)].push_back(&sample.name);
  }
  for (Series& series : all) {
    series.is_shadowed = std::any_of(series.samples.begin(), series.samples.end(), [&](const Sample& sample) {
      const auto relatives = with_rule.find(golden::without_repeats(sample.name));
      return relatives != with_rule.end() &&
             std::ranges::any_of(relatives->second, [&](const std::string* ruled) {
               return *ruled != sample.name && reaches(*ruled, sample.name);
             });
    });
  }
}

/// Groups go from the top down, then arrays, and then shadowed ones, those with fewer repeats first.
std::pair<bool, std::ptrdiff_t> stage_of(const Series& series) {
  const std::string& name = series.samples[0].name;
  if (series.is_group()) return {false, std::count(name.begin(), name.end() - 1, '/')};
  return {true, series.is_shadowed ? std::count(name.begin(), name.end(), '#') : 0};
}

/// Takes out of `noise` the arrays of each kernel that can all share a limit.
std::vector<Series> take_per_kernel_series(NoiseByName& noise) {
  std::map<std::string, Series> fields;
  for (const auto& [name, measured] : noise) {
    const std::string given = golden::without_repeats(name);
    const std::size_t slash = given.find('/', 1);
    const bool in_step = slash != std::string::npos && golden::is_step_name(given.substr(1, slash - 1));
    const Series empty =
        in_step ? Series{fmt::format("/{}", golden::kStepPrefix), given.substr(slash), 1} : Series{given};
    fields.try_emplace(empty.label(), empty).first->second.samples.push_back({name, 0, measured});
  }
  std::vector<Series> per_kernel;
  for (auto& [label, series] : fields) {
    const auto takes_a_limit = [](const Sample& sample) {
      return sample.noise.takes_a_limit && !sample.noise.is_group;
    };
    if (!std::ranges::all_of(series.samples, takes_a_limit)) continue;
    for (const Sample& sample : series.samples) noise.erase(sample.name);
    series.is_per_kernel = true;
    per_kernel.push_back(std::move(series));
  }
  return per_kernel;
}

}  // namespace

bool Series::varies() const {
  return std::any_of(samples.begin(), samples.end(),
                     [](const Sample& sample) { return sample.noise.minimum.any(); });
}

std::vector<Series> gather_series(NoiseByName noise, bool are_resynced) {
  std::vector<Series> all = are_resynced ? take_per_kernel_series(noise) : std::vector<Series>();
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
