#include "capture/fingerprint_verifier.hpp"

#include "align/aligned.hpp"
#include "capture/entries.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "core/wire.hpp"
#include "engine/entries.hpp"
#include "engine/fingerprint_verdict.hpp"
#include "fingerprint/file.hpp"

namespace assay::capture {
namespace {

using fingerprint::Fingerprint;
using Fingerprints = std::map<std::string, Fingerprint>;

/// Each object is taken once, so an alias, which no run records, cannot lead round in circles.
void take_arrays(fingerprint::Tree& tree, std::size_t place, const std::string& path, Fingerprints& arrays) {
  fingerprint::Object object = std::exchange(tree[place], {Source::Kind::DanglingLink});
  if (object.kind == Source::Kind::Array) {
    arrays.emplace(path, std::move(object.values));
  } else if (object.kind != Source::Kind::Group) {
    fail("{} is of a kind that no check records", path);
  }
  for (const auto& [name, child] : object.children)
    take_arrays(tree, child, fmt::format("{}/{}", path, name), arrays);
}

Fingerprints arrays_in(const std::string& text, const std::string& path) {
  return with_file_in_errors(path, [&] {
    fingerprint::Tree tree = fingerprint::tree_in(text);
    if (tree[0].kind != Source::Kind::Group || !tree[0].attributes.contains(golden::kFormatAttribute))
      fail("is not the fingerprint of a golden; `assay record --fingerprint` makes one");
    Fingerprints arrays;
    take_arrays(tree, 0, "", arrays);
    return arrays;
  });
}

std::string text_in_file(const std::string& path) { return File::open(path)->read_text(0, SIZE_MAX); }

auto badness(const ArrayReport& copy) {
  return std::tuple(copy.verdict, copy.reasons.size(), copy.estimate ? copy.estimate->high : 0);
}

}  // namespace

FingerprintVerifier::FingerprintVerifier(const std::string& path, const Ranks& ranks, Selection& selection,
                                         const DiffOptions& options)
    : Verification(selection), ranks_(ranks), sums_(ranks, options) {
  const std::string text = from_root(ranks, [&] { return text_in_file(path); });
  run_and_share_error(ranks, [&] { expected_ = arrays_in(text, path); });
  if (!ranks.is_root()) return;
  for (const auto& [name, values] : expected_) {
    const bool is_mask = name.ends_with(golden::kMaskSuffix) &&
                         expected_.contains(name.substr(0, name.size() - golden::kMaskSuffix.size()));
    if (!is_mask) expect(name);
  }
}

Description FingerprintVerifier::describe_expected(const std::string& path) const {
  return {expected_.at(path).type, expected_.at(path).shape};
}

void FingerprintVerifier::add(StepNumber /*step*/, const Claim& claim, const Policy& /*policy*/,
                              const Piece& piece, Stage& /*stage*/) {
  sums_.add(claim, piece);
}

void FingerprintVerifier::refuse_rules(StepNumber step, const Claim& claim) const {
  for (std::size_t side = 0; side < 2; ++side) {
    refuse_for_fingerprint(selection_.reading(step, claim.field, side), claim.info.shape,
                           selection_.is_paired(step, claim.field));
  }
}

ArrayReport FingerprintVerifier::entry_for(StepNumber step, const Claim& claim, const ArraySums* sums) {
  ArrayReport entry = entry_of(claim);
  entry.name = path_of(step, claim.field);
  entry.origin->step = step;
  if (!claim.error.empty()) return entry;
  const auto reference = expected_.find(entry.name);
  if (reference == expected_.end()) {
    entry.candidate = describe(claim.info);
    add_reason(entry, Reason::Extra);
    return entry;
  }
  try {
    refuse_rules(step, claim);
  } catch (const Error& error) {
    add_error(entry, error);
    return entry;
  }
  const Policy policy = selection_.policy(step, claim.field, claim.limits).value_or(Policy());
  if (!claim.fault.empty()) {
    add_reason(entry, Reason::Layout);
    entry.origin->layout_fault = claim.fault;
  }
  if (sums == nullptr) {
    compare_outlines(reference->second, fingerprint::Gatherer(claim.info).fingerprint(), policy, entry);
    return entry;
  }
  compare_fingerprints(reference->second, sums->fingerprint(claim.info), policy, entry);
  // No mask is the same as one that leaves nothing out, whose hash is 0.
  const auto mask = expected_.find(mask_path(entry.name));
  if (reference->second.shape == claim.info.shape &&
      sums->mask != (mask == expected_.end() ? fingerprint::Hash() : mask->second.parts.at(0).hash))
    add_reason(entry, Reason::Mask);
  if (claim.kind == Claim::Kind::Whole && ranks_.size() > 1 && entry.verdict != Verdict::Same)
    entry.origin->rank = sums->rank;
  return entry;
}

void FingerprintVerifier::end_step(StepNumber step, const std::vector<Claim>& claims, Report& report) {
  for (const Claim& claim : claims) {
    if (ranks_.is_root()) note_checked(step, claim.field);
    if (claim.skipped && claim.error.empty()) continue;
    // Each rank's copy of a whole array is judged by itself, and the worst is shown.
    const auto is_worse = [&](const ArraySums& first, const ArraySums& second) {
      return badness(entry_for(step, claim, &second)) > badness(entry_for(step, claim, &first));
    };
    const std::optional<ArraySums> sums =
        claim.is_sound() ? std::optional(sums_.of_all(claim, is_worse)) : std::nullopt;
    if (!ranks_.is_root()) continue;
    const ArrayReport& entry = report.arrays.emplace_back(entry_for(step, claim, sums ? &*sums : nullptr));
    report.bytes_compared += entry.compared * claim.info.type.size;
  }
  sums_.clear();
}

ArrayReport FingerprintVerifier::entry_so_far(StepNumber step, const Claim& claim) {
  if (!claim.error.empty()) return entry_for(step, claim, nullptr);
  const ArraySums sums = sums_.own(claim);
  return entry_for(step, claim, sums.cells == claim.info.count() ? &sums : nullptr);
}

void check_fingerprint(const std::string& path, bool keep, bool check_copies) {
  if (keep)
    fail_in(path,
            "is a fingerprint, so --keep has no golden to go with; `assay record` saves a run's arrays");
  if (check_copies) fail_in(path, "is a fingerprint, which has no cells for --check-copies to compare with");
  static_cast<void>(arrays_in(text_in_file(path), path));
}

}  // namespace assay::capture
