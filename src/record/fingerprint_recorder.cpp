// Writes the fingerprint that the run's golden would have. Each piece is summed as it comes, and the ranks'
// sums are merged at the end of the step.

#include <filesystem>
#include <unordered_map>

#include "core/fail.hpp"
#include "core/reduce.hpp"
#include "core/text.hpp"
#include "diff/tree_fingerprint.hpp"
#include "engine/reference.hpp"
#include "engine/tally_wire.hpp"
#include "fingerprint/file.hpp"
#include "record/golden_writer.hpp"
#include "record/recorder.hpp"

namespace assay::capture {
namespace {

class FingerprintRecorder : public Recorder {
 public:
  FingerprintRecorder(const RecordedFile& file, const Context& context) : context_(context) {
    run_and_share_error(context.ranks, [&] {
      if (context.ranks.is_root()) file_ = std::make_unique<NewFile>(file.path, file.name);
    });
    fingerprint::mark_as_golden(tree_[0]);
  }

  [[nodiscard]] bool records_ghosts() const override { return false; }

  void add(Metadata& array, const BlockPiece& piece) override {
    Tally tally = sum_values(piece.cells, array.info, context_.resources);
    tally.merge(sum_mask(piece.cells, array.info.shape, context_.resources));
    // The sums tell whether replicated copies differ, so that an array on a device need not be copied.
    for (const fingerprint::Sums& part : tally.sums) {
      const fingerprint::Sums::Totals& totals = part.totals;
      for (const fingerprint::Hash& hash : {totals.hash, totals.marks.places, totals.marks.bits})
        array.content.values.add(hash);
    }
    tallies_[array.key.field()].merge(std::move(tally));
  }

  void end_step(const StepChecks& checks, LocalChecks& /*own*/) override {
    std::set<std::string> scopes;
    const std::size_t first_new = tree_.size();
    for (const Metadata& array : checks.arrays) {
      if (!array.is_sound()) continue;
      const Tally all =
          reduce(context_.ranks, std::move(tallies_[array.key.field()]), [&](Tally& own, Tally other) {
            if (array.split != Metadata::Split::Whole || own.cells == 0) own.merge(std::move(other));
          });
      ++arrays_;
      run_and_share_error(context_.ranks, [&] {
        if (context_.ranks.is_root()) add_array(array, all, scopes);
      });
    }
    tallies_.clear();
    if (!checks.arrays.empty() && checks.arrays[0].key.step)
      run_and_share_error(context_.ranks, [&] { set_aside(first_new, checks.arrays[0].key.step); });
  }

  [[nodiscard]] std::unique_ptr<NewFile> finish(const Provenance& /*provenance*/) override {
    run_and_share_error(context_.ranks, [&] {
      if (!file_) return;
      const auto lines_for = [&](std::size_t index) {
        const auto found = steps_.find(index);
        if (found == steps_.end()) return std::string();
        std::string lines(found->second.second, '\0');
        scratch_->read(found->second.first, std::as_writable_bytes(std::span(lines)));
        return lines;
      };
      file_->write([&](const NewFile::Sink& sink) {
        fingerprint::write(tree_, lines_for, [&](std::string_view part) {
          size_bytes_ += part.size();
          sink(part);
        });
      });
    });
    return std::move(file_);
  }

 private:
  /// Moves a step, whose objects start at `first`, from the tree to the scratch file.
  void set_aside(std::size_t first, StepNumber step) {
    const std::string name = path_components(path_of(step, "")).at(0);
    const auto group = tree_[0].children.find(name);
    if (group == tree_[0].children.end() || group->second != first) return;
    const std::string lines = fingerprint::lines_of_group(tree_, first, name);
    if (!scratch_) scratch_ = File::unnamed_in(std::filesystem::path(file_->partial_path()).parent_path());
    scratch_->write(scratch_bytes_, std::as_bytes(std::span(lines)));
    steps_[first] = {std::exchange(scratch_bytes_, scratch_bytes_ + lines.size()), lines.size()};
    tree_.resize(first + 1);
    tree_[first] = {};
  }

  void add_array(const Metadata& array, const Tally& tally, std::set<std::string>& scopes) {
    const std::string path = array.key.path();
    if (tally.cells != array.info.count())
      fail("{} of the {} values of {} were summed; this is a bug in Assay", tally.cells, array.info.count(),
           path);
    for_each_new_scope(array.key, scopes, [&](const std::string& scope) {
      fingerprint::mark_as_scope(object_at(path_of(array.key.step, scope), /*is_array=*/false));
    });
    object_at(path, /*is_array=*/true) = {Source::Kind::Array, fingerprint_from(tally, array.info)};
    if (!array.has_mask) return;
    fingerprint::Fingerprint mask = fingerprint_from({}, {bool_type(), array.info.shape});
    mask.parts[0].hash = tally.mask_hash;
    object_at(mask_path(path), /*is_array=*/true) = {Source::Kind::Array, std::move(mask)};
  }

  /// Makes it, and the groups above it.
  fingerprint::Object& object_at(const std::string& path, bool is_array) {
    const std::vector<std::string> names = path_components(path);
    if (names.size() > kMaxDepth) fail("{} is nested deeper than the limit of {}", path, kMaxDepth);
    std::size_t position = 0;
    for (const std::string& name : names) {
      const auto [child, is_new] = tree_[position].children.try_emplace(name, tree_.size());
      position = child->second;
      if (is_new) tree_.emplace_back();
      if (!is_new && ((is_array && &name == &names.back()) || !tree_[position].has_children()))
        fail("cannot record {}: {} would be both an array and a group", path, name);
    }
    return tree_[position];
  }

  const Context& context_;
  std::unique_ptr<NewFile> file_;
  fingerprint::Tree tree_{1};
  /// For the groups of steps that have ended, by their indices: the offset and the size of their lines in
  /// `scratch_`.
  std::unordered_map<std::size_t, std::pair<std::uint64_t, std::size_t>> steps_;
  std::shared_ptr<File> scratch_;
  std::uint64_t scratch_bytes_ = 0;
  /// By field.
  std::unordered_map<std::string, Tally> tallies_;
};

}  // namespace

std::unique_ptr<Recorder> fingerprint_recorder(const RecordedFile& file, const Context& context) {
  return std::make_unique<FingerprintRecorder>(file, context);
}

}  // namespace assay::capture
