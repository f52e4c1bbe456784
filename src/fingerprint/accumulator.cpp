#include "fingerprint/accumulator.hpp"

#include <algorithm>
#include <cmath>

namespace assay::fingerprint {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// Fewer values are sketched faster one by one than as a tile.
constexpr std::size_t kShortestVectorRun = 8;

Chain chain_of(u64 index, U128 words) {
  return chained(chained(chain_at(index), static_cast<u64>(words)), static_cast<u64>(words >> 64));
}

/// Only a NaN's payload and sign may be lost.
double narrow_float(const NumberFormat& format, const std::byte* bytes) {
  if (format != kF16 && format != kBF16) return static_cast<double>(decode_real(format, bytes));
  const std::uint32_t bits = load<std::uint16_t>(bytes);
  if (format == kBF16) return std::bit_cast<float>(bits << 16);
  const std::uint32_t steps = bits & 0x7fff;
  const double magnitude = steps >= 0x7c00 ? std::bit_cast<float>(steps << 13 | 0x7f800000)
                                           : std::bit_cast<float>(steps << 13) * 0x1p112;
  return bits == steps ? magnitude : -magnitude;
}

Extremes to_doubles(const NumberFormat& format, const std::byte* data, std::size_t count, double* doubles) {
  if (format == kF64 || format == kF32) return copy_to_doubles(data, format.size, count, doubles);
  if (format.size == 1) {
    const std::array<double, 256>& values = values_of_bytes(format);
    for (std::size_t i = 0; i < count; ++i) doubles[i] = values[static_cast<std::size_t>(data[i])];
  } else {
    for (std::size_t i = 0; i < count; ++i) doubles[i] = narrow_float(format, data + i * format.size);
  }
  return copy_to_doubles(reinterpret_cast<const std::byte*>(doubles), sizeof(double), count, doubles);
}

template <class Signed>
void extend(const std::byte* data, bool is_signed, std::size_t count, std::int64_t* words) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = load<Signed>(data + i * sizeof(Signed));
    words[i] =
        is_signed ? value : static_cast<std::int64_t>(static_cast<std::make_unsigned_t<Signed>>(value));
  }
}

/// False for an unusual format, and for unsigned values that do not fit.
bool to_words(const NumberFormat& format, const std::byte* data, std::size_t count, std::int64_t* words) {
  const bool is_signed = format.kind == NumberFormat::Kind::Signed;
  switch (format == integer_format(is_signed, format.size) ? format.size : 0) {
    case 1: extend<std::int8_t>(data, is_signed, count, words); return true;
    case 2: extend<std::int16_t>(data, is_signed, count, words); return true;
    case 4: extend<std::int32_t>(data, is_signed, count, words); return true;
    case 8: extend<std::int64_t>(data, is_signed, count, words); break;
    default: return false;
  }
  return is_signed || std::none_of(words, words + count, [](std::int64_t word) { return word < 0; });
}

}  // namespace

void Accumulator::add_numbers(const Decoder& decoder, std::size_t position, IndexRange range) {
  const Numbers& numbers = decoder.numbers();
  const NumberFormat& format = numbers.format;
  const std::size_t parts = numbers.complex ? 2 : 1;
  const auto add = !format.is_float()     ? &Accumulator::add_integers
                   : format.fits_double() ? &Accumulator::add_doubles
                                          : &Accumulator::add_long_doubles;
  for (std::size_t done = 0; done < range.count * parts;) {
    const u64 first = range.first * parts + done;
    const std::size_t count = std::min(range.count * parts - done, kBatch - first % kTile);
    const std::size_t at = position * parts + done;
    (this->*add)({decoder, format, numbers.data + at * format.size, at, {first, count}});
    done += count;
  }
}

bool Accumulator::mark(const Batch& batch, std::size_t i, double value) {
  SpecialValues& marks = sums_.totals.marks;
  const u64 index = batch.range.first + i;
  if (batch.is_gap(i)) {
    ++marks.fills;
    marks.places.add(index, ASSAY_MARK_FILL);
  } else if (std::isnan(value)) {
    ++marks.nans;
    marks.places.add(index, ASSAY_MARK_NAN);
    marks.bits.add(chain_of(index, significant_bits(batch.format, batch.data + i * batch.format.size)));
  } else if (std::isinf(value)) {
    ++marks.infinities;
    marks.places.add(index, value > 0 ? ASSAY_MARK_INFINITY : ASSAY_MARK_NEGATIVE_INFINITY);
  } else {
    if (value == 0 && std::signbit(value)) marks.bits.add(index, 1);
    return true;
  }
  return false;
}

void Accumulator::add_doubles(const Batch& batch) {
  const auto [first, count] = batch.range;
  alignas(64) std::array<double, kBatch> tiles;
  double* values = &tiles[first % kTile];
  Extremes extremes = to_doubles(batch.format, batch.data, count, values);
  if (extremes.has_nonfinite_or_negative_zero || batch.decoder.has_gaps()) {
    extremes = {kInfinity, -kInfinity};
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_value = mark(batch, i, values[i]);
      values[i] = is_value && values[i] != 0 ? values[i] : 0;
      if (is_value) extremes = {std::min(extremes.min, values[i]), std::max(extremes.max, values[i])};
    }
  }
  min_ = std::min(min_, extremes.min);
  max_ = std::max(max_, extremes.max);
  const double largest = std::max(-extremes.min, extremes.max);
  if (largest <= 0) return;
  sums_.totals.hash.add(hash_words(reinterpret_cast<const std::byte*>(values), count, first));
  sketch(tiles.data(), batch.range, largest);
}

void Accumulator::sketch(double* tiles, IndexRange range, double largest) {
  if (largest >= ceiling_) {
    flush();
    sums_.reach(level_of(largest));
    ceiling_ = std::ldexp(1.0, unit_of(sums_.totals.level + 1));
    scale_ = std::ldexp(1.0, -unit_of(sums_.totals.level));
    if (!std::isnormal(scale_)) scale_ = 0;
  }
  const std::size_t lead = range.first % kTile;
  if (sums_.listed > 0 || range.count < kShortestVectorRun || scale_ == 0) {
    for (std::size_t i = 0; i < range.count; ++i) {
      const double value = tiles[lead + i];
      sums_.add(range.first + i,
                scale_ > 0 ? value * scale_ : std::ldexp(value, -unit_of(sums_.totals.level)));
    }
    return;
  }
  const std::size_t count = divide_up(lead + range.count, kTile);
  std::fill(tiles, tiles + lead, 0);
  std::fill(tiles + lead + range.count, tiles + count * kTile, 0);
  if (!pending_) pending_ = std::make_unique<TileSums>();
  if (pending_->tiles + count > TileSums::kMaxTiles) flush();
  sketch_tiles(tiles, range.first / kTile, count, scale_, *pending_);
}

void Accumulator::flush() {
  if (!pending_ || pending_->tiles == 0) return;
  sums_.totals.squares.add(pending_->squares);
  for (std::size_t digit = 0; digit < ASSAY_DIGITS; ++digit) {
    for (std::size_t slot = 0; slot < kSums; ++slot)
      sums_.slots[slot].sums[digit] += static_cast<std::int64_t>(pending_->digits[digit][slot]);
  }
  *pending_ = {};
}

void Accumulator::add_long_doubles(const Batch& batch) {
  for (std::size_t i = 0; i < batch.range.count; ++i) {
    const u64 index = batch.range.first + i;
    const Quad value = decode_real(batch.format, batch.data + i * batch.format.size);
    const auto rounded = static_cast<double>(value);
    // Rounding takes finite values to 0 and to infinity too.
    const bool is_double = std::isnan(rounded) || rounded == value;
    if (!mark(batch, i, is_double ? rounded : 1)) continue;
    sums_.widen(value, value);
    if (value == 0) continue;
    // A word of 0 leaves the chain of index 0 as it starts, so two words alone could pass for a double's one.
    sums_.totals.hash.add(is_double ? chained(chain_at(index), std::bit_cast<u64>(rounded))
                                    : chained(chain_of(index, std::bit_cast<U128>(value)), 1));
    sums_.reach(level_of(value));
    sums_.add(index, times_power_of_two(value, -unit_of(sums_.totals.level)));
  }
}

void Accumulator::add_integers(const Batch& batch) {
  const auto [first, count] = batch.range;
  std::array<std::int64_t, kBatch> words;
  if (batch.decoder.has_gaps() || !to_words(batch.format, batch.data, count, words.data())) {
    for (std::size_t i = 0; i < count; ++i) {
      if (mark(batch, i, 1))
        add_integer(first + i, decode_integer(batch.format, batch.data + i * batch.format.size));
    }
    return;
  }
  std::int64_t min = INT64_MAX;
  std::int64_t max = INT64_MIN;
  for (std::size_t i = 0; i < count; ++i) {
    min = std::min(min, words[i]);
    max = std::max(max, words[i]);
  }
  min_ = std::min(min_, static_cast<double>(min));
  max_ = std::max(max_, static_cast<double>(max));
  sums_.totals.hash.add(hash_words(reinterpret_cast<const std::byte*>(words.data()), count, first));
}

void Accumulator::add_integer(u64 index, WideInteger value) {
  const auto magnitude = static_cast<double>(value.magnitude);
  min_ = std::min(min_, value.negative ? -magnitude : magnitude);
  max_ = std::max(max_, value.negative ? -magnitude : magnitude);
  const auto low = static_cast<u64>(value.magnitude);
  if (value.magnitude < (U128{1} << 63) + (value.negative ? 1 : 0))
    return sums_.totals.hash.add(index, value.negative ? -low : low);
  sums_.totals.hash.add(chained(chain_of(index, value.magnitude), value.negative ? 1 : 0));
}

Sums Accumulator::take() {
  flush();
  sums_.widen(min_, max_);
  return std::move(sums_);
}

}  // namespace assay::fingerprint
