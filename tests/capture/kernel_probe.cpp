// A program with scopes, inputs and outputs, whose arguments say what it does. After each input or output, it
// prints what the array then holds, as in "x is 1 2".

#include <assay/assay.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <deque>
#include <numeric>

#include "capture/actions.hpp"

namespace {

using probe::rank;
using probe::ranks;
using probe::Words;

std::deque<assay::Scope> scopes;

template <class T>
std::vector<T> values_in(const Words& words) {
  std::vector<T> values;
  for (std::size_t i = 1; i < words.size(); ++i) values.push_back(static_cast<T>(words.real(i)));
  return values;
}

void say(const std::string& line) { std::cout << line + '\n' << std::flush; }

template <class T>
void show(const std::string& name, const std::vector<T>& values) {
  std::ostringstream line;
  line.precision(21);
  line << name << " is";
  for (const T value : values) line << ' ' << value;
  say(line.str());
}

template <class T>
void input(const Words& words) {
  std::vector<T> values = values_in<T>(words);
  assay::input(words[0], values);
  show(words[0], values);
}

void output(const Words& words) {
  std::vector<double> values = values_in<double>(words);
  assay::output(words[0], values);
  show(words[0], values);
}

/// Negative values are masked.
void masked_output(const Words& words) {
  std::vector<double> values = values_in<double>(words);
  std::vector<char> mask(values.size());
  std::transform(values.begin(), values.end(), mask.begin(), [](double value) { return value >= 0; });
  assay::output(words[0], values, {.extent = {values.size()}, .mask = mask.data()});
  show(words[0], values);
}

/// The values are dealt to the ranks in turn, backwards. Each rank also has a copy of row 0, which holds 9.
void output_by_ids(const Words& words) {
  const std::vector<double> all = values_in<double>(words);
  std::vector<int> ids{0};
  std::vector<double> values{9};
  for (int id = static_cast<int>(all.size()) - 1 - rank; id >= 0; id -= ranks) {
    ids.push_back(id);
    values.push_back(all[static_cast<std::size_t>(id)]);
  }
  std::vector<char> owned(ids.size(), 1);
  owned[0] = 0;
  assay::output(words[0], values,
                {.global = {all.size()}, .extent = {ids.size()}, .ids = ids.data(), .owned = owned.data()});
  show(words[0], values);
}

/// NAME:HALO:VALUES, where the values have two ghosts on each side.
void input_with_halo(const Words& words) {
  std::vector<double> values = values_in<double>(words);
  values.erase(values.begin());
  assay::input(words[0], values, {.extent = {values.size() - 4}, .ghosts = 2, .halo = words.integer(1)});
  show(words[0], values);
}

/// Each rank checks a slab of the values, in blocks of one cell.
void check_slabs(const Words& words) {
  const std::vector<double> values = values_in<double>(words);
  const int count = static_cast<int>(values.size());
  for (int i = count * rank / ranks; i < count * (rank + 1) / ranks; ++i)
    assay::check(words[0], &values[static_cast<std::size_t>(i)],
                 {.global = {count}, .offset = {i}, .extent = {1}});
}

void check_complex(const Words& words) {
  std::vector<std::complex<double>> values;
  for (std::size_t i = 1; i < words.size(); i += 2) values.emplace_back(words.real(i), words.real(i + 1));
  assay::check(words[0], values);
}

/// NAME:COUNT:NOISE:ERROR is a wave with noise everywhere, and an error in one late cell. Each rank has a
/// slab.
void large_output(const Words& words, bool is_input) {
  const std::int64_t count = words.integer(1);
  const std::int64_t first = count * rank / ranks;
  std::vector<double> values(static_cast<std::size_t>(count * (rank + 1) / ranks - first));
  const auto truth = [&](std::size_t i) {
    return 2 + std::sin(static_cast<double>(first) + static_cast<double>(i));
  };
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = truth(i) + words.real(2);
  if (rank == ranks - 1) values[values.size() - 9] += words.real(3);
  const assay::Layout layout{.global = {count}, .offset = {first}, .extent = {values.size()}};
  is_input ? assay::input(words[0], values, layout) : assay::output(words[0], values, layout);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < values.size(); ++i) wrong += values[i] == truth(i) ? 0U : 1U;
  show(words[0], std::vector{wrong});
}

probe::Actions actions() {
  return {
      {"begin",
       [](const Words& words) {
         const std::string name = words.empty() ? "" : words[0];
         scopes.emplace_back(assay::CheckName(name));
       }},
      {"end", [](const Words& /*words*/) { scopes.pop_back(); }},
      {"stray_end", [](const Words& /*words*/) { assay_scope_end(); }},
      {"in", input<double>},
      {"in_f32", input<float>},
      {"in_wide", input<long double>},
      {"in_int", input<int>},
      {"out", output},
      {"masked", masked_output},
      {"by_ids", output_by_ids},
      {"halo", input_with_halo},
      {"slabs", check_slabs},
      {"complex", check_complex},
      {"large_in", [](const Words& words) { large_output(words, /*is_input=*/true); }},
      {"large_out", [](const Words& words) { large_output(words, /*is_input=*/false); }},
      {"next", [](const Words& words) { say(assay::replay_next(words[0]) ? "call" : "no call"); }},
      {"shape",
       [](const Words& words) {
         const assay::Axes shape = assay::recorded_shape(words[0]);
         show("shape", std::vector(shape.begin(), shape.end()));
       }},
  };
}

}  // namespace

int main(int argc, char** argv) { return probe::run(actions(), {argv + 1, argv + argc}); }
