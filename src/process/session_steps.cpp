// What a session does when the ranks meet: at each step, at each replayed call, and at the end.

#include <algorithm>

#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/tiling.hpp"
#include "process/session.hpp"
#include "store/names.hpp"

namespace assay::capture {

void Session::attempt(const std::function<void()>& work) {
  if (failed_) return;
  const Stopwatch stopwatch(time_used_);
  try {
    work();
  } catch (const std::exception& error) {
    report_.errors.emplace_back(cause_of(error));
    failed_ = true;
  }
  if (golden_) golden_->release();
}

void Session::begin_step(StepNumber step, bool counts_anew) {
  if (std::exchange(step_, step) != step || counts_anew) {
    scopes_.clear_calls();
    checks_.clear_repeats();
  }
  if (verifier_ && !skips_step()) verifier_->begin_step(step);
}

void Session::end_skipped_step(const std::string& request) {
  scopes_.require_none_open(request);
  report_.ignored += checks_.discard();
}

void Session::end_step(const std::string& request, bool may_be_in_scope) {
  if (const std::optional<RankMismatch> mismatch = find_rank_mismatch(*ranks_, request)) {
    fail("the ranks are out of step: rank 0 {}, and rank {} {}", mismatch->of_root, mismatch->rank,
         mismatch->of_rank);
  }
  if (!may_be_in_scope) scopes_.require_none_open(request);
  const StepChecks checks = checks_.exchange(scopes_, keeps_ids());
  count_checks(checks);
  mask_uncovered_cells(checks);
  std::string omitted_input;
  if (replay_ && ranks_->is_root()) {
    for (const CheckKey& key : replay_->omitted(checks, selection_)) {
      omitted_by_driver_.add(key.path());
      if (key.role == CheckRole::Input && omitted_input.empty()) omitted_input = key.name;
    }
  }
  const auto sink = [&](ArrayReport entry) {
    if (!omitted_input.empty() && entry.verdict == Verdict::Different && entry.compared > 0)
      blame_omitted_input(omitted_input, entry);
    emit(std::move(entry));
  };
  // What was found comes before any error, since it often explains why the ranks have parted ways.
  if (verifier_) verifier_->end_step(checks, sink);
  if (!checks.scope_error.empty()) throw Error(checks.scope_error);
  if (!verifier_) refuse_unrecordable(checks);
  if (verifier_ && replay_ && replay_->current() && ranks_->is_root()) {
    verifier_->report_missing(
        *replay_->current().value().step,
        [&](const CheckKey& key) { return replay_->is_owed(key, checks.calls); }, sink);
  }
  if (recorder_) recorder_->end_step(checks, checks_);
  checks_.clear_rows();
  store_.clear();
}

void Session::mask_uncovered_cells(const StepChecks& checks) {
  if (std::ranges::none_of(checks.arrays, &Metadata::is_partial)) return;
  run_and_share_error(*ranks_, [&] {
    for (const Metadata& array : checks.arrays) {
      if (!ranks_->is_root() || !array.is_partial || !array.is_sound()) continue;
      // What the recorder notes here must not set this rank's view of the array apart from the others'.
      Metadata noted = array;
      check_tiling(array.info.shape, array.boxes, [&](const Box& gap) {
        const BlockPiece piece{masked_piece(gap, array.info.type), {}};
        if (recorder_) recorder_->add(noted, piece);
        if (verifier_ && array.use == Metadata::Use::Checked) verifier_->add_uncovered(array, piece);
      });
    }
  });
}

void Session::count_checks(const StepChecks& checks) {
  for (const Metadata& array : checks.arrays) {
    const bool is_checked = array.use == Metadata::Use::Checked;
    if (is_checked && array.is_sound() && array.has_mask && !array.keeps_a_cell && array.info.count() > 0)
      wholly_masked_.add(array.subject());
    if (!array.doubt_about_host_copy.empty())
      doubted_host_copies_.add(array.subject(), ": " + array.doubt_about_host_copy);
    if (array.use == Metadata::Use::Unselected) ++report_.ignored;
    if (is_checked) ++arrays_;
    if (replay_ && replay_->current()) {
      if (replay_->loads(array.key) && array.use != Metadata::Use::Loaded)
        unloaded_inputs_.add(array.key.path());
      if (is_checked && !replay_->loads(array.key) &&
          lies_in(array.key.scope, replay_->current().value().path))
        ++replayed_arrays_;
    }
    output_is_partial_ = output_is_partial_ || !array.is_sound() || !fault_in_ghosts(array).empty();
    // Rank 0 tells of globs that match nothing, so it must meet the other ranks' names too.
    if (array.rank != ranks_->rank()) static_cast<void>(selection_.policy(array.key));
  }
}

/// A recording has no entries to put its problems in, and cannot go on.
void Session::refuse_unrecordable(const StepChecks& checks) {
  for (const Metadata& array : checks.arrays) {
    for (const std::string& problem : {array.error, array.layout_fault, fault_in_ghosts(array)}) {
      if (!problem.empty()) fail("{}: {}", array.subject(), problem);
    }
    if (!array.copies_differ) continue;
    const std::string problem =
        array.subject() + ": it has no layout, so every rank should have the same values, but they differ";
    if (!sets_a_limit(selection_.policy(array.key, array.limits).value_or(Policy()).limits))
      throw Error(problem);
    report_.warnings.push_back(problem);
  }
}

void Session::emit(ArrayReport entry) {
  if (!context_.explain) entry.hints.clear();
  worst_entry_ = std::max(worst_entry_, entry.verdict);
  weak_passes_.add(entry);
  listener_error_.attempt([&] { listener_.on_entry(std::move(entry)); });
}

void Session::report_missing(std::optional<StepNumber> end) {
  const auto report = [&](const RecordedStep& step) {
    verifier_.value().report_missing(
        step, [](const CheckKey& /*key*/) { return true; },
        [this](ArrayReport entry) { emit(std::move(entry)); });
    return true;
  };
  const auto is_wanted = [&](StepNumber step) {
    if (selection_.selects(step)) return true;
    has_left_out_steps_ = true;
    // The program's own checks have been counted, and listing the golden's would cost as much as comparing
    // them.
    return step != step_;
  };
  golden_.value().for_each_step(step_, end, report, is_wanted);
}

void Session::report_untaken_calls() {
  std::uint64_t calls = 0;
  replay_.value().for_each_untaken([&](const RecordedStep& step, const std::vector<std::string>& paths) {
    calls += paths.size();
    const auto is_owed = [&](const CheckKey& key) {
      return key.role == CheckRole::Output && std::ranges::count(paths, key.scope) > 0;
    };
    verifier_.value().report_missing(step, is_owed, [this](ArrayReport entry) { emit(std::move(entry)); });
  });
  if (calls == 0) return;
  // Calls without outputs leave no entry to fail.
  (worst_entry_ == Verdict::Same ? report_.errors : report_.warnings)
      .push_back(
          fmt::format("the driver left {} untaken; --steps chooses fewer", counted(calls, "recorded call")));
}

void Session::on_root(const std::function<void()>& work) {
  if (ranks_->is_root()) listener_error_.attempt(work);
  listener_error_.throw_on_all(*ranks_);
}

void Session::stop_if_asked() {
  stopped_ = settings_.flags.fail_fast && allreduce_max(*ranks_, worst_entry_ != Verdict::Same ? 1 : 0) > 0;
}

bool Session::step(std::int64_t number) {
  attempt([&] {
    const std::string request = fmt::format("starts step {}", number);
    const bool was_skipped = skips_step();
    was_skipped ? end_skipped_step(request) : end_step(request);
    if (replay_)
      fail("the program calls step, but in a replay only replay_next sets the step; is it a driver?");
    if (step_ && number <= *step_) fail("step {} follows step {}, and steps must increase", number, *step_);
    const auto close_step = [&] {
      report_missing(StepNumber(number));
      listener_.on_step_end();
    };
    if (verifier_ && was_skipped && ranks_->is_root()) listener_error_.attempt(close_step);
    if (verifier_ && !was_skipped) {
      on_root(close_step);
      stop_if_asked();
    }
    begin_step(number);
  });
  return !failed_ && !stopped_;
}

bool Session::replay_next(std::string_view scope) {
  if (stopped_) return false;
  bool has_call = false;
  attempt([&] {
    const std::string path = path_from("/", std::string(scope)).substr(1);
    end_step(fmt::format("calls replay_next(\"{}\")", printable(path)));
    if (!replay_) throw Error(outside_replay_text("replay_next"));
    on_root([&] { listener_.on_step_end(); });
    stop_if_asked();
    has_call = !stopped_ && replay_->next(path);
    const Replay::Call call = has_call ? replay_->current().value() : Replay::Call();
    scopes_.expect_call(call.path, call.step);
    if (has_call) begin_step(call.step->number, std::exchange(replayed_scope_, path) != path);
  });
  return has_call && !failed_;
}

void Session::finish_checks(const std::string& failure) {
  if (stopped_) {
    report_.warnings.push_back(
        replay_ ? "the replay was stopped after its first failure"
                : fmt::format("the program was stopped before step {}", step_.value_or(0)));
  } else {
    end_step("finishes", /*may_be_in_scope=*/true);
    on_root([&] {
      if (verifier_ && failure.empty()) replay_ ? report_untaken_calls() : report_missing(std::nullopt);
    });
    if (failure.empty()) selection_.report_unused(report_);
  }
  if (!failure.empty()) throw Error(failure);
  run_and_share_error(*ranks_, [&] { watched_golden_.check_unchanged(); });
  if (stopped_) return;
  if (replay_ && !replay_->has_started())
    fail("the driver replayed nothing, since it never called replay_next");
  if (replay_ && replayed_arrays_ == 0)
    fail("the driver replayed nothing, since it checked no selected output inside the replayed scope");
  if (arrays_ == 0)
    fail("{}", report_.ignored == 0 ? "the program made no check" : "every check is ignored or not selected");
}

Outcome Session::finish(const std::string& failure) {
  Outcome outcome;
  attempt([&] {
    finish_checks(failure);
    // Only rank 0 knows of globs that have matched nothing.
    if (!recorder_ || allreduce_max(*ranks_, ranks_->is_root() && !report_.errors.empty() ? 1 : 0) > 0)
      return;
    Provenance provenance = Provenance::here(ranks_->size());
    provenance.partial = output_is_partial_ || stopped_ || replay_ || has_left_out_steps_ ||
                         (verifier_ && verifier_->has_ignored());
    provenance.mode = settings_.verify.mode;
    output_ = recorder_->finish(provenance);
    outcome.arrays_written = recorder_->arrays();
    outcome.bytes_written = recorder_->size_bytes();
  });
  report_.seconds = std::chrono::duration<double>(time_used_).count();
  if (verifier_) verifier_->finish(report_);
  weak_passes_.finish(report_);
  wholly_masked_.warn("the mask leaves no value to compare in", report_);
  omitted_by_driver_.warn("the driver left out all or part of a recorded input or check:", report_);
  doubted_host_copies_.warn("without --mapped device or --mapped host, only the host's copy was used of",
                            report_);
  unloaded_inputs_.warn(
      "the replay could not load an input that is unselected, under up_to, or of another form:", report_);
  report_.verdict = report_.errors.empty() ? worst_entry_ : Verdict::Error;
  outcome.report = std::move(report_);
  return outcome;
}

}  // namespace assay::capture
