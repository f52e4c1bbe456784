#include "fingerprint/builder.hpp"

#include "fingerprint/elements.hpp"
#include "fingerprint/tree.hpp"
#include "fingerprint/wire.hpp"

namespace assay::fingerprint {
namespace {

/// The other side of a sweep over one array. It suits any plan, and all of it counts as written.
class PlaceholderArray : public Array {
 public:
  explicit PlaceholderArray(const Array& like)
      : Array({opaque_type(1, ""), like.info().shape, false, StorageOrder::Any}) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t /*heap_bytes*/) const override {
    struct NoReader : Reader {
      const std::byte* read(const Box& /*box*/) override { return nullptr; }
    };
    return std::make_unique<NoReader>();
  }
};

/// Calls `visit` with each stretch of a box that lies end to end in an array of `shape`.
template <class Visit>
void for_each_run(const Box& box, const Shape& shape, Visit visit) {
  const u64 length = run_length(box.extent, shape);
  const u64 count = element_count(box.extent);
  for (u64 position = 0; position < count; position += length)
    visit(IndexRange{flat_index_within(box, position, shape), length});
}

}  // namespace

FingerprintBuilder::FingerprintBuilder(ArrayInfo info) : info_(std::move(info)) {
  outline(info_, outline_, sums_);
}

/// `locate(box, ranges)` adds the indices that a box of the piece has in the whole.
template <class Locate>
void FingerprintBuilder::add_located(const Array& piece, const Box& region, const Resources& resources,
                                     Locate locate) {
  std::vector<std::optional<ElementFeeder>> feeders(resources.workers.count());
  const PlaceholderArray placeholder(piece);
  sweep({&piece, &placeholder}, region, resources, [&](const BlockPair& block) {
    std::optional<ElementFeeder>& feeder = feeders[block.worker];
    if (!feeder) feeder.emplace(piece.info().type, sums_);
    std::vector<IndexRange> ranges;
    locate(block.box, ranges);
    feeder->add(block.data[0], ranges);
  });
  for (std::optional<ElementFeeder>& feeder : feeders) {
    if (feeder) merge(feeder->take());
  }
}

void FingerprintBuilder::add(const Array& piece, const Box& region, const Shape& origin,
                             const Resources& resources) {
  add_located(piece, region, resources, [&](Box box, std::vector<IndexRange>& ranges) {
    for (std::size_t axis = 0; axis < origin.size(); ++axis) box.start[axis] += origin[axis];
    for_each_run(box, info_.shape, [&](IndexRange range) { ranges.push_back(range); });
  });
}

void FingerprintBuilder::add_rows(const Array& rows, std::span<const u64> ids, const Resources& resources) {
  const Shape& shape = rows.info().shape;
  const u64 per_row = element_count(shape) / ids.size();
  add_located(rows, whole(shape), resources, [&](const Box& box, std::vector<IndexRange>& ranges) {
    for_each_run(box, shape, [&](IndexRange range) {
      for (u64 at = range.first, end = range.first + range.count; at < end;) {
        const IndexRange in_row{ids[at / per_row] * per_row + at % per_row,
                                std::min(per_row - at % per_row, end - at)};
        if (!ranges.empty() && ranges.back().first + ranges.back().count == in_row.first) {
          ranges.back().count += in_row.count;
        } else {
          ranges.push_back(in_row);
        }
        at += in_row.count;
      }
    });
  });
}

void FingerprintBuilder::merge(std::vector<Sums> sums) {
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i].merge(std::move(sums.at(i)));
}

Fingerprint FingerprintBuilder::fingerprint() const {
  Fingerprint result = outline_;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    Part& part = result.parts[i];
    sums_[i].fill_in(part);
    if (part.form == Form::Other) part.min = part.max = std::nullopt;
  }
  return result;
}

Fingerprint fingerprint_of(const Array& array, const Resources& resources, const Ranks& ranks) {
  if (const Fingerprint* stored = stored_in(array)) return *stored;
  const ArrayInfo& info = array.info();
  FingerprintBuilder own(info);
  run_and_share_error(ranks, [&] {
    if (info.count() == 0) return;
    array.prepare(resources.memory_bytes / 2);
    const PlaceholderArray placeholder(array);
    own.add(array, part_to_sweep({&array, &placeholder}, resources.memory_bytes, ranks.rank(), ranks.size()),
            {}, resources);
  });
  if (ranks.size() == 1) return own.fingerprint();
  FingerprintBuilder on_root(info);
  for (std::vector<Sums>& of_rank : gather(ranks, own.sums())) on_root.merge(std::move(of_rank));
  FingerprintBuilder all(info);
  all.merge(broadcast(ranks, on_root.sums()));
  return all.fingerprint();
}

}  // namespace assay::fingerprint
