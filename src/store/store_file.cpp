#include "store/store_file.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <iostream>

#include "core/flat_array.hpp"
#include "core/float_environment.hpp"
#include "core/text.hpp"
#include "core/tiling.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/open.hpp"
#include "store/transfer.hpp"

namespace assay {
namespace hdf5 {
ASSAY_SEND_MEMBERS(Destination, info, offset, gzip_level)
}  // namespace hdf5

namespace {

/// Where a dataset's values are read from.
struct DatasetLocation {
  ArrayInfo info;
  /// Set if they lie end to end in the store's own file.
  std::optional<std::uint64_t> offset;
};
ASSAY_SEND_MEMBERS(DatasetLocation, info, offset)

std::shared_ptr<Source> open_root(const std::string& path, const std::string& name) {
  const std::shared_ptr<const File> file = File::open(path);
  if (!hdf5::recognises(*file)) fail_in(name, "{}", file->size() == 0 ? "is empty" : "is not an HDF5 file");
  return hdf5::open(file);
}

std::unique_ptr<Array> array_of(Source* object, const std::string& path) {
  if (object == nullptr || !object->has_values()) fail("has no dataset {}", path);
  return object->array();
}

/// With ranks in place of its boxes.
std::optional<Tiling::Overlap> first_overlap(const Shape& shape, const Decomposition& by_rank) {
  std::vector<Box> boxes;
  std::vector<std::size_t> owners;
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    boxes.insert(boxes.end(), by_rank[rank].begin(), by_rank[rank].end());
    owners.resize(boxes.size(), rank);
  }
  std::optional<Tiling::Overlap> twice =
      boxes.size() > 1 ? check_tiling(shape, boxes).first_overlap : std::nullopt;
  if (twice) twice->boxes = {owners[twice->boxes[0]], owners[twice->boxes[1]]};
  return twice;
}

/// Runs `work`, and names the file and the dataset in an error that names no file.
void naming(const std::string& file, const std::string& path, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(file) != std::string_view::npos) throw;
    fail_in(file, "{}: {}", path, error.what());
  }
}

/// Runs `work` on every rank, and says in its error which one failed, and at what.
void on_each_rank(const Ranks& ranks, const std::string& file, const std::string& path,
                  const std::function<void()>& work) {
  run_and_share_error(ranks, [&] {
    try {
      work();
    } catch (const Error& error) {
      fail_in(file, "{}{}: {}", path, ranks.size() > 1 ? fmt::format(" on rank {}", ranks.rank()) : "",
              error.what());
    }
  });
}

}  // namespace

Shape default_chunk(const ArrayInfo& info) {
  constexpr std::uint64_t kChunkBytes = 1 << 20;
  if (info.shape.empty() || info.count() == 0) return {};
  return grow(Shape(info.shape.size(), 1), info.shape, kChunkBytes / info.type.size);
}

StoreFile::StoreFile(const std::string& path, Mode mode, const StoreOptions& options, const std::string& name)
    : options_(options),
      mode_(mode == Mode::CreateOrdered ? Mode::Create : mode),
      path_(options.add_h5_suffix && !path.ends_with(".h5") ? path + ".h5" : path) {
  name_ = name.empty() ? path_ : name;
  if (!options_.ranks) options_.ranks = single_process();
  begin(fmt::format("open {} in mode {} with strategy {}, sync {} and hints {}", name_,
                    static_cast<int>(mode), static_cast<int>(options.strategy), options.sync, options.hints));
  path_ = from_root(ranks(), [&]() -> std::string {
    if (options.strategy < Strategy::Auto || options.strategy > Strategy::Collective)
      fail("{} is not a strategy", static_cast<int>(options.strategy));
    if (options.strategy == Strategy::Collective && ranks().size() > 1 && !hdf5::is_parallel()) {
      fail(
          "the collective strategy needs a parallel HDF5, and Assay was built with a serial one; "
          "build it against a parallel one, such as libhdf5-openmpi-dev");
    }
    if (mode_ == Mode::Create) {
      new_file_ = std::make_unique<NewFile>(path_, name_);
      return new_file_->partial_path();
    }
    open_root(path_, name_);
    return std::filesystem::absolute(path_);
  });
  if (mode_ == Mode::Create && !options.hints.empty()) {
    DeferredError error;
    error.attempt([&] { ranks().create_file(path_, options.hints); });
    error.throw_on_all(ranks());
  }
  run_and_share_error(ranks(), [&] {
    if (ranks().is_root() && mode != Mode::Read)
      editor_ =
          std::make_unique<hdf5::Editor>(path_, name_, mode_ == Mode::Create, mode == Mode::CreateOrdered);
  });
  open_on_all();
}

StoreFile::~StoreFile() {
  if (new_file_ && failure_.empty() && std::uncaught_exceptions() == 0)
    std::cerr << fmt::format("assay: warning: {} was never closed, so it was not created\n",
                             printable(name_));
}

void StoreFile::open_on_all() {
  run_and_share_error(ranks(), [&] {
    try {
      held_ = mode_ == Mode::Read ? File::open(path_) : File::open_to_write(path_, name_);
    } catch (const Error& error) {
      fail("{}, on rank {}; every rank must reach the file", error.what(), ranks().rank());
    }
  });
  // The node that serves the file sees another file system than the rest.
  is_shared_over_nfs_ = ranks().size() > 1 && allreduce_max(ranks(), held_->is_on_nfs() ? 1 : 0) > 0;
  if (mode_ == Mode::Read && !all_agree(ranks(), stamp_of(path_)))
    fail_in(name_, "is not the same file on all ranks");
}

void StoreFile::check_same_file() const {
  if (identity_of(path_) != held_->identity()) fail_in(name_, "was replaced or removed while it was open");
}

void StoreFile::begin(const std::string& request) {
  if (out_of_step_) throw Error(failure_);
  if (closed_) fail_in(name_, "is closed");
  const std::optional<RankMismatch> mismatch = find_rank_mismatch(ranks(), request);
  if (!mismatch) return;
  out_of_step_ = true;
  failure_ =
      fmt::format(R"(the ranks must make the same calls, but rank 0 asks to "{}" and rank {} to "{}")",
                  printable(mismatch->of_root, 200), mismatch->rank, printable(mismatch->of_rank, 200));
  throw Error(failure_);
}

void StoreFile::changing(const std::string& request, const std::function<void()>& change) {
  try {
    begin(request);
    if (mode_ == Mode::Read) fail_in(name_, "is open only for reading");
    reader_.reset();
    change();
  } catch (const std::exception& error) {
    if (failure_.empty()) failure_ = cause_of(error);
    throw;
  }
}

std::shared_ptr<Source> StoreFile::find(const std::string& path) {
  if (path.find('\0') != std::string::npos) return nullptr;
  check_same_file();
  if (editor_) editor_->release();
  if (!reader_ || reader_shutdowns_ != hdf5::shutdowns()) reader_ = open_root(path_, name_);
  reader_shutdowns_ = hdf5::shutdowns();
  return descend(reader_, path);
}

void StoreFile::prepare(bool for_change, const std::function<void()>& work) {
  if (for_change) return changing("prepare a change", [&] { run_and_share_error(ranks(), work); });
  begin("prepare to read");
  run_and_share_error(ranks(), work);
}

void StoreFile::edit(const std::string& request, const std::function<void(hdf5::Editor&)>& work) {
  changing(request, [&] {
    run_and_share_error(ranks(), [&] {
      if (!ranks().is_root()) return;
      check_same_file();
      with_file_in_errors(name_, [&] { work(*editor_); });
    });
  });
}

void StoreFile::write(const std::string& path,
                      const std::function<std::vector<Outgoing>(const ArrayInfo&)>& blocks) {
  changing("write " + path, [&] { naming(name_, path, [&] { write_blocks(path, blocks); }); });
}

void StoreFile::write_blocks(const std::string& path,
                             const std::function<std::vector<Outgoing>(const ArrayInfo&)>& blocks) {
  const DefaultFloatEnvironment environment;
  const hdf5::Destination target = from_root(ranks(), [&] {
    check_same_file();
    return editor_->destination(path);
  });
  std::vector<Outgoing> own;
  on_each_rank(ranks(), name_, path, [&] { own = blocks(target.info); });
  const Decomposition boxes = gather_on_all(ranks(), boxes_of(own));
  if (!hull_of(boxes)) return;
  if (const auto twice = first_overlap(target.info.shape, boxes)) {
    fail_in(name_, "{}: blocks of ranks {} and {} both own the cell {}", path, twice->boxes[0],
            twice->boxes[1], IndexStyle().index_text(twice->cell));
  }

  const Transfer transfer{ranks(), target.info, boxes};
  if (!target.offset) {
    write_through_root(transfer, own, target.gzip_level,
                       [&](const std::vector<hdf5::WriteRequest>& writes) { editor_->write(path, writes); });
  } else if (options_.strategy == Strategy::Auto) {
    drop_pages_cached_from_nfs();
    write_in_runs(transfer, own, *target.offset, [&] {
      return is_shared_over_nfs_ ? File::open_to_write_through(path_, name_)
                                 : File::open_to_write(path_, name_);
    });
    drop_pages_cached_from_nfs();
  } else {
    run_and_share_error(ranks(), [&] { rest(); });
    write_plainly({ranks(), path_, name_, path, options_.hints, options_.strategy == Strategy::Collective},
                  target.info, own);
  }
}

/// Linux's NFS client sends a whole page for a write to a part of it, if it has that page cached. One node
/// could so undo what another has written beside its own values, or beside libhdf5's structures. Values are
/// therefore written through the cache, and no node keeps a page from before another node's write.
void StoreFile::drop_pages_cached_from_nfs() const {
  if (is_shared_over_nfs_) run_and_share_error(ranks(), [&] { held_->drop_cached_pages(); });
}

void StoreFile::read(const std::string& path,
                     const std::function<std::vector<Incoming>(const ArrayInfo&)>& blocks) {
  naming(name_, path, [&] { read_blocks(path, blocks); });
  // Ranks open the file by its name, so none may have met another one.
  run_and_share_error(ranks(), [&] { check_same_file(); });
}

void StoreFile::read_blocks(const std::string& path,
                            const std::function<std::vector<Incoming>(const ArrayInfo&)>& blocks) {
  const DefaultFloatEnvironment environment;
  std::unique_ptr<Array> on_root;
  const DatasetLocation origin = inspect("read", path, [&](Source* object) {
    on_root = array_of(object, path);
    return DatasetLocation{on_root->info(), flat_offset_in(*on_root, path_)};
  });
  std::vector<Incoming> own;
  on_each_rank(ranks(), name_, path, [&] { own = blocks(origin.info); });
  const Decomposition boxes = gather_on_all(ranks(), boxes_of(own));
  if (!hull_of(boxes)) return;

  if (origin.offset && options_.strategy != Strategy::Auto) {
    on_root.reset();
    run_and_share_error(ranks(), [&] { rest(); });
    // Open MPI 4.1's collective reads return wrong values where the ranks' boxes overlap.
    const bool collective =
        options_.strategy == Strategy::Collective && !first_overlap(origin.info.shape, boxes);
    return read_plainly({ranks(), path_, name_, path, options_.hints, collective}, origin.info, own);
  }
  read_in_runs({ranks(), origin.info, boxes}, own, [&]() -> std::unique_ptr<Array> {
    if (on_root) return std::move(on_root);
    if (origin.offset) {
      return std::make_unique<FlatArray>(
          origin.info, std::vector<Segment>{{File::open(path_), *origin.offset,
                                             byte_count(origin.info.shape, origin.info.type.size)}});
    }
    std::unique_ptr<Array> array = array_of(descend(open_root(path_, name_), path).get(), path);
    if (array->info().type == origin.info.type && array->info().shape == origin.info.shape) return array;
    fail_in(name_, "rank {} finds another file of this name than rank 0 does", ranks().rank());
  });
}

void StoreFile::rest() {
  reader_.reset();
  if (editor_) editor_->release();
}

void StoreFile::discard() {
  closed_ = true;
  held_.reset();
  reader_.reset();
  editor_.reset();
  new_file_.reset();
}

std::unique_ptr<NewFile> StoreFile::close_unpublished() {
  try {
    begin("close");
    if (mode_ == Mode::Create && !failure_.empty())
      fail_in(name_, "was not created, since a change to it failed: {}", failure_);
    run_and_share_error(ranks(), [&] {
      rest();
      if (mode_ == Mode::Read) return;
      check_same_file();
      held_->flush(options_.sync);
    });
  } catch (const std::exception&) {
    discard();
    throw;
  }
  std::unique_ptr<NewFile> finished = std::move(new_file_);
  discard();
  return finished;
}

void StoreFile::close() {
  if (closed_) return;
  std::unique_ptr<NewFile> finished = close_unpublished();
  run_and_share_error(ranks(), [&] {
    if (const std::unique_ptr<NewFile> file = std::move(finished)) file->publish(options_.sync);
  });
}

}  // namespace assay
