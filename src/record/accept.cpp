#include "record/accept.hpp"

#include <filesystem>

#include "checks/selection.hpp"
#include "core/text.hpp"
#include "fingerprint/file.hpp"
#include "formats/open.hpp"
#include "golden/replacing.hpp"
#include "record/golden_copier.hpp"

namespace assay::capture {
namespace {

namespace fs = std::filesystem;

/// False if the two lie on different file systems.
bool move_into_place(const std::string& candidate, const std::string& golden) {
  NewFile file(golden, golden);
  std::error_code error;
  fs::create_hard_link(candidate, file.partial_path(), error);
  if (!error) file.publish(/*sync=*/true);
  return !error;
}

void refuse_if_stale(const Golden& candidate, const std::string& path, const std::string& golden) {
  std::string recorded;
  try {
    recorded = Provenance::of(*open_path(golden)).date;
  } catch (const Error&) {
    return;  // A golden that is lost or damaged has nothing newer to lose.
  }
  if (recorded > candidate.provenance().date)
    fail_in(path, "is older than {}, which was recorded {}", golden, recorded);
}

/// The arrays that the new golden will lack, field by field.
class DroppedArrays {
 public:
  void add(const CheckKey& key) {
    ++count_;
    auto& [path, steps] = by_field_[key.field()];
    if (steps++ == 0) path = key.path();
  }

  /// Lines to follow a message. Empty if there are none.
  [[nodiscard]] std::string text() const {
    std::string text = count_ == 0 ? "" : fmt::format("\nit dropped {}:", counted(count_, "array"));
    for (const auto& [field, dropped] : by_field_) {
      const auto& [path, steps] = dropped;
      text += "\n  " + (steps == 1 ? printable(path)
                                   : fmt::format("{} in {}", printable(field), counted(steps, "step")));
    }
    return text;
  }

 private:
  std::uint64_t count_ = 0;
  /// The first path, and the number of steps.
  std::map<std::string, std::pair<std::string, std::uint64_t>> by_field_;
};

DroppedArrays arrays_lacking(Golden& candidate, const std::string& golden) {
  DroppedArrays dropped;
  if (identity_of(golden).empty() || File::open(golden)->size() == 0) return dropped;
  Golden(golden, *single_process()).for_each_step(std::nullopt, std::nullopt, [&](const RecordedStep& old) {
    const std::shared_ptr<const RecordedStep> kept = candidate.load(old.number);
    for (const CheckKey& key : old.checks) {
      if (kept->find(key.path()) == nullptr) dropped.add(key);
    }
    return true;
  });
  return dropped;
}

/// Makes a new golden of the chosen arrays of a candidate, and the other arrays of the old golden.
class Merger {
 public:
  Merger(Golden& old, Golden& candidate, const std::vector<std::string>& globs)
      : old_(old), candidate_(candidate), selection_(Rules({.only = globs}), StepList("")) {}

  void write(GoldenWriter& writer) {
    std::set<StepNumber> steps(old_.steps().begin(), old_.steps().end());
    steps.insert(candidate_.steps().begin(), candidate_.steps().end());
    for (const StepNumber step : steps) {
      const std::shared_ptr<const RecordedStep> of_old = old_.load(step);
      const std::shared_ptr<const RecordedStep> of_candidate = candidate_.load(step);
      copy_checks(checks_of(*of_old, *of_candidate), writer);
    }
    Report unused;
    selection_.report_unused(unused);
    if (!unused.errors.empty()) fail_in(candidate_.path(), "{}", unused.errors[0]);
  }

  [[nodiscard]] std::uint64_t taken() const { return taken_; }
  [[nodiscard]] const DroppedArrays& dropped() const { return dropped_; }

 private:
  /// They keep the candidate's order, unless that is of only a part of a run.
  std::vector<CheckToCopy> checks_of(const RecordedStep& old, const RecordedStep& candidate) {
    const bool is_partial = candidate_.provenance().partial;
    std::map<std::string, CheckToCopy> by_field;
    for (const CheckKey& key : candidate.checks) {
      if (selection_.policy(key)) by_field[key.field()] = {&candidate_, &candidate, &key};
    }
    taken_ += by_field.size();
    for (const CheckKey& key : old.checks) {
      if (by_field.contains(key.field())) continue;
      if (!is_partial && selection_.policy(key)) {
        dropped_.add(key);
      } else {
        by_field[key.field()] = {&old_, &old, &key};
      }
    }
    std::vector<CheckToCopy> checks;
    for (const RecordedStep* step :
         is_partial ? std::array{&old, &candidate} : std::array{&candidate, &old}) {
      for (const CheckKey& key : step->checks) {
        if (const auto node = by_field.extract(key.field())) checks.push_back(node.mapped());
      }
    }
    return checks;
  }

  Golden& old_;
  Golden& candidate_;
  Selection selection_;
  std::uint64_t taken_ = 0;
  DroppedArrays dropped_;
};

}  // namespace

std::string accept(const std::string& golden, const std::vector<std::string>& globs) {
  if (fingerprint::is_fingerprint(golden))
    fail_in(golden, "is a fingerprint, which has no candidate; `assay record --fingerprint` renews it");
  const std::string path = candidate_path(golden);
  if (identity_of(path).empty()) fail("there is no candidate {}; `assay verify --keep` saves one", path);
  if (fingerprint::is_fingerprint(path)) fail_in(path, "is a fingerprint, and no candidate");
  Golden candidate(path, *single_process());
  if (const RunMode mode = candidate.provenance().mode; mode != RunMode::Verify) {
    fail_in(path,
            "was kept under {}, so its arrays are not those of one free run; it serves `assay calibrate`",
            mode == RunMode::Resync ? "--resync" : "`assay replay`");
  }
  const bool partial = candidate.provenance().partial;
  check_replaceable(golden);
  refuse_if_stale(candidate, path, golden);
  // Once the golden is replaced, a candidate that cannot be removed is no failure.
  std::error_code ignored;
  if (globs.empty() && !partial) {
    const std::string dropped = arrays_lacking(candidate, golden).text();
    if (move_into_place(path, golden)) {
      fs::remove(path, ignored);
      return fmt::format("{} now has the arrays {}{}", printable(golden), candidate.provenance().text(),
                         dropped);
    }
  }

  Golden old(golden, *single_process());
  GoldenWriter writer(golden, golden, single_process());
  Merger merger(old, candidate, globs);
  merger.write(writer);
  Provenance provenance = globs.empty() ? candidate.provenance() : old.provenance();
  provenance.partial = old.provenance().partial;
  writer.finish(provenance)->publish(/*sync=*/true);
  if (globs.empty()) fs::remove(path, ignored);
  return fmt::format("{} took {} from the run {}{}", printable(golden), counted(merger.taken(), "array"),
                     candidate.provenance().text(), merger.dropped().text());
}

}  // namespace assay::capture
