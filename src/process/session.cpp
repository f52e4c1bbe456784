// How a session starts, and what it does while a check is being made.

#include "process/session.hpp"

#include "core/fail.hpp"
#include "engine/entries.hpp"
#include "engine/report_wire.hpp"
#include "store/names.hpp"

namespace assay::capture {
namespace {

/// For buffers, unless the user asks for less. The memory is the program's first.
constexpr std::uint64_t kBufferBytes = 32 << 20;

/// Among this step's arrays, of the one that this thread checked last.
thread_local std::size_t last_position = SIZE_MAX;

}  // namespace

Session::Session(Settings settings, Communicator ranks, RunListener& listener)
    : settings_(std::move(settings)),
      ranks_(std::move(ranks)),
      listener_(listener),
      watched_golden_(settings_.verifying ? settings_.golden : ""),
      selection_(rules_on_all(*ranks_, settings_.flags.options), StepList(settings_.flags.steps),
                 /*reads_pairs=*/settings_.verifying),
      workers_(settings_.flags.options.threads > 0 ? settings_.flags.options.threads : ranks_->cores()),
      store_(settings_.output.substr(0, settings_.output.rfind('/') + 1)),
      heat_maps_(settings_.flags.options),
      context_{{workers_, std::min(settings_.flags.options.memory_bytes, kBufferBytes)},
               *ranks_,
               settings_.flags.options.explain,
               heat_maps_.size() > 0 ? &heat_maps_ : nullptr,
               &store_},
      scopes_(ranks_->rank()),
      checks_(*ranks_),
      report_{.reference = settings_.golden, .candidate = Provenance::here(ranks_->size()).command} {
  const Stopwatch stopwatch(time_used_);
  const RunFlags& flags = settings_.flags;
  if (settings_.verifying) {
    Golden& golden = golden_.emplace(settings_.golden, *ranks_);
    golden.expect_only([this](StepNumber step) { return selection_.selects(step); });
    check_serves(golden, settings_.verify, flags.keep);
    report_.provenance = golden.provenance_text();
    report_.mode = settings_.verify.mode;
    verifier_.emplace(golden, selection_, context_, settings_.verify).begin_step(std::nullopt);
    if (settings_.verify.mode == RunMode::Replay) replay_.emplace(golden, selection_);
  }
  if (settings_.output.empty()) return;

  const bool as_fingerprint = flags.fingerprint && !settings_.verifying;
  run_and_share_error(*ranks_, [&] {
    if (!ranks_->is_root()) return;
    settings_.verifying ? remove_candidate(settings_.output)
                        : check_replaceable(settings_.output, as_fingerprint);
  });
  const RecordedFile file{settings_.written_to, settings_.output};
  recorder_ = as_fingerprint ? fingerprint_recorder(file, context_)
                             : golden_recorder(file, ranks_, store_, flags.compress);
}

void Session::check(const CheckName& name, const std::function<Call()>& make_call) {
  if (failed_ || stopped_) return;
  const Stopwatch stopwatch(time_used_);
  std::optional<Call> call;
  std::string error;
  const auto noting_error = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception& failure) {
      error = cause_of(failure);
    }
  };
  noting_error([&] { call = make_call(); });
  if (call && call->access.mapped == Mapped::Default) call->access.mapped = settings_.flags.mapped;
  Metadata own{.key = checks_.key_for(
                   {step_, scopes_.current(), call ? call->role : CheckRole::Check, std::string(name.text())},
                   call && call->is_whole, error),
               .source = {name.file() != nullptr ? name.file() : "", name.line()}};
  own.caller = scopes_.caller();
  std::optional<Policy> policy;
  std::optional<LocalBlock> block;
  noting_error([&] {
    policy = selection_.policy(own.key, call ? call->limits : Limits());
    if (!policy) own.use = Metadata::Use::Unselected;
    if (policy && error.empty()) own.describe(block.emplace(call.value()));
  });
  if (own.use != Metadata::Use::Unselected) own.error = std::exchange(error, "");

  last_position = checks_.add(std::move(own));
  Metadata& array = checks_[last_position];
  if (array.use == Metadata::Use::Unselected) return;
  if (block && policy && array.error.empty()) {
    noting_error([&] { take_pieces(array, *block, *policy); });
    array.error = std::move(error);
  }
  tell_if_first_failure(array);
  if (golden_) golden_->release();
}

bool Session::keeps_ids() const {
  return golden_ ? !golden_->is_fingerprint() : !settings_.flags.fingerprint;
}

/// The recorder comes first, since the verifier may overwrite the piece. A loaded input is the exception:
/// what it held before means nothing.
void Session::take_pieces(Metadata& array, const LocalBlock& block, const Policy& policy) {
  PieceChoice choice;
  PieceVisitor verify;
  if (verifier_ && replay_ && replay_->loads(array.key) && verifier_->load(array, block, policy)) {
    array.use = Metadata::Use::Loaded;
    if (!recorder_) return;
  } else if (verifier_) {
    choice = verifier_->pieces_wanted(array.key.role);
    verify = verifier_->compare(array, block, policy);
  }
  choice.boundary = choice.boundary || (recorder_ && recorder_->records_ghosts());

  block.for_each_piece(choice, [&](const BlockPiece& piece) {
    const Piece& cells = piece.cells;
    const bool is_owned = cells.kind == Piece::Kind::Owned;
    if (is_owned) array.keeps_a_cell = array.keeps_a_cell || cells.keeps_a_cell();
    if (is_owned && cells.ids) {
      array.rows += cells.box.extent[0];
      if (keeps_ids()) {
        checks_.rows(array.key).add(cells, /*with_values=*/recorder_ != nullptr, store_);
      } else {
        array.ids_hash += hash_of_ids(cells);
      }
    }
    if (recorder_ && (is_owned || (cells.kind == Piece::Kind::Boundary && !piece.ghosts->is_copy)))
      recorder_->add(array, piece);
    if (verify) verify(piece);
  });
}

void Session::tell_if_first_failure(const Metadata& array) {
  if (!verifier_ || has_told_of_failure_ || !verifier_->has_failed(array)) return;
  has_told_of_failure_ = true;
  ArrayReport entry = verifier_->entry_so_far(array, scopes_.calls());
  // What a few blocks suggest may not hold for the whole array.
  if (!context_.explain || (entry.compared > 0 && entry.compared < array.info.count())) {
    entry.hints.clear();
    entry.findings.clear();
  }
  if (worst_entry_ == Verdict::Same) listener_.on_early_failure({array.order, std::move(entry)});
}

Report Session::last_check() {
  Report report{.reference = report_.reference,
                .errors = report_.errors,
                .seconds = std::chrono::duration<double>(time_used_).count()};
  if (failed_ || last_position >= checks_.size()) {
    report.errors.emplace_back("the array was not compared");
  } else if (const Metadata& array = checks_[last_position];
             verifier_ && array.use == Metadata::Use::Checked) {
    report.arrays.push_back(verifier_->entry_so_far(array, scopes_.calls()));
    report.bytes_compared = report.arrays[0].compared * array.info.type.size;
  } else if (!array.error.empty()) {
    report.errors.push_back(array.error);
  }
  if (golden_) golden_->release();
  derive_verdict(report);
  return report;
}

ArrayInfo Session::recorded_info(std::string_view path) const {
  if (!replay_) throw Error(outside_replay_text("recorded_shape or recorded_type"));
  return replay_->recorded_info(path_from("/", std::string(path)).substr(1));
}

}  // namespace assay::capture
