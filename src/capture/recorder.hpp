#pragma once

#include <string>
#include <unordered_map>

#include "capture/recording.hpp"
#include "store/store_file.hpp"

namespace assay::capture {

/// Writes what is checked to a new golden. Between calls, libhdf5 holds nothing open: the program may then
/// shut it down or fork.
class Recorder : public Recording {
 public:
  /// It is written to `path`, and errors call it `name`.
  Recorder(const std::string& path, const std::string& name, const Communicator& ranks);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override { file_.discard(); }

  /// Takes a box of an array, which is written at once or else staged.
  void add(StepNumber step, const Claim& claim, const Piece& piece, Stage& stage) override;
  [[nodiscard]] std::uint64_t hash_of_copy(const Claim& claim, const Piece& piece) const override;
  void write(StepNumber step, const Claim& claim, const StagedRows& rows) override;
  void end_step() override;
  [[nodiscard]] std::unique_ptr<NewFile> finish(bool partial) override;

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
};

}  // namespace assay::capture
