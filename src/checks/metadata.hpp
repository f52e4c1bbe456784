#pragma once

// All that the checks of one step say about an array, apart from its values: its type and shape, and which
// cells each block owns. Ranks exchange it at the end of the step, to learn of each other's arrays and to
// find gaps, overlaps and disagreements.

#include <assay/limits.hpp>
#include <map>
#include <string>
#include <vector>

#include "checks/content_hash.hpp"
#include "checks/local_block.hpp"
#include "golden/recorded_step.hpp"

namespace assay::capture {

/// The boundary ghosts that blocks have given for one face, edge or corner.
struct GhostFace {
  /// Empty if the blocks disagree on it.
  Shape shape;
  ContentHash content;
};

struct Metadata {
  enum class Split : std::uint8_t { Whole, Boxes, Rows };
  /// A `Loaded` array is an input that a replay has filled in, and has not compared.
  enum class Use : std::uint8_t { Checked, Unselected, Loaded };

  CheckKey key;
  /// These three are of the first check. `order` counts the arrays that its rank had checked before.
  SourceLine source = {};
  unsigned rank = 0;
  std::uint64_t order = 0;
  /// If it is unselected, nothing below is set.
  Use use = Use::Checked;

  Split split = Split::Whole;
  ArrayInfo info = {};
  IndexStyle style = {};
  Limits limits = {};
  bool has_mask = false;
  bool has_halo = false;
  /// Whether the cells that no block owns count as masked, and not as a fault.
  bool is_partial = false;
  /// Whether the halo wraps round an axis that has shared layers, whose last node may repeat the first.
  bool has_periodic_nodes = false;
  bool is_on_device = false;
  /// As `LocalBlock` has it, for the first block that has one.
  std::string doubt_about_host_copy = {};
  /// Whether a block owns a cell that no mask leaves out.
  bool keeps_a_cell = false;
  /// What the blocks own, and the rank of each. After the exchange, only rank 0 has these.
  std::vector<Box> boxes = {};
  std::vector<unsigned> box_ranks = {};
  std::uint64_t rows = 0;
  /// A sum over the ids of those rows, where the ids themselves are not kept.
  std::uint64_t ids_hash = 0;
  /// These three are filled in by a recorder, as far as it needs them.
  ContentHash content = {};
  bool copies_differ = false;
  std::map<std::string, GhostFace> faces = {};

  /// Why it cannot be compared at all.
  std::string error = {};
  /// How its blocks fail to own each cell once.
  std::string layout_fault = {};
  /// As in `Origin`.
  std::string caller = {};

  [[nodiscard]] bool is_sound() const {
    return use != Use::Unselected && error.empty() && layout_fault.empty();
  }
  /// Takes the form of one block.
  void describe(const LocalBlock& block);
  /// Adds a later check of the same array. What the two disagree on becomes the error.
  void merge(Metadata other);
  void add_face(const std::string& name, const GhostFace& face);
  /// Sets `layout_fault` from the boxes of all ranks.
  void check_boxes(bool name_ranks);
  /// Its path, and where it was checked.
  [[nodiscard]] std::string subject() const;
};

/// Follows a fault that checking one distributed name twice would explain.
inline constexpr std::string_view kTwiceCheckedAdvice =
    "; to check one name twice in a step, put each check in a scope of its own";

}  // namespace assay::capture
