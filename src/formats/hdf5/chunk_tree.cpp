#include "formats/hdf5/chunk_tree.hpp"

#include <algorithm>

#include "formats/hdf5/object_header.hpp"

namespace assay::hdf5 {
namespace {

// Section III.A.1 of the HDF5 file format specification. A node has a signature, its kind, its level, the
// number of its children and two siblings. Keys and children's addresses then alternate, with a key at both
// ends. A key has a size, a filter mask, an offset for each axis, and one more within the element.
constexpr std::size_t kNodeHeadBytes = 24;

/// libhdf5 does not list the leaves to read a chunk: from the root down, it searches for the child whose two
/// keys enclose the chunk, and takes the chunk for unwritten if there is none. So the leaves agree with it
/// only if the keys of each node ascend, and each chunk lies between the keys of all the nodes above it.
class ChunkTreeWalk {
 public:
  ChunkTreeWalk(const File& file, const Shape& units, const VisitChunk& visit)
      : file_(file), units_(units), visit_(visit), start_(units.size() - 1) {}

  /// Every chunk below must be at least `low`, and less than `high`.
  bool walk(std::uint64_t address, std::optional<std::uint64_t> wanted_level, const Shape& low,
            const Shape& high) {
    const std::string head = file_.read_text(address, kNodeHeadBytes);
    if (head.size() != kNodeHeadBytes || !head.starts_with("TREE\x01")) return false;
    const std::uint64_t level = number_at(head, 5, 1);
    const std::size_t children = number_at(head, 6, 2);
    const std::size_t key_bytes = 8 * (units_.size() + 1);
    const std::size_t size_bytes = children * (key_bytes + 8) + key_bytes;
    const std::string body = file_.read_text(address + kNodeHeadBytes, size_bytes);
    if (level != wanted_level.value_or(level) || body.size() != size_bytes || children == 0) return false;

    Shape left(units_.size());
    Shape right(units_.size());
    if (!read_key(body, 0, right)) return false;
    for (std::size_t at = 0; at + key_bytes < size_bytes; at += key_bytes + 8) {
      left.swap(right);
      if (!read_key(body, at + key_bytes + 8, right) || left.back() != 0 || !(left < right)) return false;
      const std::uint64_t child = number_at(body, at + key_bytes, 8);
      if (level > 0) {
        if (!walk(child, level - 1, std::max(low, left), std::min(high, right))) return false;
        continue;
      }
      std::copy_n(left.begin(), start_.size(), start_.begin());
      const ChunkLocation location{child, static_cast<std::uint32_t>(number_at(body, at, 4)),
                                   static_cast<std::uint32_t>(number_at(body, at + 4, 4))};
      if (left < low || !(left < high) || child >= file_.size() || !visit_(start_, location)) return false;
    }
    return true;
  }

 private:
  /// False if an offset lies within a unit. Versions of libhdf5 either round that down or refuse it.
  bool read_key(std::string_view body, std::size_t at, Shape& key) const {
    for (std::size_t i = 0; i < key.size(); ++i) {
      key[i] = number_at(body, at + 8 * (i + 1), 8);
      if (units_[i] == 0 || key[i] % units_[i] != 0) return false;
    }
    return true;
  }

  const File& file_;
  const Shape& units_;
  const VisitChunk& visit_;
  Shape start_;
};

}  // namespace

bool walk_chunk_tree(const File& file, std::uint64_t header_address, std::size_t rank,
                     const VisitChunk& visit) {
  const std::optional<ChunkTreeRoot> root = chunk_tree_root(file, header_address);
  return root && root->units.size() == rank + 1 &&
         ChunkTreeWalk(file, root->units, visit)
             .walk(root->address, std::nullopt, Shape(rank + 1, 0), Shape(rank + 1, UINT64_MAX));
}

}  // namespace assay::hdf5
