#include <algorithm>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "flags/arguments.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/open.hpp"
#include "io_benchmark.hpp"

namespace assay::cli {
namespace {

constexpr const char* kBenchIoFooter =
    R"(Splits the long axis of a LONG x SHORT array of doubles over the ranks, and writes and reads it with that axis
fastest and then slowest. A GB is 10^9 bytes.

Examples:
  mpirun -n 2 assay bench-io 64 2000000
  mpirun -n 64 assay bench-io 2500000 50 --dir /scratch/me --fsync --hint striping_factor=16 --json io.json)";

struct BenchIoArguments {
  std::string long_length;
  std::string short_length;
  std::optional<std::string> collective;
  std::string rounds = "5";
  std::vector<std::string> hints;
  std::string json;
  IoBenchmark benchmark;
};

const char* name_of(Strategy strategy) {
  return std::array{"auto", "independent", "collective"}.at(static_cast<std::size_t>(strategy));
}

/// As Fortran reads a logical value.
bool parse_logical(const std::string& text) {
  const std::string word = CLI::detail::to_lower(text);
  if (word == "t" || word == "true" || word == ".true.") return true;
  if (word == "f" || word == "false" || word == ".false.") return false;
  fail("the third argument must be T for collective or F for independent, not \"{}\"", text);
}

IoBenchmark benchmark_from(const BenchIoArguments& arguments, const Communicator& ranks) {
  IoBenchmark benchmark = arguments.benchmark;
  benchmark.store.ranks = ranks;
  benchmark.long_length = parse_count("LONG", arguments.long_length, 1, INT64_MAX);
  benchmark.short_length = parse_count("SHORT", arguments.short_length, 1, INT64_MAX);
  benchmark.rounds = static_cast<unsigned>(parse_count("--rounds", arguments.rounds, 1, 1000));
  for (const std::string& hint : arguments.hints) {
    const std::size_t equals = hint.find('=');
    if (equals == std::string::npos) fail("--hint needs KEY=VALUE, not \"{}\"", hint);
    benchmark.store.hints[hint.substr(0, equals)] = hint.substr(equals + 1);
  }
  if (arguments.collective) {
    benchmark.strategies = {parse_logical(*arguments.collective) ? Strategy::Collective
                                                                 : Strategy::Independent};
  } else {
    benchmark.strategies = {Strategy::Auto, Strategy::Independent};
    if (hdf5::is_parallel() || ranks->size() == 1) benchmark.strategies.push_back(Strategy::Collective);
  }
  return benchmark;
}

double gbs(const IoBenchmark& benchmark, double seconds) {
  return 1e-9 * static_cast<double>(benchmark.size_bytes()) / seconds;
}

/// Among the ranks that have a share.
std::uint64_t smallest_run_bytes(const IoBenchmark& benchmark, bool fast) {
  const std::uint64_t rest = benchmark.long_length % benchmark.share_of(0);
  const std::uint64_t share = rest > 0 ? rest : benchmark.share_of(0);
  return sizeof(double) * share * (fast && share < benchmark.long_length ? 1 : benchmark.short_length);
}

/// By the time to write with both axes. The default wins a near tie, which is noise.
Strategy best_strategy(const IoBenchmark& benchmark, const IoTimes& times) {
  std::map<Strategy, double> seconds;
  for (const IoTimes::Row& row : times.rows)
    seconds[row.strategy] += row.write_seconds * (row.strategy == Strategy::Auto ? 0.95 : 1);
  return *std::min_element(benchmark.strategies.begin(), benchmark.strategies.end(),
                           [&](Strategy first, Strategy second) { return seconds[first] < seconds[second]; });
}

void print_parameters(const IoBenchmark& benchmark) {
  const unsigned ranks = benchmark.store.ranks->size();
  std::cout << fmt::format("array     {} x {} doubles, {:.3f} GB\n", with_commas(benchmark.long_length),
                           with_commas(benchmark.short_length), gbs(benchmark, 1))
            << fmt::format("ranks     {}, with {} to {} of the long axis each\n", ranks,
                           with_commas(benchmark.share_of(ranks - 1)), with_commas(benchmark.share_of(0)))
            << fmt::format("file      in {}, {} fsync\n", printable(benchmark.folder),
                           benchmark.store.sync ? "with" : "without")
            << fmt::format("HDF5      {}\n", hdf5::library_description());
  for (const auto& [key, value] : benchmark.store.hints)
    std::cout << fmt::format("hint      {}={}\n", printable(key), printable(value));
  std::cout << fmt::format("smallest contiguous run: {} with the long axis fastest, {} with it slowest\n\n",
                           size_text(smallest_run_bytes(benchmark, true)),
                           size_text(smallest_run_bytes(benchmark, false)))
            << std::flush;
}

void print_results(const IoBenchmark& benchmark, const IoTimes& times) {
  std::cout << "axis  strategy      write s    GB/s  of raw    read s    GB/s  rounds\n"
            << fmt::format("      raw write   {:9.3f}{:8.2f}\n", times.raw_write_seconds,
                           gbs(benchmark, times.raw_write_seconds));
  for (const IoTimes::Row& row : times.rows) {
    std::cout << fmt::format("{:6}{:12}{:9.3f}{:8.2f}{:7.0f}%{:10.3f}{:8.2f}{:8}\n",
                             row.fast ? "fast" : "slow", name_of(row.strategy), row.write_seconds,
                             gbs(benchmark, row.write_seconds),
                             100 * times.raw_write_seconds / row.write_seconds, row.read_seconds,
                             gbs(benchmark, row.read_seconds), row.rounds);
  }
  std::cout << fmt::format("\nevery value was written and read correctly\nbest strategy: {}\n",
                           name_of(best_strategy(benchmark, times)));
}

std::string json_of(const IoBenchmark& benchmark, const IoTimes& times) {
  nlohmann::ordered_json json{{"schema", 1},
                              {"long", benchmark.long_length},
                              {"short", benchmark.short_length},
                              {"ranks", benchmark.store.ranks->size()},
                              {"bytes", benchmark.size_bytes()},
                              {"fsync", benchmark.store.sync},
                              {"raw_write_seconds", times.raw_write_seconds},
                              {"raw_write_gbs", gbs(benchmark, times.raw_write_seconds)},
                              {"best_strategy", name_of(best_strategy(benchmark, times))}};
  for (const IoTimes::Row& row : times.rows) {
    json["results"].push_back({{"axis", row.fast ? "fast" : "slow"},
                               {"strategy", name_of(row.strategy)},
                               {"smallest_run_bytes", smallest_run_bytes(benchmark, row.fast)},
                               {"write_seconds", row.write_seconds},
                               {"write_gbs", gbs(benchmark, row.write_seconds)},
                               {"read_seconds", row.read_seconds},
                               {"read_gbs", gbs(benchmark, row.read_seconds)},
                               {"rounds", row.rounds}});
  }
  return json.dump() + "\n";
}

int run_bench_io(const BenchIoArguments& arguments, Launch& launch) {
  if (launch.lacks_mpi()) fail("{}", kHowToGetMpi);
  const IoBenchmark benchmark = benchmark_from(arguments, launch.ranks());
  const Ranks& ranks = *launch.ranks();
  const bool to_file = !arguments.json.empty() && arguments.json != "-";
  std::ofstream file;
  run_and_share_error(ranks, [&] {
    if (!ranks.is_root()) return;
    if (arguments.json != "-") print_parameters(benchmark);
    if (!to_file) return;
    if (holds_arrays(arguments.json)) fail("--json {} would overwrite a file of arrays", arguments.json);
    file.open(arguments.json);
    if (!file) fail_with_errno(arguments.json);
  });
  const IoTimes times = run_benchmark(benchmark);
  if (!ranks.is_root()) return 0;
  if (arguments.json == "-") {
    std::cout << json_of(benchmark, times);
  } else {
    print_results(benchmark, times);
  }
  if (to_file && !(file << json_of(benchmark, times) << std::flush)) fail_with_errno(arguments.json);
  return 0;
}

}  // namespace

Command add_bench_io(CLI::App& program) {
  const auto arguments = std::make_shared<BenchIoArguments>();
  CLI::App& app =
      *program.add_subcommand("bench-io", "Time the ways to write and read an array from many ranks");
  app.add_option("LONG", arguments->long_length, "The length of the axis that is split")
      ->required()
      ->type_name("");
  app.add_option("SHORT", arguments->short_length, "The length of the other axis")->required()->type_name("");
  app.add_option("COLLECTIVE", arguments->collective, "T times collective HDF5 alone, and F independent")
      ->type_name("");
  app.add_option("--dir", arguments->benchmark.folder, "Where the file goes (default: here)")
      ->type_name("FOLDER");
  app.add_flag("--fsync", arguments->benchmark.store.sync, "Include the time until the data is on disk");
  app.add_option("--rounds", arguments->rounds, "Turns for each strategy; slow ones get fewer (default: 5)")
      ->type_name("N");
  app.add_option("--hint", arguments->hints, "An MPI-IO hint (repeatable)")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--json", arguments->json, "Write the figures as JSON; - is standard output")
      ->type_name("FILE");
  app.footer(kBenchIoFooter);
  return {&app, [arguments](Launch& launch) { return run_bench_io(*arguments, launch); }};
}

}  // namespace assay::cli
