#include "diff/entry_stream.hpp"

#include <algorithm>
#include <utility>

#include "findings/causes.hpp"

namespace assay {

void EntryStream::pass_on(std::vector<ArrayReport>& entries) {
  // They are taken out first, so that a sink that throws is never given one twice.
  for (ArrayReport& entry : std::exchange(entries, {})) {
    ++count_;
    verdict_ = std::max(verdict_, entry.verdict);
    weak_passes_.add(entry);
    if (entry.verdict == Verdict::Same) entry.hints.clear();  // Some are given before the verdict is known.
    if (entry.origin && may_inherit_errors_)
      std::ranges::for_each(entry.findings, findings::mark_as_inherited);
    if (entry.origin && entry.mismatches + entry.outliers > 0)
      may_inherit_errors_ |= !are_checks_independent_ || entry.origin->role == CheckRole::Check;
    const bool has_shape =
        (entry.reference && entry.reference->shape) || (entry.candidate && entry.candidate->shape);
    has_arrays_ |= (entry.kind == ObjectKind::Array && has_shape) || entry.verdict == Verdict::Error;
    has_other_than_groups_ |= entry.kind != ObjectKind::Group;
    if (entry.origin) entry.origin->rank.reset();  // A golden does not say which rank held a cell.
    if (pictures_left_ == 0) entry.pictures.reset();
    if (entry.pictures) --pictures_left_;
    sink_(std::move(entry));
  }
}

}  // namespace assay
