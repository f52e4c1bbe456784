#pragma once

#include "blocks/thread_pool.hpp"
#include "core/derived_array.hpp"
#include "elements.hpp"
#include "subset.hpp"

// Counting and listing the differences between two arrays for `assay h5diff`.

namespace assay::cli::h5diff {

/// Where differences are listed. Positions are in the array that `subset` was taken from, if there is one.
struct Listing {
  Table* table = nullptr;
  const Subset* subset = nullptr;
};

/// Counts the differences between two comparable arrays, up to -n. Throws if they cannot be read.
///
/// `compare_arrays` does the work on all threads. One thread then goes through the differences in order only
/// if they are to be listed, or if h5diff counts them in another way.
[[nodiscard]] std::uint64_t count_differences(const Pair<ArrayPtr>& arrays, const Options& options,
                                              ThreadPool& workers, const FollowReferences& follow,
                                              const Listing& listing = {});

}  // namespace assay::cli::h5diff
