// Seeds errors of known size, and counts how well fingerprints estimate them.
// Usage: fingerprint_trials [TRIALS]. It exits with 1 if an error of twice the limit passes, or if more than
// 0.1% of the estimates are off by more than 25%.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>

#include "core/derived_array.hpp"
#include "engine/fingerprint_verdict.hpp"
#include "fingerprint/builder.hpp"

namespace {

using namespace assay;

enum class Fault { Noise, OneCell, TwoSwapped, Shift, Periodic, SignFlip };
constexpr std::array kFaults{"noise",   "one cell",        "two swapped cells",
                             "a shift", "periodic errors", "a sign flip"};

struct Counts {
  std::uint64_t trials = 0;
  std::uint64_t within = 0;
  std::uint64_t in_interval = 0;
  std::uint64_t wrong_passes = 0;
  /// Errors of half the limit that fail.
  std::uint64_t wrong_failures = 0;
};

class Trial {
 public:
  explicit Trial(std::uint64_t seed) : random_(seed) {}

  template <class Real>
  void run(Fault fault, std::initializer_list<Counts*> tallies) {
    const std::vector<Real> reference = field<Real>();
    std::vector<Real> candidate = reference;
    while (candidate == reference) seed_fault(fault, candidate);
    long double error_squares = 0;
    long double squares = 0;
    for (std::size_t i = 0; i < reference.size(); ++i) {
      const long double value = reference[i];
      error_squares += (candidate[i] - value) * (candidate[i] - value);
      squares += value * value;
    }
    const auto error = static_cast<double>(std::sqrt(error_squares / squares));
    const std::array sides{fingerprint_of(reference), fingerprint_of(candidate)};
    const auto judged = [&](double limit) {
      ArrayReport entry{.verdict = Verdict::Same};
      judge_fingerprints(sides[0], sides[1], {{.rel_l2 = limit}}, entry);
      return entry;
    };
    const ArrayReport strict = judged(error / 2);
    const Estimate estimate = strict.estimate.value_or(Estimate());
    for (Counts* counts : tallies) {
      ++counts->trials;
      counts->within += std::abs(estimate.rel_l2 / error - 1) <= 0.25 ? 1U : 0U;
      counts->in_interval += estimate.low <= error && error <= estimate.high ? 1U : 0U;
      counts->wrong_passes += strict.verdict == Verdict::Same ? 1U : 0U;
      counts->wrong_failures += judged(2 * error).verdict == Verdict::Same ? 0U : 1U;
    }
  }

 private:
  double uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  /// Each decade is as likely as another.
  double between(double low, double high) { return low * std::pow(high / low, uniform()); }

  /// A wave with some roughness and a mean, of 300 to 100,000 values and of any size.
  template <class Real>
  std::vector<Real> field() {
    std::vector<Real> values(static_cast<std::size_t>(between(300, 100'000)));
    size_ = between(1e-15, 1e15);
    const double mean = 2 * uniform();
    const double roughness = between(1e-4, 1);
    const double wave = between(1e-3, 1);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] =
          static_cast<Real>(size_ * (mean + std::sin(wave * static_cast<double>(i)) + roughness * uniform()));
    return values;
  }

  template <class Real>
  void seed_fault(Fault fault, std::vector<Real>& values) {
    const std::size_t count = values.size();
    const double amount = size_ * between(sizeof(Real) == 4 ? 1e-7 : 3e-14, 1e-2);
    const auto add = [&](std::size_t i, double error) { values[i] = static_cast<Real>(values[i] + error); };
    // Half of the distances are powers of two, which a sketch without rotations would be blind to.
    const std::size_t distance = random_() % 2 == 0 ? std::size_t{2} << random_() % 8 : 2 + random_() % 290;
    const std::size_t cell = random_() % (count - distance);
    switch (fault) {
      case Fault::Noise:
        for (std::size_t i = 0; i < count; ++i) add(i, amount * (2 * uniform() - 1));
        return;
      case Fault::OneCell: return add(cell, amount * std::sqrt(static_cast<double>(count)));
      case Fault::TwoSwapped: return std::swap(values[cell], values[cell + distance]);
      case Fault::Shift:
        std::rotate(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(distance - random_() % 2),
                    values.end());
        return;
      case Fault::Periodic:
        for (std::size_t i = cell % distance; i < count; i += distance)
          add(i, amount * std::sqrt(static_cast<double>(distance)));
        return;
      case Fault::SignFlip:
        for (std::size_t i = cell, end = random_() % 2 == 0 ? cell + 1 : count; i < end; ++i)
          values[i] = -values[i];
    }
  }

  template <class Real>
  static fingerprint::Fingerprint fingerprint_of(const std::vector<Real>& values) {
    ThreadPool workers(1);
    const DataType type = number_type(sizeof(Real) == 4 ? kF32 : kF64);
    return fingerprint::fingerprint_of(*dense_array(type, {values.size()}, values.data()),
                                       {workers, 1 << 24});
  }

  std::mt19937_64 random_;
  double size_ = 1;
};

void print(const char* title, const Counts& counts) {
  const auto percent = [&](std::uint64_t count) {
    return 100 * static_cast<double>(count) / static_cast<double>(counts.trials);
  };
  std::cout << fmt::format("{:18}{:8}{:11.3f}%{:15.3f}%{:19}{:17}\n", title, counts.trials,
                           percent(counts.within), percent(counts.in_interval), counts.wrong_passes,
                           counts.wrong_failures);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::uint64_t trials = argc > 1 ? std::stoull(argv[1]) : 10'000;
  std::array<Counts, kFaults.size()> by_fault;
  Counts all;
  for (std::uint64_t seed = 0; seed < trials; ++seed) {
    const std::size_t fault = seed / 2 % kFaults.size();
    Trial trial(seed);
    const auto run = seed % 2 == 0 ? &Trial::run<float> : &Trial::run<double>;
    (trial.*run)(static_cast<Fault>(fault), {&by_fault.at(fault), &all});
  }
  std::cout
      << "f32 and f64         trials  within 25%  in the interval  2x the limit passes  half of it fails\n";
  for (std::size_t i = 0; i < kFaults.size(); ++i) print(kFaults.at(i), by_fault.at(i));
  print("all", all);
  const bool met = all.wrong_passes == 0 && 1000 * all.within >= 999 * all.trials;
  std::cout << "wanted 99.9% within 25%, and no pass at twice the limit" << (met ? "\n" : "  MISSED\n");
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
