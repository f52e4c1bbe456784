#include "formats/exodus/exodus.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "compare/floats.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "formats/exodus/elements.hpp"
#include "formats/exodus/variables.hpp"

namespace assay::exodus {
namespace {

using mesh::On;

/// Histories, id maps, what only says which other variables there are, and how ranks talk to each other.
constexpr std::array kNoData{"qa_records",        "info_records",  "coor_names",     "*_num_map",
                             "elem_map",          "node_map",      "elem_map[0-9]*", "node_map[0-9]*",
                             "[en]m_prop1",       "[en]map_names", "*_status",       "*_var_tab",
                             "attrib_name[0-9]*", "*_global",      "nem_ftype",      "*_[ne]_stat",
                             "elem_map[ib]",      "node_map[ibe]", "[ne]_comm_*",    "*_idx"};
/// These say how the file was written.
constexpr std::array kFormatAttributes{
    "api?version",  "version",   "floating?point?word?size", "file_size",     "maximum_name_length",
    "int64_status", "nemesis_*", "last_written_time",        "processor_info"};

template <class Globs>
bool is_among(const Globs& globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](const char* glob) { return fnmatch(glob, name.c_str(), 0) == 0; });
}

/// With a row for each node.
ArrayPtr coordinates_in(Variables& file) {
  if (file.info("coord", 2)) return transposed(file.open("coord"), {1, 0});
  std::vector<ArrayPtr> columns;
  for (const char* name : {"coordx", "coordy", "coordz"}) {
    if (file.info(name, 1)) columns.push_back(file.open(name));
  }
  if (columns.empty()) return dense_array(number_type(kF64), {0, 3}, nullptr);
  const ArrayInfo first = columns[0]->info();
  if (std::ranges::any_of(columns, [&](const ArrayPtr& column) {
        return column->info().type != first.type || column->info().shape != first.shape;
      }))
    fail("its coordinates differ in their types or lengths");
  return derived({first.type, {first.shape[0], columns.size()}}, columns,
                 [size = first.type.size](const Box& box, const auto& inputs, Buffer& buffer) {
                   std::byte* out = buffer.reserve(byte_count(box.extent, size));
                   for (std::size_t i = 0; i < box.extent[1]; ++i)
                     copy_numbers(box.extent[0], size, false,
                                  inputs[box.start[1] + i]->read({{box.start[0]}, {box.extent[0]}}), size,
                                  out + i * size, box.extent[1] * size);
                   return out;
                 });
}

bool is_all_ones(const Array& array) {
  const ArrayInfo& info = array.info();
  if (info.count() == 0 || !is_floating(info.type)) return info.count() == 0;
  const std::unique_ptr<Reader> reader = array.reader(0);
  Decoder decoder;
  Buffer buffer;
  decoder.decode(info.type, reader->read(whole(info.shape)), info.type.size, info.count(), /*keep_nan=*/true);
  return std::ranges::all_of(as_doubles(decoder, info.count(), /*complex=*/false, buffer),
                             [](double factor) { return factor == 1; });
}

struct Block {
  std::string name;
  /// From 1, as in the names of its variables.
  std::size_t number;
  ElementType type;
  /// Within its file.
  std::uint64_t first;
  std::uint64_t count;
  /// Of each element. 0 if they differ.
  std::uint64_t nodes;
};

/// One file of the mesh.
class RankFile : public std::enable_shared_from_this<RankFile> {
 public:
  explicit RankFile(std::shared_ptr<Source> root) : file_(std::move(root)), points_(coordinates_in(file_)) {
    const std::vector<std::string> names = file_.entity_names("eb", "block");
    for (std::size_t number = 1; number <= names.size(); ++number) {
      const std::string connect = fmt::format("connect{}", number);
      if (file_.unused().contains(fmt::format("facconn{}", number)) && !file_.unused().contains(connect))
        static_cast<void>(element_type("nfaced", 0, 3));
      const std::optional<ArrayInfo> counts = file_.info(fmt::format("ebepecnt{}", number), 1);
      const std::optional<ArrayInfo> nodes = file_.info(connect, counts ? 1 : 2);
      if (!nodes || nodes->count() == 0) continue;
      const std::uint64_t each = counts ? 0 : nodes->shape[1];
      blocks_.push_back({names[number - 1], number,
                         element_type(file_.attribute(connect, "elem_type"), each, points_->info().shape[1]),
                         cells_, (counts ? counts : nodes)->shape[0], each});
      cells_ += blocks_.back().count;
    }
  }

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }

  void add_fields(mesh::Mesh& mesh) {
    first_point_ = std::exchange(mesh.point_count, mesh.point_count + points_->info().shape[0]);
    first_cell_ = std::exchange(mesh.cell_count, mesh.cell_count + cells_);
    const mesh::FieldPart nodes{points_->info().shape[0], first_point_};
    add(mesh, "points", {On::Points, points_->info().type, {points_->info().shape[1]}}, nodes,
        [points = points_] { return points; });
    add_variable(mesh, "time", On::Copies, {1}, "time_whole", /*has_steps=*/true);
    if (!mesh.times && file_.info("time_whole", 1)) mesh.times = file_.open("time_whole");
    add_slices(mesh, "field_data/", On::Copies, {1}, "vals_glo_var", file_.names("name_glo_var", "variable"),
               /*has_steps=*/true);
    const std::vector<std::string> nodal = file_.names("name_nod_var", "variable");
    add_slices(mesh, "point_data/", On::Points, nodes, "vals_nod_var", nodal, /*has_steps=*/true);
    add_series(mesh, "point_data/", On::Points, nodes, nodal, "vals_nod_var", "");
    add_attributes(mesh, "point_attributes/", On::Points, nodes, "nattrb", "nattrib_name");
    const std::vector<std::string> elemental = file_.names("name_elem_var", "variable");
    for (const Block& block : blocks_) {
      const mesh::FieldPart cells{block.count, first_cell_ + block.first};
      add_series(mesh, "cell_data/", On::Cells, cells, elemental, "vals_elem_var",
                 fmt::format("eb{}", block.number));
      add_attributes(mesh, "cell_attributes/", On::Cells, cells, fmt::format("attrib{}", block.number),
                     fmt::format("attrib_name{}", block.number));
    }
    add_sets(mesh, On::Points, "node_set", "ns", "nset");
    add_sets(mesh, On::Sides, "side_set", "ss", "sset");
    add_sets(mesh, On::Cells, "element_set", "els", "elset");
    for (const std::string& name : file_.unused()) {
      if (is_among(kNoData, name)) continue;
      const ArrayPtr array = file_.open(name);
      add(mesh, "other/" + name, {On::Copies, array->info().type, array->info().shape}, {1},
          [array] { return ArrayPtr(array); });
    }
  }

  void add_to(mesh::Geometry& geometry) const {
    with_file_in_errors(file_.file(), [&] {
      geometry.add_piece(*points_);
      for (const Block& block : blocks_) {
        geometry.add_nodes(*file_.open(fmt::format("connect{}", block.number)), 1);
        const std::vector<std::int64_t> counts =
            block.nodes == 0 ? mesh::integers_of(*file_.open(fmt::format("ebepecnt{}", block.number)))
                             : std::vector<std::int64_t>();
        for (std::uint64_t i = 0; i < block.count; ++i)
          geometry.add_cell(block.type.cell_type,
                            counts.empty() ? block.nodes : static_cast<std::uint64_t>(counts[i]));
        if (geometry.starts.back() != geometry.nodes.size())
          fail("its connectivity has more nodes than its elements");
        const auto known = static_cast<std::size_t>(std::ranges::find(geometry.block_names, block.name) -
                                                    geometry.block_names.begin());
        if (known == geometry.block_names.size()) geometry.block_names.push_back(block.name);
        geometry.blocks.resize(geometry.cell_count(), static_cast<mesh::Index>(known));
      }
    });
  }

 private:
  static void add(mesh::Mesh& mesh, const std::string& path, mesh::Field form, mesh::FieldPart part,
                  std::function<ArrayPtr()> open) {
    form.is_opened_at_once = true;
    part.open = std::move(open);
    mesh.add(path, std::move(form), std::move(part));
  }

  void add_variable(mesh::Mesh& mesh, const std::string& path, On on, const mesh::FieldPart& part,
                    const std::string& name, bool has_steps) {
    const std::optional<ArrayInfo> info =
        file_.info(name, (has_steps ? 1U : 0U) + (on == On::Copies ? 0U : 1U));
    if (!info) return;
    add(mesh, path, {on, info->type, {}, has_steps ? std::optional(info->shape[0]) : std::nullopt}, part,
        [self = shared_from_this(), name] { return self->file_.open(name); });
  }

  /// The variables PREFIX1SUFFIX, PREFIX2SUFFIX and so on, as far as they are there.
  void add_series(mesh::Mesh& mesh, const std::string& group, On on, const mesh::FieldPart& part,
                  const std::vector<std::string>& names, const std::string& prefix,
                  const std::string& suffix) {
    for (std::size_t i = 0; i < names.size(); ++i)
      add_variable(mesh, group + names[i], on, part, fmt::format("{}{}{}", prefix, i + 1, suffix),
                   /*has_steps=*/true);
  }

  /// One variable that has the fields along its second axis.
  void add_slices(mesh::Mesh& mesh, const std::string& group, On on, const mesh::FieldPart& part,
                  const std::string& name, std::vector<std::string> names, bool has_steps) {
    const std::optional<ArrayInfo> info = file_.info(name, has_steps && on != On::Copies ? 3 : 2);
    if (info && info->shape[1] > UINT16_MAX)
      fail("its {} has more than the limit of {} fields", name, UINT16_MAX);
    for (std::size_t i = 0; info && i < info->shape[1]; ++i) {
      if (i == names.size()) names.push_back(fmt::format("variable_{}", i + 1));
      add(mesh, group + names[i],
          {on, info->type, {}, has_steps ? std::optional(info->shape[0]) : std::nullopt}, part,
          [self = shared_from_this(), name, i] { return slice_at(self->file_.open(name), 1, i); });
    }
  }

  void add_attributes(mesh::Mesh& mesh, const std::string& group, On on, const mesh::FieldPart& part,
                      const std::string& name, const std::string& names) {
    add_slices(mesh, group, on, part, name, file_.names(names, "variable"), /*has_steps=*/false);
  }

  void add_sets(mesh::Mesh& mesh, On on, const std::string& kind, const std::string& prefix,
                const std::string& in_variables) {
    const std::vector<std::string> names = file_.entity_names(prefix, kind);
    const std::vector<std::string> variables =
        file_.names(fmt::format("name_{}_var", in_variables), "variable");
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string set = fmt::format("{}{}", prefix, i + 1);
      const std::optional<ArrayInfo> listed = file_.info((on == On::Points ? "node_" : "elem_") + set, 1);
      if (!listed || listed->count() == 0) continue;
      if (listed->count() > mesh::kMaxCount)
        fail("its set {} is larger than the limit of {}", names[i], mesh::kMaxCount);
      if (on == On::Sides) static_cast<void>(file_.info("side_" + set, 1));
      const mesh::FieldPart part{
          listed->count(), 0, {}, [self = shared_from_this(), on, set] { return self->members_of(on, set); }};
      const std::string group = fmt::format("{}s/{}/", kind, names[i]);
      const DataType flag{
          .kind = DataType::Kind::Number, .size = 1, .number = integer_format(false, 1), .tag = kIndexTag};
      add(mesh, group + "members", {on, flag}, part,
          [=, count = part.count] { return held_array(flag, {count}, std::string(count, '\1')); });
      add_series(mesh, group + "data/", on, part, variables, fmt::format("vals_{}_var", in_variables), set);
      add_factors(mesh, group + "factors", on, part, "dist_fact_" + set);
    }
  }

  /// Those of a side set are for each node of each side, and mostly say nothing.
  void add_factors(mesh::Mesh& mesh, const std::string& path, On on, const mesh::FieldPart& part,
                   const std::string& name) {
    if (on != On::Sides) return add_variable(mesh, path, on, part, name, /*has_steps=*/false);
    const ArrayPtr factors = file_.unused().contains(name) ? file_.open(name) : nullptr;
    const bool are_ones = factors && is_all_ones(*factors);
    if (!factors || (!are_ones && factors->info().count() % part.count != 0)) return;
    static_cast<void>(file_.info(name, 1));
    if (!are_ones)
      add(mesh, path, {on, factors->info().type, {factors->info().count() / part.count}}, part,
          [factors] { return ArrayPtr(factors); });
  }

  [[nodiscard]] std::vector<std::uint64_t> members_of(On on, const std::string& set) const {
    return with_file_in_errors(file_.file(), [&] {
      const std::vector<std::int64_t> listed =
          mesh::integers_of(*file_.open((on == On::Points ? "node_" : "elem_") + set));
      const std::vector<std::int64_t> sides =
          on == On::Sides ? mesh::integers_of(*file_.open("side_" + set)) : listed;
      if (sides.size() != listed.size())
        fail("a side set has {} elements and {} sides", listed.size(), sides.size());
      std::vector<std::uint64_t> members;
      for (std::size_t i = 0; i < listed.size(); ++i) {
        const std::uint64_t own = static_cast<std::uint64_t>(listed[i]) - 1;
        if (own >= (on == On::Points ? points_->info().shape[0] : cells_))
          fail("a set has the member {}, which the mesh does not", listed[i]);
        const std::uint64_t member = own + (on == On::Points ? first_point_ : first_cell_);
        members.push_back(on == On::Sides
                              ? std::prev(std::ranges::upper_bound(blocks_, own, {}, &Block::first))
                                    ->type.side(member, sides[i])
                              : member);
      }
      return members;
    });
  }

  Variables file_;
  ArrayPtr points_;
  std::vector<Block> blocks_;
  std::uint64_t cells_ = 0;
  /// Within the whole mesh.
  std::uint64_t first_point_ = 0;
  std::uint64_t first_cell_ = 0;
};

}  // namespace

bool recognises(Source& root) {
  const auto is_word_size = [](const std::string& name) {
    return is_among(std::array{"floating?point?word?size"}, name);
  };
  return root.kind() == Source::Kind::Group && std::ranges::any_of(root.attribute_names(), is_word_size);
}

Contents read(const std::vector<std::shared_ptr<Source>>& files, const std::string& name) {
  const auto pieces = std::make_shared<std::vector<std::shared_ptr<RankFile>>>();
  const auto mesh = std::make_shared<mesh::Mesh>(name, [pieces] {
    mesh::Geometry geometry;
    for (const std::shared_ptr<RankFile>& piece : *pieces) piece->add_to(geometry);
    return geometry;
  });
  std::map<std::string, std::string> families;
  for (const std::shared_ptr<Source>& file : files) {
    with_file_in_errors(file->file(), [&] {
      RankFile& piece = *pieces->emplace_back(std::make_shared<RankFile>(file));
      piece.add_fields(*mesh);
      for (const Block& block : piece.blocks()) {
        if (families.try_emplace(block.name, block.type.family).first->second != block.type.family)
          fail("its block {} has another type of element than on other ranks", block.name);
      }
    });
    mesh->piece_names.push_back(std::filesystem::path(file->file()).filename());
  }
  Contents contents{mesh, {.shapeless_attributes = true}};
  for (const auto& [block, family] : families) contents.root.add("blocks/" + block, {held_text(family)});
  for (const std::string& attribute : files.at(0)->attribute_names()) {
    if (!is_among(kFormatAttributes, attribute))
      contents.root.attributes[attribute] = files[0]->attribute(attribute);
  }
  return contents;
}

}  // namespace assay::exodus
