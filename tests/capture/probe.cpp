// A program to record and verify, whose arguments say what it checks and how it behaves.

#include <hdf5.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <assay/assay.hpp>
#include <cfenv>
#include <cmath>
#include <csignal>
#include <fstream>
#include <iostream>
#include <numeric>
#include <thread>

#include "capture/actions.hpp"
#include "random_blocks.hpp"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace {

using probe::Actions;
using probe::rank;
using probe::ranks;
using probe::Words;

std::ofstream log_file;

/// Small but for one cell, so that most blocks do not know the array's scale. `noise` is the largest error.
double value_at(std::int64_t index, double noise) {
  const auto place = static_cast<double>(index);
  return (index == 5 ? 1000 : std::sin(place)) + noise * static_cast<double>(index * 7919 % 101) / 100;
}

bool is_wet(std::int64_t index) { return index % 3 != 1; }

/// A square of `side` by `side` tiles of 2 by 3 cells, dealt to the ranks by rows. `flaw` is what is wrong
/// with the last tile but one.
void check_tiles(int side, const std::string& flaw) {
  for (int tile = 0; tile < side * side; ++tile) {
    const bool is_flawed = tile == side * side - 2;
    if (tile / side % ranks != rank || (is_flawed && flaw == "absent")) continue;
    const int y = 2 * (tile / side);
    const int x = 3 * (tile % side);
    std::array<double, 6> cells{};
    std::iota(cells.begin(), cells.begin() + 3, y * 3 * side + x);
    std::iota(cells.begin() + 3, cells.end(), (y + 1) * 3 * side + x);
    if (is_flawed && flaw == "wrong") cells[0] = -1;
    for (int time = is_flawed && flaw == "twice" ? 0 : 1; time < 2; ++time)
      assay::check("tiles", cells, {.global = {2 * side, 3 * side}, .offset = {y, x}, .extent = {2, 3}});
  }
}

/// Blocks of two rows with scattered ids. Each row holds its id, except for the flaw of the last block.
void check_small_blocks_of_rows(int blocks, const std::string& flaw) {
  for (int block = rank; block < blocks; block += ranks) {
    std::array ids{block * 7919 % blocks + blocks, block};
    if (block == blocks - 1 && flaw == "twice") ids[1] = 0;
    std::array values = ids;
    if (block == blocks - 1 && flaw == "wrong") values[1] = -1;
    assay::check("rows", values, {.global = {2 * blocks}, .extent = {2}, .ids = ids.data()});
  }
}

/// Each step checks an array of 300 values, which is wrong in `wrong_step`, and so many copies of it.
void check_steps(int count, int wrong_step, int copies) {
  for (int step = 1; step <= count; ++step) {
    std::vector<double> values(300);
    std::generate(values.begin(), values.end(),
                  [&, i = step]() mutable { return value_at(i++, step == wrong_step ? 1 : 0); });
    assay::step(step);
    assay::check("x", values);
    for (int copy = 1; copy <= copies; ++copy) assay::check("x" + std::to_string(copy), values);
  }
}

/// Random arrays, split by `seed`. Ghosts and dry cells hold NaN, and copies are off by `copy_error`.
void check_boxes(int count, unsigned seed, double noise, double copy_error) {
  for (int i = 0; i < count; ++i) {
    blocks::Dice for_shape(static_cast<unsigned>(i));
    blocks::Dice dice(1000 * seed + static_cast<unsigned>(i));
    const blocks::Index shape = blocks::random_shape(for_shape);
    if (shape.empty()) continue;
    for (auto& block :
         blocks::deal(dice, shape, blocks::random_tiling(dice, shape), rank, ranks, std::nan(""))) {
      const bool masked = i % 3 == 0;
      block.for_each(true,
                     [&](double& cell, std::int64_t index) { cell = value_at(index, noise) + copy_error; });
      block.for_each(false, [&](double& cell, std::int64_t index) {
        cell = masked && !is_wet(index) ? std::nan("") : value_at(index, noise);
      });
      const std::vector<std::int16_t> mask = block.mask(is_wet);
      if (masked) block.layout.mask = mask.data();
      assay::check("boxes_" + std::to_string(i), block.memory, block.layout);
    }
  }
}

/// Rows of two values, shuffled by `seed`, in two blocks on each rank. Each block also has a copy of row 0.
void check_particles(int count, unsigned seed, double noise, double copy_error) {
  std::vector<int> all(static_cast<std::size_t>(count));
  std::iota(all.begin(), all.end(), 0);
  std::shuffle(all.begin(), all.end(), std::mt19937(seed));
  for (const int part : {2 * rank, 2 * rank + 1}) {
    std::vector<int> ids(all.begin() + count / (2 * ranks) * part,
                         part + 1 == 2 * ranks ? all.end() : all.begin() + count / (2 * ranks) * (part + 1));
    std::vector<char> owned(ids.size(), 1);
    ids.push_back(0);
    owned.push_back(0);
    std::vector<double> values;
    std::vector<char> mask;
    for (std::size_t i = 0; i < 2 * ids.size(); ++i) {
      const std::int64_t index = std::int64_t{2} * ids[i / 2] + static_cast<int>(i % 2);
      values.push_back(value_at(index, noise) + (owned[i / 2] != 0 ? 0 : copy_error));
      mask.push_back(static_cast<char>(is_wet(index)));
    }
    assay::Layout layout{
        .global = {count, 2}, .extent = {ids.size(), 2}, .ids = ids.data(), .owned = owned.data()};
    assay::check("particles", values, layout);
    layout.mask = mask.data();
    assay::check("masked_particles", values, layout);
  }
}

/// A file of doubles, as "x". Each rank has a slab of its rows, or `by_ids` is dealt them in turn.
void check_file(const std::string& path, int rows, int columns, bool by_ids) {
  std::ifstream file(path, std::ios::binary);
  std::vector<double> row(static_cast<std::size_t>(columns));
  std::vector<double> values;
  std::vector<int> ids;
  for (int i = 0; i < rows; ++i) {
    file.read(reinterpret_cast<char*>(row.data()), static_cast<std::streamsize>(row.size() * sizeof(double)));
    if ((by_ids ? i % ranks : i * ranks / rows) != rank) continue;
    values.insert(values.end(), row.begin(), row.end());
    ids.push_back(i);
  }
  assay::Layout layout{.global = {rows, columns}, .extent = {ids.size(), columns}};
  if (by_ids) {
    layout.ids = ids.data();
  } else {
    layout.offset = {ids[0], 0};
  }
  assay::check("x", values, layout);
}

void check_from_threads(bool with_layouts) {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([=] {
      const double value = i;
      assay::check("own_" + std::to_string(i), value);
      if (!with_layouts) return assay::check("x", value);
      assay::check("x", &value, {.global = {4}, .offset = {i}, .extent = {1}});
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void check_every_form() {
  const std::array<std::array<double, 3>, 2> grid{{{1, 2, 3}, {4, 5, 6}}};
  const std::array columns{1.0, 4.0, 2.0, 5.0, 3.0, 6.0};
  const std::size_t height = 2;
  const std::array<std::uint16_t, 1> half{0x3c00};
  assay::check("pointer", grid[0].data(), {height, 3});
  assay::check("listed", grid[0].data(), std::vector{2, 3});
  assay::check("view", assay::View(columns.data(), {2, 3}, {1, 2}));
  assay::check("column_major", columns, {.extent = {2, 3}, .order = assay::Order::ColumnMajor});
  assay::check("range", std::vector{1.0, 2.0, 3.0, 4.0, 5.0, 6.0}, {2, 3});
  assay::check("deep/half", half.data(), assay::ElementType::F16, {.extent = {1}});
  assay::check("flag", true);
  assay::check("wide", 1.5L);
  assay::check("complex", std::complex<float>(1, 2));
  assay::check("empty", std::vector<int>());
}

/// The program's own file must survive whatever Assay does between its calls.
void use_hdf5() {
  H5close();
  const hid_t file = H5Fcreate("own.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  assay::check("large", std::vector<double>(200'000, 1));
  assay::step(99);
  H5E_auto2_t printer = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &printer, nullptr);
  if (H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) != 1 || H5Fclose(file) < 0 || printer == nullptr)
    std::abort();
}

void set_hostile_arithmetic() {
#ifdef __SSE2__
  _mm_setcsr(_mm_getcsr() | 0x8040);  // Flush to zero, as linking with -ffast-math does.
#endif
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
}

void fork_and_wait(bool checking) {
  if (fork() == 0) {
    if (!checking) std::exit(0);
    assay::check("in_child", 1);
    _exit(0);
  }
  int status = 0;
  wait(&status);
  std::cout << "child " << WEXITSTATUS(status) << '\n';
}

/// Reading the array faults, and the handler exits.
void exit_in_a_check() {
  std::signal(SIGSEGV, [](int /*signal*/) { std::exit(0); });  // NOLINT(bugprone-signal-handler)
  assay::check("block",
               static_cast<const double*>(mmap(nullptr, 64, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
               assay::Layout{.global = {8}});
}

struct CheckedAtExit {
  std::optional<double> value;
  ~CheckedAtExit() {
    if (value) assay::check("last", *value);
  }
} last_value;

Actions checks() {
  return {
      {"loose", [](const Words& words) { assay::check(words[0], words.real(1), {.atol = words.real(2)}); }},
      {"integers", [](const Words& words) { assay::check(words[0], words.integers(1)); }},
      {"large",
       [](const Words& words) {
         assay::check("large", std::vector(static_cast<std::size_t>(words.integer(0)), words.real(1)));
       }},
      {"block",
       [](const Words& words) {  // Its offset and extent in an array of 8.
         assay::check("block", std::vector(8, 1.0).data(),
                      {.global = {8}, .offset = {words.integer(0)}, .extent = {words.integer(1)}});
       }},
      {"mask",
       [](const Words& words) {
         const std::vector<int> mask = words.integers(0);
         assay::check("masked", std::vector(mask.size(), 0.0),
                      {.extent = {mask.size()}, .mask = mask.data()});
       }},
      {"ids",
       [](const Words& words) {  // Of an array of 4.
         const std::vector<int> ids = words.integers(0);
         assay::check("rows", ids, {.global = {4}, .extent = {ids.size()}, .ids = ids.data()});
       }},
      {"tiles", [](const Words& words) { check_tiles(words.integer(0), words.at(1)); }},
      {"small_blocks", [](const Words& words) { check_small_blocks_of_rows(words.integer(0), words.at(1)); }},
      {"steps",
       [](const Words& words) { check_steps(words.integer(0), words.integer(1), words.integer(2)); }},
      {"short",
       [](const Words& /*words*/) {
         assay::check("short", std::vector(5, 1.0), {.extent = {4}, .ghosts = 2});
       }},
      {"long", [](const Words& /*words*/) { assay::check("long", std::vector(6, 1.0), {.extent = {4}}); }},
      {"shapeless", [](const Words& /*words*/) { assay::check("shapeless", &rank, std::vector<int>()); }},
      {"at_exit", [](const Words& words) { last_value.value = words.real(0); }},
      {"exit_in_check", [](const Words& /*words*/) { exit_in_a_check(); }},
      {"misshapen",
       [](const Words& /*words*/) {
         assay::check("misshapen", std::vector(5, 1.0), {2, 2});
       }},
      {"null", [](const Words& /*words*/) { assay::check("null", static_cast<const float*>(nullptr), {3}); }},
      {"boxes",
       [](const Words& words) {
         check_boxes(words.integer(0), static_cast<unsigned>(words.integer(1)), words.real(2), words.real(3));
       }},
      {"particles",
       [](const Words& words) {
         check_particles(words.integer(0), static_cast<unsigned>(words.integer(1)), words.real(2),
                         words.real(3));
       }},
      {"file",
       [](const Words& words) {
         check_file(words[0], words.integer(1), words.integer(2), words.integer(3) != 0);
       }},
      {"threads", [](const Words& words) { check_from_threads(words.integer(0) != 0); }},
      {"forms", [](const Words& /*words*/) { check_every_form(); }},
  };
}

Actions deeds() {
  return {
      {"finish", [](const Words& /*words*/) { std::cout << "finish " << assay::finish() << '\n'; }},
      {"return_finish", [](const Words& /*words*/) { std::exit(assay::finish()); }},
      {"exit", [](const Words& words) { std::exit(words.integer(0)); }},
      {"vanish", [](const Words& /*words*/) { _exit(0); }},
      {"quick_exit", [](const Words& /*words*/) { std::quick_exit(0); }},
      {"kill", [](const Words& /*words*/) { raise(SIGKILL); }},
      {"shell", [](const Words& words) { std::cout << std::system(("sh " + words[0]).c_str()); }},
      {"fork", [](const Words& words) { fork_and_wait(words.integer(0) != 0); }},
      {"chdir", [](const Words& words) { std::cout << "chdir " << chdir(words[0].c_str()) << '\n'; }},
      {"say",
       [](const Words& words) {
         log_file.open("log.txt");
         log_file << words[0];
         std::cout << words[0];
       }},
      {"hdf5", [](const Words& /*words*/) { use_hdf5(); }},
      {"hostile", [](const Words& /*words*/) { set_hostile_arithmetic(); }},
      {"full_disk", [](const Words& /*words*/) { std::signal(SIGXFSZ, SIG_IGN); }},
  };
}

}  // namespace

int main(int argc, char** argv) {
  Actions actions = checks();
  actions.merge(deeds());
  return probe::run(std::move(actions), {argv + 1, argv + argc});
}
