// Uses paged arrays as a program would, for tests/cli/test_paged.py.
//   open TYPE DATASET OUTPUT [MISSING]   writes the dataset's elements to a file, then overwrites them
//   check SIZE CHANGED [LENGTH]...       checks an array that counts from 0, but for the changed index
//   check_dataset DATASET                checks a dataset of doubles

#include <assay/paged.hpp>
#include <fstream>
#include <iostream>
#include <map>
#include <numeric>

namespace {

using Words = std::vector<std::string>;

struct Particle {
  std::int32_t id;
  std::array<float, 2> position;
};

template <class T>
void dump(const Words& words) {
  std::optional<T> missing;
  if constexpr (std::is_arithmetic_v<T>) {
    if (words.size() > 4) missing = static_cast<T>(std::stod(words[4]));
  }
  auto array =
      assay::PagedArray<T>::open(words.at(2), {.cache_bytes = 8 << 10, .page_bytes = 1 << 10}, missing);
  for (const std::uint64_t length : array.shape()) std::cout << length << ' ';
  if (array.size() == 0) return;
  // A part of a page that still lies in the dataset.
  T middle{};
  array.read_uncached(array.size() / 2, 1, &middle);
  array.write_uncached(array.size() / 2, 1, &middle);
  std::ofstream file(words.at(3), std::ios::binary);
  for (const T value : std::as_const(array)) file.write(reinterpret_cast<const char*>(&value), sizeof value);

  std::fill(array.begin(), array.end(), T{});
  array.flush();
  const T first = array.get(0);
  const std::array<char, sizeof(T)> zeros{};
  if (!std::equal(zeros.begin(), zeros.end(), reinterpret_cast<const char*>(&first)))
    throw std::logic_error("a change was lost");
}

void check_counting(const Words& words) {
  assay::PagedArray<double> array(std::stoul(words.at(1)),
                                  {.cache_bytes = 1 << 20, .backing = assay::Backing::File});
  for (std::size_t first = 0; first < array.size(); first += array.page_size()) {
    const auto span = array.pin_to_write(first, std::min(array.page_size(), array.size() - first));
    std::iota(span.begin(), span.end(), static_cast<double>(first));
  }
  array.flush();
  if (words.at(2) != "none") array.set(std::stoul(words[2]), -1);
  std::vector<long> shape;
  for (std::size_t i = 3; i < words.size(); ++i) shape.push_back(std::stol(words[i]));
  if (shape.empty()) {
    assay::check("x", array);
  } else if (shape.size() == 2) {
    assay::check("x", array, {shape[0], shape[1]});
  } else {
    assay::check("x", array, shape, {.atol = 2});
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const Words words(arguments + 1, arguments + count);
  const std::map<std::string, void (*)(const Words&)> types = {
      {"f8", dump<double>},        {"f4", dump<float>}, {"i4", dump<std::int32_t>},
      {"i2", dump<std::int16_t>},  {"?", dump<bool>},   {"c8", dump<std::complex<float>>},
      {"particle", dump<Particle>}};
  if (words.at(0) == "open") {
    types.at(words.at(1))(words);
  } else if (words[0] == "check") {
    check_counting(words);
  } else {
    assay::check("x", assay::PagedArray<double>::open(words.at(1), {.cache_bytes = 8 << 10}));
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
