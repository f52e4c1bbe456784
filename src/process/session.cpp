#include "process/session.hpp"

#include <algorithm>
#include <atomic>

#include "capture/fingerprint_recorder.hpp"
#include "capture/fingerprint_verifier.hpp"
#include "capture/recorder.hpp"
#include "capture/verifier.hpp"
#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "core/text.hpp"
#include "engine/entries.hpp"
#include "engine/report_wire.hpp"
#include "fingerprint/file.hpp"
#include "store/names.hpp"

namespace assay::capture {
namespace {

/// Among the claims, of the array that this thread checked last.
thread_local std::size_t last_position = SIZE_MAX;

/// Unlike the system's, these are never used again.
std::uint64_t thread_number() {
  static std::atomic<std::uint64_t> threads = 0;
  thread_local const std::uint64_t number = ++threads;
  return number;
}

/// To follow an array's name.
std::string place_of_check(const Claim& claim) {
  return claim.source_file.empty() ? "" : fmt::format(" ({}:{})", claim.source_file, claim.source_line);
}

/// Adds the time until the end of its scope to a total.
class Stopwatch {
 public:
  explicit Stopwatch(std::chrono::steady_clock::duration& total) : total_(total) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::duration& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

Session::Session(Settings settings, Communicator ranks, RunListener& listener)
    : settings_(std::move(settings)),
      ranks_(std::move(ranks)),
      listener_(listener),
      golden_(settings_.verifying ? settings_.golden : ""),
      selection_(rules_on_all(*ranks_, settings_.flags.options), StepList(settings_.flags.steps)),
      stage_(settings_.output.substr(0, settings_.output.rfind('/') + 1)),
      report_{.reference = settings_.golden, .candidate = Provenance::here(ranks_->size(), false).command} {
  const Stopwatch stopwatch(time_used_);
  const RunFlags& flags = settings_.flags;
  by_fingerprint_ = from_root(*ranks_, [&] {
    const bool is_fingerprint =
        settings_.verifying ? fingerprint::is_fingerprint(settings_.golden) : flags.fingerprint;
    if (is_fingerprint && settings_.verifying)
      check_fingerprint(settings_.golden, flags.keep, flags.check_copies);
    return is_fingerprint;
  });
  if (settings_.verifying && by_fingerprint_) {
    verifier_ = std::make_unique<FingerprintVerifier>(settings_.golden, *ranks_, selection_, flags.options);
    report_.provenance = "recorded as a fingerprint";
  } else if (settings_.verifying) {
    auto verifier =
        std::make_unique<Verifier>(settings_.golden, *ranks_, selection_, flags.options, flags.max_pictured);
    report_.provenance = verifier->golden().provenance().text();
    verifier_ = std::move(verifier);
  }
  if (settings_.output.empty()) return;
  run_and_share_error(*ranks_, [&] {
    if (!ranks_->is_root()) return;
    settings_.verifying ? remove_candidate(settings_.output)
                        : check_replaceable(settings_.output, by_fingerprint_);
  });
  if (by_fingerprint_) {
    recorder_ =
        std::make_unique<FingerprintRecorder>(settings_.written_to, settings_.output, *ranks_, flags.options);
  } else {
    recorder_ = std::make_unique<Recorder>(settings_.written_to, settings_.output, ranks_);
  }
}

std::string Session::field_for(const std::string& name, bool is_whole, std::string& error) {
  std::string field = path_from("/", name).substr(1);
  if (field.empty() || field.find('\0') != std::string::npos) {
    error = "a check needs a name, without null characters";
    return field.empty() ? "(no name)" : printable(field);
  }
  if (golden::given_name(field) != field)
    error = "a name cannot end in #mask, or in # and a number: Assay adds those";
  if (!step_ && step_and_field("/" + field).first)
    error = "before the first step, a name cannot start like a step's";
  if (!is_whole) return field;
  Repeats& repeats = repeats_[field];
  if (++repeats.count == 1) {
    repeats.thread = thread_number();
    return field;
  }
  if (repeats.thread != thread_number())
    error = "several threads check this name, in no set order; give each its own name, or a layout";
  return fmt::format("{}#{}", field, repeats.count);
}

void Session::check(const CheckName& name, const std::function<Call()>& make_call) {
  if (failed_) return;
  const Stopwatch stopwatch(time_used_);
  std::optional<Call> call;
  std::string error;
  try {
    call = make_call();
  } catch (const std::exception& failure) {
    error = cause_of(failure);
  }
  const std::string field = field_for(std::string(name.text()), call && call->is_whole, error);
  Claim claim;
  try {
    const std::optional<Policy> policy = selection_.policy(step_, field, call ? call->limits : Limits());
    claim.skipped = !policy;
    if (policy && error.empty()) {
      const LocalBlock block(call.value());
      claim = claim_of(*call, block);
      claim.field = field;
      take_pieces(block, *policy, claim);
    }
  } catch (const std::exception& failure) {
    error = cause_of(failure);
  }
  claim.field = field;
  if (!claim.skipped) claim.error = std::move(error);
  claim.source_file = name.file() != nullptr ? name.file() : "";
  claim.source_line = name.line();
  claim.rank = ranks_->rank();
  claim.order = claims_.size();
  const auto [entry, is_new] = positions_.try_emplace(field, claims_.size());
  last_position = entry->second;
  if (is_new) return claims_.push_back(std::move(claim));
  add_claim(claims_[entry->second], std::move(claim));
}

void Session::take_pieces(const LocalBlock& block, const Policy& policy, Claim& claim) {
  block.for_each_piece(verifier_ && settings_.flags.check_copies, [&](const Piece& piece) {
    if (verifier_) verifier_->add(step_, claim, policy, piece, stage_);
    if (piece.is_copy) return;
    claim.keeps_a_cell = claim.keeps_a_cell || piece.keeps_a_cell();
    if (piece.ids) {
      claim.rows += piece.box.extent[0];
      if (!by_fingerprint_) return rows_[claim.field].add(piece, claim.info, recorder_ != nullptr, stage_);
      claim.ids_hash += hash_of_ids(piece);
    }
    if (recorder_) recorder_->add(step_, claim, piece, stage_);
    if (!verifier_ && claim.kind == Claim::Kind::Whole && ranks_->size() > 1)
      claim.hash = recorder_->hash_of_copy(claim, piece);
  });
}

Report Session::last_check() {
  Report report{.reference = report_.reference, .errors = report_.errors};
  if (failed_ || last_position >= claims_.size()) {
    report.errors.emplace_back("the array was not compared");
  } else if (const Claim& claim = claims_[last_position]; verifier_ && !claim.skipped) {
    report.arrays.push_back(verifier_->entry_so_far(step_, claim));
  } else if (!claim.error.empty()) {
    report.errors.push_back(claim.error);
  }
  derive_verdict(report);
  return report;
}

void Session::attempt(const std::function<void()>& work) {
  if (failed_) return;
  const Stopwatch stopwatch(time_used_);
  try {
    work();
  } catch (const std::exception& error) {
    report_.errors.emplace_back(cause_of(error));
    failed_ = true;
  }
}

void Session::end_step(const std::string& request) {
  if (const std::optional<RankMismatch> mismatch = find_rank_mismatch(*ranks_, request)) {
    fail("the ranks are out of step: rank 0 {}, and rank {} {}", mismatch->of_root, mismatch->rank,
         mismatch->of_rank);
  }
  std::vector<Claim> claims = settle_claims(*ranks_, std::exchange(claims_, {}));
  settle(claims);
  if (verifier_) {
    const std::size_t earlier = report_.arrays.size();
    verifier_->end_step(step_, claims, report_);
    verifier_->illustrate(step_, claims, std::span(report_.arrays).subspan(earlier));
  } else {
    note_problems(claims);
  }
  if (recorder_) {
    for (const Claim& claim : claims) {
      if (claim.is_sound()) recorder_->write(step_, claim, rows_[claim.field]);
      output_is_partial_ = output_is_partial_ || !claim.is_sound();
    }
    recorder_->end_step();
  }
  positions_.clear();
  repeats_.clear();
  rows_.clear();
  stage_.clear();
}

void Session::settle(std::vector<Claim>& claims) {
  for (Claim& claim : claims) {
    if (claim.is_sound() && claim.kind == Claim::Kind::Rows)
      claim.fault =
          by_fingerprint_ ? fault_by_hash(*ranks_, claim) : rows_[claim.field].fault(*ranks_, claim);
    if (claim.is_sound() && claim.has_mask && !claim.keeps_a_cell && claim.info.count() > 0)
      wholly_masked_.add(path_of(step_, claim.field), place_of_check(claim));
    ++(claim.skipped ? report_.ignored : arrays_);
    // Rank 0 tells of globs that match nothing, so it must meet the other ranks' names too.
    if (claim.rank != ranks_->rank()) static_cast<void>(selection_.policy(step_, claim.field));
  }
}

/// A recording has no entries to put them in, and cannot go on.
void Session::note_problems(const std::vector<Claim>& claims) {
  for (const Claim& claim : claims) {
    const auto told = [&](std::string_view problem) {
      return fmt::format("{}{}: {}", path_of(step_, claim.field), place_of_check(claim), problem);
    };
    if (!claim.error.empty() || !claim.fault.empty())
      throw Error(told(claim.error.empty() ? claim.fault : claim.error));
    if (!claim.copies_differ) continue;
    const std::string problem =
        told("it has no layout, so every rank should have the same values, but they differ");
    if (!sets_a_limit(selection_.policy(step_, claim.field, claim.limits).value_or(Policy()).limits))
      throw Error(problem);
    report_.warnings.push_back(problem);
  }
}

bool Session::step(std::int64_t number) {
  attempt([&] {
    const std::size_t entries_before = report_.arrays.size();
    end_step(fmt::format("starts step {}", number));
    if (step_ && number <= *step_) fail("step {} follows step {}, and steps must increase", number, *step_);
    step_ = number;
    if (!verifier_) return;
    verifier_->add_missing(step_, report_);
    for (; delivered_ < report_.arrays.size(); ++delivered_) listener_.on_entry(report_.arrays[delivered_]);
    if (ranks_->is_root()) listener_.on_step_end();
    const auto fails = [](const ArrayReport& entry) { return entry.verdict != Verdict::Same; };
    const auto first = report_.arrays.begin() + static_cast<std::ptrdiff_t>(entries_before);
    stopped_ = settings_.flags.fail_fast &&
               allreduce_max(*ranks_, std::any_of(first, report_.arrays.end(), fails) ? 1 : 0) > 0;
  });
  return !failed_ && !stopped_;
}

Outcome Session::finish(const std::string& failure) {
  Outcome outcome;
  attempt([&] {
    if (stopped_) {
      report_.warnings.push_back(fmt::format("the program was stopped before step {}", step_.value_or(0)));
    } else {
      end_step("finishes");
      if (verifier_ && failure.empty()) verifier_->add_missing(std::nullopt, report_);
      if (failure.empty()) selection_.report_unused(report_);
    }
    if (!failure.empty()) throw Error(failure);
    run_and_share_error(*ranks_, [&] { golden_.check_unchanged(); });
    if (arrays_ == 0 && !stopped_)
      fail("{}",
           report_.ignored == 0 ? "the program made no check" : "every check is ignored or not selected");
    // Only rank 0 knows of globs that have matched nothing.
    if (!recorder_ || allreduce_max(*ranks_, ranks_->is_root() && !report_.errors.empty() ? 1 : 0) > 0)
      return;
    output_ = recorder_->finish(output_is_partial_ || stopped_ ||
                                allreduce_max(*ranks_, report_.ignored > 0 ? 1 : 0) > 0);
    outcome.arrays_written = recorder_->arrays();
    outcome.bytes_written = recorder_->size_bytes();
  });
  if (!settings_.flags.options.explain) {
    for (ArrayReport& entry : report_.arrays) entry.hints.clear();
  }
  report_.seconds = std::chrono::duration<double>(time_used_).count();
  warn_of_weak_passes(report_);
  wholly_masked_.warn("the mask leaves no value to compare in", report_);
  derive_verdict(report_);
  for (; delivered_ < report_.arrays.size(); ++delivered_) listener_.on_entry(report_.arrays[delivered_]);
  report_.arrays.clear();
  outcome.report = std::move(report_);
  return outcome;
}

}  // namespace assay::capture
