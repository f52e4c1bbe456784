#include "store/transfer.hpp"

#include "blocks/thread_pool.hpp"
#include "core/flat_array.hpp"
#include "core/shuffle.hpp"
#include "core/wire.hpp"
#include "formats/codecs.hpp"

namespace assay {
namespace hdf5 {
ASSAY_SEND_MEMBERS(WriteRequest, box, is_stored_chunk, bytes)
}  // namespace hdf5

namespace {

/// A system call costs about as much as passing this much between ranks, on file systems that lock ranges.
constexpr std::uint64_t kLongRunBytes = 256 << 10;
/// For blocks that are gathered or converted on their way: small enough to stay in cache.
constexpr std::uint64_t kSliceBytes = 512 << 10;
/// Likewise for libhdf5, whose calls cost more.
constexpr std::uint64_t kPlainSliceBytes = 16 << 20;
/// For blocks that need no copy: below the limits of MPI and of system calls.
constexpr std::uint64_t kLargestCallBytes = 1 << 30;

/// Whether each rank does best to move its own blocks.
bool has_long_runs(const Transfer& transfer) {
  const Shape& shape = transfer.info.shape;
  std::uint64_t blocks = 0;
  std::uint64_t runs = 0;
  for (const std::vector<Box>& boxes : transfer.boxes) {
    blocks += boxes.size();
    for (const Box& box : boxes) runs += element_count(box.extent) / run_length(box.extent, shape);
  }
  const Box around = hull_of(transfer.boxes).value();
  const std::uint64_t span = flat_index_within(around, element_count(around.extent) - 1, shape) -
                             flat_index(around.start, shape) + 1;
  return runs == blocks || runs <= span * transfer.info.type.size / kLongRunBytes;
}

template <class Visit>
void for_each_slice(const Box& box, std::size_t element_bytes, std::uint64_t size_bytes, Visit visit) {
  const Grid slices = slices_of(box, element_bytes, size_bytes);
  for (std::uint64_t i = 0; i < slices.size(); ++i) visit(slices[i]);
}

/// Cuts a window into what libhdf5 takes: whole chunks where the pieces cover them, and else the pieces.
class ChunkPacker {
 public:
  ChunkPacker(const ArrayInfo& info, std::optional<int> gzip_level, unsigned threads)
      : info_(info), size_(info.type.size), gzip_level_(gzip_level), workers_(gzip_level > 0 ? threads : 1) {}

  std::vector<hdf5::WriteRequest> pack(const Exchange::Window& window, const std::byte* values) {
    std::vector<hdf5::WriteRequest> requests;
    if (window.pieces.empty()) return requests;
    const Grid cells = Grid::aligned(window.region, info_.chunk.empty() ? info_.shape : info_.chunk);
    const bool all_covered = window.is_covered();
    for (std::uint64_t i = 0; i < cells.size(); ++i) {
      Exchange::Window cell{{}, cells[i]};
      for (std::size_t piece = 0; !all_covered && piece < window.pieces.size(); ++piece) {
        if (overlap(window.pieces[piece], cell.region))
          cell.pieces.push_back(intersection(window.pieces[piece], cell.region));
      }
      if (all_covered || cell.is_covered()) {
        requests.push_back({cell.region, gzip_level_.has_value()});
      } else {
        for (Box& piece : cell.pieces) requests.push_back({std::move(piece)});
      }
    }
    workers_.run(requests.size(), workers_.count(),
                 [&](std::uint64_t i, unsigned /*worker*/) { fill(requests[i], window.region, values); });
    return requests;
  }

 private:
  void fill(hdf5::WriteRequest& request, const Box& region, const std::byte* values) const {
    const Shape& shape = request.is_stored_chunk ? info_.chunk : request.box.extent;
    const Strides strides = row_major_strides(region.extent, size_);
    request.bytes.resize(byte_count(shape, size_));
    auto* dense = reinterpret_cast<std::byte*>(request.bytes.data());
    copy_box(request.box.extent, size_, values + offset_of(request.box.start, region.start, strides), strides,
             dense, row_major_strides(shape, size_));
    if (!request.is_stored_chunk || gzip_level_.value_or(0) == 0) return;
    std::vector<std::byte> planes(request.bytes.size());
    shuffle(dense, size_, element_count(shape), planes.data());
    request.bytes = compress_zlib(planes, gzip_level_.value_or(0));
  }

  const ArrayInfo& info_;
  std::size_t size_;
  std::optional<int> gzip_level_;
  ThreadPool workers_;
};

/// The calls to libhdf5 for some blocks.
struct LibraryCalls {
  std::vector<Box> boxes;
  std::vector<std::size_t> blocks;

  void add(std::size_t block, const Box& box, std::size_t element_bytes, bool in_place) {
    for_each_slice(box, element_bytes, in_place ? kLargestCallBytes : kPlainSliceBytes, [&](Box slice) {
      boxes.push_back(std::move(slice));
      blocks.push_back(block);
    });
  }
};

}  // namespace

void write_in_runs(const Transfer& transfer, const std::vector<Outgoing>& blocks, std::uint64_t offset,
                   const std::function<std::shared_ptr<File>()>& open) {
  const ArrayInfo& info = transfer.info;
  DeferredError error;
  std::shared_ptr<File> file;
  const auto opened = [&]() -> const std::shared_ptr<File>& { return file ? file : file = open(); };
  if (has_long_runs(transfer)) {
    error.attempt([&] {
      PieceReader reader;
      for (const Outgoing& block : blocks) {
        for_each_slice(
            block.box, info.type.size, block.in_place ? kLargestCallBytes : kSliceBytes,
            [&](const Box& slice) { write_flat(*opened(), offset, info, slice, reader.read(block, slice)); });
      }
    });
  } else {
    Exchange exchange(transfer.ranks, transfer.boxes, info, error);
    Buffer values;
    error.attempt([&] { values.reserve(exchange.window_bytes()); });
    // Stale values must not reach a file that is updated in place, so a failure anywhere stops every write.
    for (std::uint64_t round = 0; round < exchange.rounds(); ++round) {
      const Exchange::Window window = exchange.window(round);
      if (!window.pieces.empty() && !window.is_covered()) {
        error.attempt([&] {
          FlatArray(info, {{opened(), offset, byte_count(info.shape, info.type.size)}})
              .read_into(window.region, values.data());
        });
      }
      exchange.collect(round, blocks, window, values.data());
      error.throw_on_all(transfer.ranks);
      if (!window.pieces.empty())
        error.attempt([&] { write_flat(*opened(), offset, info, window.region, values.data()); });
    }
  }
  if (file) error.attempt([&] { file->flush(/*to_disk=*/false); });
  error.throw_on_all(transfer.ranks);
}

void write_through_root(const Transfer& transfer, const std::vector<Outgoing>& blocks,
                        std::optional<int> gzip_level,
                        const std::function<void(const std::vector<hdf5::WriteRequest>&)>& store) {
  const Ranks& ranks = transfer.ranks;
  DeferredError error;
  Exchange exchange(ranks, transfer.boxes, transfer.info, error);
  ChunkPacker packer(transfer.info, gzip_level, ranks.cores());
  Buffer values;
  error.attempt([&] { values.reserve(exchange.window_bytes()); });
  for (std::uint64_t round = 0; round < exchange.rounds(); ++round) {
    const Exchange::Window window = exchange.window(round);
    exchange.collect(round, blocks, window, values.data());
    std::vector<hdf5::WriteRequest> requests;
    error.attempt([&] { requests = packer.pack(window, values.data()); });
    error.throw_on_all(ranks);
    if (!ranks.is_root()) {
      static_cast<void>(sendrecv_bytes(ranks, serialized(std::exchange(requests, {})), 0, std::nullopt));
      continue;
    }
    for (unsigned from = 0; from < ranks.size(); ++from) {
      if (from > 0)
        requests =
            deserialized<std::vector<hdf5::WriteRequest>>(sendrecv_bytes(ranks, "", std::nullopt, from));
      error.attempt([&] { store(std::exchange(requests, {})); });
    }
  }
  error.throw_on_all(ranks);
}

void read_in_runs(const Transfer& transfer, const std::vector<Incoming>& blocks,
                  const std::function<std::unique_ptr<Array>()>& open) {
  const ArrayInfo& info = transfer.info;
  DeferredError error;
  std::unique_ptr<Array> array;
  std::unique_ptr<Reader> reader;
  const auto opened = [&]() -> Reader& {
    if (!array) array = open();
    if (!reader) reader = array->reader(0);
    return *reader;
  };
  if (info.chunk.empty() && has_long_runs(transfer)) {
    error.attempt([&] {
      PieceWriter writer(info.type);
      for (const Incoming& block : blocks) {
        opened();
        const auto* flat = dynamic_cast<const FlatArray*>(array.get());
        if (std::byte* place = writer.place_of(block, block.box); place != nullptr && flat != nullptr) {
          flat->read_into(block.box, place);
          continue;
        }
        for_each_slice(block.box, info.type.size, kSliceBytes,
                       [&](const Box& slice) { writer.write(block, slice, reader->read(slice)); });
      }
    });
  } else {
    Exchange exchange(transfer.ranks, transfer.boxes, info, error);
    for (std::uint64_t round = 0; round < exchange.rounds(); ++round) {
      const Exchange::Window window = exchange.window(round);
      const std::byte* values = nullptr;
      if (!window.pieces.empty()) error.attempt([&] { values = opened().read(window.region); });
      exchange.spread(round, window, values, blocks);
    }
  }
  reader.reset();
  array.reset();  // Closed before any rank goes on, perhaps to write.
  error.throw_on_all(transfer.ranks);
}

void write_plainly(const hdf5::PlainTransfer& plain, const ArrayInfo& info,
                   const std::vector<Outgoing>& blocks) {
  LibraryCalls calls;
  for (std::size_t i = 0; i < blocks.size(); ++i)
    calls.add(i, blocks[i].box, info.type.size, blocks[i].in_place);
  PieceReader reader;
  plain.write(calls.boxes,
              [&](std::size_t i) { return reader.read(blocks[calls.blocks[i]], calls.boxes[i]); });
}

void read_plainly(const hdf5::PlainTransfer& plain, const ArrayInfo& info,
                  const std::vector<Incoming>& blocks) {
  PieceWriter writer(info.type);
  LibraryCalls calls;
  for (std::size_t i = 0; i < blocks.size(); ++i)
    calls.add(i, blocks[i].box, info.type.size, writer.place_of(blocks[i], blocks[i].box) != nullptr);
  Buffer buffer;
  const auto place_of = [&](std::size_t i) {
    return writer.place_of(blocks[calls.blocks[i]], calls.boxes[i]);
  };
  plain.read(
      calls.boxes,
      [&](std::size_t i) {
        std::byte* place = place_of(i);
        return place != nullptr ? place : buffer.reserve(byte_count(calls.boxes[i].extent, info.type.size));
      },
      [&](std::size_t i) {
        if (place_of(i) == nullptr) writer.write(blocks[calls.blocks[i]], calls.boxes[i], buffer.data());
      });
}

}  // namespace assay
