#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/shape.hpp"

// What stands in for an array's values. docs/stored-formats.md defines it.
namespace assay::fingerprint {

using u64 = std::uint64_t;

#define ASSAY_FUNCTION inline
#include "fingerprint/recipe.h"

inline constexpr std::size_t kTile = ASSAY_TILE;
inline constexpr std::size_t kRows = ASSAY_ROWS;
inline constexpr std::size_t kSums = kRows * kTile;
/// A stored sum is an integer of at most 2^kStoredBits in magnitude.
inline constexpr int kStoredBits = 51;

/// Its length, its bytes in little-endian words, and a 0.
[[nodiscard]] inline Chain chain_of_text(u64 index, std::string_view text) {
  Chain chain = chained(chain_at(index), text.size());
  for (std::size_t i = 0; i < text.size(); i += sizeof(u64)) {
    u64 word = 0;
    text.copy(reinterpret_cast<char*>(&word), sizeof word, i);
    chain = chained(chain, word);
  }
  return chained(chain, 0);
}

/// A sum over values, so that their order does not matter.
struct Hash {
  u64 high = 0;
  u64 low = 0;

  bool operator==(const Hash&) const = default;

  void add(const Hash& other) { *this = {high + other.high, low + other.low}; }
  void add(const Chain& chain) { add(Hash{chain.second, chain.first ^ chain.second}); }
  /// For a value of one word. A word of 0 adds nothing.
  void add(u64 index, u64 word) {
    if (word != 0) add(chained(chain_at(index), word));
  }
};

/// What is no finite value, or has bits that its value does not tell.
struct SpecialValues {
  u64 nans = 0;
  u64 infinities = 0;
  u64 fills = 0;
  /// Of where each of those three is.
  Hash places;
  /// Of the bits of each NaN, and where each -0 is.
  Hash bits;

  void add(const SpecialValues& other) {
    nans += other.nans;
    infinities += other.infinities;
    fills += other.fills;
    places.add(other.places);
    bits.add(other.bits);
  }
};

/// fraction * 2^exponent, where the fraction is 0, or from 1/2 to below 1 in magnitude. No norm overflows it.
struct Scaled {
  double fraction = 0;
  int exponent = 0;
};

/// Two parts can have equal values only if they are of one form.
enum class Form : std::uint8_t { Floats, Complex, Integers, Other };

[[nodiscard]] inline bool is_sketched(Form form) { return form == Form::Floats || form == Form::Complex; }

/// The values of one leaf of an element type.
struct Part {
  Form form = Form::Other;
  /// The path of compound members that leads to it.
  std::string member;
  /// Of the finite values.
  Hash hash;
  SpecialValues marks;
  /// Unset where there is no finite number.
  std::optional<Scaled> min;
  std::optional<Scaled> max;

  /// The rest is for floats, unless all are 0.
  Scaled norm;
  /// Whether there are so few values that each is a sum by itself.
  bool is_listed = false;
  /// In units of 2^unit.
  std::vector<std::int64_t> sums;
  int unit = 0;
};

struct Fingerprint {
  /// Storage does not show in it, nor does the order of members.
  std::string type;
  /// Unset for HDF5's null dataspace.
  std::optional<Shape> shape;
  /// Those of a compound are in the order of their names.
  std::vector<Part> parts;

  [[nodiscard]] u64 count() const { return shape ? element_count(*shape) : 0; }
};

}  // namespace assay::fingerprint
