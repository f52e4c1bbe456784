#include "verify/perturbation.hpp"

#include <cstring>

#include "checks/content_hash.hpp"

namespace assay::capture {
namespace {

__extension__ using Bits = unsigned __int128;

/// The magnitudes of a float's finite values are in the order of their bits, so a step is adding 1 to those.
/// No value becomes 0 or infinite.
void move_by(int steps, const NumberFormat& format, std::byte* number) {
  Bits bits = 0;
  std::memcpy(&bits, number, format.size);
  // x87 numbers store their leading bit, which is taken out for the step.
  const int fraction_bits = format.grid().digits - 1;
  const Bits fraction_mask = (Bits{1} << fraction_bits) - 1;
  const Bits exponent_mask = (Bits{1} << format.exponent_bits) - 1;
  const Bits magnitude =
      (bits >> format.first_exponent_bit & exponent_mask) << fraction_bits | (bits & fraction_mask);
  const Bits moved = steps > 0 ? magnitude + 1 : magnitude - 1;
  const Bits infinity = exponent_mask << fraction_bits;
  if (magnitude == 0 || magnitude >= infinity || moved == 0 || moved >= infinity) return;
  const Bits exponent = moved >> fraction_bits;
  bits =
      (bits & Bits{1} << format.sign_bit) | exponent << format.first_exponent_bit | (moved & fraction_mask);
  if (format.stores_leading_one && exponent != 0) bits |= Bits{1} << fraction_bits;
  std::memcpy(number, &bits, format.size);
}

}  // namespace

ArrayPtr perturbed(const ArrayPtr& values, std::uint64_t seed, std::string_view path, const Piece& piece,
                   const Shape& shape) {
  const DataType& type = values->info().type;
  if (!type.number.is_float()) return values;
  const std::uint64_t key = fingerprint::chain_of_text(seed, path).second;
  return derived({type, piece.box.extent}, {values},
                 [key, shape, format = type.number, size = type.size, start = piece.box.start,
                  ids = piece.read_ids()](const Box& box, const auto& readers, Buffer& buffer) {
                   std::byte* out = buffer.reserve(byte_count(box.extent, size));
                   std::memcpy(out, readers[0]->read(box), byte_count(box.extent, size));
                   const std::uint64_t parts = size / format.size;
                   for_each_global_run(box, start, ids, shape,
                                       [&](std::uint64_t position, std::uint64_t index, std::uint64_t count) {
                                         for (std::uint64_t i = 0; i < count * parts; ++i) {
                                           const std::uint64_t random = fingerprint::mixed(
                                               key + (index * parts + i) * ASSAY_GOLDEN_STEP);
                                           if (const int steps = static_cast<int>(random % 3) - 1; steps != 0)
                                             move_by(steps, format, out + position * size + i * format.size);
                                         }
                                       });
                   return out;
                 });
}

}  // namespace assay::capture
