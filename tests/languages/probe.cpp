// Scopes, inputs, outputs and replay from C++. The probes in this folder make the same calls, each in its own
// language, and test_language_scopes.py says what they must do.
//
//   probe forms ERROR [CELL]   gives each form the same 4 x 5 cells, with ERROR added to all of them or to
//                              one. It prints "#" for a cell that is right afterwards, and "." for one that
//                              still has the error.
//   probe solver               calls the kernel "scale" twice in each of two steps.
//   probe driver ERROR [PATH]  replays that kernel, with ERROR added to its last cell.
//   probe own ERROR            is like `forms`, for what only this language has.

#include <assay/assay.hpp>
#include <assay/paged.hpp>
#include <cstdio>
#include <numeric>
#include <span>
#include <string>

namespace {

class Cells {
 public:
  Cells(double error, int only) : error_(error), only_(only) { refill(); }

  double* data() { return values_.data(); }

  void print(const char* form) {
    std::string marks;
    for (int cell = 0; cell < kCount; ++cell)
      marks += data()[cell] == right(cell) ? '#' : data()[cell] == right(cell) + error_ ? '.' : '?';
    std::printf("%s %s\n", form, marks.c_str());
    refill();
  }

 private:
  static constexpr int kCount = 20;

  /// Each row has a period of 3, so its first and last cells can be periodic ghosts.
  static int right(int cell) { return 10 * (cell / 5) + (cell % 5 + 2) % 3 + 1; }

  void refill() {
    for (int cell = 0; cell < kCount; ++cell)
      data()[cell] = right(cell) + (only_ < 0 || cell == only_ ? error_ : 0);
  }

  std::array<double, kCount> values_{};
  double error_;
  int only_;
};

void forms(Cells cells) {
  double* m = cells.data();
  const std::array wet{true, false, true, true};
  const std::array ids{2, 0, 1, 2};
  const std::array owned{1, 1, 1, 0};
  const assay::Scope scope("forms");
  assay::input("scalar", m[0]);
  cells.print("scalar");
  assay::input("whole", m, {2, 3});
  cells.print("whole");
  assay::output("loose", m, {2}, {.atol = 1});
  cells.print("loose");
  assay::check("checked", m, {2});
  cells.print("checked");
  assay::output("ghosts", m, {.extent = {2, 3}, .ghosts = 1});
  cells.print("ghosts");
  assay::input("halo", m, {.extent = {2, 3}, .ghosts = 1, .halo = 1});
  cells.print("halo");
  assay::input("corners", m, {.extent = {2, 3}, .ghosts = 1, .halo = 1, .halo_corners = true});
  cells.print("corners");
  assay::input("periodic", m, {.extent = {2, 3}, .ghosts = 1, .halo = 1, .periodic = {1}});
  cells.print("periodic");
  assay::input("wrapped", m,
               {.extent = {2, 3}, .ghosts = 1, .halo = 1, .halo_corners = true, .periodic = {1}});
  cells.print("wrapped");
  assay::input("deep", m, {.extent = {2}, .ghosts_low = {2}, .ghosts_high = {0}, .halo = 1});
  cells.print("deep");
  assay::output("masked", m, {.extent = {4}, .mask = wet.data()});
  cells.print("masked");
  assay::output("ids", m, {.global = {3}, .extent = {4}, .ids = ids.data(), .owned = owned.data()});
  cells.print("ids");
  assay::output("nodes", m + 2, {.global = {3}, .extent = {2}, .shared_high = {1}});
  assay::output("nodes", m, {.global = {3}, .offset = {1}, .extent = {2}, .shared_high = {1}});
  cells.print("nodes");
  assay::output("strided", m + 4, {.extent = {2, 3}, .strides = {10, -2}});
  cells.print("strided");
  const assay::Scope inner("inner");
  assay::output("member", m + 1, {.extent = {2}, .element_stride_bytes = 2 * sizeof(double)});
  cells.print("member");
}

void own_forms(double error) {
  Cells cells(error, -1);
  double* m = cells.data();
  const assay::Scope scope("own");
  assay::input("span", std::span(m, 3));
  cells.print("span");
  assay::input("shaped", std::span(m, 4), std::vector{2, 2});
  cells.print("shaped");
  assay::output("view", assay::WritableView(m, {2, 2}, {1, 5}));
  cells.print("view");
  assay::output("typed", m, assay::ElementType::F64, {.extent = {2}, .ghosts = 1});
  cells.print("typed");
  assay::output("transposed", m, {.extent = {3, 2}, .ghosts = 1, .order = assay::Order::ColumnMajor});
  cells.print("transposed");

  assay::PagedArray<double> paged(20, {.backing = assay::Backing::File});
  for (std::size_t cell = 0; cell < 20; ++cell) paged.set(cell, m[cell]);
  assay::input("paged", paged, {4, 5});
  for (std::size_t cell = 0; cell < 20; ++cell) m[cell] = paged.get(cell);
  cells.print("paged");
}

void scale(std::vector<float>& x, const assay::Axes& shape, int factor, float error) {
  const assay::Scope scope("scale");
  assay::input("x", x, shape);
  assay::input("factor", factor);
  for (float& value : x) value *= static_cast<float>(factor);
  x.back() += error;
  assay::output("x", x, shape);
}

void solver() {
  std::vector<float> x(6);
  std::iota(x.begin(), x.end(), 1.0F);
  for (const int step : {1, 2}) {
    assay::step(step);
    for (const int factor : {2, 3}) scale(x, {2, 3}, factor, 0);
  }
}

void driver(float error, const std::string& path) {
  const assay::Axes shape = assay::recorded_shape(path);
  if (shape.size() != 2) return;
  const assay::Axes reversed = assay::recorded_shape(path, assay::Order::Fortran);
  if (reversed[0] != shape[1] || reversed[1] != shape[0]) return;
  std::printf("%d rows of %d, %s\n", static_cast<int>(shape[0]), static_cast<int>(shape[1]),
              assay::recorded_type(path) == assay::ElementType::F32 ? "f32" : "another type");
  std::vector<float> x(static_cast<std::size_t>(shape[0] * shape[1]));
  while (assay::replay_next("scale")) {
    scale(x, shape, 0, error);
    std::printf("last %d\n", static_cast<int>(x.back()));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const std::string& mode = words.at(1);
  if (mode == "forms") forms(Cells(std::stod(words.at(2)), argc > 3 ? std::stoi(words[3]) : -1));
  if (mode == "own") own_forms(std::stod(words.at(2)));
  if (mode == "solver") solver();
  if (mode == "driver") driver(std::stof(words.at(2)), argc > 3 ? words[3] : "scale/inputs/x");
} catch (const std::exception&) {
  return 3;
}
