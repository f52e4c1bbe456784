#include "golden/golden.hpp"

#include <algorithm>

#include <cereal/types/memory.hpp>
#include <mutex>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/flat_array.hpp"
#include "core/golden_names.hpp"
#include "fingerprint/file.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/open.hpp"
#include "golden/key_wire.hpp"

namespace assay::capture {

ASSAY_SEND_MEMBERS(Provenance, command, date, ranks, partial, has_kernels, mode)
ASSAY_SEND_MEMBERS(RecordedCall, path, source)
ASSAY_SEND_MEMBERS(RecordedStep, number, checks, calls, arrays)

/// Each rank lists a fingerprint for itself, so those are never sent.
template <class Archive>
void serialize(Archive& archive, RecordedArray& array) {
  archive(array.type, array.shape, array.chunk, array.offset);
}

struct Golden::OpenArrays {
  std::mutex mutex;
  std::shared_ptr<Source> root;
  std::map<std::string, ArrayPtr> by_path;
};

class Golden::CompressedArray : public Array {
 public:
  CompressedArray(const Golden& golden, std::string path, ArrayInfo info)
      : Array(std::move(info)), golden_(golden), path_(std::move(path)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override {
    OpenArrays& open = *golden_.open_arrays_;
    const std::lock_guard lock(open.mutex);
    ArrayPtr& array = open.by_path[path_];
    if (!array) {
      if (!open.root) open.root = golden_.open_root();
      const std::shared_ptr<Source> object = descend(open.root, path_);
      ArrayPtr found = object ? object->array() : nullptr;
      if (!found || found->info().shape != info().shape || found->info().type != info().type)
        fail_in(golden_.path(), "was changed during the run");
      array = std::move(found);
    }
    return array->reader(heap_bytes);
  }

 private:
  const Golden& golden_;
  std::string path_;
};

Golden::Golden(const std::string& path, const Ranks& ranks)
    : path_(path), ranks_(ranks), open_arrays_(std::make_shared<OpenArrays>()) {
  // Rank 0 sends a short fingerprint, so the others need not reach its file.
  const std::string text = from_root(ranks, [&] {
    const bool is_short =
        fingerprint::is_fingerprint(path) && File::open(path)->size() <= fingerprint::kHeldBytes;
    return is_short ? File::open(path)->read_text(0, SIZE_MAX) : "";
  });
  run_and_share_error(ranks, [&] {
    if (!text.empty() || fingerprint::is_fingerprint(path)) {
      fingerprint_ = with_file_in_errors(path, [&] {
        return text.empty() ? fingerprint::open(File::open(path))
                            : fingerprint::source_of(fingerprint::tree_in(text), path);
      });
      if (fingerprint_->kind() != Source::Kind::Group || !golden::is_golden(*fingerprint_))
        fail_in(path, "is not the fingerprint of a golden; `assay record --fingerprint` makes one");
      provenance_.has_kernels = true;
      steps_ = steps_in(*fingerprint_);
      return;
    }
    file_ = File::open(path);
    if (!ranks.is_root()) return;
    refuse_pointer(*file_);
    if (!hdf5::recognises(*file_)) fail_in(path, "is not a golden; `assay record` makes one");
    const std::shared_ptr<Source> root = open_root();
    provenance_ = Provenance::of(*root);
    steps_ = steps_in(*root);
  });
  if (ranks.size() == 1 || !text.empty()) return;
  if (!all_agree(ranks, stamp_of(path))) fail_in(path, "is not the same file on all ranks");
  if (is_fingerprint()) return;
  std::tie(provenance_, steps_) = broadcast(ranks, std::pair(std::move(provenance_), std::move(steps_)));
}

std::string Golden::provenance_text() const {
  return is_fingerprint() ? "recorded as a fingerprint" : provenance_.text();
}

std::shared_ptr<Source> Golden::open_root() const {
  if (is_fingerprint()) return fingerprint_;
  std::shared_ptr<Source> root = hdf5::open(file_);
  if (identity_of(path_) != file_->identity()) fail_in(path_, "was changed during the run");
  return root;
}

std::vector<RecordedStep> Golden::list_ahead(StepNumber first) const {
  // Enough to make the cost of opening the file small, in a few MiB.
  constexpr std::size_t kArraysAhead = 8192;
  const std::shared_ptr<Source> root = open_root();
  std::vector<RecordedStep> listed;
  std::size_t arrays = 0;
  for (auto next = std::ranges::lower_bound(steps_, first); next != steps_.end() && arrays < kArraysAhead;
       ++next) {
    if (*next == first || !is_needed_ || is_needed_(*next))
      arrays += 1 + listed.emplace_back(list_step(*root, *next, provenance_.has_kernels)).arrays.size();
  }
  return listed;
}

std::shared_ptr<const RecordedStep> Golden::load(StepNumber number) {
  if (!std::ranges::binary_search(steps_, number))
    return std::make_shared<RecordedStep>(RecordedStep{number});
  if (!loaded_.contains(number)) {
    loaded_.clear();
    std::vector<RecordedStep> listed;
    run_and_share_error(ranks_, [&] {
      if (ranks_.is_root() || is_fingerprint()) listed = list_ahead(number);
    });
    if (!is_fingerprint()) listed = broadcast(ranks_, std::move(listed));
    for (RecordedStep& step : listed) {
      const StepNumber key = step.number;
      loaded_[key] = std::make_shared<RecordedStep>(std::move(step));
    }
  }
  return loaded_.at(number);
}

void Golden::for_each_step(StepNumber first, std::optional<StepNumber> end,
                           const std::function<bool(const RecordedStep&)>& visit,
                           const std::function<bool(StepNumber)>& is_wanted) const {
  std::shared_ptr<Source> root;
  for (auto next = std::ranges::lower_bound(steps_, first); next != steps_.end(); ++next) {
    if (end && *next >= end.value()) return;
    if (is_wanted && !is_wanted(*next)) continue;
    const auto found = loaded_.find(*next);
    if (found == loaded_.end() && !root) root = open_root();
    const bool goes_on = found != loaded_.end() ? visit(*found->second)
                                                : visit(list_step(*root, *next, provenance_.has_kernels));
    if (!goes_on) return;
  }
}

ArrayPtr Golden::open(const std::string& path, const RecordedArray& array) const {
  if (array.fingerprint) return array.fingerprint;
  if (!array.offset && element_count(array.shape) > 0)
    return std::make_shared<CompressedArray>(*this, path, array.info());
  return std::make_shared<FlatArray>(
      ArrayInfo{*array.type, array.shape},
      std::vector<Segment>{{file_, array.offset.value_or(0), byte_count(array.shape, array.type->size)}});
}

void Golden::release() const {
  open_arrays_->by_path.clear();
  open_arrays_->root.reset();
}

}  // namespace assay::capture
