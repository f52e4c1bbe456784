#include "compare/words.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "compare/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/words.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// `in_vector` and `in_one` are the same test.
template <class Word, class InVector, class InOne>
bool any(const std::byte* bytes, std::size_t count, InVector in_vector, InOne in_one) {
  const hn::ScalableTag<Word> tag;
  const auto* words = reinterpret_cast<const Word*>(bytes);
  auto found = hn::FirstN(tag, 0);
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag))
    found = hn::Or(found, in_vector(hn::LoadU(tag, words + i)));
  return !hn::AllFalse(tag, found) || std::any_of(words + i, words + count, in_one);
}

template <class Word>
struct Equals {
  Word word;
  auto operator()(hn::Vec<hn::ScalableTag<Word>> words) const {
    return hn::Eq(words, hn::Set(hn::ScalableTag<Word>(), word));
  }
};

struct IsNan {
  template <class Vector>
  auto operator()(Vector values) const {
    return hn::Not(hn::Eq(values, values));
  }
};

template <class Word>
bool has(const std::byte* words, std::size_t count, std::uint64_t bits) {
  const auto word = static_cast<Word>(bits);
  return any<Word>(words, count, Equals<Word>{word}, [word](Word other) { return other == word; });
}

}  // namespace

void reverse_words_here(const std::byte* from, std::size_t size_bytes, std::size_t word_bytes,
                        std::byte* to) {
  const std::size_t flip = word_bytes - 1;
  std::size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<std::uint8_t> tag;
  alignas(16) std::array<std::uint8_t, 16> order{};
  for (std::size_t place = 0; place < order.size(); ++place)
    order[place] = static_cast<std::uint8_t>(place ^ flip);
  const auto places = hn::LoadDup128(tag, order.data());
  for (; i + hn::Lanes(tag) <= size_bytes; i += hn::Lanes(tag)) {
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(from + i)), places),
               tag, reinterpret_cast<std::uint8_t*>(to + i));
  }
#endif
  for (; i < size_bytes; ++i) to[i] = from[i ^ flip];
}

bool has_word_here(const std::byte* words, std::size_t count, std::size_t word_bytes, std::uint64_t word) {
  switch (word_bytes) {
    case 1: return has<std::uint8_t>(words, count, word);
    case 2: return has<std::uint16_t>(words, count, word);
    case 4: return has<std::uint32_t>(words, count, word);
    default: return has<std::uint64_t>(words, count, word);
  }
}

bool has_nan_here(const std::byte* words, std::size_t count, std::size_t word_bytes) {
  const auto is_nan = [](auto value) { return std::isnan(value); };
  return word_bytes == sizeof(float) ? any<float>(words, count, IsNan(), is_nan)
                                     : any<double>(words, count, IsNan(), is_nan);
}

}  // namespace assay::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::simd {

HWY_EXPORT(reverse_words_here);
HWY_EXPORT(has_word_here);
HWY_EXPORT(has_nan_here);

void reverse_words(const std::byte* from, std::size_t size_bytes, std::size_t word_bytes, std::byte* to) {
  HWY_DYNAMIC_DISPATCH(reverse_words_here)(from, size_bytes, word_bytes, to);
}

bool has_word(const std::byte* words, std::size_t count, std::size_t word_bytes, std::uint64_t word) {
  return HWY_DYNAMIC_DISPATCH(has_word_here)(words, count, word_bytes, word);
}

bool has_nan(const std::byte* words, std::size_t count, std::size_t word_bytes) {
  return HWY_DYNAMIC_DISPATCH(has_nan_here)(words, count, word_bytes);
}

}  // namespace assay::simd
#endif
