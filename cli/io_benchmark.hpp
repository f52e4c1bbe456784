#pragma once

#include <assay/store.hpp>
#include <string>
#include <vector>

// The measurement behind `assay bench-io`: how fast each of the store's strategies writes and reads an array.

namespace assay::cli {

/// Writing and reading a LONG x SHORT array of doubles whose long axis is split over the ranks.
struct IoBenchmark {
  std::uint64_t long_length = 0;
  std::uint64_t short_length = 0;
  std::vector<Strategy> strategies;
  /// All but the strategy is used.
  StoreOptions store;
  std::string folder = ".";
  unsigned rounds = 5;

  [[nodiscard]] std::uint64_t size_bytes() const;
  /// Of the long axis. All have the same share but the last ranks, which may have less or none.
  [[nodiscard]] std::uint64_t share_of(unsigned rank) const;
};

/// Medians over the rounds, of the slowest rank.
struct IoTimes {
  struct Row {
    /// Whether the long axis is the fastest.
    bool fast;
    Strategy strategy;
    double write_seconds;
    double read_seconds;
    std::size_t rounds;
  };

  double raw_write_seconds = 0;
  std::vector<Row> rows;
};

/// The configurations take turns. Throws on all ranks if a value comes back wrong. Leaves no file.
[[nodiscard]] IoTimes run_benchmark(const IoBenchmark& benchmark);

}  // namespace assay::cli
