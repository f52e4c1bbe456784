#include "capture/recorder.hpp"

namespace assay::capture {
namespace {

/// From this size on, opening the file for one array costs less than copying the array.
constexpr std::uint64_t kWriteAtOnceBytes = 1 << 20;

}  // namespace

Recorder::Recorder(const std::string& path, const std::string& name, const Communicator& ranks)
    : file_(path, StoreFile::Mode::Create, {.ranks = ranks, .sync = true}, name) {
  end_step();
}

void Recorder::add(StepNumber step, const Claim& claim, const Piece& piece, Stage& stage) {
  Waiting& waiting = waiting_[claim.field];
  const bool is_all = file_.ranks().size() == 1 && piece.box.extent == claim.info.shape;
  if (!is_all || byte_count(claim.info.shape, claim.info.type.size) < kWriteAtOnceBytes)
    return waiting.pieces.push_back(stage.keep(piece));
  const std::string path = path_of(step, claim.field);
  create(path, claim);
  write_pieces(path, claim, {piece});
  file_.rest();
  waiting.written = true;
}

std::uint64_t Recorder::hash_of_copy(const Claim& /*claim*/, const Piece& piece) const {
  const Array& array = *piece.values;
  const std::size_t size = array.info().type.size;
  const std::unique_ptr<Reader> reader = array.reader(0);
  const Grid slices = slices_of(whole(array.info().shape), size, 128 << 10);
  std::uint64_t hash = 0;
  for (std::uint64_t i = 0; i < slices.size(); ++i) {
    const std::string_view bytes(reinterpret_cast<const char*>(reader->read(slices[i])),
                                 byte_count(slices[i].extent, size));
    hash = 31 * hash + std::hash<std::string_view>()(bytes);
  }
  return hash;
}

void Recorder::write(StepNumber step, const Claim& claim, const StagedRows& rows) {
  Waiting waiting = std::move(waiting_[claim.field]);
  ++arrays_;
  size_bytes_ += byte_count(claim.info.shape, claim.info.type.size);
  if (waiting.written) return;
  const std::string path = path_of(step, claim.field);
  create(path, claim);
  if (claim.kind == Claim::Kind::Rows)
    return rows.in_boxes(file_.ranks(), claim,
                         [&](const std::vector<Piece>& pieces) { write_pieces(path, claim, pieces); });
  if (claim.kind == Claim::Kind::Whole && claim.rank != file_.ranks().rank()) waiting.pieces.clear();
  write_pieces(path, claim, waiting.pieces);
}

void Recorder::create(const std::string& path, const Claim& claim) {
  file_.edit("record " + path, [&](hdf5::Editor& editor) {
    editor.create_dataset(path, claim.info);
    if (claim.has_mask) editor.create_dataset(mask_path(path), {bool_type(), claim.info.shape});
  });
}

void Recorder::write_pieces(const std::string& path, const Claim& claim, const std::vector<Piece>& pieces) {
  const auto write_as = [&](const std::string& dataset, const auto& array_of) {
    file_.write(dataset, [&](const ArrayInfo& /*stored*/) {
      std::vector<Outgoing> blocks;
      blocks.reserve(pieces.size());
      for (const Piece& piece : pieces)
        blocks.push_back({piece.box, embedded_at(array_of(piece), piece.box.start, claim.info.shape)});
      return blocks;
    });
  };
  write_as(path, [](const Piece& piece) { return piece.values; });
  if (claim.has_mask)
    write_as(mask_path(path),
             [](const Piece& piece) { return piece.mask ? piece.mask : full_mask(piece.box.extent); });
}

void Recorder::end_step() {
  waiting_.clear();
  run_and_share_error(file_.ranks(), [&] { file_.rest(); });
}

std::unique_ptr<NewFile> Recorder::finish(bool partial) {
  file_.edit("finish",
             [&](hdf5::Editor& editor) { Provenance::here(file_.ranks().size(), partial).write(editor); });
  return file_.close_unpublished();
}

}  // namespace assay::capture
