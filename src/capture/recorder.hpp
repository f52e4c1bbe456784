#pragma once

#include <string>
#include <unordered_map>

#include "capture/golden.hpp"
#include "capture/rows.hpp"
#include "store/store_file.hpp"

namespace assay::capture {

/// Writes what is checked to a new golden. Between calls, libhdf5 holds nothing open: the program may then
/// shut it down or fork. All but `add` are collective, and throw on all ranks.
class Recorder {
 public:
  /// It is written to `path`, and errors call it `name`.
  Recorder(const std::string& path, const std::string& name, const Communicator& ranks);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() { file_.discard(); }

  /// Takes a box of an array, which is written at once or else staged.
  void add(StepNumber step, const Claim& claim, const Piece& piece, Stage& stage);
  /// Writes the rest of an array, whose claim is sound.
  void write(StepNumber step, const Claim& claim, const StagedRows& rows);
  void end_step();

  /// On rank 0, returns the file, which is whole and on disk but has yet to get its name.
  [[nodiscard]] std::unique_ptr<NewFile> finish(bool partial);

  [[nodiscard]] std::uint64_t arrays() const { return arrays_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return size_bytes_; }

 private:
  struct Waiting {
    std::vector<Piece> pieces;
    bool written = false;
  };

  void create(const std::string& path, const Claim& claim);
  void write_pieces(const std::string& path, const Claim& claim, const std::vector<Piece>& pieces);

  StoreFile file_;
  /// By field.
  std::unordered_map<std::string, Waiting> waiting_;
  std::uint64_t arrays_ = 0;
  std::uint64_t size_bytes_ = 0;
};

}  // namespace assay::capture
