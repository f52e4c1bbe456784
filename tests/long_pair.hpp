#pragma once

#include <cstring>

#include "random_pair.hpp"

// Long arrays of one type that are mostly close, as a screen meets them. It needs no other library.
namespace assay {

class LongPair {
 public:
  /// The arrays have from `count` to twice as many pairs.
  LongPair(std::uint64_t seed, const NumberFormat& format, std::size_t count)
      : random_(seed), format_(format), count_(count + below(count)) {
    const int bits = 8 * format.size;
    const std::uint64_t sign = std::uint64_t{1} << (bits - 1);
    const std::uint64_t one =
        format.is_float() ? static_cast<std::uint64_t>(format.bias) << format.bits : sign / 4;
    const std::uint64_t binade = format.is_float() ? std::uint64_t{1} << format.bits : sign / 16;
    // Values near 1, subnormal ones and huge ones, of few or of many sizes.
    const auto lowest = one_of<std::uint64_t>({one, one, one, 0, 2 * one - 4 * binade});
    const auto spread = one_of<std::uint64_t>({3, binade, 4 * binade});
    const auto steps = one_of<std::uint64_t>({1, 2, 3, 9, binade / 8 + 2});
    const auto rarity = one_of<std::uint64_t>({50, 3000, UINT64_MAX, UINT64_MAX});
    const bool grows = below(4) == 0;
    for (auto& side : sides_) side.resize(count_ * format.size / sizeof(Line) + 1);
    for (std::size_t i = 0; i < count_; ++i) {
      std::array<std::uint64_t, 2> pair{};
      pair[0] = (lowest + below(spread)) ^ (below(2) * sign);
      const std::uint64_t error = below(grows ? 1 + steps * i / count_ : steps);
      pair[1] = below(2) == 0 || (pair[0] & (sign - 1)) < error ? pair[0] + error : pair[0] - error;
      if (below(rarity) == 0)
        pair = one_of<decltype(pair)>({{0, sign},
                                       {0, 0},
                                       {pair[0], pair[0] ^ sign},
                                       {sign - 1, sign - 1},
                                       {0, 1},
                                       {pair[0], pair[0] + steps},
                                       {random_(), random_()}});
      for (std::size_t side = 0; side < 2; ++side)
        std::memcpy(reinterpret_cast<std::byte*>(sides_.at(side).data()) + i * format.size, &pair.at(side),
                    format.size);
    }
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] Numbers side(std::size_t i) const {
    return {format_, false, reinterpret_cast<const std::byte*>(sides_.at(i).data())};
  }

  /// Its terms lie at, just below, or well away from the errors of the first pairs.
  [[nodiscard]] Tolerance tolerance() {
    const Summary first = plain::summarize(side(0), side(1), 300, {});
    const auto factor = [&] { return one_of<double>({0, 0, 0.5, 1 - 0x1p-40, 1, 1.5, 100}); };
    Tolerance tolerance{
        .floor = std::min(factor() * static_cast<double>(std::min<Quad>(first.max_abs, 1e300)), 1e300),
        .rtol = factor() * std::min(first.max_rel, 1e9)};
    if (below(3) == 0) tolerance.ulp = below(std::min<std::uint64_t>(first.max_ulp, 1 << 30) + 2);
    tolerance.forbid_nan = below(2) == 0;
    tolerance.has_rough_norms = below(2) == 0;
    return tolerance;
  }

 private:
  struct alignas(16) Line {
    std::array<std::byte, 16> bytes;
  };

  std::uint64_t below(std::uint64_t end) { return random_() % end; }
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

  std::mt19937_64 random_;
  NumberFormat format_;
  std::size_t count_;
  std::array<std::vector<Line>, 2> sides_;
};

}  // namespace assay
