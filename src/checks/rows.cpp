#include "checks/rows.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/wire.hpp"

namespace assay::capture {
namespace {

constexpr std::uint64_t kRangeBytes = 4 << 20;

std::uint64_t cells_per_row(const Shape& shape) { return element_count({shape.begin() + 1, shape.end()}); }

std::uint64_t rows_per_range(const ArrayInfo& info) {
  return std::max<std::uint64_t>(
      kRangeBytes / (cells_per_row(info.shape) * (info.type.size + 1) + sizeof(std::uint64_t)), 1);
}

Box rows_from(const Shape& shape, std::uint64_t first, std::uint64_t count) {
  Box box = whole(shape);
  box.start[0] = first;
  box.extent[0] = count;
  return box;
}

std::uint64_t hash_of_id(std::uint64_t id) { return fingerprint::mixed((id + 1) * ASSAY_GOLDEN_STEP); }

/// How many rows something is true of, and the lowest.
struct Rows {
  std::uint64_t count = 0;
  std::uint64_t first = UINT64_MAX;

  void add(const Rows& other) { *this = {count + other.count, std::min(first, other.first)}; }
};
ASSAY_SEND_BYTES(Rows)

}  // namespace

void StagedRows::add(const Piece& piece, bool with_values, PieceStore& store) {
  store_ = &store;
  kept_.add(with_values ? piece : Piece{.box = piece.box, .ids = piece.ids}, store);
}

void StagedRows::index_ranges(const ArrayInfo& info) {
  if (store_ != nullptr) pieces_ = kept_.all(*store_);
  const std::uint64_t per_range = rows_per_range(info);
  for (std::size_t number = 0; number < pieces_.size(); ++number) {
    const std::vector<std::uint64_t> ids = pieces_[number].read_ids();
    for (auto first = ids.begin(); first != ids.end();) {
      const std::uint64_t range = *first / per_range;
      const auto end = std::lower_bound(first, ids.end(), (range + 1) * per_range);
      ranges_.emplace(range, RowRange{number, static_cast<std::uint64_t>(first - ids.begin()),
                                      static_cast<std::uint64_t>(end - first)});
      first = end;
    }
  }
}

/// All the ids, then all the values, then all of the mask.
std::string StagedRows::message_for(std::uint64_t range, const Metadata& metadata, bool with_values) const {
  std::array<std::string, 3> parts;
  const auto [first, end] = ranges_.equal_range(range);
  for (auto entry = first; entry != end; ++entry) {
    const RowRange& rows = entry->second;
    const Piece& piece = pieces_[rows.piece];
    const auto append = [&](std::string& part, const Array& array) {
      const Box box = rows_from(array.info().shape, rows.first, rows.count);
      part.append(reinterpret_cast<const char*>(array.reader(0)->read(box)),
                  byte_count(box.extent, array.info().type.size));
    };
    append(parts[0], *piece.ids);
    if (with_values) append(parts[1], *piece.values);
    if (with_values && metadata.has_mask)
      append(parts[2], piece.mask ? *piece.mask : *full_mask(piece.box.extent));
  }
  return std::move(parts[0]) + parts[1] + parts[2];
}

/// In each round, calls `take(rows, message)` for what each rank has of this rank's range, then `done(rows)`.
template <class Take, class Done>
void StagedRows::route(const Ranks& ranks, const Metadata& metadata, bool with_values, Take take,
                       Done done) const {
  const Shape& shape = metadata.info.shape;
  const std::uint64_t per_range = rows_per_range(metadata.info);
  for (std::uint64_t round = 0; round < divide_up(divide_up(shape[0], per_range), ranks.size()); ++round) {
    const std::uint64_t first = std::min((round * ranks.size() + ranks.rank()) * per_range, shape[0]);
    const Box own = rows_from(shape, first, std::min(per_range, shape[0] - first));
    DeferredError error;
    for (unsigned step = 0; step < ranks.size(); ++step) {
      const unsigned to = (ranks.rank() + step) % ranks.size();
      std::string message;
      error.attempt([&] { message = message_for(round * ranks.size() + to, metadata, with_values); });
      if (step > 0)
        message = sendrecv_bytes(ranks, message, to, (ranks.rank() + ranks.size() - step) % ranks.size());
      error.attempt([&] { take(own, std::as_bytes(std::span(message))); });
    }
    error.throw_on_all(ranks);
    done(own);
  }
}

std::string StagedRows::fault(const Ranks& ranks, const Metadata& metadata) {
  const std::uint64_t rows = metadata.info.shape[0];
  if (metadata.info.count() == 0) return "";
  // Looking for the gaps in a vast range of ids would take as long as it is vast.
  if (rows / 16 > metadata.rows + kRangeBytes)
    return fmt::format("blocks own {} of its {}", with_commas(metadata.rows), counted(rows, "id"));
  run_and_share_error(ranks, [&] { index_ranges(metadata.info); });
  std::array<Rows, 2> unowned_and_shared;
  std::vector<std::uint8_t> owners;
  const auto take = [&](const Box& own, std::span<const std::byte> ids) {
    owners.resize(own.extent[0]);
    for (std::size_t i = 0; i < ids.size(); i += sizeof(std::uint64_t)) {
      std::uint8_t& count = owners.at(load<std::uint64_t>(&ids[i]) - own.start[0]);
      count = count == 0 ? 1 : 2;
    }
  };
  route(ranks, metadata, /*with_values=*/false, take, [&](const Box& own) {
    for (std::size_t row = 0; row < owners.size(); ++row) {
      if (owners[row] != 1) unowned_and_shared[owners[row] / 2].add({1, own.start[0] + row});
    }
    owners.clear();
  });

  std::array<Rows, 2> total;
  for (const auto& of_rank : gather_on_all(ranks, unowned_and_shared)) {
    for (std::size_t i = 0; i < total.size(); ++i) total[i].add(of_rank[i]);
  }
  std::string fault;
  for (std::size_t i = 0; i < total.size(); ++i) {
    if (total[i].count == 0) continue;
    fault += fmt::format("{}{} {}, from {}", fault.empty() ? "" : "; ",
                         i == 0 ? "no block owns" : "more than one row has", counted(total[i].count, "id"),
                         total[i].first + metadata.style.base);
  }
  return fault;
}

void StagedRows::in_boxes(const Ranks& ranks, const Metadata& metadata,
                          const std::function<void(const std::vector<Piece>&)>& write) const {
  if (metadata.info.count() == 0) return;
  const std::uint64_t cells = cells_per_row(metadata.info.shape);
  const std::array<std::uint64_t, 2> row_bytes{cells * metadata.info.type.size,
                                               metadata.has_mask ? cells : 0};
  std::array<Buffer, 2> values_and_mask;
  const auto take = [&](const Box& own, std::span<const std::byte> message) {
    const std::size_t count = message.size() / (sizeof(std::uint64_t) + row_bytes[0] + row_bytes[1]);
    const std::byte* in = message.data() + count * sizeof(std::uint64_t);
    for (std::size_t part = 0; part < (metadata.has_mask ? 2 : 1); ++part) {
      std::byte* out = values_and_mask[part].reserve(own.extent[0] * row_bytes[part]);
      for (std::size_t i = 0; i < count; ++i, in += row_bytes[part])
        std::memcpy(
            out + (load<std::uint64_t>(&message[i * sizeof(std::uint64_t)]) - own.start[0]) * row_bytes[part],
            in, row_bytes[part]);
    }
  };
  route(ranks, metadata, /*with_values=*/true, take, [&](const Box& own) {
    if (own.extent[0] == 0) return write({});
    write({{own, dense_array(metadata.info.type, own.extent, values_and_mask[0].data()),
            metadata.has_mask ? dense_array(bool_type(), own.extent, values_and_mask[1].data()) : nullptr}});
  });
}

std::uint64_t hash_of_ids(const Piece& piece) {
  std::uint64_t hash = 0;
  for (const std::uint64_t id : piece.read_ids()) hash += hash_of_id(id);
  return hash;
}

std::string fault_by_hash(const Ranks& ranks, const Metadata& metadata) {
  const std::uint64_t rows = metadata.info.shape[0];
  if (metadata.info.count() == 0) return "";
  if (metadata.rows != rows)
    return fmt::format("blocks own {} for its {}", counted(metadata.rows, "row"), counted(rows, "id"));
  const std::uint64_t share = divide_up(rows, ranks.size());
  std::uint64_t own = 0;
  for (std::uint64_t id = share * ranks.rank(); id < std::min(share * (ranks.rank() + 1), rows); ++id)
    own += hash_of_id(id);
  const std::vector<std::uint64_t> hashes = gather(ranks, own);
  const std::uint64_t of_each_once =
      broadcast(ranks, std::accumulate(hashes.begin(), hashes.end(), std::uint64_t{0}));
  return metadata.ids_hash == of_each_once ? "" : "more than one row has some id, and no block owns another";
}

}  // namespace assay::capture
