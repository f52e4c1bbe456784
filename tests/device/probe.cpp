// Checks the same arrays from the host or from a device, in C++ and in C.
// Usage: probe host|device [ERROR [CALLS]]. ERROR is added to one cell, and the device fails after so many
// calls.
// With "kernel ERROR", device arrays with ERROR in every cell are inputs and outputs. It prints their cells.

#include <assay/assay.h>

#include <iostream>
#include <memory>
#include <numeric>
#include <string>

#include "card.hpp"

namespace {

constexpr int kRows = 300;
constexpr int kColumns = 1000;

/// Rows of the array, with one layer of ghosts that hold `ghost`.
std::vector<float> block(int first_row, int rows, float ghost, float error) {
  std::vector<float> cells;
  for (int row = first_row - 1; row <= first_row + rows; ++row) {
    for (int column = -1; column <= kColumns; ++column) {
      const bool inside = row >= first_row && row < first_row + rows && column >= 0 && column < kColumns;
      cells.push_back(inside ? static_cast<float>(row * kColumns + column) +
                                   (row == 299 && column == 7 ? error : 0)
                             : ghost);
    }
  }
  return cells;
}

template <class Put>
void check_all(Put put, void* stream, int split, float error) {
  for (const auto& [first, rows] : {std::pair(0, split), {split, kRows - split}}) {
    assay::check("rho", put(block(first, rows, static_cast<float>(split), error)),
                 {.global = {kRows, kColumns}, .offset = {first, 0}, .extent = {rows, kColumns}, .ghosts = 1},
                 {}, stream);
  }
  assay::check("dense", put(std::vector<double>{1, 2, 3, 4, 5, 6}), {2, 3}, {.atol = 0.5});
  assay::check("view", assay::View(put(std::vector<int>{1, 2, 3, 4}), {2, 2}, {1, 2}));
}

/// In C, and with lists that are on the device too, where it has pointers.
void check_with_lists(Card* card) {
  const std::vector<double> masses{20, 99, 10};
  const std::vector<int> ids{1, 2, 0};
  const std::vector<char> mask{1, 0, 1};
  const double* data = masses.data();
  assay_layout layout{.size = sizeof layout,
                      .rank = 1,
                      .global = {3},
                      .extent = {3},
                      .mask = ASSAY_INTEGERS(mask.data()),
                      .ids = ASSAY_INTEGERS(ids.data())};
  assay_check_options options{.size = sizeof options};
  if (card == nullptr) {
    options.size = offsetof(assay_check_options, stream);  // As the release before these members had it.
    options.opencl_queue = &options;
  } else {
#ifdef WITH_OPENCL
    data = nullptr;
    options.opencl_buffer = const_cast<double*>(card->put(std::vector<double>{0, 20, 77, 10}).handle());
    options.opencl_queue = card->queue;
    options.opencl_offset_bytes = sizeof(double);
#else
    data = card->put(std::vector<double>{20, 77, 10});
    layout.ids.data = card->put(ids);
    layout.mask.data = card->put(mask);
    options.stream = card->stream;
#endif
  }
  ASSAY_CHECK_BLOCK_WITH(&options, "masses", data, &layout);
}

constexpr int kCells = 20;

/// Prints "#" for each cell that is right, and "." for each that is not.
template <class Pointer>
void print_cells(const char* form, const Pointer& cells) {
  std::cout << form << ' ';
  for (int cell = 0; cell < kCells; ++cell) {
#ifdef WITH_OPENCL
    const assay::ClBuffer<float> one(cells.handle(), cells.access().opencl_queue,
                                     static_cast<std::size_t>(cell));
#else
    const float* one = cells + cell;
#endif
    const auto right = static_cast<float>(cell);
    std::cout << (assay::compare({&right, {1}}, {one, {1}}).same() ? '#' : '.');
  }
  std::cout << '\n';
}

void kernel(float error) {
  Card card;
  std::vector<float> values(kCells);
  std::iota(values.begin(), values.end(), error);
  const assay::Scope scope("kernel");

  const auto halo = card.put(values);
  assay::input("halo", halo, {.extent = {2, 3}, .ghosts = 1, .halo = 1}, {}, card.stream);
  print_cells("halo", halo);

  const auto view = card.put(values);
  assay::output("view", assay::WritableView(view, {3, 2}, {2, 10}), {}, card.stream);
  print_cells("view", view);

  const auto listed = card.put(values);
  const std::vector<int> ids{1, 2, 0};
  const std::vector<char> mask{1, 0, 1};
  assay_layout layout{.size = sizeof layout,
                      .rank = 1,
                      .global = {3},
                      .extent = {3},
                      .mask = ASSAY_INTEGERS(mask.data()),
                      .ids = ASSAY_INTEGERS(ids.data())};
  assay_check_options options{.size = sizeof options, .stream = card.stream};
#ifdef WITH_OPENCL
  float* data = nullptr;
  options.opencl_buffer = const_cast<float*>(listed.handle());
  options.opencl_queue = card.queue;
  options.opencl_offset_bytes = sizeof(float);
#else
  float* data = listed + 1;
  layout.ids.data = card.put(ids);
  layout.mask.data = card.put(mask);
#endif
  ASSAY_OUTPUT_BLOCK_WITH(&options, "listed", data, &layout);
  print_cells("listed", listed);
}

}  // namespace

int main(int argc, char** argv) try {
  const float error = argc > 2 ? std::stof(argv[2]) : 0;
  if (argc > 1 && argv[1] == std::string("kernel")) {
    kernel(error);
    return 0;
  }
  if (argc < 2 || argv[1] == std::string("host")) {
    std::vector<std::shared_ptr<const void>> kept;
    check_all(
        [&](auto values) {
          const auto copy = std::make_shared<decltype(values)>(std::move(values));
          kept.push_back(copy);
          return copy->data();
        },
        nullptr, 100, error);
    check_with_lists(nullptr);
    return 0;
  }
  Card card;
#if !defined(WITH_OPENCL) && !defined(WITH_CUDA_DRIVER)
  if (argc > 3) stand_in_fail_after(std::stol(argv[3]));
#endif
  check_all([&](const auto& values) { return card.put(values); }, card.stream, 17, error);
  check_with_lists(&card);
#ifdef WITH_KERNELS
  std::cout << "downloaded " << stand_in_downloaded_bytes() << '\n';
#endif
} catch (const std::exception&) {
  return 3;
}
