#include "findings/relations.hpp"

#include <algorithm>
#include <cfloat>
#include <optional>

namespace assay::findings {
namespace {

using Cells = std::vector<Sample::Cell>;

constexpr std::size_t kMaxGuesses = 3;
/// A line must leave at most this share of the error, and of the values' own variation.
constexpr double kLeftByLine = 0.01;
/// So many different values on one line are no chance.
constexpr std::size_t kManyValues = 8;

/// Without the checks for infinities, which make the operator slow.
Number times(Number first, Number second) {
  return {first.real() * second.real() - first.imag() * second.imag(),
          first.real() * second.imag() + first.imag() * second.real()};
}

Number over(Number first, Number second) {
  return second.imag() == 0 ? first / second.real() : first / second;
}

double residual(const Relation& relation, Number reference, Number candidate) {
  if (relation.is_conjugate) return size_of(candidate - std::conj(reference));
  return size_of(candidate - (times(relation.factor, reference) + relation.offset));
}

double error_of(const Sample::Cell& cell) { return size_of(cell.candidate - cell.reference); }

bool is_coarse(Number value, int digits) {
  const std::uint64_t bits =
      std::bit_cast<std::uint64_t>(value.real()) | std::bit_cast<std::uint64_t>(value.imag());
  return bits << (11 + digits) == 0;
}

template <class Of>
auto each(const Cells& cells, Of of) {
  std::vector<decltype(of(cells[0]))> values(cells.size());
  std::transform(cells.begin(), cells.end(), values.begin(), of);
  return values;
}

template <class Test>
Cells those(const Cells& cells, Test test) {
  Cells chosen;
  std::copy_if(cells.begin(), cells.end(), std::back_inserter(chosen), test);
  return chosen;
}

/// On the side that has fewer, counted up to `kManyValues`.
std::size_t distinct_values(const Cells& cells) {
  const auto count = [&](Number Sample::Cell::*side) {
    std::vector<Number> seen;
    for (std::size_t i = 0; i < cells.size() && seen.size() < kManyValues; ++i) {
      if (std::find(seen.begin(), seen.end(), cells[i].*side) == seen.end()) seen.push_back(cells[i].*side);
    }
    return seen.size();
  };
  return std::min(count(&Sample::Cell::reference), count(&Sample::Cell::candidate));
}

/// A relation, how many cells it fits, and how closely.
struct RelationTrial {
  Relation relation;
  std::size_t fitted = 0;
  double noise = 0;
  /// Whether its noise is no more than rounding, so that no other line can be much closer.
  bool is_closest = false;
};

enum class Form { Factor, Offset, Both };

/// The line of this form through one cell, or two.
Relation line_through(Form form, const Sample::Cell& cell, const Sample::Cell& other) {
  if (form == Form::Factor) return {.factor = over(cell.candidate, cell.reference)};
  if (form == Form::Offset) return {.offset = cell.candidate - cell.reference};
  const Number factor = over(cell.candidate - other.candidate, cell.reference - other.reference);
  return {.factor = factor, .offset = cell.candidate - times(factor, cell.reference)};
}

double noise_of(const Relation& line, const Cells& cells) {
  return quantile(
      each(cells, [&](const auto& cell) { return residual(line, cell.reference, cell.candidate); }), 0.75);
}

/// Medians make it as exact as the cells allow, whatever the outliers.
Relation refined(Form form, Relation line, const Cells& cells) {
  std::vector<Number> factors;
  for (std::size_t i = 0; form != Form::Offset && i < cells.size(); ++i) {
    const Number factor = line_through(form, cells[i], cells[(i + cells.size() / 2) % cells.size()]).factor;
    if (is_finite(factor)) factors.push_back(factor);
  }
  if (!factors.empty()) line.factor = median(factors);
  if (form != Form::Factor)
    line.offset =
        median(each(cells, [&](auto& cell) { return cell.candidate - times(line.factor, cell.reference); }));
  return line;
}

/// Gives a parameter the fewest digits with which the line misses by no more than `allowed`.
void shorten(Relation& line, Number Relation::*parameter, double weight, double allowed) {
  const Number exact = line.*parameter;
  if (exact == 0.0) return;
  const int magnitude = static_cast<int>(std::floor(std::log10(size_of(exact))));
  for (int places = -magnitude; places < 15 - magnitude && std::abs(places) < 300; ++places) {
    const double unit = std::pow(10.0, std::abs(places));
    const auto round = [&](double part) {
      return (places < 0 ? std::round(part / unit) * unit : std::round(part * unit) / unit) + 0.0;
    };
    const Number shorter{round(exact.real()), round(exact.imag())};
    if (size_of(shorter - exact) * weight > allowed) continue;
    line.*parameter = shorter;
    return;
  }
}

std::optional<RelationTrial> fit_line(Form form, const Cells& cells, double epsilon) {
  constexpr std::size_t kTries = 8;
  const auto is_near = [](const Relation& line) {
    return [&line](const Sample::Cell& cell) {
      return residual(line, cell.reference, cell.candidate) <= kLeftByLine * error_of(cell);
    };
  };
  Relation line;
  std::size_t most = 0;
  for (std::size_t i = 0; i < kTries && most < cells.size(); ++i) {
    const std::size_t at = i * cells.size() / kTries;
    const Relation tried = line_through(form, cells[at], cells[(at + 1 + cells.size() / 5) % cells.size()]);
    const auto count = static_cast<std::size_t>(std::count_if(cells.begin(), cells.end(), is_near(tried)));
    if (count > most) std::tie(line, most) = std::pair(tried, count);
  }
  // Among many cells, a few always lie near some line.
  if (most < 3 || most < cells.size() / 4) return std::nullopt;
  const Cells near = those(cells, is_near(line));
  line = refined(form, line, near);

  const auto references = each(near, [](const auto& cell) { return cell.reference; });
  const double magnitude =
      quantile(each(near, [](const auto& cell) { return size_of(cell.reference); }), 0.75);
  const double gain = size_of(line.factor);
  const double rounding = epsilon * (gain * magnitude + size_of(line.offset));
  const double noise = std::max(noise_of(line, near), rounding);
  // Noise lets cells near a line by chance, so a line for only some of them must be all but exact.
  const bool is_exact = noise <= 1e-4 * quantile(each(near, error_of), 0.5) || noise <= 4 * rounding;
  const std::size_t fewest = form == Form::Both ? 4 : form == Form::Factor ? 2 : 3;
  const std::size_t needed = most == cells.size() && is_exact ? fewest : kManyValues;
  if (distinct_values(near) < needed || noise > kLeftByLine * gain * spread_of(references) ||
      (!is_exact && most < cells.size() * 3 / 4))
    return std::nullopt;

  if (form != Form::Offset) shorten(line, &Relation::factor, magnitude, noise);
  if (form == Form::Both) line = refined(Form::Offset, line, near);
  if (form != Form::Factor) shorten(line, &Relation::offset, 1, noise);
  if (form == Form::Both && (line.factor == 1.0 || line.offset == 0.0)) return std::nullopt;
  const double by_magnitude = quantile(each(near,
                                            [&](const auto& cell) {
                                              return residual(line, cell.reference, cell.candidate) /
                                                     std::max(size_of(cell.reference), DBL_MIN);
                                            }),
                                       0.5);
  line.slack = {8 * noise,
                4 * epsilon * gain + 8 * std::min(by_magnitude, noise / std::max(magnitude, DBL_MIN))};
  return RelationTrial{line, most, noise, noise <= 4 * rounding};
}

/// A single value lies on any line, so its factor is taken only if that has few digits.
std::optional<RelationTrial> fit_one_value(const Cells& cells, double epsilon) {
  constexpr std::size_t kFewestCells = 8;
  const Sample::Cell& cell = cells[0];
  const double rounding = 4 * epsilon * size_of(cell.candidate);
  Relation line{.factor = over(cell.candidate, cell.reference), .slack = {rounding, 0}};
  if (cells.size() < kFewestCells || !is_finite(line.factor) || line.factor == 0.0 || is_narrow(epsilon))
    return std::nullopt;
  const double unit = std::pow(10.0, 3 - std::floor(std::log10(size_of(line.factor))));
  line.factor = std::round(line.factor.real() * unit) / unit;
  const auto fits = [&](const Sample::Cell& one) { return holds(line, one.reference, one.candidate); };
  if (!is_finite(line.factor) || !std::all_of(cells.begin(), cells.end(), fits)) return std::nullopt;
  return RelationTrial{line, cells.size(), rounding};
}

/// On the imaginary axis a conjugate is a flipped sign, so most of the values must lie off it.
std::optional<RelationTrial> fit_conjugate(const Cells& cells, double epsilon) {
  const Relation conjugate{.is_conjugate = true, .slack = {0, std::sqrt(epsilon) / 8}};
  const auto fitted =
      static_cast<std::size_t>(std::count_if(cells.begin(), cells.end(), [&](const Sample::Cell& cell) {
        return cell.reference.imag() != 0 && cell.reference.real() != 0 &&
               holds(conjugate, cell.reference, cell.candidate) &&
               residual(conjugate, cell.reference, cell.candidate) <= kLeftByLine * error_of(cell);
      }));
  return 2 * fitted > cells.size() ? std::optional(RelationTrial{conjugate, fitted}) : std::nullopt;
}

std::optional<RelationTrial> best_line(const Cells& cells, double epsilon) {
  if (std::optional<RelationTrial> conjugate = fit_conjugate(cells, epsilon)) return conjugate;
  if (distinct_values(cells) == 1) return fit_one_value(cells, epsilon);
  std::optional<RelationTrial> factor = fit_line(Form::Factor, cells, epsilon);
  std::optional<RelationTrial> offset = fit_line(Form::Offset, cells, epsilon);
  const auto beats = [](const RelationTrial& first, const RelationTrial& second, double by) {
    return first.fitted * 9 > second.fitted * 10 ||
           (first.fitted * 10 >= second.fitted * 9 && first.noise * by < second.noise);
  };
  // Where the values hardly vary, a factor and an offset are the same thing.
  if (factor && offset && !beats(*factor, *offset, 3) && !beats(*offset, *factor, 3) &&
      factor->fitted + offset->fitted > cells.size())
    return std::nullopt;
  const std::optional<RelationTrial> simple =
      factor && !(offset && beats(*offset, *factor, 3)) ? factor : offset;
  if (simple && simple->fitted == cells.size() && simple->is_closest) return simple;
  const std::optional<RelationTrial> both = fit_line(Form::Both, cells, epsilon);
  return both && (!simple || beats(*both, *simple, 10)) ? both : simple;
}

/// Whether one side holds the other's values, rounded to `grid`.
std::optional<RelationTrial> fit_rounding(const Cells& cells, FloatGrid grid, bool of_reference,
                                          double of_scale) {
  const double epsilon = std::ldexp(1.0, 1 - grid.digits);
  const Relation relation{.digits = grid.digits,
                          .reference_is_rounded = of_reference,
                          .is_computed = of_scale > 0,
                          .slack = {epsilon * (std::ldexp(1.0, grid.min_exponent) + of_scale), epsilon}};
  const Cells near =
      those(cells, [&](auto& cell) { return holds(relation, cell.reference, cell.candidate); });
  if (near.empty() || near.size() < cells.size() / 4) return std::nullopt;
  // Whole numbers are coarse on both sides, and a round number that the other side just misses is no sign of
  // a narrow type either.
  const Cells finer = those(near, [&](auto& cell) {
    return !is_coarse(of_reference ? cell.candidate : cell.reference, grid.digits + 3);
  });
  if (2 * finer.size() < near.size()) return std::nullopt;
  const Number first = of_reference ? near[0].reference : near[0].candidate;
  const double typical = quantile(
      each(near, [](auto& cell) { return error_of(cell) / std::max(size_of(cell.reference), DBL_MIN); }),
      0.5);
  if (typical < epsilon / 256 || (distinct_values(near) < kManyValues && is_coarse(first, 16)))
    return std::nullopt;
  return RelationTrial{relation, near.size()};
}

std::optional<RelationTrial> best_rounding(const Cells& cells, const Pair<const DataType*>& types,
                                           double scale) {
  const auto digits = [&](std::size_t side) {
    return types[side]->number.is_float() ? types[side]->number.grid().digits : 0;
  };
  std::optional<RelationTrial> best;
  const auto consider = [&](const std::optional<RelationTrial>& trial) {
    if (trial && (!best || trial->fitted * 9 > best->fitted * 10)) best = trial;
  };
  for (const std::size_t side : {1U, 0U}) {
    for (const FloatGrid grid : {kBF16.grid(), kF16.grid(), kF32.grid()}) {
      if (digits(1 - side) < grid.digits + 8 || digits(side) < grid.digits) continue;
      consider(fit_rounding(cells, grid, side == 0, 0));
      // A whole computation in f32 strays further than one rounding.
      if (grid == kF32.grid() && digits(side) > grid.digits)
        consider(fit_rounding(cells, grid, side == 0, kRoundingUlps * scale));
    }
  }
  return best;
}

bool contradicts(const Relation& relation, const Sample::Cell& pass, const Tolerance& tolerance) {
  if (relation.digits > 0)
    return !is_coarse(relation.reference_is_rounded ? pass.reference : pass.candidate, relation.digits);
  return !holds(relation, pass.reference, pass.candidate) &&
         residual(relation, pass.reference, pass.candidate) > 2 * tolerance.bound_at(size_of(pass.reference));
}

}  // namespace

bool holds(const Relation& relation, Number reference, Number candidate) {
  if (relation.digits > 0 &&
      !is_coarse(relation.reference_is_rounded ? reference : candidate, relation.digits))
    return false;
  return residual(relation, reference, candidate) <=
         relation.slack.floor + relation.slack.slope * size_of(reference);
}

std::vector<RelationGuess> guess_relations(const Sample& sample, const FailedArray& failed,
                                           const Pair<const DataType*>& types) {
  const double epsilon = std::max(epsilon_of(types), DBL_EPSILON);
  Cells cells =
      those(sample.mismatches, [](auto& cell) { return is_finite(cell.candidate - cell.reference); });
  std::vector<RelationGuess> guesses;
  while (guesses.size() < kMaxGuesses && !cells.empty()) {
    std::optional<RelationTrial> trial = best_rounding(cells, types, failed.scale);
    if (!trial || trial->fitted * 10 < cells.size() * 9) {
      const Cells clear = those(cells, [&](const Sample::Cell& cell) {
        return error_of(cell) > kRoundingUlps * epsilon * size_of(cell.reference) && cell.candidate != 0.0;
      });
      const std::optional<RelationTrial> line = clear.empty() ? std::nullopt : best_line(clear, epsilon);
      if (line && (!trial || line->fitted > trial->fitted)) trial = line;
    }
    if (!trial) break;
    Relation& relation = trial->relation;
    const std::size_t fitted =
        std::erase_if(cells, [&](auto& cell) { return holds(relation, cell.reference, cell.candidate); });
    if (fitted == 0) break;
    relation.is_universal = std::none_of(sample.passes.begin(), sample.passes.end(), [&](auto& pass) {
      return contradicts(relation, pass, failed.tolerance);
    });
    guesses.push_back(
        {relation, static_cast<double>(fitted) / static_cast<double>(sample.mismatches.size())});
  }
  // The sample may have missed the few values that stray.
  if (guesses.size() == 1 && guesses[0].relation.digits == kF32.grid().digits &&
      !guesses[0].relation.is_computed && epsilon < FLT_EPSILON) {
    Relation computed = guesses[0].relation;
    computed.is_computed = true;
    computed.is_universal = false;
    computed.slack.floor = kRoundingUlps * computed.slack.slope * failed.scale;
    guesses.push_back({computed, 0});
  }
  return guesses;
}

}  // namespace assay::findings
