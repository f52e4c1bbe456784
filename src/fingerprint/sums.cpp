#include "fingerprint/sums.hpp"

#include <algorithm>
#include <cmath>

namespace assay::fingerprint {
namespace {

Quad magnitude_of(Quad value) { return value < 0 ? -value : value; }

/// The e with 2^(e - 1) <= |value| < 2^e, for a finite value that is not 0.
int exponent_of(Quad value) {
  const auto biased = static_cast<int>(std::bit_cast<U128>(magnitude_of(value)) >> kF128.bits);
  return biased > 0 ? biased - kF128.bias + 1 : exponent_of(value * 0x1p200) - 200;
}

Scaled scaled(Quad value, int exponent = 0) {
  if (value == 0) return {};
  const int own = exponent_of(value);
  int carry = 0;
  const double fraction = std::frexp(static_cast<double>(times_power_of_two(value, -own)), &carry);
  return {fraction, exponent + own + carry};
}

/// Towards 0, since rounding up could take a value to the next level.
double cut_to_double(Quad value) {
  constexpr int kSpareBits = kF128.bits - kF64.bits;
  return static_cast<double>(std::bit_cast<Quad>(std::bit_cast<U128>(value) >> kSpareBits << kSpareBits));
}

double cut_to_double(double value) { return value; }

template <std::size_t kCount>
void drop(Digits<kCount>& digits, std::size_t count) {
  for (std::size_t i = kCount; i-- > 0;) digits.sums[i] = i >= count ? digits.sums[i - count] : 0;
}

/// In units of the highest digit.
template <std::size_t kCount>
Quad value_of(const Digits<kCount>& digits) {
  Quad value = 0;
  for (std::size_t i = kCount; i-- > 0;)
    value = static_cast<Quad>(digits.sums[i]) + value * (1 / ASSAY_DIGIT_BASE);
  return value;
}

}  // namespace

int level_of(Quad magnitude) {
  const int place = exponent_of(magnitude) - 1 - unit_of(0);
  return (place >= 0 ? place : place - (ASSAY_DIGIT_BITS - 1)) / ASSAY_DIGIT_BITS;
}

void Sums::reach(int level) {
  if (slots.empty()) {
    slots.resize(listed > 0 ? listed : kSums);
    totals.level = level;
  }
  if (level <= totals.level) return;
  const auto rise = static_cast<std::size_t>(level - totals.level);
  for (auto& slot : slots) drop(slot, rise);
  drop(totals.squares, 2 * rise);
  totals.level = level;
}

template <class Real>
void Sums::add(u64 index, Real value) {
  const double cut = cut_to_double(value);
  totals.squares.add(Digits<ASSAY_SQUARE_DIGITS>::of(cut * cut * (1 / ASSAY_DIGIT_BASE)));
  const auto digits = Digits<ASSAY_DIGITS>::of(value);
  if (listed > 0) return slots.at(index).add(digits);
  const u64 tile = index / kTile;
  const u64 rotations = rotations_of_tile(tile);
  for (u64 row = 0; row < kRows; ++row) {
    const u64 place = (index - rotation_in_row(rotations, row)) % kTile;
    slots[row * kTile + place].add(digits, 1 - 2 * static_cast<int>(signs_of_tile(tile, row) >> place & 1));
  }
}

template void Sums::add(u64 index, double value);
template void Sums::add(u64 index, Quad value);

void Sums::widen(Quad min, Quad max) {
  totals.min = std::min(totals.min, min);
  totals.max = std::max(totals.max, max);
}

void Sums::merge(Sums other) {
  totals.hash.add(other.totals.hash);
  totals.marks.add(other.totals.marks);
  widen(other.totals.min, other.totals.max);
  if (other.slots.empty()) return;
  if (slots.empty()) {
    totals.level = other.totals.level;
    totals.squares = other.totals.squares;
    slots = std::move(other.slots);
    return;
  }
  reach(other.totals.level);
  other.reach(totals.level);
  totals.squares.add(other.totals.squares.sums);
  for (std::size_t i = 0; i < slots.size(); ++i) slots[i].add(other.slots.at(i).sums);
}

void Sums::fill_in(Part& part) const {
  part.hash = totals.hash;
  part.marks = totals.marks;
  if (totals.min <= totals.max) {
    part.min = scaled(totals.min);
    part.max = scaled(totals.max);
  }
  if (slots.empty()) return;
  const int unit = unit_of(totals.level);
  part.norm = scaled(std::sqrt(static_cast<double>(value_of(totals.squares) * ASSAY_DIGIT_BASE)), unit);
  part.is_listed = listed > 0;
  std::vector<Quad> values(slots.size());
  Quad largest = 0;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    values[i] = value_of(slots[i]);
    largest = std::max(largest, magnitude_of(values[i]));
  }
  const int shift = kStoredBits - (largest > 0 ? exponent_of(largest) : 0);
  const Quad factor = times_power_of_two(1, shift);
  part.unit = unit - shift;
  for (const Quad value : values)
    part.sums.push_back(static_cast<std::int64_t>(value * factor + (value < 0 ? -0.5 : 0.5)));
}

}  // namespace assay::fingerprint
