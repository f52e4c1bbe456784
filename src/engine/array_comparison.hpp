#pragma once

// The comparison of one array. Files, running programs and Python all feed it, and it owns fitting, scaling,
// findings and heat maps. Each rank adds its pieces, `merge_ranks` brings the results together, `finish`
// fills in the entry, and `draw_heat_maps` adds the pictures.

#include <span>

#include "compare/overlap.hpp"
#include "engine/context.hpp"
#include "engine/ghost_errors.hpp"
#include "engine/heat_map_quota.hpp"
#include "engine/piece_findings.hpp"
#include "findings/context.hpp"

namespace assay {

class SharedFactors;
struct HeatMapRequest;

/// How the ranks hold a candidate.
enum class Distribution : std::uint8_t {
  /// Each cell has one owner.
  Blocks,
  /// Some ranks each have all of it. Every copy must pass by itself, since one norm over all of them would
  /// dilute a copy that is wrong.
  Replicated,
  /// Every rank can read all of it, at any time, and each compares a region.
  Shared
};

/// What one rank has found, or several together.
struct PartialResult {
  Tally owned;
  Summaries copies;
  GhostErrors halo;
  GhostErrors boundary;
  PieceEvidence evidence;
  std::optional<Fit> fit;
  /// The rank that it comes from. Unset while there has been no piece.
  std::optional<unsigned> rank;
  bool ranks_disagree = false;
  /// Why the values could not be compared.
  std::string error;
};

class ArrayComparison {
 public:
  struct Candidate {
    ArrayInfo info;
    Distribution distribution = Distribution::Blocks;
    /// All of it, if it is `Shared`.
    ArrayPtr values = nullptr;
    /// If not, copies that differ are only remarked on.
    bool judges_copies = false;
    /// Its own path and that of its group, if its policy says that the group shares a factor.
    std::string path = {};
    std::string sharing_group = {};
  };
  /// Adds what only the caller knows about a failure.
  using DescribeFailure = std::function<void(findings::FailureContext&)>;

  /// `context` must outlive it.
  ArrayComparison(std::shared_ptr<const Reference> reference, Candidate candidate, const Policy& policy,
                  const Context& context);
  ArrayComparison(const ArrayComparison&) = delete;
  ArrayComparison& operator=(const ArrayComparison&) = delete;
  ~ArrayComparison() = default;

  [[nodiscard]] const ArrayInfo& candidate() const { return terms_.candidate(); }
  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] bool compares_values() const { return compares_values_ && result_.error.empty(); }
  [[nodiscard]] bool takes_a_factor() const { return takes_a_factor_; }
  /// Describes both sides, and notes how their shapes and types differ. True if values can be compared.
  bool compare_forms(ArrayReport& entry) const { return reference_->compare_forms(terms_, entry); }
  /// Where it stands in the order of heat maps.
  void set_slot(HeatMapSlot slot) { slot_ = std::move(slot); }

  /// Compares a piece, or keeps it for another pass. It involves no other rank, and what goes wrong becomes
  /// the entry's error. `passed` may overwrite the blocks that it is given.
  void add(const Piece& piece, const PassedBlocks& passed = {});
  void add_error(const std::exception& error);
  /// Whether this rank's pieces so far show that the array fails, whatever the others hold.
  [[nodiscard]] bool has_failed() const;

  /// A factor is known only once all pieces are in, and so is the largest value, which `scaled` multiplies.
  enum class Need : std::uint8_t { Nothing, Scale, Factor };
  [[nodiscard]] Need needs_another_pass() const;
  /// Adds another rank's result.
  void merge(PartialResult other);

  /// Fills in the entry from what has been added and merged. For a `Shared` candidate it is collective.
  void finish(ArrayReport& entry, const DescribeFailure& describe_failure = {}) const;
  /// Only the verdict and its figures.
  void judge(ArrayReport& entry) const { judge(result_, entry); }
  /// Whether any ghost was compared.
  [[nodiscard]] bool has_ghosts() const;
  [[nodiscard]] bool unjudged_copies_differ() const;
  /// The cells that have been compared, without copies and ghosts.
  [[nodiscard]] std::uint64_t cells() const { return result_.owned.cells; }

 private:
  friend void merge_ranks(std::span<ArrayComparison* const>, const Ranks&, SharedFactors*);
  friend void draw_heat_maps(std::span<ArrayComparison* const>, std::span<ArrayReport* const>,
                             const Context&);

  struct WaitingPiece {
    Piece piece;
    /// Unset if it waits for the factor.
    std::optional<Tally> first_pass = std::nullopt;
  };

  // These are in array_comparison.cpp.
  void add_or_throw(const Piece& piece, const PassedBlocks& passed);
  void compare(Piece piece, const PassedBlocks& passed, bool lasts);
  [[nodiscard]] Tally with_scales(const Piece& piece, Tally first_pass) const;
  void accept(const Piece& piece, Tally tally, bool lasts);
  void keep_for_heat_map(const Piece& piece, const ValueComparison& values, bool lasts);
  [[nodiscard]] Piece lasting(Piece piece) const;
  void use_fit(const Fit& fit);
  void use_scales(std::vector<Quad> scales);
  [[nodiscard]] std::vector<Quad> measured_scales() const;
  [[nodiscard]] ArrayPtr as_judged(const ArrayPtr& values) const;
  [[nodiscard]] const Terms& judged_terms() const { return fitted_terms_ ? *fitted_terms_ : terms_; }
  [[nodiscard]] Resources resources() const;
  // These are in array_verdict.cpp.
  void judge(const PartialResult& result, ArrayReport& entry) const;
  void keep_worse_copy(PartialResult other);
  void explain_pieces(const DescribeFailure& describe_failure, ArrayReport& entry) const;
  // This is in heat_maps.cpp.
  [[nodiscard]] std::shared_ptr<Pictures> draw(const HeatMapRequest& request, unsigned shown_rank,
                                               std::complex<double> factor) const;

  std::shared_ptr<const Reference> reference_;
  Candidate candidate_;
  Policy policy_;
  const Context& context_;
  Terms terms_;
  HeatMapSlot slot_;
  bool compares_values_ = false;
  bool forms_differ_ = false;
  bool takes_a_factor_ = false;
  PartialResult result_;

  /// This rank's part of the sums that give the factor.
  std::vector<OverlapSums::Bin> overlap_;
  std::optional<Fit> fit_;
  /// Set if the candidate is divided by the factor, which may widen its type.
  std::optional<Terms> fitted_terms_;
  /// Empty until the whole reference's are known.
  std::vector<Quad> scales_;
  std::vector<WaitingPiece> waiting_;
  /// The pieces that a heat map would show, as they were judged. Unset if one could not be kept.
  std::optional<std::vector<Piece>> to_draw_{std::in_place};
};

/// Collective, over the same arrays on every rank, so that a whole step costs a few messages. It makes the
/// passes that remain, and leaves the merged results on rank 0, or on all ranks for a `Shared` candidate.
void merge_ranks(std::span<ArrayComparison* const> comparisons, const Ranks& ranks,
                 SharedFactors* shared_factors = nullptr);

/// Collective, after `finish`. Only rank 0 needs the entries, one for each comparison. What goes wrong here
/// costs a heat map, and no more.
void draw_heat_maps(std::span<ArrayComparison* const> comparisons, std::span<ArrayReport* const> entries,
                    const Context& context);

}  // namespace assay
