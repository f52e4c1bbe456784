#include "formats/amrex/amrex.hpp"

#include <filesystem>
#include <set>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "formats/amrex/level.hpp"
#include "formats/netcdf/conventions.hpp"
#include "formats/open.hpp"
#include "formats/tree.hpp"

namespace assay::amrex {
namespace {

namespace fs = std::filesystem;

template <class Parse>
auto parsed(const std::string& path, Parse parse) {
  constexpr std::uint64_t kMaxHeaderBytes = 1 << 30;
  const std::shared_ptr<const File> file = File::open(path);
  if (file->size() > kMaxHeaderBytes)
    fail_in(path, "is larger than the limit of {}", size_text(kMaxHeaderBytes));
  return with_file_in_errors(path, [&] { return parse(file->read_text(0, file->size())); });
}

template <class Number>
ArrayPtr held_list(ElementType type, const std::vector<Number>& values) {
  return held_array(data_type_of(type), {values.size()},
                    {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)});
}

/// Their coordinates are the centres of the cells.
std::vector<Axis> axes_of(const Header& header, const Level& level) {
  std::vector<Axis> axes;
  for (const std::uint64_t length : level.domain.extent()) {
    const std::size_t along = header.low.size() - 1 - axes.size();
    const auto centres = [low = header.low[along], size = level.cell_size[along]](
                             const Box& box, const auto& /*inputs*/, Buffer& buffer) {
      auto* out = reinterpret_cast<double*>(buffer.reserve(byte_count(box.extent, sizeof(double))));
      for (std::uint64_t i = 0; i < box.extent[0]; ++i)
        out[i] = low + (static_cast<double>(box.start[0] + i) + 0.5) * size;
      return buffer.data();
    };
    axes.push_back({std::string(1, "xyz"[along]), derived({number_type(kF64), {length}}, {}, centres)});
  }
  return axes;
}

void add_other_files(const fs::path& folder, const std::set<std::string>& known, TreeNode& node) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!known.contains(name)) node.add(name, {.open = [path = entry.path()] { return open_path(path); }});
  }
}

TreeNode level_node(const std::string& folder, const Header& header, const Level& level) {
  const fs::path path = fs::path(folder) / (level.prefix + "_H");
  const std::vector<Fab> fabs =
      parsed(path, [&](const std::string& text) { return parse_level_header(text, header.low.size()); });
  const auto stored = with_file_in_errors(path, [&] {
    return std::make_shared<const StoredLevel>(path.parent_path(), level, fabs, header.components.size());
  });
  const std::vector<Axis> axes = axes_of(header, level);
  TreeNode node{
      .attributes = {{"cell_size", held_list(ElementType::F64, level.cell_size)},
                     {"first_index", held_list(ElementType::I64, std::vector(level.domain.low.rbegin(),
                                                                             level.domain.low.rend()))},
                     {"step", held_list(ElementType::I64, std::vector{level.step})}}};
  for (std::size_t i = 0; i < header.components.size(); ++i)
    node.add(header.components[i],
             {netcdf::with_axes(component_of(stored, i), axes),
              fmt::format("{} {}", with_commas(fabs.size()), fabs.size() == 1 ? "box" : "boxes"), axes});
  std::set<std::string> known{path.filename()};
  for (const Fab& fab : fabs) known.insert(fab.file);
  // A rank that has no box may still leave an empty file.
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path())) {
    if (entry.is_regular_file() && entry.file_size() == 0) known.insert(entry.path().filename());
  }
  if (path_components(level.prefix).size() > 1) add_other_files(path.parent_path(), known, node);
  return node;
}

}  // namespace

bool recognises(const std::string& folder) {
  std::error_code ignored;
  if (!fs::is_regular_file(folder + "/Header", ignored) || !fs::is_directory(folder + "/Level_0", ignored))
    return false;
  const std::string start = File::open(folder + "/Header")->read_text(0, 64);
  return start.starts_with("HyperCLaw") || start.starts_with("NavierStokes") || start.starts_with("CartGrid");
}

std::unique_ptr<Source> open(const std::string& folder) {
  const auto header = std::make_shared<const Header>(parsed(folder + "/Header", parse_header));
  TreeNode root{.attributes = {{"time", held_list(ElementType::F64, std::vector{header->time})},
                               {"low", held_list(ElementType::F64, header->low)},
                               {"high", held_list(ElementType::F64, header->high)},
                               {"coordinate_system",
                                held_list(ElementType::I64, std::vector{header->coordinate_system})}}};
  if (!header->rest.empty()) root.attributes["end_of_header"] = held_text(header->rest);
  std::set<std::string> known{"Header"};
  for (const Level& level : header->levels) {
    root.add(fmt::format("level_{}", root.children.size()), {.open = [folder, header, &level] {
               return source_of(level_node(folder, *header, level), folder);
             }});
    known.insert(level.prefix.substr(0, level.prefix.find('/')));
  }
  add_other_files(folder, known, root);
  return source_of(std::move(root), folder);
}

}  // namespace assay::amrex
