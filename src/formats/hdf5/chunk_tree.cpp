#include "formats/hdf5/chunk_tree.hpp"

#include "formats/hdf5/object_header.hpp"

namespace assay::hdf5 {
namespace {

// Section III.A.1 of the HDF5 file format specification. A node has a signature, its kind, its level, the
// number of its entries and two siblings. An entry has a size, a filter mask, a coordinate for each axis and
// one more that is 0, and the address of a chunk or of a node one level down.
constexpr std::size_t kNodeHeadBytes = 24;

bool walk_node(const File& file, std::uint64_t address, std::optional<std::uint64_t> wanted_level,
               Shape& start, const VisitChunk& visit) {
  const std::string head = file.read_text(address, kNodeHeadBytes);
  if (head.size() != kNodeHeadBytes || !head.starts_with("TREE\x01")) return false;
  const std::uint64_t level = number_at(head, 5, 1);
  const std::size_t entry_bytes = 8 * (start.size() + 3);
  const std::size_t size_bytes = number_at(head, 6, 2) * entry_bytes;
  const std::string entries = file.read_text(address + kNodeHeadBytes, size_bytes);
  if (level != wanted_level.value_or(level) || entries.size() != size_bytes || entries.empty()) return false;

  for (std::size_t entry = 0; entry < size_bytes; entry += entry_bytes) {
    const std::uint64_t child = number_at(entries, entry + entry_bytes - 8, 8);
    if (level > 0) {
      if (!walk_node(file, child, level - 1, start, visit)) return false;
      continue;
    }
    for (std::size_t axis = 0; axis < start.size(); ++axis)
      start[axis] = number_at(entries, entry + 8 * (axis + 1), 8);
    const ChunkPlace place{child, static_cast<std::uint32_t>(number_at(entries, entry, 4)),
                           static_cast<std::uint32_t>(number_at(entries, entry + 4, 4))};
    if (child >= file.size() || !visit(start, place)) return false;
  }
  return true;
}

}  // namespace

bool walk_chunk_tree(const File& file, std::uint64_t header_address, std::size_t rank,
                     const VisitChunk& visit) {
  const std::optional<std::uint64_t> root = chunk_tree_address(file, header_address);
  Shape start(rank);
  return root && walk_node(file, *root, std::nullopt, start, visit);
}

}  // namespace assay::hdf5
