#include "blocks/sweep.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <tuple>

#include "core/buffer.hpp"
#include "core/flat_array.hpp"
#include "core/memory_array.hpp"

namespace assay {
namespace {

bool are_sparse(const Pair<const Array*>& arrays) {
  const std::uint64_t eighth = arrays[0]->info().count() / 8;
  return arrays[0]->stored_elements() < eighth && arrays[1]->stored_elements() < eighth;
}

Plan plan_for(const Pair<const Array*>& arrays, unsigned threads, std::uint64_t memory_bytes) {
  return make_plan({&arrays[0]->info(), &arrays[1]->info()}, threads, memory_bytes, are_sparse(arrays));
}

/// The cells of a lattice over a region that need reading: in sparse arrays, those that hold data.
class Workload {
 public:
  Workload(const Pair<const Array*>& arrays, const Box& region, const Shape& cell)
      : grid_(Grid::aligned(region, cell)), sparse_(are_sparse(arrays)) {
    if (!sparse_) return;
    for (const Array* array : arrays) {
      array->for_each_stored([&](const Box& stored) {
        if (!overlap(stored, region)) return;
        const Grid touched = Grid::aligned(intersection(stored, region), cell);
        for (std::uint64_t i = 0; i < touched.size(); ++i)
          numbers_.push_back(grid_.number_of_cell_at(touched[i].start));
      });
    }
    std::sort(numbers_.begin(), numbers_.end());
    numbers_.erase(std::unique(numbers_.begin(), numbers_.end()), numbers_.end());
    skipped_elements_ = element_count(region.extent);
    for (const std::uint64_t number : numbers_) skipped_elements_ -= element_count(grid_[number].extent);
  }

  [[nodiscard]] std::uint64_t size() const { return sparse_ ? numbers_.size() : grid_.size(); }
  [[nodiscard]] Box operator[](std::uint64_t i) const { return grid_[sparse_ ? numbers_[i] : i]; }
  [[nodiscard]] std::uint64_t skipped_elements() const { return skipped_elements_; }

  /// The skipped element of the lowest index. There must be one.
  [[nodiscard]] Box first_skipped() const {
    std::uint64_t number = 0;
    while (number < numbers_.size() && numbers_[number] == number) ++number;
    const Shape start = grid_[number].start;
    return {start, Shape(start.size(), 1)};
  }

 private:
  Grid grid_;
  bool sparse_;
  std::vector<std::uint64_t> numbers_;
  std::uint64_t skipped_elements_ = 0;
};

/// A reader of one array for each worker, made when first used.
class Readers {
 public:
  Readers(const Array& array, unsigned workers, std::size_t heap_bytes = 0)
      : array_(array), heap_bytes_(heap_bytes), readers_(workers) {}

  Reader& operator[](unsigned worker) {
    if (!readers_[worker]) readers_[worker] = array_.reader(heap_bytes_);
    return *readers_[worker];
  }

 private:
  const Array& array_;
  std::size_t heap_bytes_;
  std::vector<std::unique_ptr<Reader>> readers_;
};

void report_progress(const Resources& resources, unsigned worker, std::uint64_t done, std::uint64_t total) {
  if (worker == 0 && resources.on_progress)
    resources.on_progress(static_cast<double>(done) / static_cast<double>(total));
}

template <class Visit>
void for_each_block(const Box& task, const Cuts& cuts, Visit visit) {
  const Grid cells = Grid::aligned(task, cuts.cell);
  for (std::uint64_t cell = 0; cell < cells.size(); ++cell) {
    const Grid blocks = Grid::within(cells[cell], cuts.block);
    for (std::uint64_t block = 0; block < blocks.size(); ++block) visit(blocks[block]);
  }
}

void visit_box(const Box& box, const Pair<Readers*>& readers, unsigned worker, const VisitBlock& visit) {
  Pair<const std::byte*> data{};
  try {
    data = {(*readers[0])[worker].read(box), (*readers[1])[worker].read(box)};
  } catch (const BoxTooLarge&) {
    const auto [low, high] = halves(box);
    visit_box(low, readers, worker, visit);
    return visit_box(high, readers, worker, visit);
  }
  visit({box, data, 1, worker});
}

/// Carries out one plan.
class Sweep {
 public:
  Sweep(const Pair<const Array*>& arrays, const Plan& plan, const Resources& resources,
        const VisitBlock& visit)
      : arrays_(arrays),
        plan_(plan),
        resources_(resources),
        visit_(visit),
        readers_{Readers(*arrays[0], plan.threads, plan.heap_bytes),
                 Readers(*arrays[1], plan.threads, plan.heap_bytes)} {}

  void run(const Box& region) {
    const Workload work(arrays_, region, plan_.staging ? plan_.staging->tile : plan_.cuts.task);
    if (plan_.staging) {
      for (std::uint64_t i = 0; i < work.size(); ++i) {
        report_progress(resources_, 0, i, work.size());
        sweep_tile(work[i], *plan_.staging);
      }
    } else {
      resources_.workers.run(work.size(), plan_.threads, [&](std::uint64_t i, unsigned worker) {
        report_progress(resources_, worker, i, work.size());
        sweep_task(work[i], {&readers_.front(), &readers_.back()}, worker);
      });
    }
    if (work.skipped_elements() > 0) {
      const Box box = work.first_skipped();
      visit_({box, {readers_[0][0].read(box), readers_[1][0].read(box)}, work.skipped_elements(), 0});
    }
  }

 private:
  void sweep_task(const Box& task, const Pair<Readers*>& readers, unsigned worker) {
    for (Readers* side : readers) (*side)[worker].expect(task);
    for_each_block(task, plan_.cuts, [&](const Box& box) { visit_box(box, readers, worker, visit_); });
  }

  void sweep_tile(const Box& tile, const Plan::Staging& staging) {
    const ArrayInfo& info = arrays_[staging.side]->info();
    const std::size_t size = info.type.size;
    const Strides strides = row_major_strides(tile.extent, size);
    std::byte* stage = stage_.reserve(byte_count(staging.tile, size));
    const Grid fills = Grid::aligned(tile, staging.cuts.task);
    resources_.workers.run(fills.size(), plan_.threads, [&](std::uint64_t i, unsigned worker) {
      for_each_block(fills[i], staging.cuts, [&](const Box& box) {
        copy_box(box.extent, size, readers_[staging.side][worker].read(box),
                 row_major_strides(box.extent, size), stage + offset_of(box.start, tile.start, strides),
                 strides);
      });
    });

    const MemoryArray staged(info, stage, tile.start, strides);
    Readers staged_readers(staged, plan_.threads);
    Pair<Readers*> readers{&readers_.front(), &readers_.back()};
    readers[staging.side] = &staged_readers;
    const Grid tasks = Grid::aligned(tile, plan_.cuts.task);
    resources_.workers.run(tasks.size(), plan_.threads,
                           [&](std::uint64_t i, unsigned worker) { sweep_task(tasks[i], readers, worker); });
  }

  Pair<const Array*> arrays_;
  const Plan& plan_;
  const Resources& resources_;
  const VisitBlock& visit_;
  Pair<Readers> readers_;
  Buffer stage_;
};

/// Stands in for a flat array that is being written: it has the layout, and nothing to read.
class Unwritten : public Array {
 public:
  using Array::Array;

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t /*heap_bytes*/) const override {
    struct NoReader : Reader {
      const std::byte* read(const Box& /*box*/) override { return nullptr; }
    };
    return std::make_unique<NoReader>();
  }
};

/// A decoded copy of a region, at its place in a sparse temporary file. Null if there is no room for it.
std::unique_ptr<Array> spill(const Array& array, const Box& region, const Resources& resources) {
  const ArrayInfo flat{array.info().type, array.info().shape};
  const std::size_t size = flat.type.size;
  const std::uint64_t size_bytes = byte_count(flat.shape, size);
  const std::shared_ptr<File> file = File::temporary(byte_count(region.extent, size));
  if (!file) return nullptr;
  const Unwritten target(flat);
  sweep({&array, &target}, region, resources,
        [&](const BlockPair& block) { write_flat(*file, 0, flat, block.box, block.data[0]); });
  return std::make_unique<FlatArray>(flat, std::vector<Segment>{{file, 0, size_bytes}});
}

/// Cuts on the lattice of `unit` where the lower part comes closest to `share` of the box. The slowest axis
/// that comes close enough wins, since its parts are the longest runs of a file.
std::pair<Box, Box> cut_near(const Box& box, const Shape& unit, double share) {
  constexpr double kCloseEnough = 0.02;
  std::pair<Box, Box> best{box, {box.start, Shape(box.extent.size(), 0)}};
  double least_miss = 1 - share;
  for (std::size_t axis = 0; axis < unit.size() && least_miss > kCloseEnough; ++axis) {
    const auto length = static_cast<double>(box.extent[axis]);
    const std::uint64_t low =
        unit[axis] * static_cast<std::uint64_t>(std::round(share * length / static_cast<double>(unit[axis])));
    const double miss = std::abs(static_cast<double>(low) / length - share);
    if (low == 0 || low >= box.extent[axis] || miss >= least_miss) continue;
    best = cut(box, axis, box.start[axis] + low);
    least_miss = miss;
  }
  return best;
}

}  // namespace

void sweep(const Pair<const Array*>& arrays, const Box& region, const Resources& resources,
           const VisitBlock& visit) {
  if (arrays[0]->info().shapeless || element_count(region.extent) == 0) return;
  const Plan plan = plan_for(arrays, resources.workers.count(), resources.memory_bytes);
  if (const std::unique_ptr<Array> copy =
          plan.spill ? spill(*arrays[*plan.spill], region, resources) : nullptr) {
    Pair<const Array*> flattened = arrays;
    flattened[*plan.spill] = copy.get();
    return sweep(flattened, region, resources, visit);
  }
  Sweep(arrays, plan, resources, visit).run(region);
}

Box part_to_sweep(const Pair<const Array*>& arrays, std::uint64_t memory_bytes, unsigned part,
                  unsigned parts) {
  Box box = whole(arrays[0]->info().shape);
  if (parts == 1 || arrays[0]->info().count() == 0) return box;
  const Plan plan = plan_for(arrays, 1, memory_bytes);
  Shape unit = plan.cuts.task;
  for (std::size_t axis = 0; plan.staging && axis < unit.size(); ++axis)
    unit[axis] = std::max(unit[axis], plan.staging->cuts.task[axis]);
  while (parts > 1 && element_count(box.extent) > 0) {
    const unsigned lower = parts - parts / 2;
    const auto [low, high] = cut_near(box, unit, static_cast<double>(lower) / parts);
    std::tie(box, part, parts) =
        part < lower ? std::tuple(low, part, lower) : std::tuple(high, part - lower, parts - lower);
  }
  return box;
}

bool suits_one_thread(const Pair<const Array*>& arrays, unsigned threads, std::uint64_t memory_bytes) {
  const ArrayInfo& info = arrays[0]->info();
  if (info.count() == 0 || arrays[1]->info().count() == 0 || info.shape != arrays[1]->info().shape)
    return true;
  const Plan plan = plan_for(arrays, 1, memory_bytes);
  return !plan.staging && !plan.spill && plan.bytes_per_thread <= memory_bytes &&
         Grid::aligned(whole(info.shape), plan.cuts.task).size() < std::uint64_t{4} * threads;
}

bool have_equal_chunks(const Pair<const Array*>& arrays, const Box& region, const Resources& resources) {
  const ArrayInfo& info = arrays[0]->info();
  const ArrayInfo& other = arrays[1]->info();
  if (info.chunk.empty() || info.chunk != other.chunk || info.type != other.type || info.count() == 0)
    return false;
  if (const std::string encoding = arrays[0]->encoding();
      encoding.empty() || encoding != arrays[1]->encoding())
    return false;

  const unsigned threads = plan_for(arrays, resources.workers.count(), resources.memory_bytes).threads;
  const Workload chunks(arrays, region, info.chunk);
  Readers references(*arrays[0], threads);
  Readers candidates(*arrays[1], threads);
  struct Unequal {};
  try {
    resources.workers.run(chunks.size(), threads, [&](std::uint64_t i, unsigned worker) {
      report_progress(resources, worker, i, chunks.size());
      Shape start = chunks[i].start;
      for (std::size_t axis = 0; axis < start.size(); ++axis) start[axis] -= start[axis] % info.chunk[axis];
      const std::span<const std::byte> reference = references[worker].read_encoded(start);
      const std::span<const std::byte> candidate = candidates[worker].read_encoded(start);
      if (reference.size() != candidate.size() ||
          (!reference.empty() && std::memcmp(reference.data(), candidate.data(), reference.size()) != 0)) {
        throw Unequal{};
      }
    });
  } catch (const Unequal&) {
    return false;
  }
  return true;
}

}  // namespace assay
