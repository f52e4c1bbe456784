#pragma once

// A golden, or the fingerprint of one, as a run reads it. It is indexed a few steps at a time, so that a long
// run takes no more memory than a short one. Between calls libhdf5 holds nothing open, and the program may
// shut it down or fork. Reading an uncompressed array makes no call to libhdf5 at all.

#include <functional>
#include <map>

#include "core/file.hpp"
#include "core/ranks.hpp"
#include "golden/provenance.hpp"
#include "golden/recorded_step.hpp"

namespace assay::capture {

class Golden {
 public:
  /// Collective. The ranks must outlive it.
  Golden(const std::string& path, const Ranks& ranks);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_fingerprint() const { return fingerprint_ != nullptr; }
  /// A fingerprint has none.
  [[nodiscard]] const Provenance& provenance() const { return provenance_; }
  /// What a report says of its making.
  [[nodiscard]] std::string provenance_text() const;
  /// As `steps_in`.
  [[nodiscard]] const std::vector<StepNumber>& steps() const { return steps_; }

  /// Steps that fail this test are not indexed ahead of their use.
  void expect_only(std::function<bool(StepNumber)> is_needed) { is_needed_ = std::move(is_needed); }
  /// Collective. A step that was not recorded is empty.
  [[nodiscard]] std::shared_ptr<const RecordedStep> load(StepNumber number);
  /// Visits the steps from `first` on, until `visit` returns false or `end` is reached. It involves no other
  /// rank.
  void for_each_step(StepNumber first, std::optional<StepNumber> end,
                     const std::function<bool(const RecordedStep&)>& visit,
                     const std::function<bool(StepNumber)>& is_wanted = {}) const;

  /// `path` is that of `array`. The result must not outlive this.
  [[nodiscard]] ArrayPtr open(const std::string& path, const RecordedArray& array) const;
  /// Closes what libhdf5 has opened to read compressed arrays. They open it again when they are next read.
  void release() const;

 private:
  class CompressedArray;
  struct OpenArrays;

  [[nodiscard]] std::shared_ptr<Source> open_root() const;
  [[nodiscard]] std::vector<RecordedStep> list_ahead(StepNumber first) const;

  std::string path_;
  const Ranks& ranks_;
  std::shared_ptr<const File> file_;
  std::shared_ptr<Source> fingerprint_;
  Provenance provenance_;
  std::vector<StepNumber> steps_;
  std::function<bool(StepNumber)> is_needed_;
  std::map<StepNumber, std::shared_ptr<const RecordedStep>> loaded_;
  std::shared_ptr<OpenArrays> open_arrays_;
};

}  // namespace assay::capture
