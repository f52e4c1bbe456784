#include "compare/decoder.hpp"

#include <algorithm>
#include <cmath>

#include "compare/words.hpp"

namespace assay {
namespace {

/// Calls `work(Word())` with the unsigned type of this size. False if there is none.
template <class Work>
bool with_word(std::size_t size, Work work) {
  switch (size) {
    case 1: work(std::uint8_t{}); return true;
    case 2: work(std::uint16_t{}); return true;
    case 4: work(std::uint32_t{}); return true;
    case 8: work(std::uint64_t{}); return true;
    default: return false;
  }
}

template <class Stored, class Real>
void scale_each(const std::byte* from, std::size_t count, const Packing& packing, Real* to) {
  const auto scale = static_cast<Real>(packing.scale);
  const auto offset = static_cast<Real>(packing.offset);
  for (std::size_t i = 0; i < count; ++i)
    to[i] = static_cast<Real>(load<Stored>(from + i * sizeof(Stored))) * scale + offset;
}

template <class Real>
void unpack_as(const std::byte* from, std::size_t count, const Packing& packing, std::byte* bytes) {
  auto* to = reinterpret_cast<Real*>(bytes);
  if (packing.stored == kF32) return scale_each<float>(from, count, packing, to);
  if (packing.stored == kF64) return scale_each<double>(from, count, packing, to);
  with_word(packing.stored.size, [&]<class Word>(Word) {
    if (packing.stored.kind == NumberFormat::Kind::Unsigned)
      return scale_each<Word>(from, count, packing, to);
    scale_each<std::make_signed_t<Word>>(from, count, packing, to);
  });
}

/// Unset for a complex number.
std::optional<Quad> value_at(const Numbers& numbers, std::size_t i) {
  return numbers.complex ? std::nullopt : std::optional(decode_real(numbers.format, numbers.from(i).data));
}

bool is_nan(std::optional<Quad> value) { return value && std::isnan(static_cast<double>(*value)); }

}  // namespace

void Decoder::decode(const DataType& type, const std::byte* data, std::size_t stride, std::size_t count,
                     bool keep_nan) {
  const Coding& coding = type.coding;
  type_ = &type;
  count_ = count;
  has_gaps_ = false;
  numbers_ = {coding.packing ? coding.packing->stored : type.number, type.kind == DataType::Kind::Complex,
              data, coding.ulp_grid};
  const std::size_t part = numbers_.format.size;
  const std::size_t size = numbers_.element_bytes();
  const bool is_dense = stride == size && type.real_offset == 0;
  if (!is_dense || type.big_endian || reinterpret_cast<std::uintptr_t>(data) % part != 0) {
    std::byte* dense = dense_.reserve(count * size);
    if (is_dense && type.big_endian && std::has_single_bit(part)) {
      simd::reverse_words(data, count * size, part, dense);
    } else {
      copy_numbers(count, part, type.big_endian, data + type.real_offset, stride, dense, size);
      if (numbers_.complex)
        copy_numbers(count, part, type.big_endian, data + type.imaginary_offset, stride, dense + part, size);
    }
    numbers_.data = dense;
  }
  if (coding.marks_holes) find_holes(data, stride);
  if (!coding.fills.empty() || coding.default_fill || coding.nan_is_fill)
    with_word(size, [&]<class Word>(Word) { find_fills<Word>(keep_nan); });
  if (coding.packing) unpack();
}

template <class Word>
void Decoder::find_fills(bool keep_nan) {
  const Coding& coding = type_->coding;
  const auto* words = reinterpret_cast<const Word*>(numbers_.data);
  const auto mark = [&](std::uint8_t state, auto is_fill) {
    std::uint8_t* __restrict const marks = states();
    for (std::size_t i = 0, count = count_; i < count; ++i) marks[i] = is_fill(words[i]) ? state : marks[i];
  };
  const auto mark_bits = [&](std::uint64_t bits, std::uint8_t state) {
    if (simd::has_word(numbers_.data, count_, sizeof(Word), bits))
      mark(state, [fill = static_cast<Word>(bits)](Word word) { return word == fill; });
  };
  if (coding.default_fill) mark_bits(*coding.default_fill, kGap | kCouldBeData);
  for (const std::uint64_t bits : coding.fills) mark_bits(bits, kGap);
  if constexpr (sizeof(Word) >= sizeof(float)) {
    using Real = std::conditional_t<sizeof(Word) == sizeof(float), float, double>;
    if (coding.nan_is_fill && !keep_nan && simd::has_nan(numbers_.data, count_, sizeof(Word)))
      mark(kGap, [](Word word) { return std::isnan(std::bit_cast<Real>(word)); });
  }
}

void Decoder::find_holes(const std::byte* data, std::size_t stride) {
  const std::byte* flags = data + type_->size - 1;
  for (std::size_t i = 0; i < count_; ++i) {
    if (flags[i * stride] != std::byte{0}) states()[i] = kGap;
  }
}

void Decoder::unpack() {
  std::byte* values = unpacked_.reserve(count_ * type_->number.size);
  const auto as_real = type_->number == kF32 ? unpack_as<float> : unpack_as<double>;
  as_real(numbers_.data, count_, type_->coding.packing.value(), values);
  numbers_ = {type_->number, false, values, type_->coding.ulp_grid};
}

std::uint8_t* Decoder::states() {
  if (!has_gaps_) std::memset(states_.reserve(count_), 0, count_);
  has_gaps_ = true;
  return reinterpret_cast<std::uint8_t*>(states_.data());
}

void Decoder::zero(const std::uint8_t* where) {
  const std::size_t size = numbers_.element_bytes();
  const std::size_t count = count_;
  const std::byte* from = numbers_.data;
  std::byte* to = (from == dense_.data() ? unpacked_ : dense_).reserve(count * size);
  const bool by_word = with_word(size, [=]<class Word>(Word) {
    Word* __restrict const words = reinterpret_cast<Word*>(to);
    for (std::size_t i = 0; i < count; ++i)
      words[i] = static_cast<Word>(load<Word>(from + i * sizeof(Word)) & (where[i] == 0 ? ~Word{0} : 0));
  });
  for (std::size_t i = 0; !by_word && i < count * size; ++i)
    to[i] = where[i / size] == 0 ? from[i] : std::byte{0};
  numbers_.data = to;
}

bool Decoder::is_blank() const {
  const NumberFormat& format = numbers_.format;
  const std::size_t parts = numbers_.complex ? 2 : 1;
  const auto has_no_part = [&](auto is_finite) {
    for (std::size_t cell = 0; cell < count_; ++cell) {
      for (std::size_t part = 0; part < parts && !is_gap(cell); ++part) {
        if (is_finite(numbers_.data + (cell * parts + part) * format.size)) return false;
      }
    }
    return true;
  };
  if (format == kF64) return has_no_part([](const std::byte* at) { return std::isfinite(load<double>(at)); });
  if (format == kF32) return has_no_part([](const std::byte* at) { return std::isfinite(load<float>(at)); });
  // Times 0, since a finite value may be too large for a double.
  return has_no_part([&](const std::byte* at) {
    return !format.is_float() || std::isfinite(static_cast<double>(decode_real(format, at) * 0));
  });
}

std::uint64_t Decoder::count_finite() const {
  const NumberFormat& format = numbers_.format;
  const auto is_finite = [&](const std::byte* at) {
    if (format == kF64) return std::isfinite(load<double>(at));
    if (format == kF32) return std::isfinite(load<float>(at));
    return std::isfinite(static_cast<double>(decode_real(format, at) * 0));
  };
  std::uint64_t count = 0;
  for (std::size_t cell = 0; cell < count_; ++cell) {
    const std::byte* at = numbers_.data + cell * numbers_.element_bytes();
    if (!is_gap(cell) && is_finite(at) && (!numbers_.complex || is_finite(at + format.size))) ++count;
  }
  return count;
}

Summary Decoder::close_gaps(Decoder& reference, Decoder& candidate, std::uint64_t* flags) {
  Summary summary;
  if (!reference.has_gaps() && !candidate.has_gaps()) return summary;
  std::uint8_t* either = reference.states();
  const std::uint8_t* other = candidate.states();
  const bool alike = std::memcmp(either, other, reference.count_) == 0;
  for (std::size_t i = 0; !alike && i < reference.count_; ++i) {
    if ((either[i] == 0) == (other[i] == 0)) continue;
    const Coding& coding = (either[i] != 0 ? reference : candidate).type_->coding;
    either[i] |= other[i];
    // A NaN is no data either, and a default fill is data if the other side says that it is.
    if (coding.nan_is_fill || (either[i] & kCouldBeData) != 0) {
      const std::optional<Quad> first = value_at(reference.numbers_, i);
      const std::optional<Quad> second = value_at(candidate.numbers_, i);
      if (is_nan(first) && is_nan(second)) continue;
      if ((either[i] & kCouldBeData) != 0 && first == second) continue;
    }
    if (flags != nullptr) flags[i / 64] |= std::uint64_t{1} << i % 64;
    if (summary.mismatches++ == 0) summary.worst = {WorstElement::Rank::NonFinite, 0, i};
  }
  summary.fill_mismatches = summary.mismatches;
  reference.zero(either);
  candidate.zero(either);
  return summary;
}

}  // namespace assay
