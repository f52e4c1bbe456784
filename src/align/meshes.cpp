#include "align/meshes.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>

#include "core/fail.hpp"
#include "formats/exodus/exodus.hpp"
#include "formats/mesh_source.hpp"
#include "formats/open.hpp"
#include "formats/vtk/vtk.hpp"

namespace assay {
namespace {

/// The files "NAME.N.i" of one NAME and N.
struct RankFiles {
  std::string stem;
  std::uint64_t count;
  std::map<std::uint64_t, std::string> names = {};
};

/// Takes a dot and a number off the end.
std::optional<std::uint64_t> take_number(std::string_view& name) {
  const std::size_t dot = name.rfind('.');
  const char* end = name.data() + name.size();
  std::uint64_t number = 0;
  if (dot == std::string_view::npos) return std::nullopt;
  if (const auto [stop, error] = std::from_chars(name.data() + dot + 1, end, number);
      error != std::errc() || stop != end)
    return std::nullopt;
  name = name.substr(0, dot);
  return number;
}

std::string path_in(const Source& folder, const std::string& name) {
  return std::filesystem::path(folder.file()) / name;
}

/// By the name of their mesh. That is "NAME", or "NAME.N" where the first would be ambiguous.
std::map<std::string, RankFiles> rank_files_in(Source& folder) {
  const std::vector<std::string> names = folder.child_names();
  std::map<std::string, RankFiles> by_count;
  for (const std::string& name : names) {
    std::string_view stem = name;
    const std::optional<std::uint64_t> rank = take_number(stem);
    const std::optional<std::uint64_t> count = rank ? take_number(stem) : std::nullopt;
    if (!rank || !count || *rank >= *count || stem.empty()) continue;
    by_count.try_emplace(fmt::format("{}.{}", stem, *count), RankFiles{std::string(stem), *count})
        .first->second.names.emplace(*rank, name);
  }
  std::erase_if(by_count, [&](const auto& entry) {
    return std::ranges::count(names, entry.first) > 0 ||
           std::ranges::none_of(entry.second.names, [&](const auto& file) {
             try {
               return exodus::recognises(*open_path(path_in(folder, file.second)));
             } catch (const Error&) {
               return false;  // It is reported as a piece, or else under its own name.
             }
           });
  });
  std::map<std::string, RankFiles> sets;
  for (const auto& [name, files] : by_count) {
    const auto has_stem = [&stem = files.stem](const auto& other) { return other.second.stem == stem; };
    sets.emplace(std::ranges::count(names, files.stem) == 0 && std::ranges::count_if(by_count, has_stem) == 1
                     ? files.stem
                     : name,
                 files);
  }
  return sets;
}

exodus::Contents read_ranks(const Source& folder, const RankFiles& files) {
  std::vector<std::shared_ptr<Source>> pieces;
  for (std::uint64_t rank = 0; rank < files.count; ++rank) {
    if (!files.names.contains(rank)) {
      fail_in(path_in(folder, fmt::format("{}.{}.{:0{}}", files.stem, files.count, rank,
                                          std::to_string(files.count).size())),
              "is missing, and the mesh needs the files of all {} ranks", files.count);
    }
    pieces.push_back(open_path(path_in(folder, files.names.at(rank))));
    if (!exodus::recognises(*pieces.back()))
      fail_in(pieces.back()->file(), "is no Exodus file, unlike those of other ranks");
  }
  return exodus::read(pieces, pieces[0]->file());
}

std::unique_ptr<Source> source_of_mesh(exodus::Contents contents, double tolerance) {
  return mesh_source(contents.mesh, tolerance, std::move(contents.root));
}

class MeshFolder final : public Source {
 public:
  MeshFolder(std::shared_ptr<Source> folder, const MeshFolder* parent, double tolerance,
             const std::function<bool(const std::string&)>& is_compared)
      : folder_(std::move(folder)), tolerance_(tolerance), rank_files_(rank_files_in(*folder_)) {
    if (parent != nullptr) hidden_ = parent->hidden_;
    for (const auto& [name, files] : rank_files_) {
      for (const auto& file : files.names) hidden_.insert(normal(path_in(*folder_, file.second)));
    }
    for (const std::string& name : folder_->child_names()) {
      if (is_compared(name)) hide_pieces_of(path_in(*folder_, name), /*is_outermost=*/true);
    }
  }

  [[nodiscard]] Kind kind() const override { return Kind::Folder; }
  [[nodiscard]] const std::string& file() const override { return folder_->file(); }
  std::string identity() override { return folder_->identity(); }

  std::vector<std::string> child_names() override {
    std::vector<std::string> names = folder_->child_names();
    std::erase_if(names, [&](const std::string& name) { return is_hidden(path_in(*folder_, name)); });
    for (const auto& entry : rank_files_) names.push_back(entry.first);
    return names;
  }

  std::unique_ptr<Source> child(const std::string& name) override {
    return rank_files_.contains(name) ? source_of_mesh(read_ranks(*folder_, rank_files_.at(name)), tolerance_)
                                      : folder_->child(name);
  }

 private:
  static std::string normal(const std::filesystem::path& path) { return path.lexically_normal(); }

  /// A series may list parallel files. A list stays in view unless a series has it, so no two hide each
  /// other.
  void hide_pieces_of(const std::string& path, bool is_outermost) try {
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return;
    for (const std::string& piece : vtk::files_listed_in(*File::open(path))) {
      const std::shared_ptr<const File> file = File::open(piece);
      if (vtk::is_series(*file) || !vtk::recognises(*file) ||
          (!vtk::is_series(*File::open(path)) && !vtk::files_listed_in(*file).empty()))
        continue;
      hidden_.insert(normal(piece));
      if (is_outermost) hide_pieces_of(piece, /*is_outermost=*/false);
    }
  } catch (const Error&) {
    // The comparison of that file reports it.
  }

  /// So is a folder that has nothing but pieces.
  [[nodiscard]] bool is_hidden(const std::filesystem::path& path) const {
    if (hidden_.contains(normal(path))) return true;
    const std::string below = normal(path / "");
    const auto first = hidden_.lower_bound(below);
    return first != hidden_.end() && first->starts_with(below) &&
           std::all_of(std::filesystem::directory_iterator(path), {},
                       [&](const auto& entry) { return is_hidden(entry.path()); });
  }

  std::shared_ptr<Source> folder_;
  double tolerance_;
  std::map<std::string, RankFiles> rank_files_;
  std::set<std::string> hidden_;
};

}  // namespace

std::shared_ptr<Source> as_mesh(const std::shared_ptr<Source>& stored, bool starts_a_file, double tolerance) {
  if (const std::shared_ptr<const mesh::Mesh> mesh = vtk::mesh_in(*stored))
    return mesh_source(mesh, tolerance);
  return starts_a_file && exodus::recognises(*stored)
             ? source_of_mesh(exodus::read({stored}, stored->file()), tolerance)
             : nullptr;
}

std::shared_ptr<Source> with_pieces_joined(const std::shared_ptr<Source>& folder, const Source* parent,
                                           double tolerance,
                                           const std::function<bool(const std::string&)>& is_compared) {
  return std::make_shared<MeshFolder>(folder, dynamic_cast<const MeshFolder*>(parent), tolerance,
                                      is_compared);
}

std::shared_ptr<Source> sole_mesh_in(const std::shared_ptr<Source>& folder, double tolerance) {
  const std::map<std::string, RankFiles> sets = rank_files_in(*folder);
  return sets.size() == 1 ? source_of_mesh(read_ranks(*folder, sets.begin()->second), tolerance) : nullptr;
}

std::shared_ptr<const mesh::Mesh> mesh_at(const std::string& path) {
  std::shared_ptr<Source> source = open_path(path);
  if (source->kind() == Source::Kind::Folder) {
    const std::map<std::string, RankFiles> sets = rank_files_in(*source);
    return sets.size() == 1 ? read_ranks(*source, sets.begin()->second).mesh : nullptr;
  }
  if (exodus::recognises(*source)) return exodus::read({source}, path).mesh;
  if (holds_arrays(path) && vtk::is_series(*File::open(path))) source = source->child("step_0");
  return source ? vtk::mesh_in(*source) : nullptr;
}

}  // namespace assay
