#pragma once

#include "capture/rows.hpp"
#include "golden/golden.hpp"
#include "store/new_file.hpp"

namespace assay::capture {

/// Writes what is checked to a new golden, or a new fingerprint. All but the first two calls are collective,
/// and throw on all ranks.
class Recording {
 public:
  virtual ~Recording() = default;

  virtual void add(StepNumber step, const Claim& claim, const Piece& piece, Stage& stage) = 0;
  /// Of a whole array that has just been added, to tell whether the ranks' copies differ.
  [[nodiscard]] virtual std::uint64_t hash_of_copy(const Claim& claim, const Piece& piece) const = 0;

  /// Writes the rest of an array, whose claim is sound.
  virtual void write(StepNumber step, const Claim& claim, const StagedRows& rows) = 0;
  virtual void end_step() = 0;
  /// On rank 0, returns the file, which is whole and on disk but has yet to get its name.
  [[nodiscard]] virtual std::unique_ptr<NewFile> finish(bool partial) = 0;

  [[nodiscard]] std::uint64_t arrays() const { return arrays_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return size_bytes_; }

 protected:
  std::uint64_t arrays_ = 0;
  std::uint64_t size_bytes_ = 0;
};

}  // namespace assay::capture
