#include "checks/content_hash.hpp"

#include <cstring>

namespace assay::capture {
namespace {

/// `add(index, element)` is called for each element of one of the piece's arrays.
template <class Add>
void for_each_element(const Array& array, const Piece& piece, const Shape& shape, Add add) {
  const std::size_t size = array.info().type.size;
  const std::vector<std::uint64_t> ids = piece.read_ids();
  const std::unique_ptr<Reader> reader = array.reader(0);
  const Grid slices = slices_of(whole(piece.box.extent), size, 128 << 10);
  for (std::uint64_t i = 0; i < slices.size(); ++i) {
    const Box slice = slices[i];
    const std::byte* data = reader->read(slice);
    for_each_global_run(slice, piece.box.start, ids, shape,
                        [&](std::uint64_t position, std::uint64_t index, std::uint64_t count) {
                          for (std::uint64_t k = 0; k < count; ++k)
                            add(index + k, data + (position + k) * size);
                        });
  }
}

}  // namespace

void ContentHash::add(const Piece& piece, const Shape& shape) {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  const std::size_t size = piece.values->info().type.size;
  fingerprint::Hash sum;
  for_each_element(*piece.values, piece, shape, [&sum, size](std::uint64_t index, const std::byte* element) {
    fingerprint::Chain chain = fingerprint::chain_at(index);
    std::size_t offset = 0;
    for (; offset + kWord <= size; offset += kWord)
      chain = fingerprint::chained(chain, load<std::uint64_t>(element + offset));
    if (offset < size) {
      std::uint64_t rest = 0;
      for (; offset < size; ++offset) rest = rest << 8 | std::to_integer<std::uint64_t>(element[offset]);
      chain = fingerprint::chained(chain, rest);
    }
    sum.add(chain);
  });
  values.add(sum);
  if (piece.mask) {
    for_each_element(*piece.mask, piece, shape, [&](std::uint64_t index, const std::byte* flag) {
      mask.add(index, *flag == std::byte{0} ? 1 : 0);
    });
  }
  cells += piece.cells();
}

void ContentHash::merge(const ContentHash& other) {
  values.add(other.values);
  mask.add(other.mask);
  cells += other.cells;
}

}  // namespace assay::capture
