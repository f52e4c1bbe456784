// The kernels alone, on one thread, over blocks that are in cache.

#include <benchmark/benchmark.h>

#include <random>
#include <vector>

#include "compare/kernel.hpp"

namespace assay {
namespace {

constexpr std::size_t kBlockBytes = 128 << 10;

using Summarize = Summary (*)(const Numbers&, const Numbers&, std::size_t, const Tolerance&);

/// Floats from 1 to 2, or small integers. With `noise`, half of them have their lowest bit flipped.
std::vector<std::byte> numbers(const NumberFormat& format, std::size_t count, bool noise) {
  std::mt19937_64 random(1);
  std::vector<std::byte> bytes(count * format.size);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = random();
    const int random_bits = format.is_float() ? format.bits : 6;
    const std::uint64_t leading = format.is_float() ? static_cast<std::uint64_t>(format.bias) : 1;
    const std::uint64_t word = (leading << random_bits | bits >> (64 - random_bits)) ^ (noise ? bits & 1 : 0);
    std::memcpy(&bytes[i * format.size], &word, format.size);
  }
  return bytes;
}

void add(const std::string& name, Summarize summarize, Numbers reference, Numbers candidate,
         Tolerance tolerance, bool noise = true) {
  const auto run = [=](benchmark::State& state) mutable {
    const std::size_t count = kBlockBytes / reference.element_bytes();
    const std::size_t parts = reference.complex ? 2 : 1;
    const std::vector<std::byte> first = numbers(reference.format, count * parts, false);
    const std::vector<std::byte> second = numbers(candidate.format, count * parts, noise);
    reference.data = first.data();
    candidate.data = second.data();
    for ([[maybe_unused]] const auto step : state)
      benchmark::DoNotOptimize(summarize(reference, candidate, count, tolerance));
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(first.size() + second.size()));
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->MinTime(0.1);
}

void add_all() {
  const Tolerance loose{.rtol = 0.1};
  for (const NumberFormat& format :
       {kF64, kF32, kF16, kBF16, integer_format(true, 8), integer_format(true, 4), integer_format(true, 2),
        integer_format(false, 1)}) {
    add(format.name() + "/noise", simd::summarize, {format}, {format},
        format.is_float() ? loose : Tolerance{.floor = 1});
    add(format.name() + "/equal", simd::summarize, {format}, {format}, {}, /*noise=*/false);
  }
  add("f64/failing", simd::summarize, {kF64}, {kF64}, {});
  add("f64/bits", simd::summarize, {kF64}, {kF64}, {.bits = true});
  add("f64/atol+rtol+ulp", simd::summarize, {kF64}, {kF64}, {.floor = 1e-9, .rtol = 0.1, .ulp = 4});
  add("f64/against_f32", simd::summarize, {kF64}, {kF32}, loose);
  add("c128/noise", simd::summarize, {kF64, true}, {kF64, true}, loose);
  add("c64/noise", simd::summarize, {kF32, true}, {kF32, true}, loose);
  add("f64/plain_kernel", plain::summarize, {kF64}, {kF64}, loose);
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::AddCustomContext("instruction set", assay::simd::instruction_set());
  assay::add_all();
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
