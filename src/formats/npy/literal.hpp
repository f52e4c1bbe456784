#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// A parser for the Python dictionary that heads a .npy file. It evaluates nothing.

namespace assay::npy {

/// The few kinds of Python literal that a .npy header is made of.
struct Literal {
  enum class Kind { Text, Number, Boolean, List, Dictionary };

  Kind kind = Kind::Text;
  /// In UTF-8.
  std::string text = {};
  /// Also a boolean, as 0 or 1.
  std::uint64_t number = 0;
  /// Of a list or tuple; of a dictionary, keys and values in turn.
  std::vector<Literal> items = {};
};

/// Throws unless `source` is one literal and white space.
[[nodiscard]] Literal parse_literal(std::string_view source, bool utf8);

}  // namespace assay::npy
