// One contender in the races of checks.py, named by its argument. Prints its seconds and the MiB that it
// added.

#include <assay/assay.h>
#include <fcntl.h>
#include <hdf5.h>
#include <unistd.h>

#include <assay/mpi.hpp>
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <thread>

#include "peak_memory.hpp"

namespace {

constexpr std::size_t kSide = 8192;
constexpr std::size_t kWidth = 2 * kSide;
constexpr int kSteps = 1000;
constexpr int kFields = 100;
constexpr int kOffCalls = 1'000'000'000;

int rank = 0;
int ranks = 1;

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

void report_time_of(const std::function<void()>& work) {
  if (ranks > 1) MPI_Barrier(MPI_COMM_WORLD);
  const double before = peak_mib();
  const auto start = std::chrono::steady_clock::now();
  work();
  if (ranks > 1) MPI_Barrier(MPI_COMM_WORLD);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (rank == 0) std::cout << taken.count() << ' ' << peak_mib() - before << '\n';
}

/// This rank's columns of 1 GiB.
std::vector<double> own_columns() {
  const std::size_t width = kWidth / static_cast<unsigned>(ranks);
  std::vector<double> values(kSide * width);
  for (std::size_t row = 0; row < kSide; ++row)
    std::iota(&values[row * width], &values[row * width] + width,
              static_cast<double>(row * kWidth + static_cast<unsigned>(rank) * width));
  return values;
}

void check_large() {
  const std::vector<double> values = own_columns();
  const std::size_t width = values.size() / kSide;
  report_time_of([&] {
    if (ranks > 1) assay::use_communicator(MPI_COMM_WORLD);
    assay::check("large", values,
                 {.global = {kSide, kWidth},
                  .offset = {0, static_cast<unsigned>(rank) * width},
                  .extent = {kSide, width}});
    require(assay::finish() == 0, "the run failed");
  });
}

/// A port's values are all a little off, so that a resync has to change every one.
void output_large(bool is_port) {
  std::vector<double> values = own_columns();
  if (is_port) {
    for (double& value : values) value *= 1 + 0x1p-51;
  }
  report_time_of([&] {
    {
      const assay::Scope scope("kernel");
      assay::output("large", values, {kSide, kWidth}, {.rtol = 1e-12});
    }
    require(assay::finish() == 0, "the run failed");
  });
}

void write_raw() {
  const std::vector<double> values = own_columns();
  const std::size_t size_bytes = values.size() * sizeof(double);
  report_time_of([&] {
    const int file = open("raw", O_WRONLY | O_CREAT, 0644);
    const auto written = pwrite(file, values.data(), size_bytes, static_cast<off_t>(size_bytes) * rank);
    require(static_cast<std::size_t>(written) == size_bytes && fsync(file) == 0 && close(file) == 0,
            "cannot write");
  });
  unlink("raw");
}

void read_bare() {
  const int file = open("large.h5", O_RDONLY);
  require(file >= 0, "cannot read");
  report_time_of([&] {
    const unsigned count = std::thread::hardware_concurrency();
    const off_t share = lseek(file, 0, SEEK_END) / count;
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (unsigned i = 0; i < count; ++i) {
      threads.emplace_back([=] {
        std::vector<char> buffer(128 << 10);
        for (off_t offset = i * share; offset < (i + 1) * share;)
          offset += std::max<off_t>(pread(file, buffer.data(), buffer.size(), offset), 1);
      });
    }
  });
}

void check_small() {
  const std::array<double, 16> values{};
  report_time_of([&] {
    for (int step = 0; step < kSteps; ++step) {
      assay::step(step);
      for (int field = 0; field < kFields; ++field) assay::check("field_" + std::to_string(field), values);
    }
    require(assay::finish() == 0, "the run failed");
  });
}

void read_small() {
  std::array<double, 16> values{};
  report_time_of([&] {
    const hid_t file = H5Fopen("small.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    for (int step = 0; step < kSteps; ++step) {
      const hid_t group = H5Gopen2(file, ("step_" + std::to_string(step)).c_str(), H5P_DEFAULT);
      for (int field = 0; field < kFields; ++field) {
        const hid_t dataset = H5Dopen2(group, ("field_" + std::to_string(field)).c_str(), H5P_DEFAULT);
        require(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0,
                "cannot read");
        H5Dclose(dataset);
      }
      H5Gclose(group);
    }
    H5Fclose(file);
  });
}

/// A second here is a nanosecond for each call.
void check_when_off() {
  const std::vector<double> values(16);
  const assay::Layout layout{.extent = {16}};
  report_time_of([&] {
    for (int i = 0; i < kOffCalls / 4; ++i) {
      assay::check("scalar", i);
      assay::check("shaped", values.data(), {i, 4});
      assay::check("block", values, layout);
      ASSAY_CHECK("from C", values.data(), i, 4);
    }
  });
}

}  // namespace

int main(int argc, char** argv) try {
  require(argc > 1, "usage: check_bench CONTENDER [mpi]");
  if (argc > 2) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  }
  const std::map<std::string, void (*)()> contenders{{"large", check_large},
                                                     {"kernel", [] { output_large(false); }},
                                                     {"port", [] { output_large(true); }},
                                                     {"raw", write_raw},
                                                     {"bare", read_bare},
                                                     {"small", check_small},
                                                     {"libhdf5", read_small},
                                                     {"off", check_when_off}};
  contenders.at(argv[1])();
  if (argc > 2) MPI_Finalize();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
