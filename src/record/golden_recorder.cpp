// Pieces wait in the store until the end of their step. Only then is it known that the blocks cover their
// array, and whether an input repeats an earlier array.

#include <unordered_map>

#include "engine/kept_pieces.hpp"
#include "record/golden_writer.hpp"
#include "record/recorder.hpp"

namespace assay::capture {
namespace {

/// From this size on, opening the file for one array costs less than copying the array.
constexpr std::uint64_t kWriteAtOnceBytes = 1 << 20;

class GoldenRecorder : public Recorder {
 public:
  GoldenRecorder(const RecordedFile& file, const Communicator& ranks, PieceStore& store, bool compress)
      : writer_(file.path, file.name, ranks), store_(store), compress_(compress) {}

  [[nodiscard]] bool records_ghosts() const override { return true; }

  void add(Metadata& array, const BlockPiece& piece) override {
    if (piece.ghosts != nullptr) return add_ghosts(array, piece.cells, *piece.ghosts);
    const Piece& cells = piece.cells;
    const bool is_large = byte_count(array.info.shape, array.info.type.size) >= kWriteAtOnceBytes;
    const bool is_alone = writer_.ranks().size() == 1;
    has_kernels_ = has_kernels_ || array.key.role != CheckRole::Check || !array.key.scope.empty();
    // Hashing a large array takes about as long as writing it, which a program without inputs is spared.
    if (has_kernels_ || !is_large || (!is_alone && array.split == Metadata::Split::Whole))
      array.content.add(cells, array.info.shape);
    if (cells.ids) return;

    Waiting& waiting = waiting_[array.key.field()];
    if (!is_alone || !is_large || cells.box.extent != array.info.shape)
      return waiting.pieces.add(cells, store_);
    // It gets its name in its turn. No check can have this one.
    GoldenWriter::Dataset dataset = dataset_of(array);
    if (const std::string* equal = earlier_copy(array, dataset)) {
      waiting.written_as = *equal;
      return;
    }
    waiting.written_as = dataset.path = fmt::format("/waiting#{}", unnamed_.size() + 1);
    writer_.create(dataset, compress_);
    unnamed_.push_back(dataset);
    writer_.write(dataset, {cells});
    size_bytes_ += byte_count(array.info.shape, array.info.type.size);
    writer_.release();
  }

  void end_step(const StepChecks& checks, LocalChecks& own) override {
    OutputsByCall outputs;
    for (const Metadata& array : checks.arrays) {
      if (array.is_sound() && array.key.role == CheckRole::Output)
        outputs[array.key.scope].push_back(array.key.name_in_scope());
    }
    std::set<std::string> scopes;
    for (const Metadata& array : checks.arrays) {
      if (!array.is_sound()) continue;
      for_each_new_scope(array.key, scopes, [&](const std::string& scope) {
        const ScopeCalls* calls = find_call(checks.calls, scope);
        writer_.add_scope(path_of(array.key.step, scope), calls != nullptr ? calls->source : SourceLine(),
                          outputs[scope]);
      });
      Waiting waiting = std::move(waiting_[array.key.field()]);
      write_array(array, waiting, own);
      if (fault_in_ghosts(array).empty()) write_ghosts(array, waiting);
    }
    for (const GoldenWriter::Dataset& dataset : std::exchange(unnamed_, {})) writer_.remove(dataset);
    waiting_.clear();
    run_and_share_error(writer_.ranks(), [&] { writer_.release(); });
  }

  [[nodiscard]] std::unique_ptr<NewFile> finish(const Provenance& provenance) override {
    return writer_.finish(provenance);
  }

 private:
  struct Waiting {
    KeptPieces pieces;
    /// Where the file has its values already, if it does.
    std::string written_as;
    std::map<std::string, std::vector<Piece>> faces;
  };

  static GoldenWriter::Dataset dataset_of(const Metadata& array) {
    return {array.key.path(), array.info, array.has_mask, array.content};
  }

  const std::string* earlier_copy(const Metadata& array, const GoldenWriter::Dataset& dataset) {
    return array.key.role == CheckRole::Input ? writer_.find_equal(dataset) : nullptr;
  }

  void add_ghosts(Metadata& array, const Piece& cells, const GhostBox& ghosts) {
    const Piece kept = store_.keep(Piece{ghosts.box_in_face, cells.values, cells.mask});
    GhostFace face{ghosts.face_shape};
    face.content.add(kept, face.shape);
    array.add_face(ghosts.face, face);
    waiting_[array.key.field()].faces[ghosts.face].push_back(kept);
  }

  void write_array(const Metadata& array, Waiting& waiting, LocalChecks& own) {
    const GoldenWriter::Dataset dataset = dataset_of(array);
    ++arrays_;
    if (!waiting.written_as.empty()) return writer_.link(dataset, waiting.written_as);
    if (const std::string* equal = earlier_copy(array, dataset)) return writer_.link(dataset, *equal);

    size_bytes_ += byte_count(array.info.shape, array.info.type.size);
    if (array.split == Metadata::Split::Rows) {
      writer_.create(dataset, compress_);
      return own.rows(array.key).in_boxes(
          writer_.ranks(), array, [&](const std::vector<Piece>& pieces) { writer_.write(dataset, pieces); });
    }
    std::vector<Piece> pieces;
    const bool is_own = array.split != Metadata::Split::Whole || array.rank == writer_.ranks().rank();
    run_and_share_error(writer_.ranks(), [&] {
      if (is_own) pieces = waiting.pieces.all(store_);
    });
    writer_.add(dataset, pieces, compress_,
                /*is_on_root=*/array.split == Metadata::Split::Whole && array.rank == 0);
  }

  void write_ghosts(const Metadata& array, Waiting& waiting) {
    for (const auto& [name, face] : array.faces) {
      const GoldenWriter::Dataset dataset{
          ghosts_path(array.key.path(), name), {array.info.type, face.shape}, array.has_mask, face.content};
      if (const std::string* equal = writer_.find_equal(dataset)) {
        writer_.link(dataset, *equal);
        continue;
      }
      writer_.create(dataset, compress_);
      writer_.write(dataset, waiting.faces[name]);
      size_bytes_ += byte_count(face.shape, array.info.type.size);
    }
  }

  GoldenWriter writer_;
  PieceStore& store_;
  bool compress_;
  /// Whether this rank has met a scope, an input or an output.
  bool has_kernels_ = false;
  /// By field.
  std::unordered_map<std::string, Waiting> waiting_;
  /// The arrays of this step that were written at once.
  std::vector<GoldenWriter::Dataset> unnamed_;
};

}  // namespace

std::unique_ptr<Recorder> golden_recorder(const RecordedFile& file, const Communicator& ranks,
                                          PieceStore& store, bool compress) {
  return std::make_unique<GoldenRecorder>(file, ranks, store, compress);
}

std::string fault_in_ghosts(const Metadata& array) {
  for (const auto& [name, face] : array.faces) {
    if (face.shape.empty() || face.content.cells != element_count(face.shape)) {
      return fmt::format(
          "the blocks along its boundary {} give different numbers of ghost layers; give them all "
          "the same halo and ghosts there",
          name);
    }
  }
  return "";
}

}  // namespace assay::capture
