// The part of `Verifier` that acts while a check is being made.

#include "verify/verifier.hpp"

#include <algorithm>

#include "align/aligned.hpp"
#include "core/fail.hpp"
#include "verify/overwriter.hpp"

namespace assay::capture {

void check_serves(const Golden& golden, const VerifyOptions& options, bool keep) {
  if (!golden.is_fingerprint()) return;
  const std::string& path = golden.path();
  if (options.mode != RunMode::Verify) {
    fail_in(path, "is a fingerprint, which has no values to {}; record a golden without --fingerprint",
            options.mode == RunMode::Resync ? "resync with" : "replay");
  }
  if (keep)
    fail_in(path,
            "is a fingerprint, so --keep has no golden to go with; `assay record` saves a run's arrays");
  if (options.check_copies)
    fail_in(path, "is a fingerprint, which has no cells for --check-copies to compare with");
}

Verifier::Verifier(Golden& golden, Selection& selection, const Context& context, const VerifyOptions& options)
    : golden_(golden),
      selection_(selection),
      context_(context),
      options_(options),
      pairs_(*context.store),
      history_(golden, options.mode != RunMode::Verify) {}

void Verifier::begin_step(StepNumber step) {
  if (step_ && step_->number && step_->number != step) {
    std::string group = path_of(step_->number, "");
    group.pop_back();
    shared_factors_.close(group);
  }
  checked_.clear();
  step_ = golden_.load(step);
}

bool Verifier::overwrites(CheckRole role) const {
  return options_.mode != RunMode::Verify && role != CheckRole::Check;
}

PieceChoice Verifier::pieces_wanted(CheckRole role) const {
  using Copies = PieceChoice::Copies;
  if (golden_.is_fingerprint()) return {};
  const Copies unjudged = context_.explain ? Copies::Readable : Copies::None;
  return {options_.check_copies || overwrites(role) ? Copies::All : unjudged, true, true};
}

std::vector<CheckKey> Verifier::recorded_keys(const CheckKey& key, const PairedKeys* pair) const {
  const auto is_recorded = [&](const CheckKey& other) { return step_->find(other.path()) != nullptr; };
  std::vector<PairedKeys> pairs = selection_.recorded_pairs_for(key);
  if (pair != nullptr && selection_.pair_with_half(pair->halves[0], 0)) pairs.insert(pairs.begin(), *pair);
  if (pair == nullptr && is_recorded(key)) return {key};
  for (const PairedKeys& recorded : pairs) {
    if (std::ranges::all_of(recorded.halves, is_recorded))
      return {recorded.halves.begin(), recorded.halves.end()};
  }
  return is_recorded(key) ? std::vector{key} : std::vector<CheckKey>();
}

Verifier::Target& Verifier::target_for(const Metadata& array, const Policy& policy, const PairedKeys* pair) {
  const CheckKey& key = array.key;
  const std::string field = key.field();
  // A pair may have the name of another check, but no check's name starts with a slash.
  const auto [found, is_new] = targets_.try_emplace(pair != nullptr ? '/' + pair->halves[0].field() : field);
  Target& target = found->second;
  if (!is_new) return target;
  try {
    if (pair == nullptr) selection_.check_pairing(key);
    const std::vector<CheckKey> keys = recorded_keys(key, pair);
    if (keys.empty()) return target;
    const ExpectedArray& expected = target.expected.emplace(golden_, *step_, keys);
    target.is_overwritten = overwrites(key.role) && may_overwrite(expected.info(), array.info, policy) &&
                            (pair == nullptr || keys.size() == 2);
    const bool shares = policy.equivalence.shared;
    target.comparison = std::make_unique<ArrayComparison>(
        expected.reference(),
        ArrayComparison::Candidate{
            .info = array.info,
            .distribution =
                array.split == Metadata::Split::Whole ? Distribution::Replicated : Distribution::Blocks,
            .judges_copies = pieces_wanted(key.role).copies == PieceChoice::Copies::All,
            .path = shares ? key.path() : "",
            .sharing_group =
                shares ? selection_.sharing_group(pair != nullptr ? pair->halves[0] : key, policy.equivalence)
                       : ""},
        policy, context_);
    target.comparison->set_slot({entries_before_ + array.order, field});
  } catch (const Error& error) {
    target.error = error.what();
    target.is_overwritten = false;
  }
  return target;
}

PieceVisitor Verifier::compare(const Metadata& array, const LocalBlock& block, const Policy& policy) {
  const CheckKey& key = array.key;
  if (selection_.pair_with_half(key, 1)) {
    selection_.check_pairing(key);
    if (golden_.is_fingerprint()) refuse_for_fingerprint({}, {}, /*is_pair=*/true);
    std::shared_ptr<const ExpectedArray> half;
    if (overwrites(key.role) && step_->find(key.path()) != nullptr)
      half = std::make_shared<ExpectedArray>(golden_, *step_, std::vector{key});
    if (half && !may_overwrite(half->info(), array.info, policy)) half.reset();
    return [this, &key, &block, half](const BlockPiece& piece) {
      pairs_.keep(key, piece);
      if (half) Overwriter(block, piece, *half, options_.perturb).finish();
    };
  }

  const Target& target = target_for(array, policy);
  if (!target.comparison) return [](const BlockPiece& /*piece*/) {};
  return [this, &target, &block](const BlockPiece& piece) {
    ArrayComparison& comparison = *target.comparison;
    if (!comparison.compares_values()) return comparison.add(piece.cells);
    const ExpectedArray& expected = target.expected.value();
    const Piece compared = expected.to_compare(piece.cells, piece.ghosts);
    if (!target.is_overwritten) return comparison.add(compared);
    Overwriter overwriter(block, piece, expected, options_.perturb);
    comparison.add(compared, overwriter.write_passed_blocks());
    if (comparison.compares_values()) overwriter.finish();
  };
}

void Verifier::add_uncovered(const Metadata& array, const BlockPiece& piece) {
  if (selection_.pair_with_half(array.key, 1)) return pairs_.keep(array.key, piece);
  const Target& target = target_for(array, selection_.policy(array.key, array.limits).value_or(Policy()));
  if (target.comparison) target.comparison->add(piece.cells);
}

bool Verifier::load(const Metadata& array, const LocalBlock& block, const Policy& policy) {
  const std::vector<CheckKey> keys = recorded_keys(array.key, nullptr);
  if (keys.empty()) return false;
  const ExpectedArray expected(golden_, *step_, keys);
  if (!may_overwrite(expected.info(), array.info, policy)) return false;
  block.for_each_piece(pieces_wanted(CheckRole::Input), [&](const BlockPiece& piece) {
    Overwriter(block, piece, expected, options_.perturb).finish();
  });
  return true;
}

bool Verifier::has_failed(const Metadata& array) const {
  if (!array.error.empty()) return true;
  const auto found = targets_.find(array.key.field());
  return found != targets_.end() && (!found->second.comparison || found->second.comparison->has_failed());
}

}  // namespace assay::capture
