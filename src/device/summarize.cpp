#include "device/summarize.hpp"

#include <algorithm>
#include <utility>

#include "compare/screen.hpp"
#include "device/kernels_on_host.hpp"

namespace assay::device {
namespace {

using kernels::Partial;
using kernels::ScreenTask;
using kernels::SummaryTask;

constexpr unsigned kSummaryBlocksPerUnit = 16;
constexpr std::uint64_t kBeyondDoubles = 4;
/// A screen needs a launch for its sample, which has one run of pairs in every period.
constexpr std::uint64_t kFewestScreened = 1 << 18;
constexpr std::uint64_t kSampleRun = 256;
constexpr std::uint64_t kSamplePeriod = 128 * kSampleRun;

std::optional<SummaryTask> task_for(const std::array<DeviceNumbers, 2>& sides, const Shape& shape,
                                    const Tolerance& tolerance) {
  const auto& [reference, candidate] = sides;
  const bool integers = !reference.format.is_float() && !candidate.format.is_float();
  StridedPair pair(shape, reference.strides, candidate.strides, 0);
  if (code_of(reference) == 0 || code_of(candidate) == 0 || reference.complex != candidate.complex ||
      !(integers || (reference.format.fits_double() && candidate.format.fits_double())) ||
      !is_aligned(reference) || !is_aligned(candidate) || pair.axes().size() > ASSAY_MAX_AXES)
    return std::nullopt;
  const FloatGrid grid = integers ? FloatGrid() : narrower_grid(reference.format, candidate.format);
  SummaryTask task{.count = 1,
                   .codes = {code_of(reference), code_of(candidate)},
                   .offsets = {reference.first.offset, candidate.first.offset},
                   .test = tolerance.for_kernels(),
                   .digits = grid.digits,
                   .min_exponent = grid.min_exponent,
                   .error_scale = 1,
                   .reference_scale = 1};
  for (const StridedPair::Axis& axis : pair.axes()) {
    task.count *= axis.length;
    task.strides[0][task.axes] = axis.from;
    task.strides[1][task.axes] = axis.to;
    task.lengths[task.axes++] = axis.length;
  }
  return task;
}

/// "any" if there is no kernel for just these types.
std::string type_name_of(const SummaryTask& task) {
#define ASSAY_TRY(name, code) \
  if (task.codes[0] == (code) && task.codes[1] == (code)) return #name;
  ASSAY_USUAL_TYPES(ASSAY_TRY)
#undef ASSAY_TRY
  return "any";
}

template <class Task>
Partial launch(Device& device, const std::array<DeviceNumbers, 2>& sides, const std::string& kernel,
               const Task& task, std::uint64_t count) {
  const auto blocks = static_cast<unsigned>(std::min<std::uint64_t>(
      {divide_up(count, 8 * ASSAY_BLOCK_THREADS), kSummaryBlocksPerUnit * device.description().compute_units,
       Channel::kBytes / sizeof(Partial)}));
  const std::shared_ptr<Channel> channel = device.borrow_channel();
  const std::span<const std::byte> results =
      device.run_kernel(*channel, kernel, blocks, sides[0].first.handle, sides[1].first.handle,
                        std::as_bytes(std::span(&task, 1)), blocks * sizeof(Partial));
  Partial total{};
  for (std::size_t offset = 0; offset < results.size(); offset += sizeof(Partial))
    total = kernels::merged(total, load<Partial>(&results[offset]));
  return total;
}

Partial run(Device& device, const std::array<DeviceNumbers, 2>& sides, const SummaryTask& task) {
  return launch(device, sides, "summarize_" + type_name_of(task), task, task.count);
}

bool suits_a_screen(const std::array<DeviceNumbers, 2>& sides, const SummaryTask& task) {
  const std::int64_t size = sides[0].format.size;
  const auto lies_in_vectors = [&](std::size_t side) {
    const Address& first = sides.at(side).first;
    return task.strides[side][0] == size &&
           reinterpret_cast<std::uintptr_t>(first.handle) % ASSAY_VECTOR_BYTES == 0 &&
           first.offset % ASSAY_VECTOR_BYTES == 0;
  };
  return type_name_of(task) != "any" && size <= 4 && task.test.bits == 0 && task.axes == 1 &&
         task.count >= kFewestScreened &&
         task.count * sides[0].format.size / ASSAY_VECTOR_BYTES <= INT32_MAX && lies_in_vectors(0) &&
         lies_in_vectors(1);
}

SummaryTask sample_of(SummaryTask task) {
  task.axes = 2;
  task.lengths[0] = task.count / kSamplePeriod;
  task.lengths[1] = kSampleRun;
  task.count = task.lengths[0] * kSampleRun;
  for (auto& strides : task.strides)
    strides[1] = std::exchange(strides[0], strides[0] * static_cast<std::int64_t>(kSamplePeriod));
  return task;
}

Partial run_screened(Device& device, const std::array<DeviceNumbers, 2>& sides, const SummaryTask& task,
                     const Tolerance& tolerance) {
  const Partial sample = run(device, sides, sample_of(task));
  const NumberFormat& format = sides[0].format;
  const auto bounds = screen_bounds<float>(
      format, tolerance,
      {.max_abs = sample.max_abs, .max_rel = sample.max_rel, .limit_used = sample.limit_used});
  const std::uint64_t per_vector = ASSAY_VECTOR_BYTES / format.size;
  const std::uint64_t worst =
      sample.worst_index / kSampleRun * kSamplePeriod + sample.worst_index % kSampleRun;
  const bool has_passed = sample.worst_rank == static_cast<std::uint64_t>(WorstElement::Rank::Passing);
  // More than this cannot be told from a change of sign.
  const std::uint64_t most_ulps = std::uint64_t{1} << (8 * format.size - 3);
  const ScreenTask screen{
      .pairs = task,
      .vectors = static_cast<std::uint32_t>(task.count / per_vector),
      .first_tie = has_passed ? static_cast<std::uint32_t>(worst / per_vector + 1) : 0,
      .error_before_ties = std::nextafter(bounds.error, 0.0F),
      .error = bounds.error,
      .relative = bounds.relative,
      .floor = bounds.floor,
      .rtol = bounds.rtol,
      .magnitude = static_cast<float>(sample.largest_summed),
      .ulps = static_cast<std::uint32_t>(std::min({bounds.ulps, sample.max_ulp, most_ulps})),
      .unused = 0};
  const bool is_rough = tolerance.has_rough_norms && has_safe_squares<float>(sample.largest_summed) &&
                        has_safe_squares<float>(bounds.error);
  const Partial all = launch(
      device, sides, (is_rough ? "screen_rough_" : "screen_fine_") + type_name_of(task), screen, task.count);
  // The screen has passed over the pairs that set its bounds, but has counted and summed them.
  Partial maxima{};
  maxima.max_ulp = sample.max_ulp;
  maxima.max_abs = sample.max_abs;
  maxima.max_rel = sample.max_rel;
  maxima.limit_used = sample.limit_used;
  maxima.largest_summed = sample.largest_summed;
  return kernels::merged(all, maxima);
}

}  // namespace

std::uint64_t code_of(const DeviceNumbers& side) {
  const NumberFormat& format = side.format;
  const bool is_signed = format.kind == NumberFormat::Kind::Signed;
  if (format.size > 8 || !std::has_single_bit(format.size)) return 0;
  if (format == integer_format(is_signed, format.size)) return format.size | (is_signed ? ASSAY_SIGNED : 0);
  if (format != kF64 && format != kF32 && format != kF16 && format != kBF16) return 0;
  return format.size | ASSAY_FLOAT | (format == kBF16 ? ASSAY_BFLOAT : 0) |
         (side.complex ? ASSAY_COMPLEX : 0);
}

bool is_aligned(const DeviceNumbers& side) {
  // An OpenCL handle is no address, but it is as aligned as the start of its buffer needs to be.
  const auto first =
      static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(side.first.handle) % 8) + side.first.offset;
  const auto fits = [&](std::int64_t bytes) { return bytes % side.format.size == 0; };
  return fits(first) && std::all_of(side.strides.begin(), side.strides.end(), fits);
}

std::optional<Summary> summarize(Device& device, const std::array<DeviceNumbers, 2>& sides,
                                 const Shape& shape, const Tolerance& tolerance) {
  std::optional<SummaryTask> task = task_for(sides, shape, tolerance);
  if (!task || !device.has_kernels()) return std::nullopt;
  Partial total = suits_a_screen(sides, *task) ? run_screened(device, sides, *task, tolerance)
                                               : run(device, sides, *task);
  if (total.worst_rank == kBeyondDoubles) return std::nullopt;
  task->error_scale = safe_scale(total.max_abs);
  task->reference_scale = safe_scale(total.largest_summed);
  if (task->error_scale != 1 || task->reference_scale != 1) total = run(device, sides, *task);

  Summary summary{
      .compared = task->count,
      .mismatches = total.mismatches,
      .nonfinite_mismatches = total.nonfinite_mismatches,
      .mismatches_at_zero = total.mismatches_at_zero,
      .max_abs = total.max_abs,
      .max_rel = total.max_rel,
      .max_ulp = total.max_ulp,
      .limit_used = total.limit_used,
      .largest_reference = std::max(total.largest_summed, total.largest_unmatched),
      .worst = {static_cast<WorstElement::Rank>(total.worst_rank), total.worst_score, total.worst_index}};
  summary.error_squares.add_sum(static_cast<Quad>(total.error_squares) / task->error_scale /
                                task->error_scale);
  summary.reference_squares.add_sum(static_cast<Quad>(total.reference_squares) / task->reference_scale /
                                    task->reference_scale);
  return summary;
}

}  // namespace assay::device
