#include "formats/vtk/legacy.hpp"

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "core/scratch.hpp"
#include "core/text.hpp"
#include "formats/vtk/encodings.hpp"
#include "formats/vtk/xml.hpp"
#include "mesh/geometry.hpp"

namespace assay::vtk {
namespace {

constexpr std::string_view kSignature = "# vtk datafile version";

NumberFormat legacy_format_named(const std::string& name) {
  static const std::map<std::string, NumberFormat> formats = [] {
    std::map<std::string, NumberFormat> all{{"float", kF32},
                                            {"double", kF64},
                                            {"vtktypefloat32", kF32},
                                            {"vtktypefloat64", kF64},
                                            {"signed_char", integer_format(true, 1)},
                                            {"vtkidtype", integer_format(true, 4)}};
    for (const auto& [word, size] : {std::pair("char", 1U), {"short", 2U}, {"int", 4U}, {"long", 8U}}) {
      all[word] = all[fmt::format("vtktypeint{}", 8 * size)] = integer_format(true, size);
      all[fmt::format("unsigned_{}", word)] = all[fmt::format("vtktypeuint{}", 8 * size)] =
          integer_format(false, size);
    }
    return all;
  }();
  const auto found = formats.find(name);
  if (found == formats.end())
    fail("has an array of the type \"{}\", which Assay does not read", printable(name, 80));
  return found->second;
}

/// Spaces and the like are written as %20.
std::string unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    unsigned byte = 0;
    const bool is_escape = text.size() >= 3 && text[0] == '%' &&
                           std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    plain += is_escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return plain;
}

/// Before version 5, each cell is its number of nodes and then those. This gives the nodes, or the offsets.
DataArray split_counted_cells(const DataArray& counted, std::uint64_t cells, bool gives_offsets,
                              const std::string& file) {
  const auto bytes = [=](std::uint64_t memory_bytes) {
    const std::vector<std::int64_t> stream = mesh::integers_of(*as_list(counted, file));
    Scratch scratch(stream.size() * sizeof(std::int64_t), memory_bytes);
    std::int64_t offset = 0;
    for (std::span<const std::int64_t> rest = stream; !rest.empty();
         rest = rest.subspan(1 + static_cast<std::size_t>(rest[0]))) {
      if (rest[0] < 0 || rest[0] >= std::ssize(rest))
        fail("a cell has {} nodes, which is more than its list holds", rest[0]);
      offset += rest[0];
      scratch.append(std::as_bytes(gives_offsets ? std::span<const std::int64_t>(&offset, 1)
                                                 : rest.subspan(1, static_cast<std::size_t>(rest[0]))));
    }
    return scratch.finish();
  };
  const std::uint64_t size = counted.tuples.value();
  return {data_type_of(ElementType::I64), 1, bytes, false,
          gives_offsets ? cells : size - std::min(size, cells)};
}

class LegacyReader {
 public:
  explicit LegacyReader(const std::shared_ptr<const File>& file)
      : cursor_(file, 0), piece_{.file = file->path(), .has_faces_in_connectivity = true} {}

  Piece read() {
    cursor_.line();
    cursor_.line();
    const std::string form = keyword();
    if (form != "ascii" && form != "binary") fail("its third line must be ASCII or BINARY");
    is_binary_ = form == "binary";
    for (std::string word = keyword(); !word.empty(); word = keyword()) {
      if (!read_geometry(word) && !read_attribute(word))
        fail("has the unknown keyword \"{}\"", printable(word, 80));
    }
    constexpr std::array<std::string_view, 4> kOrder{"verts", "lines", "polys", "strips"};
    std::ranges::stable_sort(piece_.cell_lists, {},
                             [&](const CellList& list) { return std::ranges::find(kOrder, list.name); });
    std::erase_if(piece_.cell_lists, [](const CellList& list) { return list.count == 0; });
    return std::move(piece_);
  }

 private:
  std::string keyword() { return lower_case(cursor_.word()); }

  std::string peek() {
    Cursor ahead = cursor_;
    const std::size_t start =
        std::min(ahead.available().find_first_not_of(" \t\r\n"), ahead.available().size());
    ahead.skip(start);
    std::string text(std::min<std::uint64_t>(ahead.left(), 16), '\0');
    ahead.read(std::as_writable_bytes(std::span(text)));
    return lower_case(text);
  }

  std::uint64_t count(std::string_view what) {
    const std::int64_t value = numbers_in<std::int64_t>(cursor_.word(), 1, what)[0];
    if (value < 0 || value > std::int64_t{1} << 56) fail("its {} is {}", what, value);
    return static_cast<std::uint64_t>(value);
  }

  /// Binary values start on the line after their header, unless `is_at_values`.
  DataArray values(const std::string& type, std::uint64_t tuples, std::uint64_t components,
                   bool is_at_values = false) {
    if (components == 0) fail("an array has no components");
    const std::uint64_t total = element_count({tuples, components});
    if (type == "string" || type == "utf8_string") return string_array(strings(total), components);
    DataArray array{number_type(legacy_format_named(type), is_binary_), components, {}, is_binary_, tuples};
    if (is_binary_ && !is_at_values) cursor_.line();
    const std::uint64_t start = cursor_.offset();
    if (is_binary_) cursor_.skip(byte_count({total}, array.type.size));
    for (std::uint64_t i = 0; !is_binary_ && i < total; ++i) {
      if (cursor_.word().empty())
        fail("is truncated: an array has {} of its {} values", with_commas(i), with_commas(total));
    }
    array.bytes = [start, end = cursor_.offset(), path = piece_.file, stored = array.type,
                   is_binary = is_binary_](std::uint64_t memory_bytes) {
      return is_binary ? Segment{File::open(path), start, end - start}
                       : parse_numbers({File::open(path), start, end}, stored, memory_bytes);
    };
    return array;
  }

  /// In binary, the top two bits of a string's length say how many bytes the length has.
  std::vector<std::string> strings(std::uint64_t total) {
    cursor_.line();
    if (total > cursor_.left()) fail("is truncated: it ends among its strings");
    std::vector<std::string> all;
    const auto next_byte = [&] {
      std::byte byte{};
      cursor_.read({&byte, 1});
      return std::to_integer<std::uint64_t>(byte);
    };
    while (all.size() < total) {
      if (!is_binary_) {
        all.push_back(unescaped(cursor_.line()));
        continue;
      }
      const std::uint64_t first = next_byte();
      std::uint64_t length = first & 63;
      for (unsigned i = 1; i < 8U >> (first >> 6); ++i) length = length << 8 | next_byte();
      if (length > cursor_.left()) fail("is truncated: it ends inside a string");
      cursor_.read(std::as_writable_bytes(std::span(all.emplace_back(length, '\0'))));
    }
    return all;
  }

  void skip_metadata() {
    cursor_.line();
    while (cursor_.left() > 0 && !trimmed(cursor_.line()).empty()) continue;
  }

  void read_cells(std::string name) {
    const std::uint64_t cells = count("number of cells");
    const std::uint64_t size = count("size of cells");
    CellList list{std::move(name), cells};
    if (!peek().starts_with("offsets")) {
      const DataArray counted = values("int", size, 1);
      list.arrays = {{"connectivity", split_counted_cells(counted, cells, false, piece_.file)},
                     {"offsets", split_counted_cells(counted, cells, true, piece_.file)}};
    } else {
      keyword();
      DataArray offsets = values(keyword(), cells, 1);
      offsets.tuples = list.count = cells - std::min<std::uint64_t>(cells, 1);
      offsets.bytes = [all = offsets.bytes, width = offsets.type.size](std::uint64_t memory_bytes) {
        const Segment stored = all(memory_bytes);
        return Segment{stored.file, stored.offset + width, stored.size_bytes - width};
      };
      std::string next = keyword();
      if (next == "metadata") {
        skip_metadata();
        next = keyword();
      }
      if (next != "connectivity") fail("its OFFSETS are not followed by CONNECTIVITY");
      list.arrays = {{"offsets", offsets}, {"connectivity", values(keyword(), size, 1)}};
    }
    piece_.cell_lists.push_back(std::move(list));
  }

  bool read_geometry(const std::string& word) {
    static const std::map<std::string, std::string> lists{{"cells", ""},
                                                          {"vertices", "verts"},
                                                          {"lines", "lines"},
                                                          {"polygons", "polys"},
                                                          {"triangle_strips", "strips"}};
    if (word == "dataset") {
      const std::string kind = keyword();
      if (kind == "structured_points") piece_.kind = Piece::Kind::Image;
      if (kind == "rectilinear_grid") piece_.kind = Piece::Kind::Rectilinear;
      if (kind == "structured_grid") piece_.kind = Piece::Kind::Structured;
      if (piece_.kind == Piece::Kind::Unstructured && kind != "polydata" && kind != "unstructured_grid")
        fail("holds a data set of the kind \"{}\", which Assay does not read", printable(kind, 80));
    } else if (word == "dimensions" || word == "extent") {
      std::array<std::int64_t, 6> extent{};
      for (std::size_t i = 0; i < extent.size(); ++i) {
        if (word == "extent") extent.at(i) = numbers_in<std::int64_t>(cursor_.word(), 1, word)[0];
        if (word != "extent" && i % 2 == 1) extent.at(i) = static_cast<std::int64_t>(count(word)) - 1;
      }
      piece_.set_extent(extent);
    } else if (word == "origin" || word == "spacing" || word == "aspect_ratio" || word == "direction") {
      const std::span<double> numbers = word == "direction" ? std::span<double>(piece_.direction)
                                        : word == "origin"  ? piece_.origin
                                                            : piece_.spacing;
      for (double& number : numbers) number = numbers_in<double>(cursor_.word(), 1, word)[0];
    } else if (word == "points" || (word.size() == 13 && word.ends_with("_coordinates"))) {
      const std::uint64_t tuples = count("number of points");
      const DataArray array = values(keyword(), tuples, word == "points" ? 3 : 1);
      word == "points" ? static_cast<void>(piece_.points = array) : piece_.coordinates.push_back(array);
      if (piece_.kind == Piece::Kind::Unstructured) piece_.point_count = tuples;
    } else if (const auto list = lists.find(word); list != lists.end()) {
      read_cells(list->second);
    } else if (word == "cell_types" && !piece_.cell_lists.empty()) {
      piece_.cell_lists.back().arrays["types"] = values("int", count("number of cell types"), 1);
    } else {
      return false;
    }
    return true;
  }

  void read_field() {
    cursor_.word();
    for (std::uint64_t left = count("number of arrays"); left > 0; --left) {
      std::string name(cursor_.word());
      if (lower_case(name) == "metadata") {
        skip_metadata();
        name = cursor_.word();
      }
      if (name == "NULL_ARRAY") continue;
      const std::uint64_t components = count("number of components");
      const std::uint64_t tuples = count("number of tuples");
      add_array(*section_, unescaped(name), values(keyword(), tuples, components));
    }
  }

  void read_scalars(const std::string& name) {
    const std::string type = keyword();
    const std::string rest = cursor_.line();
    const std::int64_t components =
        trimmed(rest).empty() ? 1 : numbers_in<std::int64_t>(rest, 1, "number of components")[0];
    const bool has_table = peek().starts_with("lookup_table");
    for (int words = 0; has_table && words < 2; ++words) cursor_.word();
    add_array(*section_, name,
              values(type, tuples_, static_cast<std::uint64_t>(std::max<std::int64_t>(components, 0)),
                     /*is_at_values=*/!has_table));
  }

  bool read_attribute(const std::string& word) {
    static const std::map<std::string, std::uint64_t> widths{
        {"vectors", 3},    {"normals", 3},      {"tensors", 9},   {"tensors6", 6},
        {"global_ids", 1}, {"pedigree_ids", 1}, {"edge_flags", 1}};
    const std::string colour_type = is_binary_ ? "unsigned_char" : "float";
    if (word == "point_data" || word == "cell_data") {
      section_ = word == "point_data" ? &piece_.point_data : &piece_.cell_data;
      tuples_ = count("number of values");
    } else if (word == "field" || word == "metadata") {
      word == "field" ? read_field() : skip_metadata();
    } else if (word == "scalars") {
      read_scalars(unescaped(cursor_.word()));
    } else if (widths.contains(word) || word == "color_scalars" || word == "texture_coordinates" ||
               word == "lookup_table") {
      const std::string name = unescaped(cursor_.word());
      const std::uint64_t width = widths.contains(word) ? widths.at(word) : count("number of components");
      word == "lookup_table"
          ? add_array(piece_.field_data, name, values(colour_type, width, 4))
          : add_array(*section_, name,
                      values(word == "color_scalars" ? colour_type : keyword(), tuples_, width));
    } else {
      return false;
    }
    return true;
  }

  Cursor cursor_;
  Piece piece_;
  bool is_binary_ = false;
  DataArrays* section_ = &piece_.field_data;
  std::uint64_t tuples_ = 0;
};

}  // namespace

bool is_legacy(const File& file) { return lower_case(file.read_text(0, kSignature.size())) == kSignature; }

Piece read_legacy(const std::shared_ptr<const File>& file) {
  return with_file_in_errors(file->path(), [&] { return LegacyReader(file).read(); });
}

}  // namespace assay::vtk
