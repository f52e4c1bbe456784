#pragma once

// Runs the kernels over two arrays, and turns their summaries into the counts and errors of an entry.

#include <assay/report.hpp>
#include <span>
#include <vector>

#include "blocks/sweep.hpp"
#include "compare/comparer.hpp"
#include "rules/rules.hpp"

namespace assay {

/// Is given blocks of the reference whose candidate is known to pass, from many threads at once, while both
/// are still in cache. It may be empty, and is not given every such block.
using PassedBlocks = std::function<void(const Box& box, const std::byte* reference)>;

/// The values of two arrays of one shape, field by field, gathered from any number of disjoint parts.
class ValueComparison {
 public:
  /// `pairing` must outlive it.
  ValueComparison(const TypePairing& pairing, Shape shape, const Policy& policy);

  /// If the arrays are only some of the cells, `index_in_whole` turns a flat index of theirs into one of the
  /// whole, and keeps their order.
  void add(const Pair<const Array*>& arrays, const Box& region, const Resources& resources,
           const std::function<std::uint64_t(std::uint64_t)>& index_in_whole = {},
           const PassedBlocks& passed = {});
  /// Adds a part that was compared elsewhere.
  void merge(const std::vector<FieldSummary>& tallies, std::uint64_t copies = 1);
  /// What has been added so far, which it then forgets.
  std::vector<FieldSummary> take_tallies();

  /// Gives `scaled` its scale: what the first pass measured, or `scales` if those are larger. True if that
  /// pass shows all that a second would: when no error reaches the part of the limit that is the same for
  /// every element.
  [[nodiscard]] bool apply_scales(std::span<const Quad> scales = {});

  void report(ArrayReport& entry) const;

  [[nodiscard]] const TypePairing& pairing() const { return pairing_; }
  [[nodiscard]] const std::vector<Field>& fields() const { return pairing_.fields(); }
  [[nodiscard]] ArrayReport report_field(std::size_t i) const;
  [[nodiscard]] const Summary& summary(std::size_t i) const { return tallies_[i].summary; }
  [[nodiscard]] const Tolerance& tolerance(std::size_t i) const { return tolerances_[i]; }
  /// Whether a kernel has compared arrays where they lie, with no copy to the host.
  [[nodiscard]] bool ran_on_a_device() const { return ran_on_a_device_; }

 private:
  /// False unless a kernel on the device that holds both has compared them.
  bool add_in_place(const Pair<const Array*>& arrays);
  [[nodiscard]] bool is_sure_to_pass(const std::vector<FieldSummary>& tallies) const;
  /// How many of its mismatches pass as outliers.
  [[nodiscard]] std::uint64_t excused_in(std::size_t field) const;
  void add_hints(std::size_t i, ArrayReport& entry) const;

  const TypePairing& pairing_;
  Shape shape_;
  Policy policy_;
  /// One of each for each field.
  std::vector<Limits> limits_;
  std::vector<Tolerance> tolerances_;
  std::vector<FieldSummary> tallies_;
  bool has_scales_ = false;
  bool ran_on_a_device_ = false;
};

/// The greatest share of its limit that an element has used.
[[nodiscard]] double share_of_tolerance(const Summary& summary, const Tolerance& tolerance);

/// Lists a check's mask, copies or ghosts below its entry if they fail, and says whether they do. `rank` has
/// their worst element.
bool add_failed_member(std::string name, Reason reason, const ValueComparison& values,
                       std::optional<unsigned> rank, ArrayReport& entry);

}  // namespace assay
