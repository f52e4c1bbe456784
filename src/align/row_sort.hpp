#pragma once

#include "core/array.hpp"

// Sorting an array's rows by their ids, on disk if they do not fit in memory.

namespace assay {

/// An element of `Array::row_ids`. It holds any id of any integer type.
__extension__ using RowId = __int128;

/// Three arrays whose first axis goes through the rows in the order of their ids.
struct SortedRows {
  /// Of `RowId`s.
  ArrayPtr ids;
  /// Unsigned, of 64 bits: where each row is stored.
  ArrayPtr positions;
  ArrayPtr values;
};

/// An external merge sort of the rows along the first axis, in about `memory_bytes`. `ids` has one number for
/// each. Throws if an id is repeated, or is not a whole number.
[[nodiscard]] SortedRows sort_rows(const ArrayPtr& array, const Array& ids, std::uint64_t memory_bytes);

}  // namespace assay
