#include "mesh/match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <optional>
#include <unordered_map>

#include "core/text.hpp"
#include "mesh/cell_fitter.hpp"

namespace assay::mesh {
namespace {

/// Memory is fetched so many cells before it is needed.
constexpr Index kCellsAhead = 16;
/// Among more cells in one place, the first that fits is taken.
constexpr std::size_t kMostRivals = 64;
constexpr std::array kSides{"reference", "candidate"};

using IndexPair = std::array<Index, 2>;

/// The reference's cells by their keys. Those with one key form a chain.
class CellTable {
 public:
  CellTable(const Geometry& mesh, const CellFitter& fitter)
      : slots_(std::size_t{mesh.cell_count()} / 2 * 3 + 8, kEmpty), next_(mesh.cell_count(), kNone) {
    std::vector<std::uint64_t> keys(mesh.cell_count());
    for (Index cell = 0; cell < mesh.cell_count(); ++cell) keys[cell] = fitter.key(0, cell);
    for (Index cell = mesh.cell_count(); cell-- > 0;) {
      if (cell >= kCellsAhead) prefetch(keys[cell - kCellsAhead]);
      if (!mesh.is_live(cell)) continue;
      std::uint64_t& slot = slots_[find(keys[cell])];
      next_[cell] = static_cast<Index>(slot);
      slot = keys[cell] >> 32 << 32 | cell;
    }
  }

  void prefetch(std::uint64_t key) const { __builtin_prefetch(&slots_[home(key)]); }
  [[nodiscard]] Index first(std::uint64_t key) const { return static_cast<Index>(slots_[find(key)]); }
  [[nodiscard]] Index next(Index cell) const { return next_[cell]; }

 private:
  static constexpr std::uint64_t kEmpty = UINT64_MAX;

  [[nodiscard]] std::size_t home(std::uint64_t key) const { return (key & UINT32_MAX) * slots_.size() >> 32; }
  [[nodiscard]] std::size_t find(std::uint64_t key) const {
    std::size_t slot = home(key);
    while (slots_[slot] != kEmpty && (slots_[slot] ^ key) >> 32 != 0)
      slot = slot + 1 == slots_.size() ? 0 : slot + 1;
    return slot;
  }

  /// Each has half of the key above the first cell.
  std::vector<std::uint64_t> slots_;
  std::vector<Index> next_;
};

/// Each step returns what has no partner, in words, or else nothing.
class Matcher {
 public:
  explicit Matcher(Match& match) : match_(match), meshes_(match.geometries()), fitter_(meshes_, match.sites) {
    for (std::size_t side = 0; side < 2; ++side) {
      const Geometry& mesh = *meshes_.at(side);
      point_partners_.at(side).assign(mesh.points.size(), kNone);
      cell_partners_.at(side).assign(mesh.cell_count(), kNone);
      is_dropped_.at(side).resize(mesh.points.size());
      for (const bool is_live : {false, true}) {
        for (Index cell = 0; !mesh.is_ghost.empty() && cell < mesh.cell_count(); ++cell) {
          for (const Index node :
               mesh.is_live(cell) == is_live ? mesh.nodes_of(cell) : std::span<const Index>())
            is_dropped_.at(side)[node] = !is_live;
        }
      }
    }
  }

  std::string run() {
    for (const auto step :
         {&Matcher::check_sites, &Matcher::pair_cells, &Matcher::pair_lone_points, &Matcher::check_joints}) {
      if (std::string unmatched = (this->*step)(); !unmatched.empty())
        return "the meshes differ: " + unmatched;
    }
    match_.cells = listed(cell_partners_[0], more_cells_);
    return "";
  }

 private:
  [[nodiscard]] std::string lone_point(std::size_t side, Index point) const {
    return fmt::format("the {}'s point at {} has no partner", kSides.at(side),
                       position_text(meshes_.at(side)->points[point]));
  }

  std::string check_sites() {
    for (std::size_t side = 0; side < 2; ++side) {
      std::vector<bool> is_taken(match_.sites[0].size() + match_.sites[1].size());
      for (Index point = 0; point < match_.sites.at(1 - side).size(); ++point) {
        if (!is_dropped_.at(1 - side)[point]) is_taken[match_.sites.at(1 - side)[point]] = true;
      }
      for (Index point = 0; point < match_.sites.at(side).size(); ++point) {
        if (!is_dropped_.at(side)[point] && !is_taken[match_.sites.at(side)[point]])
          return lone_point(side, point);
      }
    }
    return "";
  }

  void link_points(Index reference, Index candidate) {
    Index& partner = point_partners_[0][reference];
    if (partner == candidate) return;
    partner == kNone ? static_cast<void>(partner = candidate)
                     : more_points_.push_back({reference, candidate});
    Index& other = point_partners_[1][candidate];
    has_shared_points_ = has_shared_points_ || other != kNone;
    if (other == kNone) other = reference;
  }

  bool link_cells(Index reference, Index candidate) {
    const Rotation* rotation = fitter_.fit(reference, candidate, point_partners_[0]);
    if (rotation == nullptr) return false;
    const std::span<const Index> own = meshes_[0]->nodes_of(reference);
    const std::span<const Index> other = meshes_[1]->nodes_of(candidate);
    for (std::size_t i = 0; i < own.size(); ++i) link_points(own[i], other[(*rotation)[i]]);
    cell_partners_[0][reference] == kNone ? static_cast<void>(cell_partners_[0][reference] = candidate)
                                          : more_cells_.push_back({reference, candidate});
    cell_partners_[1][candidate] = reference;
    return true;
  }

  std::string pair_cells() {
    auto keys = std::async(std::launch::async, [&] { return candidate_keys(); });
    const CellTable table(*meshes_[0], fitter_);
    std::vector<IndexPair> contested;
    std::vector<Index> suitors = find_suitors(table, keys.get(), contested);
    // In the reference's order, most of a cell's points have just been seen.
    const Geometry& candidate = *meshes_[1];
    for (Index cell = 0; cell < suitors.size(); ++cell) {
      const auto suitor_at = [&](Index ahead) {
        return cell + ahead < suitors.size() && suitors[cell + ahead] != kNone ? suitors[cell + ahead] : 0;
      };
      if (suitors[cell] == kNone) continue;
      __builtin_prefetch(&candidate.starts[suitor_at(kCellsAhead)]);
      __builtin_prefetch(&candidate.types[suitor_at(kCellsAhead)]);
      __builtin_prefetch(candidate.nodes_of(suitor_at(kCellsAhead / 2)).data());
      for (const Index node : candidate.nodes_of(suitor_at(kCellsAhead / 4))) {
        __builtin_prefetch(&match_.sites[1][node]);
        __builtin_prefetch(&point_partners_[1][node]);
      }
      __builtin_prefetch(&cell_partners_[1][suitor_at(kCellsAhead / 2)]);
      if (!link_cells(cell, suitors[cell])) contested.push_back({cell, suitors[cell]});
    }
    std::ranges::sort(contested);
    for (auto first = contested.begin(); first != contested.end();) {
      const auto end =
          std::find_if(first, contested.end(), [&](const IndexPair& pair) { return pair[0] != (*first)[0]; });
      settle(table, {first, end});
      first = end;
    }
    for (std::size_t side = 0; side < 2; ++side) {
      const Geometry& mesh = *meshes_.at(side);
      for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
        if (!mesh.is_live(cell) || cell_partners_.at(side)[cell] != kNone) continue;
        return fmt::format(
            "the {}'s cell {}{} at {} has no partner with the same type, nodes and edges", kSides.at(side),
            cell, mesh.blocks.empty() ? "" : " of " + printable(mesh.block_names[mesh.blocks[cell]], 80),
            position_text(mesh.centre_of(cell)));
      }
    }
    return "";
  }

  [[nodiscard]] std::vector<std::uint64_t> candidate_keys() const {
    const Geometry& candidate = *meshes_[1];
    std::vector<std::uint64_t> keys(candidate.cell_count());
    for (Index cell = 0; cell < keys.size(); ++cell) {
      for (const Index node :
           candidate.nodes_of(std::min(cell + kCellsAhead / 2, candidate.cell_count() - 1)))
        __builtin_prefetch(&match_.sites[1][node]);
      keys[cell] = fitter_.key(1, cell);
    }
    return keys;
  }

  /// For each of the reference's cells, the one of the candidate's that has its key. Where either side has
  /// several, they go to `contested`, each with the first of the chain.
  std::vector<Index> find_suitors(const CellTable& table, std::vector<std::uint64_t> keys,
                                  std::vector<IndexPair>& contested) const {
    const Geometry& candidate = *meshes_[1];
    for (Index cell = 0; cell < keys.size(); ++cell) {
      table.prefetch(keys[std::min(cell + kCellsAhead, candidate.cell_count() - 1)]);
      keys[cell] = candidate.is_live(cell) ? table.first(keys[cell]) : kNone;
    }
    std::vector<Index> suitors(meshes_[0]->cell_count(), kNone);
    for (Index cell = 0; cell < keys.size(); ++cell) {
      const auto first = static_cast<Index>(keys[cell]);
      if (first == kNone) continue;
      const Index ahead = static_cast<Index>(keys[std::min(cell + kCellsAhead, candidate.cell_count() - 1)]);
      if (ahead != kNone) __builtin_prefetch(&suitors[ahead]);
      suitors[first] == kNone ? static_cast<void>(suitors[first] = cell) : contested.push_back({first, cell});
    }
    for (Index cell = 0; cell < suitors.size(); ++cell) {
      if (suitors[cell] != kNone && table.next(cell) != kNone)
        contested.push_back({cell, std::exchange(suitors[cell], kNone)});
    }
    return suitors;
  }

  /// Cells that lie in one place are told apart by the points that other cells have paired already.
  void settle(const CellTable& table, std::span<const IndexPair> suitors) {
    Index first_free = suitors[0][0];
    for (const auto& [first, candidate] : suitors) {
      while (first_free != kNone && cell_partners_[0][first_free] != kNone)
        first_free = table.next(first_free);
      Index best = kNone;
      std::ptrdiff_t best_score = PTRDIFF_MIN;
      std::size_t tried = 0;
      for (Index cell = first_free; cell != kNone && tried < kMostRivals; cell = table.next(cell), ++tried) {
        if (cell_partners_[0][cell] != kNone) continue;
        if (const std::optional<std::ptrdiff_t> score = agreement(cell, candidate); score > best_score)
          std::tie(best, best_score) = std::pair(cell, *score);
      }
      for (Index cell = first; best == kNone && meshes_[1]->pieces_overlap && cell != kNone;
           cell = table.next(cell)) {
        if (agreement(cell, candidate)) best = cell;
      }
      if (best != kNone) link_cells(best, candidate);
    }
    for (Index cell = first_free; meshes_[0]->pieces_overlap && cell != kNone; cell = table.next(cell)) {
      for (const IndexPair& suitor : suitors) {
        if (cell_partners_[0][cell] == kNone) link_cells(cell, suitor[1]);
      }
    }
  }

  /// Unset if the cells differ.
  std::optional<std::ptrdiff_t> agreement(Index reference, Index candidate) {
    const Rotation* rotation = fitter_.fit(reference, candidate);
    if (rotation == nullptr) return std::nullopt;
    std::ptrdiff_t score = 0;
    for (std::size_t i = 0; i < rotation->size(); ++i) {
      const Index partner = point_partners_[0][meshes_[0]->nodes_of(reference)[i]];
      score += partner == kNone ? 0 : partner == meshes_[1]->nodes_of(candidate)[(*rotation)[i]] ? 1 : -1;
    }
    return score;
  }

  /// Points that no cell has go in stored order within their site. One that is left over may be a copy of a
  /// point in another piece.
  std::string pair_lone_points() {
    std::unordered_map<Index, std::array<std::vector<Index>, 2>> lone;
    for (std::size_t side = 0; side < 2; ++side) {
      for (Index point = 0; point < point_partners_.at(side).size(); ++point) {
        if (point_partners_.at(side)[point] == kNone && !is_dropped_.at(side)[point])
          lone[match_.sites.at(side)[point]].at(side).push_back(point);
      }
    }
    for (const auto& [site, points] : lone) {
      for (std::size_t i = 0; i < std::min(points[0].size(), points[1].size()); ++i)
        link_points(points[0][i], points[1][i]);
    }
    for (std::size_t side = 0; side < 2 && !lone.empty(); ++side) {
      const std::vector<Index>& sites = match_.sites.at(side);
      const std::vector<Index>& partners = point_partners_.at(side);
      std::vector<Index> paired(match_.sites[0].size() + match_.sites[1].size(), kNone);
      for (Index point = 0; point < sites.size(); ++point)
        paired[sites[point]] = partners[point] != kNone ? point : paired[sites[point]];
      for (Index point = 0; point < sites.size(); ++point) {
        if (partners[point] != kNone || is_dropped_.at(side)[point]) continue;
        const Index original = paired[sites[point]];
        if (original == kNone ||
            meshes_.at(side)->piece_of_point(original) == meshes_.at(side)->piece_of_point(point))
          return lone_point(side, point);
        side == 0 ? link_points(point, partners[original]) : link_points(partners[original], point);
      }
    }
    return "";
  }

  /// Two points of one piece that are one point on the other side are a crack that only one mesh has.
  std::string check_joints() {
    match_.points = listed(point_partners_[0], more_points_);
    for (std::size_t side = 0; side < 2 && (has_shared_points_ || !more_points_.empty()); ++side) {
      std::vector<IndexPair> pairs;
      pairs.reserve(match_.points[0].size());
      for (std::size_t i = 0; i < match_.points[0].size(); ++i)
        pairs.push_back({match_.points.at(side)[i], match_.points.at(1 - side)[i]});
      std::ranges::sort(pairs);
      const Geometry& other = *meshes_.at(1 - side);
      const auto crack =
          std::ranges::adjacent_find(pairs, [&](const IndexPair& first, const IndexPair& second) {
            return first[0] == second[0] && other.piece_of_point(first[1]) == other.piece_of_point(second[1]);
          });
      if (crack == pairs.end()) continue;
      return fmt::format("cells share one point at {} in the {}, and have separate points there in the {}",
                         position_text(other.points[(*crack)[1]]), kSides.at(side), kSides.at(1 - side));
    }
    return "";
  }

  static Pairs listed(const std::vector<Index>& partners, std::vector<IndexPair>& more) {
    std::ranges::sort(more);
    more.erase(std::unique(more.begin(), more.end()), more.end());
    Pairs pairs;
    for (std::vector<Index>& side : pairs) side.reserve(partners.size() + more.size());
    const auto add = [&](Index reference, Index candidate) {
      pairs[0].push_back(reference);
      pairs[1].push_back(candidate);
    };
    auto next = more.begin();
    for (Index i = 0; i < partners.size(); ++i) {
      if (partners[i] != kNone) add(i, partners[i]);
      for (; next != more.end() && (*next)[0] == i; ++next) add(i, (*next)[1]);
    }
    return pairs;
  }

  Match& match_;
  Geometries meshes_;
  CellFitter fitter_;
  /// The points that only ghost cells have.
  std::array<std::vector<bool>, 2> is_dropped_;
  /// The first partner of each. The reference's further ones are in the lists after them.
  std::array<std::vector<Index>, 2> point_partners_;
  std::array<std::vector<Index>, 2> cell_partners_;
  std::vector<IndexPair> more_points_;
  std::vector<IndexPair> more_cells_;
  bool has_shared_points_ = false;
};

}  // namespace

Match match_meshes(std::array<std::shared_ptr<const Geometry>, 2> meshes, double tolerance) {
  Match match{std::move(meshes)};
  match.sites = exact_sites(match.geometries());
  match.unmatched = Matcher(match).run();
  if (match.unmatched.empty() || tolerance == 0) return match;
  join_near_sites(match.geometries(), tolerance, match.sites);
  match.unmatched = Matcher(match).run();
  return match;
}

}  // namespace assay::mesh
