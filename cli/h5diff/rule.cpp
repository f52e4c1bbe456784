#include "rule.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "compare/kernel.hpp"

namespace assay::cli::h5diff {
namespace {

/// One number as the kernels want it.
class Number {
 public:
  Number(const DataType& type, const std::byte* element) : format_(type.number) {
    copy_numbers(1, format_.size, type.big_endian, element, 0, bytes_.data(), 0);
  }

  [[nodiscard]] Numbers numbers() const { return {format_, false, bytes_.data()}; }
  [[nodiscard]] long double real() const {
    return static_cast<long double>(decode_real(format_, bytes_.data()));
  }

 private:
  alignas(Quad) std::array<std::byte, sizeof(Quad)> bytes_{};
  NumberFormat format_;
};

/// The largest error below the epsilon of the wider type, which is at least a float.
double below_epsilon(const Field& field) {
  if (field.method != Field::Method::Floats) return 0;
  const int digits =
      std::max({field.reference->number.grid().digits, field.candidate->number.grid().digits, FLT_MANT_DIG});
  return std::nextafter(std::ldexp(1.0, 1 - digits), 0.0);
}

}  // namespace

Bracket bracket_for(const Options& options, const TypePairing& pairing) {
  Bracket bracket{{.allow_type_change = true}, {.allow_type_change = true}};
  if (options.delta) {
    bracket.strict.atol = bracket.loose.atol = std::min(*options.delta, DBL_MAX);
  } else if (options.relative) {
    constexpr double kRounding = 4 * DBL_EPSILON;
    bracket.strict.rtol = std::min(*options.relative * (1 - kRounding), DBL_MAX);
    bracket.loose.rtol = std::min(*options.relative * (1 + kRounding), DBL_MAX);
  } else if (options.system_epsilon) {
    for (const Field& field : pairing.fields()) {
      if (field.method != Field::Method::Floats) continue;
      bracket.strict.atol = std::min(bracket.strict.atol.value_or(1), below_epsilon(field));
      bracket.loose.atol = std::max(bracket.loose.atol.value_or(0), below_epsilon(field));
    }
  } else {
    bracket.strict.bits = true;
  }
  return bracket;
}

bool numbers_differ(const Options& options, const Field& field, const std::byte* first,
                    const std::byte* second) {
  const Number reference(*field.reference, first);
  const Number candidate(*field.candidate, second);
  const Tolerance tolerance{
      .floor = options.system_epsilon ? below_epsilon(field) : options.delta.value_or(0),
      .bits = !options.delta && !options.relative && !options.system_epsilon};
  const Summary summary = plain::summarize(reference.numbers(), candidate.numbers(), 1, tolerance);
  if (summary.mismatches == 0) return false;
  if (summary.nonfinite_mismatches > 0) {
    const bool both_nan = std::isnan(reference.real()) && std::isnan(candidate.real());
    return !both_nan || (options.nan_by_bits && field.reference->number == field.candidate->number);
  }
  return !options.relative || summary.mismatches_at_zero > 0 || summary.max_rel > *options.relative;
}

long double real_in(const DataType& type, const std::byte* element) { return Number(type, element).real(); }

}  // namespace assay::cli::h5diff
