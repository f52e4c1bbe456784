#include "capture/claims.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/tiling.hpp"
#include "engine/report_wire.hpp"

namespace assay {
ASSAY_SEND_BYTES(IndexStyle)
}  // namespace assay

namespace assay::capture {

ASSAY_SEND_MEMBERS(Claim, field, source_file, source_line, rank, order, skipped, kind, info, style, limits,
                   has_mask, keeps_a_cell, boxes, rows, ids_hash, hash, copies_differ, error, fault)

namespace {

auto values_of(const Limits& limits) {
  const auto& [atol, rtol, scaled, ulp, rel_l2, bits, forbid_nan, allow_type_change] = limits;
  return std::tuple(atol, rtol, scaled, ulp, rel_l2, bits, forbid_nan, allow_type_change);
}

/// A block with no cells can have no pointer to ids, and goes with either kind of layout.
bool owns_nothing(const Claim& claim) { return claim.kind == Claim::Kind::Boxes && claim.boxes.empty(); }

/// Empty if they are about the same array.
std::string disagreement(const Claim& first, const Claim& second) {
  const auto both = [&](std::string_view what, const auto& describe) {
    const auto where = [&](const Claim& claim) {
      return first.rank == second.rank ? "" : fmt::format(" on rank {}", claim.rank);
    };
    return fmt::format("its checks disagree on {}: {}{}, and {}{}", what, describe(first), where(first),
                       describe(second), where(second));
  };
  const bool has_layouts = first.kind != Claim::Kind::Whole && second.kind != Claim::Kind::Whole;
  if (first.kind != second.kind && !(has_layouts && (owns_nothing(first) || owns_nothing(second)))) {
    return both("how it is split", [](const Claim& claim) {
      return std::array{"no layout", "offsets", "ids"}.at(static_cast<std::size_t>(claim.kind));
    });
  }
  if (first.info.type != second.info.type)
    return both("the type", [](const Claim& claim) { return claim.info.type.name(); });
  if (first.info.shape != second.info.shape) {
    return both("the shape", [](const Claim& claim) { return claim.style.shape_text(claim.info.shape); }) +
           (has_layouts ? "" : "; a part of an array needs a layout");
  }
  return values_of(first.limits) == values_of(second.limits) ? "" : "its checks give different limits";
}

std::string fault_of(const Claim& claim, const std::vector<unsigned>& owners, bool name_ranks) {
  const Tiling tiling = check_tiling(claim.info.shape, claim.boxes);
  std::string fault;
  if (tiling.first_gap)
    fault = fmt::format("no block owns {}, from {}", counted(tiling.uncovered_cells, "cell"),
                        claim.style.index_text(*tiling.first_gap));
  if (const auto& twice = tiling.first_overlap) {
    fault += fmt::format("{}two blocks own {}, from {}", fault.empty() ? "" : "; ",
                         counted(tiling.overlapped_cells, "cell"), claim.style.index_text(twice->cell));
    if (name_ranks)
      fault += fmt::format(" on ranks {} and {}", owners[twice->boxes[0]], owners[twice->boxes[1]]);
  }
  return fault;
}

}  // namespace

Claim claim_of(const Call& call, const LocalBlock& block) {
  const Placement& placement = block.placement();
  Claim claim{.kind = call.is_whole     ? Claim::Kind::Whole
                      : block.has_ids() ? Claim::Kind::Rows
                                        : Claim::Kind::Boxes,
              .info = {block.type(), placement.global},
              .style = placement.style,
              .limits = call.limits,
              .has_mask = block.has_mask()};
  if (claim.kind == Claim::Kind::Boxes && element_count(placement.owned.extent) > 0)
    claim.boxes.push_back(placement.owned);
  return claim;
}

void add_claim(Claim& claim, Claim other) {
  claim.order = std::min(claim.order, other.order);
  if (claim.error.empty()) claim.error = std::move(other.error);
  if (claim.error.empty() && claim.skipped != other.skipped)
    claim.error = "some ranks select it and some do not";
  if (!claim.error.empty() || claim.skipped) return;
  claim.error = disagreement(claim, other);
  if (owns_nothing(claim)) claim.kind = other.kind;
  claim.has_mask = claim.has_mask || other.has_mask;
  claim.keeps_a_cell = claim.keeps_a_cell || other.keeps_a_cell;
  std::move(other.boxes.begin(), other.boxes.end(), std::back_inserter(claim.boxes));
  claim.rows += other.rows;
  claim.ids_hash += other.ids_hash;
  claim.copies_differ = claim.copies_differ || claim.hash != other.hash;
}

std::vector<Claim> settle_claims(const Ranks& ranks, std::vector<Claim> own) {
  std::vector<Claim> all;
  std::vector<std::vector<unsigned>> owners;
  std::unordered_map<std::string, std::size_t> positions;
  for (std::vector<Claim>& of_rank : gather(ranks, std::move(own))) {
    all.reserve(of_rank.size());
    for (Claim& claim : of_rank) {
      const unsigned rank = claim.rank;
      const auto [entry, is_new] = positions.try_emplace(claim.field, all.size());
      if (is_new) {
        all.push_back(std::move(claim));
        owners.emplace_back();
      } else {
        add_claim(all[entry->second], std::move(claim));
      }
      owners[entry->second].resize(all[entry->second].boxes.size(), rank);
    }
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].is_sound() && all[i].kind == Claim::Kind::Boxes)
      all[i].fault = fault_of(all[i], owners[i], ranks.size() > 1);
    all[i].boxes = std::vector<Box>();
  }
  if (ranks.size() > 1)
    std::stable_sort(all.begin(), all.end(),
                     [](const Claim& first, const Claim& second) { return first.order < second.order; });
  return broadcast(ranks, std::move(all));
}

}  // namespace assay::capture
