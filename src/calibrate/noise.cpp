#include "calibrate/noise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <limits>
#include <set>
#include <span>

#include "calibrate/names.hpp"
#include "core/reasons.hpp"
#include "report/wording.hpp"

namespace assay::calibrate {
namespace {

/// A group's attributes share one tolerance, so a timing among them must not set it.
constexpr long double kMaxAttributeNoise = 1e-3L;

bool is_probed(const ArrayReport& part) { return part.errors && part.limits.rtol == kProbeRtol; }

MinimumLimits minimum_limits_of(const ArrayReport& entry) {
  MinimumLimits minimum;
  for (const ArrayReport& part : parts_of(entry)) {
    if (!is_probed(part) || part.mismatches == 0) continue;
    const Errors& errors = *part.errors;
    const long double scaled = errors.max_reference > 0 ? errors.max_abs / errors.max_reference
                                                        : std::numeric_limits<long double>::infinity();
    minimum.merge({errors.max_abs, errors.max_rel, scaled,
                   static_cast<long double>(std::max<std::uint64_t>(errors.max_ulp, 1)), errors.rel_l2});
  }
  return minimum;
}

std::string values_obstacle(const ArrayReport& part) {
  if (part.verdict == Verdict::Same) return "";
  if (part.lines)
    return "free text is not calibrated: use --ignore or --ignore-lines, or give it a tolerance in --rules";
  if (part.nonfinite_mismatches > 0) return "no tolerance excuses a NaN or an infinity";
  if (part.fill_mismatches > 0) return "no tolerance excuses data against a fill value";
  if (part.kind == ObjectKind::File)
    return "bytes take no tolerance: give raw numbers a --type, or use --ignore";
  if (!part.errors) return "only numbers take a tolerance";
  if (is_probed(part)) return part.errors->max_abs > DBL_MAX ? "the error is larger than any tolerance" : "";
  const Limits& limits = part.limits;
  return limits.atol || limits.rtol || limits.scaled || limits.ulp || limits.rel_l2 || limits.bits
             ? "it has a tolerance in --rules, which is kept"
             : "integers are not calibrated: use --ignore, or give them a tolerance in --rules";
}

bool is_noise_in_attribute(const ArrayReport& attribute) {
  return attribute.reasons == std::vector{Reason::Values} && attribute.members.empty() &&
         values_obstacle(attribute).empty() && attribute.errors->max_rel < kMaxAttributeNoise &&
         attribute.errors->max_reference > 0;
}

/// Why no limit should make the entry pass, or what to do about it. Empty if one can.
std::string obstacle(const ArrayReport& entry) {
  if (entry.estimate) return "a fingerprint has no values to calibrate from";
  for (const Reason reason : entry.reasons) {
    if (reason == Reason::Missing || reason == Reason::Extra) return "--ignore leaves it out";
    if (reason == Reason::Shape) return "no tolerance excuses another shape";
    if (reason == Reason::Coordinates) return "no tolerance excuses other coordinates";
    if (reason == Reason::Type) return "between types of numbers, --allow-type-change lets the values decide";
    if (reason != Reason::Values && reason != Reason::Norm && reason != Reason::Attributes)
      return "no tolerance excuses that";
  }
  if (has_reason(entry, Reason::Values) || has_reason(entry, Reason::Norm)) {
    for (const ArrayReport& part : parts_of(entry)) {
      if (std::string text = values_obstacle(part); !text.empty()) return text;
    }
  }
  // An array's attributes could only be loosened together with its values.
  const bool attributes_pass =
      entry.kind == ObjectKind::Group
          ? std::all_of(entry.attributes.begin(), entry.attributes.end(), is_noise_in_attribute)
          : entry.attributes.empty();
  return attributes_pass ? "" : "--ignore-attr leaves attributes out";
}

void forget_probe(ArrayReport& entry) {
  if (entry.limits.rtol == kProbeRtol) entry.limits.rtol.reset();
  for (ArrayReport& member : entry.members) forget_probe(member);
  for (ArrayReport& attribute : entry.attributes) forget_probe(attribute);
}

std::string obstacle_text(ArrayReport entry, const std::string& obstacle) {
  forget_probe(entry);
  std::erase_if(entry.members, [](const ArrayReport& member) { return member.verdict == Verdict::Same; });
  std::string text = fmt::format("{}  {}", short_name(entry.name), headline(entry));
  if (entry.verdict == Verdict::Error) return text;
  for (const std::string& line : details(entry, /*all=*/false)) text += "; " + line;
  return fmt::format("{}; {}", text, obstacle);
}

void add_entry(const ArrayReport& entry, Noise& noise) {
  noise.is_group = entry.kind == ObjectKind::Group;
  noise.takes_a_limit = noise.takes_a_limit || noise.is_group || is_probed(entry);
  for (const ArrayReport& attribute : entry.attributes) {
    noise.minimum.merge(minimum_limits_of(attribute));
    noise.attributes.insert(attribute.name);
  }
  if (!entry.errors || !entry.reference) return;
  noise.minimum.merge(minimum_limits_of(entry));
  noise.type = entry.reference->type;
  const long double scale = entry.errors->max_reference;
  noise.greatest_scale = std::max(noise.greatest_scale, scale);
  if (scale > 0 && (noise.least_scale == 0 || scale < noise.least_scale)) noise.least_scale = scale;
}

}  // namespace

std::span<const ArrayReport> parts_of(const ArrayReport& entry) {
  return entry.members.empty() ? std::span(&entry, 1) : std::span(entry.members);
}

std::string name_of_part(const ArrayReport& entry, const ArrayReport& part) {
  if (&part == &entry || part.name.empty()) return entry.name;
  return entry.name + (entry.name.ends_with('/') ? "" : "/") + part.name;
}

void MinimumLimits::merge(const MinimumLimits& other) {
  atol = std::max(atol, other.atol);
  rtol = std::max(rtol, other.rtol);
  scaled = std::max(scaled, other.scaled);
  ulp = std::max(ulp, other.ulp);
  rel_l2 = std::max(rel_l2, other.rel_l2);
}

std::vector<std::string> add_noise(const Report& report, NoiseByName& noise) {
  std::vector<std::string> obstacles;
  std::set<std::string> told;
  for (const ArrayReport& entry : report.arrays) {
    const std::string cause = entry.verdict == Verdict::Error ? "error" : obstacle(entry);
    if (cause.empty()) {
      // The rule for an array covers its ghosts, so it must accept their errors too.
      if (const std::optional<std::string> owner = owner_of_ghosts(entry.name)) {
        if (const auto found = noise.find(*owner); found != noise.end())
          found->second.minimum.merge(minimum_limits_of(entry));
      } else if (!entry.lines) {
        for (const ArrayReport& part : parts_of(entry)) {
          if (part.errors || part.kind == ObjectKind::Group)
            add_entry(part, noise[name_of_part(entry, part)]);
        }
      }
      continue;
    }
    const std::optional<StepInName> step = find_step(entry.name);
    if (told.insert(cause + (step ? step->before + step->after : entry.name)).second)
      obstacles.push_back(obstacle_text(entry, cause));
  }
  return obstacles;
}

}  // namespace assay::calibrate
