#include "findings/probes.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "compare/widen.hpp"

namespace assay::findings {
namespace {

using Order = std::vector<std::size_t>;

/// The other orders of the axes that turn one shape into the other. Past four axes, only the reversed one.
std::vector<Order> orders_between(const Shape& from, const Shape& to) {
  std::vector<Order> orders;
  Order order(from.size());
  std::iota(order.begin(), order.end(), 0);
  const auto add_if_it_fits = [&] {
    Order long_axes;
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
      if (from[order[axis]] != to[axis]) return;
      if (to[axis] > 1) long_axes.push_back(order[axis]);
    }
    if (from != to || !std::is_sorted(long_axes.begin(), long_axes.end())) orders.push_back(order);
  };
  if (from.size() > 4) {
    std::reverse(order.begin(), order.end());
    add_if_it_fits();
  }
  while (from.size() <= 4 && std::next_permutation(order.begin(), order.end())) add_if_it_fits();
  std::reverse(orders.begin(), orders.end());
  return orders;
}

}  // namespace

std::vector<Number> Probe::read(const Box& box) {
  const std::size_t count = element_count(box.extent);
  reader_.expect(box);
  decoder_.decode(type_, reader_.read(box), type_.size, count, /*keep_nan=*/false);
  const Numbers& numbers = decoder_.numbers();
  std::vector<double> parts(numbers.complex ? 2 * count : count);
  simd::widen(numbers.format, numbers.data, 1, parts.size(), parts.data());
  std::vector<Number> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = decoder_.is_gap(i) ? std::numeric_limits<double>::quiet_NaN()
                : numbers.complex  ? Number(parts[2 * i], parts[2 * i + 1])
                                   : parts[i];
  }
  return values;
}

bool are_within(Number first, Number second, double allowed) {
  return first == second || size_of(first - second) <= allowed || (!is_finite(first) && !is_finite(second));
}

std::optional<Order> find_axes(const std::vector<ProbedCell>& cells, Probe& reference, const Shape& from,
                               const Shape& to) {
  std::optional<Order> best;
  std::size_t most = 0;
  for (const Order& order : orders_between(from, to)) {
    std::size_t hits = 0;
    // A probe may decode a chunk, so a wrong order is given up early.
    for (std::size_t i = 0; i < cells.size() && i < 2 * hits + 2; ++i) {
      Shape source(order.size());
      for (std::size_t axis = 0; axis < order.size(); ++axis) source[order[axis]] = cells[i].index[axis];
      hits += are_within(reference(source), cells[i].value, cells[i].allowed) ? 1U : 0U;
    }
    if (hits > most && is_most(hits, cells.size())) std::tie(best, most) = std::pair(order, hits);
  }
  return best;
}

Reordering find_reordering(const std::vector<ProbedCell>& cells, Probe& reference, const Shape& shape) {
  constexpr std::size_t kFewestValues = 6;
  std::vector<Number> values;
  for (const ProbedCell& cell : cells) {
    if (std::find(values.begin(), values.end(), cell.value) == values.end()) values.push_back(cell.value);
  }
  if (values.size() < kFewestValues) return {};
  const auto holds = [&](const auto& source_of) {
    return std::all_of(cells.begin(), cells.end(), [&](const ProbedCell& cell) {
      return are_within(reference(source_of(cell.index)), cell.value, 0);
    });
  };
  const Shape backwards = reversed(shape);
  if (holds([&](const Shape& index) {
        return reversed(coordinates_of(flat_index(index, shape), backwards));
      }) ||
      holds(
          [&](const Shape& index) { return coordinates_of(flat_index(reversed(index), backwards), shape); }))
    return {.kind = Reordering::Kind::ColumnMajor};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto mirrored = [&](Shape index) {
      index[axis] = shape[axis] - 1 - index[axis];
      return index;
    };
    if (holds(mirrored)) return {Reordering::Kind::Mirrored, axis};
  }
  return {};
}

}  // namespace assay::findings
