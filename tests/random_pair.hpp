#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <random>
#include <sstream>

#include "compare/kernel.hpp"

// Inputs for any kernel, and what it must agree with the plain one on. It needs no other library.
namespace assay {

/// Everything that must agree to the last bit.
inline std::string exact_part(const Summary& summary) {
  std::ostringstream text;
  text << std::hexfloat << summary.compared << " compared, mismatches " << summary.mismatches << '/'
       << summary.nonfinite_mismatches << '/' << summary.mismatches_at_zero << ", abs "
       << static_cast<long double>(summary.max_abs) << ", rel " << summary.max_rel << ", ulp "
       << summary.max_ulp << ", used " << summary.limit_used << ", scale "
       << static_cast<long double>(summary.largest_reference) << ", worst "
       << static_cast<int>(summary.worst.rank) << ' ' << static_cast<long double>(summary.worst.score)
       << " at " << summary.worst.index;
  return text.str();
}

/// Empty if two summaries are alike.
inline std::string disagreement(const Summary& got, const Summary& wanted, bool has_rough_norms = false) {
  if (exact_part(got) != exact_part(wanted)) return exact_part(got) + "\nwanted " + exact_part(wanted);
  for (const auto norm : {&Summary::error_squares, &Summary::reference_squares}) {
    const bool is_zero = (wanted.*norm).is_zero();
    if ((got.*norm).is_zero() != is_zero ||
        (!is_zero && !(std::abs((got.*norm).norm_over(wanted.*norm) - 1) < (has_rough_norms ? 1e-5 : 1e-12))))
      return "a norm differs";
  }
  return {};
}

/// Two sides that are mostly close, with special values strewn in at a chosen rate.
class RandomPair {
 public:
  explicit RandomPair(std::uint64_t seed)
      : random_(seed),
        count_(pick_from<std::size_t>({pick<std::size_t>(1, 40), pick<std::size_t>(1000, 2200)})) {
    std::vector<NumberFormat> formats{kF64, kF32, kF16, kBF16};
    complex_ = pick(0, 4) == 0;
    for (const std::size_t size : {1U, 2U, 4U, 8U}) {
      if (!complex_)
        formats.insert(formats.end(),
                       {integer_format(true, size), integer_format(false, size), size > 2 ? kF64 : kF32});
    }
    if (!complex_) formats.insert(formats.end(), {float_format(1, 5, 2), float_format(1, 4, 3)});
    formats_[0] = pick_from(formats);
    formats_[1] = pick(0, 2) == 0 ? pick_from(formats) : formats_[0];
    const auto special_rate = pick_from<double>({0, 0, 0.001, 0.3});
    const auto change_rate = pick_from<double>({0, 0.001, 0.5, 1});
    const int exponent = pick_from<int>({0, 0, 5, 62, -20, -140, 120, -600, 600, -1060, 1020});
    const auto noise = pick_from<double>({1e-15, 1e-7, 1e-2, 3});
    skipped_ = pick<std::size_t>(0, 7);
    for (std::size_t i = 0; i < (skipped_ + count_) * (complex_ ? 2 : 1); ++i) {
      const double value = chance(special_rate) ? special() : std::ldexp(uniform() * 4 - 2, exponent);
      append(0, value);
      append(1, chance(special_rate / 2) ? special()
                : chance(change_rate)    ? value * (1 + noise * (uniform() - 0.5))
                                         : value);
    }
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] Numbers side(std::size_t side) const {
    return Numbers{formats_[side], complex_, bytes_[side].data()}.from(skipped_);
  }

  Tolerance tolerance() {
    const bool forbid_nan = pick(0, 3) == 0;
    if (pick(0, 6) == 0) return {.bits = true, .forbid_nan = forbid_nan};
    Tolerance tolerance{.floor = pick_from<double>({0, 0, 1e-9, 1, 1e300, kInf}),
                        .rtol = pick_from<double>({0, 0, 1e-15, 1e-7, 0.01, 1.9}),
                        .forbid_nan = forbid_nan};
    if (pick(0, 2) == 0) tolerance.ulp = pick_from<std::uint64_t>({0, 1, 4, std::uint64_t{1} << 62});
    return tolerance;
  }

 private:
  static constexpr double kInf = std::numeric_limits<double>::infinity();
  static constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  static constexpr double kMax = std::numeric_limits<double>::max();

  template <class T>
  T pick(T least, T most) {
    return least + static_cast<T>(random_() % static_cast<std::uint64_t>(most - least + 1));
  }
  template <class T>
  T pick_from(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }
  double uniform() { return std::uniform_real_distribution<>()(random_); }
  bool chance(double rate) { return uniform() < rate; }

  double special() {
    constexpr std::array kSpecials{0.0,   -0.0,   kNan, -kNan, kInf,    -kInf,  kMax,
                                   -kMax, 5e-324, 1.0,  -1.0,  65504.0, 0x1p63, 0x1p53};
    return kSpecials[random_() % kSpecials.size()];
  }

  void append(std::size_t side, double value) {
    const NumberFormat& format = formats_[side];
    U128 word = 0;
    if (format.is_float()) {
      const U128 infinity = ((U128{1} << format.exponent_bits) - 1) << format.bits;
      word = std::isnan(value)   ? infinity + 1
             : std::isinf(value) ? infinity
                                 : std::min(steps_from_zero(value, format.grid()), infinity);
      if (std::signbit(value)) word |= U128{1} << format.sign_bit;
    } else {
      const auto size = static_cast<std::uint64_t>(std::abs(value) < 0x1p63 ? std::abs(value) : 0x1p63);
      word = value < 0 ? 0 - size : size;
    }
    const auto* first = reinterpret_cast<const std::byte*>(&word);
    bytes_[side].insert(bytes_[side].end(), first, first + format.size);
  }

  std::mt19937_64 random_;
  std::size_t count_;
  std::size_t skipped_ = 0;
  bool complex_ = false;
  std::array<NumberFormat, 2> formats_;
  std::array<std::vector<std::byte>, 2> bytes_;
};

}  // namespace assay
