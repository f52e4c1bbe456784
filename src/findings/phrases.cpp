#include "findings/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/text.hpp"
#include "findings/batch.hpp"
#include "findings/limit_advice.hpp"

namespace assay::findings {
namespace {

/// What a claim about values ends with.
std::string in_text(const MismatchShare& share) {
  return share.of == MismatchShare::Of::All
             ? ""
             : ", in " + count_text(share) + (share.of == MismatchShare::Of::Those ? "" : " of them");
}

/// Such as "all are" or "120 cells are".
std::string subject_text(const MismatchShare& share) {
  if (share.count == 1) return "one cell is";
  return count_text(share) + (share.of == MismatchShare::Of::Some ? " cells are" : " are");
}

std::string residual_text(double residual) {
  return residual == 0 ? "" : fmt::format(", to within {:.1e}", residual);
}

Finding describe_precision(const Relation& relation, const MismatchShare& share) {
  const char* type = relation.digits == kF32.grid().digits   ? "f32"
                     : relation.digits == kF16.grid().digits ? "f16"
                                                             : "bf16";
  const auto [rounded, other] = relation.reference_is_rounded ? std::pair("reference", "candidate")
                                                              : std::pair("candidate", "reference");

  Finding finding{.kind = FindingKind::Precision,
                  .details = {{"digits", {static_cast<double>(relation.digits)}}}};
  finding.text =
      (!relation.is_computed
           ? fmt::format("the {} is the {} rounded to {}", rounded, other, type)
           : fmt::format("the {} holds {} values, and errors of that type's size", rounded, type)) +
      in_text(share);
  finding.next_step = fmt::format("look for a variable, constant or file of type {}", type);
  return finding;
}

Finding describe_factor(const RelatedMismatches& related, bool is_universal, const MismatchShare& share,
                        const FailureContext& context) {
  const Number factor = related.relation.factor;
  const bool has_offset = related.relation.offset != 0.0;
  const double noise = std::max(related.relation.slack.slope, 1e-9);
  const bool is_phase = factor.imag() != 0 && std::abs(std::abs(factor) - 1) <= noise;
  Finding finding{.kind = is_phase ? FindingKind::Phase : FindingKind::Scaled,
                  .details = {{"factor", parts_of(factor)}, {"residual", {related.residual}}}};
  if (is_phase) {
    finding.details["angle"] = {std::arg(factor)};
    finding.text =
        fmt::format("the candidate is the reference turned by a phase of {:.6g} rad", std::arg(factor));
    finding.next_step = "check how the phase is fixed";
  } else if (factor == -1.0) {
    finding.text = "the candidate is the reference with its sign flipped";
    finding.next_step = "check a sign convention";
  } else {
    const double divisor = 1 / factor.real();
    const bool divides =
        factor.imag() == 0 && std::abs(divisor) > 2.5 && std::abs(divisor - std::round(divisor)) <= 1e-6;
    finding.text = divides
                       ? fmt::format("the candidate is the reference divided by {:.12g}", std::round(divisor))
                       : "the candidate is the reference times " + number_text(factor);
    finding.next_step = "look for a wrong coefficient, unit or normalisation";
  }
  finding.text += (has_offset ? " and an offset added" : "") + in_text(share) +
                  (has_offset ? "" : residual_text(related.residual));
  if (!is_universal || has_offset || context.epsilon == 0 || context.result.fit || context.is_member)
    return finding;
  finding.rule = fmt::format("up_to = \"{}\"", is_phase ? "phase" : factor == -1.0 ? "sign" : "factor");
  // Dividing by the factor rounds, and a fit over all cells need not be the one that was tested here.
  if (const std::optional<Errors>& errors = context.result.errors;
      errors && (factor != -1.0 || related.residual > 0)) {
    const double left = related.residual / std::abs(factor) / static_cast<double>(errors->max_reference);
    finding.rule += "\nscaled = " + rounded_up(2 * left + 4 * context.epsilon);
  }
  finding.next_step += "; if it does not matter, a rule with " + in_one_line(finding.rule) + " accepts it";
  return finding;
}

Finding describe_offset(const RelatedMismatches& related, const MismatchShare& share) {
  const Number offset = related.relation.offset;
  const bool is_negative = offset.imag() == 0 && offset.real() < 0;
  const std::string term = (is_negative ? "minus " : "plus ") + number_text(is_negative ? -offset : offset);
  const bool has_factor = related.relation.factor != 1.0;
  Finding finding{.kind = FindingKind::Offset,
                  .details = {{"offset", parts_of(offset)}, {"residual", {related.residual}}}};
  finding.text = (has_factor ? "after that factor, the offset is " + number_text(offset)
                             : "the candidate is the reference " + term + in_text(share)) +
                 residual_text(related.residual);
  finding.next_step = "check the zero point, or a term that is added twice or not at all";
  return finding;
}

Finding describe_shift(const std::vector<std::int64_t>& shift, bool wraps, const FailureContext& context) {
  Finding finding{.kind = FindingKind::Shifted, .details = {{"wraps", {wraps ? 1.0 : 0.0}}}};
  std::vector<std::string> steps;
  std::array<std::vector<std::string>, 2> crops;
  for (std::size_t axis = 0; axis < shift.size(); ++axis) {
    const std::int64_t step = shift[axis];
    finding.details["shift"].push_back(static_cast<double>(step));
    const auto crop = [](std::int64_t low) {
      return low == 0
                 ? "0"
                 : fmt::format("[{}, {}]", std::max<std::int64_t>(low, 0), std::max<std::int64_t>(-low, 0));
    };
    crops[0].push_back(crop(-step));
    crops[1].push_back(crop(step));
    if (step != 0)
      steps.push_back(
          fmt::format("{:+}{}", step, shift.size() == 1 ? "" : " along " + axis_text(axis, context)));
  }
  finding.text = fmt::format("the candidate is the reference shifted by {}, {}", listed(steps),
                             wraps ? "wrapping round" : "without wrapping");
  finding.next_step = "look for an index that is off by that much";
  if (context.is_captured) {
    finding.next_step += ", or for wrong ghosts or offsets in the layout";
  } else {
    finding.rule = fmt::format("reference.crop = [{}]\ncandidate.crop = [{}]", fmt::join(crops[0], ", "),
                               fmt::join(crops[1], ", "));
    finding.next_step += "; a rule with " + in_one_line(finding.rule) + " compares the overlap";
  }
  return finding;
}

Finding describe_axes(const std::vector<std::size_t>& axes, const FailureContext& context) {
  Finding finding{.kind = FindingKind::Transposed, .details = {{"axes", {axes.begin(), axes.end()}}}};
  const bool reverses = std::is_sorted(axes.rbegin(), axes.rend());
  std::vector<std::size_t> back(axes.size());
  std::vector<std::string> sources;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    back[axes[axis]] = axis;
    sources.push_back(axis_text(axes[context.style.reversed ? axes.size() - 1 - axis : axis], context));
  }
  finding.text =
      reverses ? "the candidate is the reference transposed"
               : "the candidate is the reference transposed, with the axes in the order " + listed(sources);
  finding.next_step = "check row-major against column-major order";
  if (!context.is_captured) {
    finding.rule = reverses ? "transpose = true" : fmt::format("transpose = [{}]", fmt::join(back, ", "));
    finding.next_step += "; a rule with " + finding.rule + " lines them up";
  }
  return finding;
}

}  // namespace

std::string number_text(Number value) {
  if (value.imag() == 0) return fmt::format("{:.12g}", value.real());
  return fmt::format("({:.9g}{:+.9g}i)", value.real(), value.imag());
}

std::vector<double> parts_of(Number value) {
  return value.imag() == 0 ? std::vector{value.real()} : std::vector{value.real(), value.imag()};
}

std::string count_text(const MismatchShare& share) {
  if (share.of == MismatchShare::Of::Some)
    return (share.is_estimate ? "about " : "") + with_commas(share.count);
  return share.count == 1 ? "one cell" : share.of == MismatchShare::Of::All ? "all" : "those";
}

std::string axis_text(std::size_t axis, const FailureContext& context) {
  return fmt::format("{} {}", context.style.base == 1 ? "dimension" : "axis",
                     (context.style.reversed ? context.shape.size() - 1 - axis : axis) + context.style.base);
}

std::string listed(const std::vector<std::string>& words) {
  if (words.size() < 2) return words.empty() ? "" : words[0];
  return fmt::format("{} and {}", fmt::join(words.begin(), words.end() - 1, ", "), words.back());
}

std::vector<Finding> describe_relation(const RelatedMismatches& related, bool is_universal,
                                       const MismatchShare& share, const FailureContext& context) {
  if (related.relation.digits > 0) return {describe_precision(related.relation, share)};
  if (related.relation.is_conjugate) {
    return {{.kind = FindingKind::Conjugate,
             .text = "the candidate is the complex conjugate of the reference" + in_text(share) +
                     residual_text(related.residual),
             .next_step =
                 "check the sign of an exponent or a transform, and which operand of a product is conjugated",
             .details = {{"residual", {related.residual}}}}};
  }
  std::vector<Finding> findings;
  if (related.relation.factor != 1.0)
    findings.push_back(describe_factor(related, is_universal, share, context));
  if (related.relation.offset != 0.0) findings.push_back(describe_offset(related, share));
  return findings;
}

Finding describe_rearrangement(const Rearrangement& rearrangement, bool wraps, const MismatchShare& share,
                               const FailureContext& context) {
  Finding finding{.kind = FindingKind::Byteswapped,
                  .text = "the bytes of each number are reversed",
                  .next_step = "check the byte order that each side was written or declared with"};
  if (!rearrangement.shift.empty()) finding = describe_shift(rearrangement.shift, wraps, context);
  if (!rearrangement.axes.empty()) finding = describe_axes(rearrangement.axes, context);
  if (rearrangement.swaps_bytes && !context.is_captured)
    finding.next_step += "; for a raw file, a rule can set candidate.byte_order";
  finding.text += in_text(share);
  return finding;
}

Finding describe_permutation(const Reordering& reordering, const FailureContext& context) {
  if (reordering.kind == Reordering::Kind::ColumnMajor) {
    return {.kind = FindingKind::Transposed,
            .text =
                "the candidate holds the reference's values in column-major order under the same shape, in "
                "the cells that were probed",
            .next_step =
                "one side was written in column-major order and is read in row-major order, or the reverse"};
  }
  Finding finding{.kind = FindingKind::Permuted,
                  .text = "the candidate holds the reference's values in another order"};
  if (reordering.kind == Reordering::Kind::Mirrored) {
    finding.text +=
        ": backwards along " + axis_text(reordering.axis, context) + ", in the cells that were probed";
    finding.details["mirrored_axis"] = {static_cast<double>(reordering.axis)};
    finding.next_step = "check the direction of that axis";
  } else if (context.is_captured) {
    finding.next_step = "check the layout's order, strides and offsets; if rows may move, give it their ids";
  } else {
    finding.next_step =
        "if rows may move and have ids, a rule's key can name the array or member that holds them";
  }
  return finding;
}

Finding describe_nonfinite(std::uint64_t in_reference, const MismatchShare& share,
                           const FailureContext& context) {
  const char* side = in_reference == 0             ? "the candidate"
                     : in_reference >= share.count ? "the reference"
                                                   : "one side or the other";
  return {.kind = FindingKind::Nonfinite,
          .text = fmt::format("{} NaN or infinite in {}", subject_text(share), side),
          .next_step =
              std::string(context.result.limits.forbid_nan ? "find" : "no tolerance accepts these; find") +
              " the first division by 0, overflow or uninitialised value",
          .details = {{"in_reference", {static_cast<double>(in_reference)}}}};
}

Finding describe_zeros(bool as_fill_values, const MismatchShare& share) {
  return {.kind = FindingKind::Zeros,
          .text = fmt::format("{} {} in the candidate", subject_text(share),
                              as_fill_values ? "without data" : "0")};
}

Finding describe_rounding(const MismatchShare& share, const FailureContext& context) {
  const Errors errors = context.result.errors.value_or(Errors());
  const auto scale = static_cast<double>(errors.max_reference);
  const bool by_ulp =
      share.of == MismatchShare::Of::All && static_cast<double>(errors.max_ulp) <= kRoundingUlps;
  Finding finding{.kind = FindingKind::Rounding, .details = {{"largest_error", {share.error}}}};
  finding.text = (by_ulp ? fmt::format("the errors are within {} ULP", errors.max_ulp)
                         : fmt::format("the errors are within {:.1e} times the largest value, {:.3g}",
                                       share.error / scale, scale)) +
                 in_text(share);
  return finding;
}

}  // namespace assay::findings
