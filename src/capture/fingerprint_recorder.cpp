#include "capture/fingerprint_recorder.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "diff/survey.hpp"
#include "fingerprint/file.hpp"

namespace assay::capture {

FingerprintRecorder::FingerprintRecorder(const std::string& path, const std::string& name, const Ranks& ranks,
                                         const DiffOptions& options)
    : ranks_(ranks), sums_(ranks, options) {
  run_and_share_error(ranks, [&] {
    if (ranks.is_root()) file_ = std::make_unique<NewFile>(path, name);
  });
  fingerprint::mark_as_golden(tree_[0]);
}

void FingerprintRecorder::add(StepNumber /*step*/, const Claim& claim, const Piece& piece, Stage& /*stage*/) {
  sums_.add(claim, piece);
}

std::uint64_t FingerprintRecorder::hash_of_copy(const Claim& claim, const Piece& /*piece*/) const {
  std::uint64_t hash = 0;
  for (const fingerprint::Sums& part : sums_.own(claim).values) {
    const fingerprint::Sums::Totals& totals = part.totals;
    hash = fingerprint::mixed(hash + totals.hash.high) + totals.marks.places.high + totals.marks.bits.low;
  }
  return hash;
}

void FingerprintRecorder::write(StepNumber step, const Claim& claim, const StagedRows& /*rows*/) {
  const ArraySums sums = sums_.of_all(claim);
  ++arrays_;
  run_and_share_error(ranks_, [&] {
    if (!ranks_.is_root()) return;
    const std::string path = path_of(step, claim.field);
    insert(path, sums.fingerprint(claim.info));
    if (!claim.has_mask) return;
    fingerprint::Fingerprint mask = fingerprint::Gatherer({bool_type(), claim.info.shape}).fingerprint();
    mask.parts[0].hash = sums.mask;
    insert(mask_path(path), std::move(mask));
  });
}

void FingerprintRecorder::insert(const std::string& path, fingerprint::Fingerprint values) {
  const std::vector<std::string> names = path_components(path);
  if (names.size() > kMaxDepth) fail("{} is nested deeper than the limit of {}", path, kMaxDepth);
  std::size_t place = 0;
  for (const std::string& name : names) {
    const auto [child, is_new] = tree_[place].children.try_emplace(name, tree_.size());
    place = child->second;
    if (is_new) tree_.emplace_back();
    if (!is_new && (&name == &names.back() || !tree_[place].has_children()))
      fail("cannot record {}: {} would be both an array and a group", path, name);
  }
  tree_[place] = {Source::Kind::Array, std::move(values)};
}

std::unique_ptr<NewFile> FingerprintRecorder::finish(bool /*partial*/) {
  run_and_share_error(ranks_, [&] {
    if (!file_) return;
    const std::string text = fingerprint::text_of(tree_);
    size_bytes_ = text.size();
    file_->write(text);
  });
  return std::move(file_);
}

}  // namespace assay::capture
