#include "report/scope_table.hpp"

#include <algorithm>
#include <charconv>

#include "core/golden_names.hpp"
#include "core/reasons.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

/// Where an array was last checked is only a hint, so it is kept for no more names than this.
constexpr std::size_t kTrackedArrayNames = 4096;

/// One part of a path: "flux#3" is the third call of "flux".
struct PathPart {
  std::string_view name;
  std::uint64_t repeat = 1;
};

PathPart parse_part(std::string_view part) {
  const std::size_t mark = part.rfind('#');
  if (mark == std::string_view::npos) return {part};
  std::uint64_t repeat = 0;
  const char* end = part.data() + part.size();
  const auto parsed = std::from_chars(part.data() + mark + 1, end, repeat);
  return parsed.ec == std::errc() && parsed.ptr == end ? PathPart{part.substr(0, mark), repeat}
                                                       : PathPart{part};
}

template <class Visit>
void for_each_part(std::string_view path, Visit visit) {
  for (std::size_t start = 0, end = 0; start <= path.size(); start = end + 1) {
    end = std::min(path.find('/', start), path.size());
    visit(parse_part(path.substr(start, end - start)), /*is_first=*/start == 0);
  }
}

/// Errors are divided by the array's largest magnitude, so that fields in different units can be compared.
void add_errors(ScopeRow& row, const ArrayReport& entry) {
  long double error = entry.errors ? entry.errors->max_abs : 0;
  row.has_nonfinite |= entry.nonfinite_mismatches > 0;
  for (const ArrayReport& member : entry.members) {
    if (member.errors && member.name != "mask") error = std::max(error, member.errors->max_abs);
    row.has_nonfinite |= member.nonfinite_mismatches > 0;
  }
  if (entry.errors && entry.errors->max_reference > 0) error /= entry.errors->max_reference;
  if (entry.estimate) error = entry.estimate->rel_l2;
  if (error <= row.report.largest_error) return;
  row.report.largest_error = static_cast<double>(error);
  row.is_estimated = entry.estimate.has_value();
}

}  // namespace

std::string without_repeats(std::string_view path) {
  if (path.find('#') == std::string_view::npos) return std::string(path);
  std::string name;
  for_each_part(path, [&](const PathPart& part, bool is_first) {
    if (!is_first) name += '/';
    name += part.name;
  });
  return name;
}

bool is_in_scope(const ArrayReport& entry) { return entry.origin && !entry.origin->scope.empty(); }

std::string name_in_scope(const Origin& origin) {
  constexpr std::string_view kInputs = "inputs/";
  std::string_view name = origin.field;
  if (!origin.scope.empty() && name.size() > origin.scope.size()) name.remove_prefix(origin.scope.size() + 1);
  if (origin.role == CheckRole::Input && name.starts_with(kInputs)) name.remove_prefix(kInputs.size());
  // A comparison of two goldens lists each face of an array's boundary ghosts below the array's name.
  return without_repeats(name.substr(0, name.find(golden::kGhostsSuffix)));
}

FailureKind failure_kind(const ArrayReport& entry) {
  if (entry.verdict == Verdict::Error || has_reason(entry, Reason::Missing) ||
      has_reason(entry, Reason::Extra))
    return FailureKind::Uncompared;
  return entry.origin && entry.origin->role == CheckRole::Input ? FailureKind::Input : FailureKind::Output;
}

bool is_overwritten(const ArrayReport& entry) {
  const auto is_of_values = [](Reason reason) {
    return reason == Reason::Values || reason == Reason::Norm || reason == Reason::Copies ||
           reason == Reason::Halo;
  };
  return entry.verdict == Verdict::Different && !entry.fit &&
         std::all_of(entry.reasons.begin(), entry.reasons.end(), is_of_values);
}

bool is_rounding_alone(const ArrayReport& entry) {
  const auto is_of_values = [](Reason reason) { return reason == Reason::Values || reason == Reason::Norm; };
  const auto is_rounding = [](const Finding& finding) { return finding.cause == Cause::Rounding; };
  return entry.members.empty() && std::ranges::all_of(entry.reasons, is_of_values) &&
         std::ranges::any_of(entry.findings, is_rounding);
}

const ScopeFailure* ScopeRow::first_failure(FailureKind kind) const {
  const auto found = std::find_if(first_failures.begin(), first_failures.end(),
                                  [&](const ScopeFailure& failure) { return failure.kind == kind; });
  return found == first_failures.end() ? nullptr : &*found;
}

void ScopeTable::add(const ArrayReport& entry) {
  const std::uint64_t number = entries_++;
  if (!entry.origin) return;
  const Origin& origin = *entry.origin;
  has_inputs_or_outputs_ |= origin.role != CheckRole::Check;
  if (origin.scope.empty()) return;
  if (origin.step != step_ || origin.scope != call_.path) enter_call(origin);

  if (!origin.caller.empty()) note_caller(entry, origin);
  ScopeRow& row = rows_[call_.row];
  row.has_checks = true;
  if (row.report.source_file.empty()) {
    row.report.source_file = origin.scope_file;
    row.report.source_line = origin.scope_line;
  }
  add_errors(row, entry);
  if (entry.verdict != Verdict::Same) add_failure(entry, origin, number);
  if (!has_reason(entry, Reason::Missing)) note_checked(origin);
}

std::vector<ScopeReport> ScopeTable::reports() const {
  std::vector<ScopeReport> reports;
  reports.reserve(rows_.size());
  for (const ScopeRow& row : rows_) reports.push_back(row.report);
  return reports;
}

ScopeTable::Call ScopeTable::count_call(std::string_view path) {
  const auto [position, is_new] = row_by_name_.try_emplace(without_repeats(path), rows_.size());
  if (is_new) rows_.push_back({.report = {.name = position->first}});

  // The largest repeat number picks a block and a bit in it. The row and the other numbers, which are small
  // if the calls are many, complete the block's key.
  std::vector<std::uint64_t> numbers;
  for_each_part(path, [&](const PathPart& part, bool /*is_first*/) { numbers.push_back(part.repeat); });
  const auto largest = std::max_element(numbers.begin(), numbers.end());
  const std::size_t bit = *largest % kCallsInBlock;
  *largest /= kCallsInBlock;
  const auto depth = static_cast<std::uint64_t>(largest - numbers.begin());
  numbers.insert(numbers.end(), {depth, position->second});
  CallBlock& block = calls_in_step_[std::string(reinterpret_cast<const char*>(numbers.data()),
                                                numbers.size() * sizeof numbers[0])];

  if (!block.seen[bit]) ++rows_[position->second].report.calls;
  block.seen.set(bit);
  return {std::string(path), position->second, &block, bit};
}

void ScopeTable::enter_call(const Origin& origin) {
  if (origin.step != step_) calls_in_step_.clear();
  step_ = origin.step;
  const std::string_view path = origin.scope;
  // The scopes around this one were called too, even if they check nothing themselves.
  for (std::size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1))
    call_ = count_call(path.substr(0, end));
  call_ = count_call(path);
  previous_row_ = last_run_row_;
  unwritten_input_.clear();
  input_with_wrong_ghosts_.clear();
}

void ScopeTable::note_caller(const ArrayReport& entry, const Origin& origin) {
  const auto [position, is_new] = row_by_name_.try_emplace(origin.caller, rows_.size());
  if (is_new) rows_.push_back({.report = {.name = position->first}});
  ScopeRow& caller = rows_[position->second];
  if (rows_[call_.row].depth == 0) rows_[call_.row].depth = caller.depth + 1;
  caller.gives_wrong_input |= entry.verdict != Verdict::Same && failure_kind(entry) == FailureKind::Input &&
                              !is_rounding_alone(entry);
}

void ScopeTable::add_failure(const ArrayReport& entry, const Origin& origin, std::uint64_t number) {
  ScopeRow& row = rows_[call_.row];
  ScopeReport& report = row.report;
  if (report.verdict == Verdict::Same) report.first_step = origin.step;
  report.verdict = std::max(report.verdict, entry.verdict);
  if (!call_.block->failed[call_.bit]) ++report.failed_calls;
  call_.block->failed.set(call_.bit);

  const bool is_input = origin.role == CheckRole::Input;
  const std::string name = name_in_scope(origin);
  if (failed_names_.insert(std::to_string(call_.row) + (is_input ? '<' : '>') + name).second)
    (is_input ? report.failed_inputs : report.failed_outputs).push_back(name);

  if (unwritten_input_.empty()) unwritten_input_ = origin.omitted_input;
  const FailureKind kind = failure_kind(entry);
  const auto gives_way = [](const ArrayReport& failed) {
    const auto has_cause = [](const Finding& finding) { return finding.cause.has_value(); };
    return is_rounding_alone(failed) ||
           (failed.reasons == std::vector{Reason::Halo} && std::ranges::none_of(failed.findings, has_cause));
  };
  if (!gives_way(entry)) {
    std::erase_if(row.first_failures, [&](const ScopeFailure& earlier) {
      return earlier.kind == kind && gives_way(earlier.entry);
    });
  }
  if (row.first_failure(kind) == nullptr) {
    const auto last = last_row_by_array_.find(name);
    row.first_failures.push_back({kind, entry, number, previous_row_ ? rows_[*previous_row_].report.name : "",
                                  last == last_row_by_array_.end() ? "" : rows_[last->second].report.name,
                                  unwritten_input_, input_with_wrong_ghosts_});
  }
  if (is_input && !is_overwritten(entry)) unwritten_input_ = name;
  if (is_input && has_reason(entry, Reason::Halo)) input_with_wrong_ghosts_ = name;
}

void ScopeTable::note_checked(const Origin& origin) {
  last_run_row_ = call_.row;
  std::string name = name_in_scope(origin);
  if (const auto known = last_row_by_array_.find(name); known != last_row_by_array_.end()) {
    known->second = call_.row;
  } else if (last_row_by_array_.size() < kTrackedArrayNames) {
    last_row_by_array_.emplace(std::move(name), call_.row);
  }
}

std::vector<ScopeReport> scopes_of(const std::vector<ArrayReport>& entries) {
  ScopeTable table;
  for (const ArrayReport& entry : entries) table.add(entry);
  return table.reports();
}

}  // namespace assay
