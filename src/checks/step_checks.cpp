#include "checks/step_checks.hpp"

#include <algorithm>

#include <atomic>

#include "core/golden_names.hpp"
#include "core/text.hpp"
#include "engine/tally_wire.hpp"
#include "golden/key_wire.hpp"
#include "store/names.hpp"

namespace assay {
ASSAY_SEND_BYTES(IndexStyle)
}  // namespace assay

namespace assay::capture {

ASSAY_SEND_BYTES(ContentHash)
ASSAY_SEND_MEMBERS(GhostFace, shape, content)
ASSAY_SEND_MEMBERS(Metadata, key, source, rank, order, use, split, info, style, limits, has_mask, has_halo,
                   is_partial, has_periodic_nodes, is_on_device, doubt_about_host_copy, keeps_a_cell, boxes,
                   box_ranks, rows, ids_hash, content, copies_differ, faces, error, layout_fault, caller)
ASSAY_SEND_MEMBERS(ScopeCalls, count, source, rank)
ASSAY_SEND_MEMBERS(StepChecks, arrays, calls, scope_error)

namespace {

/// Unlike the system's, these are never used again.
std::uint64_t thread_number() {
  static std::atomic<std::uint64_t> threads = 0;
  thread_local const std::uint64_t number = ++threads;
  return number;
}

void merge_calls(StepChecks& all, const CallsByScope& of_rank) {
  for (const auto& [path, calls] : of_rank) {
    const ScopeCalls& first = all.calls.try_emplace(path, calls).first->second;
    if (first.count == calls.count || !all.scope_error.empty()) continue;
    all.scope_error = fmt::format(
        "the ranks enter the scope {}{} a different number of times: rank {} {}, and rank {} {}; a scope "
        "goes "
        "outside any loop over tiles",
        printable(path), first.source.file.empty() ? "" : " (" + first.source.text() + ")", first.rank,
        counted(first.count, "time"), calls.rank, counted(calls.count, "time"));
  }
}

StepChecks merged(std::vector<StepChecks> by_rank) {
  StepChecks all = std::move(by_rank.at(0));
  if (by_rank.size() == 1) return all;
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < all.arrays.size(); ++i) positions.emplace(all.arrays[i].key.field(), i);
  for (StepChecks& of_rank : std::span(by_rank).subspan(1)) {
    if (all.scope_error.empty()) all.scope_error = std::move(of_rank.scope_error);
    merge_calls(all, of_rank.calls);
    for (Metadata& array : of_rank.arrays) {
      const auto [position, is_new] = positions.try_emplace(array.key.field(), all.arrays.size());
      if (is_new) {
        all.arrays.push_back(std::move(array));
      } else {
        all.arrays[position->second].merge(std::move(array));
      }
    }
  }
  // A rank that skips a check counts the later ones too low, so the order is that of the rank that made most.
  std::ranges::stable_sort(all.arrays, {}, &Metadata::order);
  return all;
}

}  // namespace

CheckKey LocalChecks::key_for(CheckKey wanted, bool is_whole, std::string& error) {
  CheckKey key = std::move(wanted);
  key.name = path_from("/", key.name).substr(1);
  if (key.name.empty() || key.name.find('\0') != std::string::npos) {
    error = "a check needs a name, without null characters";
    key.name = key.name.empty() ? "(no name)" : printable(key.name);
    return key;
  }
  if (std::string fault = fault_in_name(key.name, key.role == CheckRole::Input ? "" : key.scope);
      !fault.empty())
    error = std::move(fault);
  if (key.role == CheckRole::Output && lies_in(key.name, golden::kInputsGroup))
    error = R"(an output cannot be named "inputs")";
  const std::string field = key.field();
  const std::string_view top = std::string_view(field).substr(0, field.find('/'));
  if (!key.step && top != field && step_named(top))
    error = "before the first step, a name cannot start like a step's";
  if (!key.step && top == golden::kReservedGroup)
    error = "before the first step, the name _Assay is Assay's own";
  if (!is_whole) return key;

  Repeats& repeats = repeats_[field];
  key.repeat = ++repeats.count;
  if (key.repeat == 1) repeats.thread = thread_number();
  if (repeats.thread != thread_number())
    error = "several threads check this name, in no set order; give each its own name, or a layout";
  return key;
}

std::size_t LocalChecks::add(Metadata block) {
  block.rank = ranks_.rank();
  block.order = arrays_.size();
  block.box_ranks.assign(block.boxes.size(), block.rank);
  const auto [position, is_new] = positions_.try_emplace(block.key.field(), arrays_.size());
  if (is_new) {
    arrays_.push_back(std::move(block));
  } else {
    arrays_[position->second].merge(std::move(block));
  }
  return position->second;
}

StepChecks LocalChecks::exchange(const Scopes& scopes, bool ids_are_kept) {
  positions_.clear();
  std::vector<StepChecks> by_rank =
      gather(ranks_, StepChecks{std::exchange(arrays_, {}), scopes.calls(), scopes.error()});
  StepChecks all = ranks_.is_root() ? merged(std::move(by_rank)) : StepChecks();

  std::vector<std::pair<std::vector<Box>, std::vector<unsigned>>> boxes;
  for (Metadata& array : all.arrays) {
    if (array.error.empty() && !all.calls.empty() && find_call(all.calls, array.key.field()) != nullptr)
      array.error = "a scope has the same path as this array; rename one of them";
    if (array.is_sound() && array.split == Metadata::Split::Boxes) array.check_boxes(ranks_.size() > 1);
    boxes.emplace_back(std::exchange(array.boxes, {}), std::exchange(array.box_ranks, {}));
  }
  all = broadcast(ranks_, std::move(all));
  for (std::size_t i = 0; i < boxes.size(); ++i)
    std::tie(all.arrays[i].boxes, all.arrays[i].box_ranks) = std::move(boxes[i]);

  for (Metadata& array : all.arrays) {
    if (!array.is_sound() || array.split != Metadata::Split::Rows) continue;
    array.layout_fault = ids_are_kept ? rows(array.key).fault(ranks_, array) : fault_by_hash(ranks_, array);
    const std::uint64_t ids = array.info.shape[0];
    if (!array.layout_fault.empty() && array.rows > ids && array.rows % ids == 0)
      array.layout_fault += kTwiceCheckedAdvice;
  }
  return all;
}

}  // namespace assay::capture
