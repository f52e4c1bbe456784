#include "diff/renumbered.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "align/meshes.hpp"
#include "formats/open.hpp"

namespace assay {
namespace {

/// The first few positions, as they are stored.
std::string first_points(const mesh::Mesh& mesh) {
  const auto points = mesh.fields.find("points");
  if (points == mesh.fields.end() || mesh.point_count == 0) return "";
  const ArrayPtr array = points->second.parts.at(0).open();
  const Box box = slices_of(whole(array->info().shape), array->info().type.size, 64 << 10)[0];
  return {reinterpret_cast<const char*>(array->reader(0)->read(box)),
          byte_count(box.extent, array->info().type.size)};
}

std::string advice_on(const Pair<std::string>& paths, const mesh::Meshes& meshes,
                      std::uint64_t memory_bytes) {
  const bool are_split_alike = meshes[0]->piece_names.size() == meshes[1]->piece_names.size();
  if (meshes[0]->bytes_to_match() > memory_bytes || meshes[1]->bytes_to_match() > memory_bytes) {
    return are_split_alike && first_points(*meshes[0]) == first_points(*meshes[1])
               ? ""
               : fmt::format(
                     "if {} and {} are one mesh in another numbering or partition, --mesh matches them",
                     paths[0], paths[1]);
  }
  const std::shared_ptr<const mesh::Match> match = mesh::Matching(meshes, mesh::kDefaultTolerance).match();
  const bool is_in_order = are_split_alike && match->points[0] == match->points[1] &&
                           match->cells[0] == match->cells[1] &&
                           match->meshes[0]->nodes == match->meshes[1]->nodes;
  if (!match->unmatched.empty() || is_in_order) return "";
  return fmt::format("{} and {} are one mesh in another numbering or partition; --mesh matches them",
                     paths[0], paths[1]);
}

/// The names that both have, with those first that end as a list of pieces does.
std::vector<std::string> shared_names(const Pair<std::string>& folders) {
  constexpr std::size_t kMostFiles = 16;
  std::set<std::pair<bool, std::string>> sorted;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folders[0])) {
    const std::filesystem::path name = entry.path().filename();
    if (entry.is_regular_file() && std::filesystem::exists(folders[1] / name))
      sorted.emplace(!name.extension().string().starts_with(".pv"), name);
  }
  std::vector<std::string> names;
  for (auto next = sorted.begin(); next != sorted.end() && names.size() < kMostFiles; ++next)
    names.push_back(next->second);
  return names;
}

}  // namespace

std::string advice_on_numbering(const Pair<std::string>& paths, std::uint64_t memory_bytes) try {
  mesh::Meshes meshes{mesh_at(paths[0]), nullptr};
  if (meshes[0]) meshes[1] = mesh_at(paths[1]);
  if (meshes[1]) return advice_on(paths, meshes, memory_bytes);
  if (!std::filesystem::is_directory(paths[0]) || !std::filesystem::is_directory(paths[1])) return "";
  for (const std::string& name : shared_names(paths)) {
    const Pair<std::string> files{std::filesystem::path(paths[0]) / name,
                                  std::filesystem::path(paths[1]) / name};
    if (holds_arrays(files[0]) && mesh_at(files[0])) return advice_on_numbering(files, memory_bytes);
  }
  return "";
} catch (const std::exception&) {
  return "";  // The comparison has reported what matters.
}

}  // namespace assay
