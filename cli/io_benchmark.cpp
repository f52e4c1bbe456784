#include "io_benchmark.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <numeric>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/wire.hpp"
#include "formats/open.hpp"
#include "store/blocks.hpp"
#include "store/new_file.hpp"

namespace assay::cli {
namespace {

/// A configuration that has used this much time skips the remaining rounds.
constexpr double kEnoughSeconds = 8;

std::array<std::string, 3> scratch_paths;

void remove_scratch() {
  for (const std::string& path : scratch_paths) unlink(path.c_str());
}

/// Removes the files at the end of its scope, and when the program is interrupted.
struct ScratchFiles {
  explicit ScratchFiles(const std::string& path) {
    scratch_paths = {path, path + NewFile::kPartialSuffix, path + NewFile::kLockSuffix};
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      std::signal(signal, [](int /*signal*/) {
        remove_scratch();
        _exit(2);
      });
    }
  }
  ScratchFiles(const ScratchFiles&) = delete;
  ScratchFiles& operator=(const ScratchFiles&) = delete;
  ~ScratchFiles() { remove_scratch(); }
};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

struct Configuration {
  bool fast;
  Strategy strategy;
  std::vector<double> writes = {};
  std::vector<double> reads = {};

  [[nodiscard]] double seconds_used() const {
    return std::reduce(writes.begin(), writes.end()) + std::reduce(reads.begin(), reads.end());
  }
};

class IoBenchmarkRunner {
 public:
  explicit IoBenchmarkRunner(const IoBenchmark& benchmark)
      : benchmark_(benchmark),
        ranks_(*benchmark.store.ranks),
        path_(broadcast(ranks_, std::filesystem::absolute(
                                    fmt::format("{}/assay-bench-io-{}.h5", benchmark.folder, getpid()))
                                    .lexically_normal()
                                    .string())),
        first_(std::min(benchmark.share_of(0) * ranks_.rank(), benchmark.long_length)),
        count_(benchmark.share_of(ranks_.rank()) * benchmark.short_length) {
    run_and_share_error(ranks_, [&] {
      const auto memory_bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
      if (count_ * sizeof(double) > memory_bytes)
        fail("a rank's share is {}, and its machine has {} of memory", size_text(count_ * sizeof(double)),
             size_text(memory_bytes));
      values_ = reinterpret_cast<double*>(buffer_.reserve(count_ * sizeof(double)));
      if (!ranks_.is_root()) return;
      if (std::filesystem::exists(path_)) fail_in(path_, "is in the way");
      if (!std::filesystem::is_directory(benchmark.folder)) fail_in(benchmark.folder, "is not a folder");
      scratch_.emplace(path_);
    });
  }

  IoTimes run() {
    std::vector<Configuration> configurations;
    for (const bool fast : {true, false}) {
      for (const Strategy strategy : benchmark_.strategies) configurations.push_back({fast, strategy});
    }
    fill(/*fast=*/true);
    write_raw();  // The first write of a size also makes the system find the memory for it.
    std::vector<double> raw_writes;
    for (unsigned round = 0; round < benchmark_.rounds; ++round) {
      // The order shifts each round, since a run is slowed by what the one before it leaves the system to do.
      const std::size_t count = benchmark_.strategies.size();
      for (const std::size_t first : {std::size_t{0}, count}) {
        for (std::size_t turn = 0; turn <= count; ++turn) {
          const std::size_t i = (turn + round) % (count + 1);
          if (i == count) {
            raw_writes.push_back(write_raw());
          } else if (configurations[first + i].seconds_used() < kEnoughSeconds) {
            time_once(configurations[first + i]);
          }
        }
      }
    }
    IoTimes times{median(raw_writes)};
    for (const auto& [fast, strategy, writes, reads] : configurations)
      times.rows.push_back({fast, strategy, median(writes), median(reads), writes.size()});
    return times;
  }

 private:
  [[nodiscard]] Shape oriented(bool fast, std::uint64_t along_long, std::uint64_t along_short) const {
    return fast ? Shape{along_short, along_long} : Shape{along_long, along_short};
  }
  [[nodiscard]] Shape shape(bool fast) const {
    return oriented(fast, benchmark_.long_length, benchmark_.short_length);
  }
  [[nodiscard]] Box block(bool fast) const {
    return {oriented(fast, first_, 0),
            oriented(fast, benchmark_.share_of(ranks_.rank()), benchmark_.short_length)};
  }

  /// Calls `visit(position, value)` for each element of a box. Each value is 1 more than its place in the
  /// file.
  template <class Visit>
  void for_each_value(bool fast, const Box& box, Visit visit) const {
    const std::uint64_t width = shape(fast)[1];
    for (std::uint64_t row = 0, position = 0; row < box.extent[0]; ++row) {
      const std::uint64_t first = (box.start[0] + row) * width + box.start[1] + 1;
      for (std::uint64_t column = 0; column < box.extent[1]; ++column)
        visit(position++, static_cast<double>(first + column));
    }
  }

  void fill(bool fast) {
    for_each_value(fast, block(fast),
                   [&](std::uint64_t position, double value) { values_[position] = value; });
  }

  void expect(bool fast, const Box& box, const double* found, std::string_view where) const {
    for_each_value(fast, box, [&](std::uint64_t position, double value) {
      if (found[position] != value)
        fail("element {:.0f} is wrong {}: it is {}, not {}", value - 1, where, found[position], value);
    });
  }

  /// By another reader than the store's, lest it undo a fault of the writer.
  void check_file(bool fast) const {
    const std::unique_ptr<Array> array = open_path(path_)->child("values")->array();
    const std::unique_ptr<Reader> reader = array->reader(0);
    const Grid slices = slices_of(whole(shape(fast)), sizeof(double), 1 << 20);
    for (std::uint64_t i = ranks_.rank(); i < slices.size(); i += ranks_.size())
      expect(fast, slices[i], reinterpret_cast<const double*>(reader->read(slices[i])), "in the file");
  }

  double timed(const std::function<void()>& work) const {
    static_cast<void>(allreduce_max(ranks_, 0));
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
    return 1e-9 * static_cast<double>(allreduce_max(ranks_, taken.count()));
  }

  void remove_file() const {
    run_and_share_error(ranks_, [&] {
      if (ranks_.is_root()) remove_scratch();
    });
  }

  double write_raw() {
    const double seconds = timed([&] {
      run_and_share_error(ranks_, [&] {
        if (!ranks_.is_root()) return;
        const std::shared_ptr<File> file = File::open_to_write(path_, path_, /*create=*/true);
        file->reserve(0, benchmark_.size_bytes());
        file->extend_to(benchmark_.size_bytes());
      });
      run_and_share_error(ranks_, [&] {
        const std::shared_ptr<File> file = File::open_to_write(path_, path_);
        file->write(first_ * benchmark_.short_length * sizeof(double),
                    {buffer_.data(), count_ * sizeof(double)});
        file->flush(benchmark_.store.sync);
      });
    });
    remove_file();
    return seconds;
  }

  void time_once(Configuration& configuration) {
    const bool fast = configuration.fast;
    StoreOptions options = benchmark_.store;
    options.strategy = configuration.strategy;
    const Layout layout{.offset = block(fast).start, .extent = block(fast).extent};
    fill(fast);
    configuration.writes.push_back(timed([&] {
      const Store file = Store::create(path_, options);
      file.create_dataset<double>("values", shape(fast)).write(values_, layout);
      file.close();
    }));
    std::fill_n(values_, count_, 0);
    configuration.reads.push_back(timed([&] {
      const Store file = Store::open(path_, Store::Access::ReadOnly, options);
      file.open_dataset("values", shape(fast)).read(values_, layout);
      file.close();
    }));
    run_and_share_error(ranks_, [&] {
      check_file(fast);
      expect(fast, block(fast), values_, "after reading");
    });
    remove_file();
  }

  const IoBenchmark& benchmark_;
  const Ranks& ranks_;
  std::string path_;
  std::uint64_t first_;
  std::uint64_t count_;
  Buffer buffer_;
  double* values_ = nullptr;
  std::optional<ScratchFiles> scratch_;
};

}  // namespace

std::uint64_t IoBenchmark::size_bytes() const {
  return byte_count({long_length, short_length}, sizeof(double));
}

std::uint64_t IoBenchmark::share_of(unsigned rank) const {
  const std::uint64_t share = divide_up(long_length, store.ranks->size());
  return std::min(share, long_length - std::min(share * rank, long_length));
}

IoTimes run_benchmark(const IoBenchmark& benchmark) {
  static_cast<void>(benchmark.size_bytes());  // Refuses what is past the limits.
  return IoBenchmarkRunner(benchmark).run();
}

}  // namespace assay::cli
