#pragma once

// Writes what a run checks to a new golden, or to a new fingerprint.

#include <memory>

#include "checks/step_checks.hpp"
#include "engine/context.hpp"
#include "golden/provenance.hpp"
#include "store/new_file.hpp"

namespace assay::capture {

class Recorder {
 public:
  virtual ~Recorder() = default;

  /// These two involve no other rank. `add` takes a piece that the block owns, or its own boundary ghosts,
  /// and notes in `array` what the other ranks need to know.
  [[nodiscard]] virtual bool records_ghosts() const = 0;
  virtual void add(Metadata& array, const BlockPiece& piece) = 0;

  /// These two are collective, and throw on all ranks. The first writes the arrays that are sound.
  virtual void end_step(const StepChecks& checks, LocalChecks& own) = 0;
  /// On rank 0, returns the file, which is whole and on disk but has yet to get its name.
  [[nodiscard]] virtual std::unique_ptr<NewFile> finish(const Provenance& provenance) = 0;

  [[nodiscard]] std::uint64_t arrays() const { return arrays_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return size_bytes_; }

 protected:
  std::uint64_t arrays_ = 0;
  std::uint64_t size_bytes_ = 0;
};

/// Where a recording goes.
struct RecordedFile {
  std::string path;
  /// What errors call it.
  std::string name;
};

/// Collective. The store must outlive the result.
[[nodiscard]] std::unique_ptr<Recorder> golden_recorder(const RecordedFile& file, const Communicator& ranks,
                                                        PieceStore& store, bool compress);
/// Collective. Rank 0 holds the fingerprint until the run ends. The context must outlive the result.
[[nodiscard]] std::unique_ptr<Recorder> fingerprint_recorder(const RecordedFile& file,
                                                             const Context& context);

/// Why the boundary ghosts of an array cannot be recorded, or nothing.
[[nodiscard]] std::string fault_in_ghosts(const Metadata& array);

}  // namespace assay::capture
