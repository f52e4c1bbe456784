#pragma once

#include <span>

#include "compare/decoder.hpp"

// For arrays that are worked out from the floating-point or complex values of others.
namespace assay {

/// A real or complex number, once it is unpacked.
[[nodiscard]] bool is_floating(const DataType& type);

/// The decoded values, valid until `buffer` or the decoder is next used. Gaps are NaN. With `complex`, each
/// value is two numbers, even if it is real.
[[nodiscard]] std::span<const double> as_doubles(const Decoder& decoder, std::size_t count, bool complex,
                                                 Buffer& buffer);

/// Adds a byte that marks the gaps of `source`, if it can have any. Fill values could not mark them: a value
/// that is worked out may have the same bits. The type's `tag` is set if the mark stands for a fill value.
void add_gap_mark(DataType& type, const DataType& source);

}  // namespace assay
