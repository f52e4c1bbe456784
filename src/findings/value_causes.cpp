#include <fmt/format.h>

#include <cfloat>
#include <cmath>

#include "findings/cause_tests.hpp"
#include "findings/cell_reader.hpp"
#include "findings/phrases.hpp"

namespace assay::findings {
namespace {

/// A cause must account for this share of the mismatches.
constexpr double kNearlyAll = 0.9;
/// Half a ULP of f32, which is the most that one rounding to that type changes a value by.
constexpr double kFloatRounding = FLT_EPSILON / 2;

Finding finding_about(const Observations& seen, double share, FindingKind kind) {
  return {.kind = kind,
          .count = static_cast<std::uint64_t>(std::round(share * static_cast<double>(seen.count()))),
          .estimated = !seen.is_complete()};
}

/// Such as "in every mismatch that was tested".
std::string coverage_text(const Observations& seen, double share) {
  if (seen.is_complete() && seen.count() == 1) return "in the one mismatch";
  const bool all_count = seen.count() >= seen.context().result.mismatches;
  return fmt::format("in {} mismatch{}{}", share == 1 ? "every" : "nearly every",
                     all_count ? "" : " beyond rounding", seen.is_complete() ? "" : " that was tested");
}

/// Whether the mismatches are about as many as a fault in every cell would make. `error_in` is its error
/// there.
template <class ErrorIn>
bool reaches_every_cell(const Observations& seen, ErrorIn error_in) {
  if (ratio(seen.count(), element_count(seen.context().shape)) >= kNearlyAll) return true;
  const double noise = accumulated_rounding(seen.context().epsilon) * seen.scale();
  const double expected = seen.cells_where([&](const ControlCell& cell) {
    return error_in(cell) > std::max(2 * seen.limit_at(cell.magnitude), noise);
  });
  return !seen.controls().empty() && static_cast<double>(seen.count()) >= 0.8 * expected;
}

/// The bytes that debugging allocators fill memory with, such as 0xCD.
bool repeats_one_byte(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const auto narrow = std::abs(value) <= FLT_MAX ? static_cast<float>(value) : 0.0F;
  const auto narrow_bits = std::bit_cast<std::uint32_t>(narrow);
  return (bits != 0 && bits == std::rotl(bits, 8)) ||
         (narrow == value && narrow_bits != 0 && narrow_bits == std::rotl(narrow_bits, 8));
}

/// candidate - base = factor (reference - base), where the base is 0 or the previous value.
struct FactorFit {
  Number factor;
  double share = 0;
  /// How many different values lie on the line to a thousandth of their error, and to a millionth.
  std::size_t close = 0;
  std::size_t exact = 0;
};

std::optional<FactorFit> fit_factor(const Observations& seen, bool of_change) {
  const auto base = [&](const ObservedCell& cell) { return of_change ? cell.previous : Number(); };
  std::vector<Number> factors;
  for (const ObservedCell& cell : seen.cells()) {
    const Number before = cell.reference - base(cell);
    const Number after = cell.candidate - base(cell);
    const Number factor = before.imag() == 0 ? after / before.real() : after / before;
    if (is_finite(factor)) factors.push_back(factor);
  }
  if (factors.empty()) return std::nullopt;
  FactorFit fit{median(factors)};
  std::vector<double> close;
  std::vector<double> exact;
  fit.share = seen.share_where([&](const ObservedCell& cell) {
    const Number before = cell.reference - base(cell);
    const double missed_by = size_of(cell.candidate - base(cell) - fit.factor * before);
    if (!std::isfinite(cell.error())) return false;
    if (missed_by <= 1e-6 * cell.error()) exact.push_back(size_of(before));
    if (missed_by <= 1e-3 * cell.error()) close.push_back(size_of(before));
    return missed_by <= std::max(1e-3 * cell.error(), std::min(seen.noise_in(cell), 0.1 * cell.error()));
  });
  if (fit.share < kNearlyAll || size_of(fit.factor) < 1e-12) return std::nullopt;
  fit.close = count_distinct(std::move(close));
  fit.exact = count_distinct(std::move(exact));
  return fit;
}

/// Four digits of the factor's distance from 1, which is what the fit can vouch for.
Number shown_factor(Number factor) {
  const double unit =
      std::pow(10.0, std::floor(std::log10(std::min(size_of(factor), size_of(factor - 1.0)))) - 3);
  if (!std::isnormal(unit)) return factor;
  return {std::round(factor.real() / unit) * unit, std::round(factor.imag() / unit) * unit};
}

/// Any bug gives a single value some factor, and a flux carries one factor to two cells. So it takes several
/// different values on one line. A factor that keeps to a wall, a seam or scattered cells is more likely a
/// reflection, a doubled sum or a lost update.
std::optional<Proof> prove_factor_of(const Observations& seen, bool of_change) {
  const std::optional<FactorFit> fit = fit_factor(seen, of_change);
  if (!fit) return std::nullopt;
  const bool flips_sign = size_of(fit->factor + 1.0) <= 1e-6 && seen.count() >= 8;
  if (fit->close < 3 && (of_change || fit->exact < 2) && !flips_sign) return std::nullopt;
  const bool is_everywhere = reaches_every_cell(seen, [&](const ControlCell& cell) {
    return size_of(fit->factor - 1.0) * (of_change ? cell.change : cell.magnitude);
  });
  if (!is_everywhere && (fit->close < 8 || seen.confinement() || seen.are_scattered())) return std::nullopt;

  Proof proof{
      is_float_rounding(fit->factor, seen.context().epsilon) ? Cause::SinglePrecision : Cause::Constant,
      finding_about(seen, fit->share, of_change ? FindingKind::ScaledChange : FindingKind::Scaled)};
  const Number factor = shown_factor(fit->factor);
  proof.finding.details["factor"] = parts_of(factor);
  proof.finding.text =
      fmt::format("{} is the reference{} times {}, {}",
                  of_change ? "the change since the previous check" : "the candidate", of_change ? "'s" : "",
                  number_text(factor), coverage_text(seen, fit->share));
  proof.finding.next_step = factor == -1.0
                                ? "look for a wrong sign in the formula"
                                : "look for a wrong coefficient, time step or spacing in the formula";
  return proof;
}

/// The median of errors that are all of about the size of an f32's rounding, beside the given magnitudes.
template <class Magnitude>
std::optional<double> float_sized_error(const Observations& seen, Magnitude magnitude) {
  const auto relative = [&](const ObservedCell& cell) {
    return cell.error() / std::max(magnitude(cell), DBL_MIN);
  };
  const double usual = seen.quantile_of(relative, 0.5);
  // Rounding errors bunch below their ceiling, while those that grew or decayed spread over many decades.
  const bool is_bunched = seen.quantile_of(relative, 0.75) <= 30 * seen.quantile_of(relative, 0.25);
  // A term that is a small part of the whole leaves less than one rounding, and a few operations leave more.
  return is_bunched && usual >= kFloatRounding / 64 && usual <= 5 * kFloatRounding ? std::optional(usual)
                                                                                   : std::nullopt;
}

}  // namespace

bool is_float_rounding(Number factor, double epsilon) {
  const double error = size_of(factor - 1.0);
  return epsilon > 0 && epsilon < 1e-10 && error >= kFloatRounding / 256 && error <= 4 * kFloatRounding;
}

// A blow-up also gives absurd values, but they differ wherever the right values do.
std::optional<Proof> prove_garbage(const Observations& seen) {
  const double value = seen.quantile_of(
      [](const ObservedCell& cell) { return is_finite(cell.candidate) ? cell.candidate.real() : 0; }, 0.5);
  std::vector<double> references;
  const double share = seen.share_where([&](const ObservedCell& cell) {
    if (cell.candidate.real() == value && is_finite(cell.reference))
      references.push_back(size_of(cell.reference));
    return cell.candidate.real() == value;
  });
  if (share < kNearlyAll || value == 0 || !std::isfinite(value)) return std::nullopt;
  const bool is_absurd = std::abs(value) > 1e6 * seen.scale() || std::abs(value) < 1e-30 * seen.scale();
  const bool is_pattern = repeats_one_byte(value);
  if (!is_absurd ||
      !(is_pattern || (std::abs(value) > seen.scale() && count_distinct(std::move(references)) >= 3)))
    return std::nullopt;
  Proof proof{Cause::Unwritten, finding_about(seen, share, FindingKind::Garbage),
              is_pattern ? "that is one byte repeated, as in memory that an allocator has marked" : ""};
  proof.finding.text = fmt::format("the candidate is {:.6g} {}", value, coverage_text(seen, share));
  proof.finding.details["value"] = {value};
  proof.finding.next_step = "look for a branch or a loop that leaves these cells unset";
  return proof;
}

// A cell can also keep its value because an update was lost in a race, or, where the field was uniform,
// because a stale ghost or a wrong branch made its update 0. So scattered cells prove nothing, and uniform
// ones only if the whole kernel or a whole range of a loop is missing.
std::optional<Proof> prove_stale(const Observations& seen) {
  if (!seen.has_previous()) return std::nullopt;
  std::vector<Number> kept;
  const double share = seen.share_where([&](const ObservedCell& cell) {
    const bool is_kept = std::isfinite(cell.error()) && size_of(cell.candidate - cell.previous) <=
                                                            std::min(seen.noise_in(cell), 0.1 * cell.error());
    if (is_kept) kept.push_back(cell.previous);
    return is_kept;
  });
  if (share < kNearlyAll) return std::nullopt;
  Proof proof{std::nullopt, finding_about(seen, share, FindingKind::Unchanged)};
  proof.finding.text =
      "the candidate still holds its value from the previous check, " + coverage_text(seen, share);

  const bool was_uniform = std::all_of(kept.begin(), kept.end(), [&](Number value) {
    return size_of(value - kept[0]) <= accumulated_rounding(seen.context().epsilon) * seen.scale();
  });
  const bool is_everywhere = reaches_every_cell(seen, [](const ControlCell& cell) { return cell.change; });
  const std::string ends = block_ends_text(seen);
  const bool is_missing_a_range = is_everywhere || seen.fill_a_box() || !ends.empty();
  if ((!is_everywhere && ends.empty() && seen.are_scattered()) ||
      (was_uniform && (seen.confinement() || (kept[0] == 0.0 && !is_missing_a_range)))) {
    proof.finding.next_step = "look for a branch that skips these cells, or an update that comes out as 0";
    return proof;
  }
  proof.cause = ends.empty() || is_everywhere ? Cause::Stale : Cause::Bounds;
  if (proof.cause == Cause::Bounds) {
    proof.evidence = "they lie in " + ends;
    proof.finding.next_step = "check the bounds of the loop along that axis, and its remainder loop";
  } else if (is_everywhere) {
    proof.evidence = "that is every cell that should have changed";
    proof.finding.next_step = seen.context().run.is_on_device
                                  ? "check that the kernel is launched, and writes to this array"
                                  : "check that the kernel is called, and that its result is copied back";
  } else {
    proof.finding.next_step = "look for a loop bound, a branch or a copy that leaves these cells out";
  }
  return proof;
}

std::optional<Proof> prove_factor(const Observations& seen) {
  std::optional<Proof> proof = prove_factor_of(seen, /*of_change=*/false);
  return proof || !seen.has_previous() ? proof : prove_factor_of(seen, /*of_change=*/true);
}

// Rounding that has grown passes through this size too, and an iteration may stop at it. A run rules those
// out when the errors appear in one check, far above a limit that the checks before it passed. Files cannot.
std::optional<Proof> prove_single_precision(const Observations& seen) {
  const FailureContext& context = seen.context();
  if (context.epsilon == 0 || context.epsilon > 1e-10 ||
      seen.largest_error() > 64 * kFloatRounding * seen.scale())
    return std::nullopt;
  // A few cells out of many can have errors of any size.
  if (seen.count() < 8 && 2 * seen.count() < element_count(context.shape)) return std::nullopt;
  const auto value = [](const ObservedCell& cell) { return size_of(cell.reference); };
  const std::optional<double> of_value = float_sized_error(seen, value);
  const std::optional<double> of_change =
      seen.has_previous() ? float_sized_error(seen, std::mem_fn(&ObservedCell::change)) : std::nullopt;
  if (!of_value && !of_change) return std::nullopt;
  // The faint first trace of a fault at a wall or a seam can have any size.
  if (seen.confinement() && !reaches_every_cell(seen, [&](const ControlCell& cell) {
        return of_change                                 ? *of_change * cell.change
               : seen.has_previous() && cell.change == 0 ? 0
                                                         : of_value.value_or(0) * cell.magnitude;
      }))
    return std::nullopt;

  Proof proof{std::nullopt, finding_about(seen, 1, FindingKind::Precision)};
  proof.finding.details["digits"] = {FLT_MANT_DIG};
  proof.finding.text = fmt::format(
      "the errors are about {:.0e} of the {}, which is the size of rounding to f32",
      of_value ? *of_value : of_change.value_or(0), of_value ? "values" : "change since the previous check");
  proof.finding.next_step = "look for a literal, a temporary or a function in single precision";
  if ((context.is_captured || seen.has_previous()) &&
      (context.run.is_resynced || seen.stands_clear_of_limit())) {
    proof.cause = Cause::SinglePrecision;
  } else {
    proof.finding.next_step +=
        "; rounding that has grown can reach this size too, which assay verify --resync rules out";
  }
  return proof;
}

// In a dense or coarse field, any value is close to some other. So values that are moved off by a little are
// looked up too, as a control. A wall or a halo copies values as well, so those places are left out.
std::optional<Proof> prove_misplaced(const Observations& seen) {
  constexpr std::uint64_t kMaxCells = 1 << 16;
  constexpr std::size_t kFewestValues = 8;
  const FailureContext& context = seen.context();
  if (!context.is_captured || !context.reference || context.epsilon == 0 || is_narrow(context.epsilon) ||
      context.reference->info().count() > kMaxCells || seen.cells().size() < kFewestValues ||
      seen.confinement())
    return std::nullopt;
  std::vector<double> references;
  for (const Number value : read_all_cells(*context.reference)) {
    if (is_finite(value)) references.push_back(value.real());
  }
  std::sort(references.begin(), references.end());
  const double slack = kRoundingUlps * context.epsilon;
  const auto occurs = [&](double value) {
    const auto next = std::lower_bound(references.begin(), references.end(), value - slack * std::abs(value));
    return next != references.end() && *next <= value + slack * std::abs(value);
  };
  std::vector<double> found;
  const double share = seen.share_where([&](const ObservedCell& cell) {
    const bool is_found = is_finite(cell.candidate) && occurs(cell.candidate.real());
    if (is_found && !occurs(cell.candidate.real() * (1 + 8 * slack))) found.push_back(cell.candidate.real());
    return is_found;
  });
  if (share < kNearlyAll || 2 * found.size() < seen.cells().size() ||
      count_distinct(std::move(found)) < kFewestValues)
    return std::nullopt;
  Proof proof{Cause::Layout, finding_about(seen, share, FindingKind::Permuted)};
  proof.finding.text =
      "the candidate holds a value from elsewhere in the reference, " + coverage_text(seen, share);
  proof.finding.next_step = "check the indices, strides and offsets that this array is written with";
  return proof;
}

}  // namespace assay::findings
