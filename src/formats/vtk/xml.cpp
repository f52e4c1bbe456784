#include "formats/vtk/xml.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/vtk/encodings.hpp"
#include "formats/vtk/xml_tree.hpp"

namespace assay::vtk {
namespace {

constexpr std::uint64_t kMaxStringsBytes = 256 << 20;

std::optional<Piece::Kind> kind_named(std::string_view type) {
  if (type == "UnstructuredGrid" || type == "PolyData") return Piece::Kind::Unstructured;
  if (type == "ImageData") return Piece::Kind::Image;
  if (type == "RectilinearGrid") return Piece::Kind::Rectilinear;
  return type == "StructuredGrid" ? std::optional(Piece::Kind::Structured) : std::nullopt;
}

std::optional<NumberFormat> xml_format_named(const std::string& name) {
  if (name == "Float32" || name == "Float64") return name == "Float32" ? kF32 : kF64;
  for (const std::size_t size : {1U, 2U, 4U, 8U}) {
    for (const bool is_signed : {true, false}) {
      if (name == fmt::format("{}Int{}", is_signed ? "" : "U", 8 * size))
        return integer_format(is_signed, size);
    }
  }
  return name == "String" ? std::optional(integer_format(true, 1)) : std::nullopt;
}

Decompress compressor_named(const std::string& name) {
  if (name == "vtkZLibDataCompressor") return decompress_zlib;
  if (name == "vtkLZ4DataCompressor") return decompress_lz4;
  if (name == "vtkLZMADataCompressor") return decompress_xz;
  if (!name.empty()) fail("has the compressor \"{}\", which Assay does not know", printable(name, 80));
  return nullptr;
}

std::uint64_t count_in(const Element& element, const std::string& key, const std::string& otherwise = "") {
  const auto count = numbers_in<std::int64_t>(element.attribute(key, otherwise), 1, key)[0];
  if (count < 0 || count > std::int64_t{1} << 56) fail("its {} is {}", key, count);
  return static_cast<std::uint64_t>(count);
}

template <class Number, std::size_t kCount>
void read_list(const Element& element, const std::string& key, std::array<Number, kCount>& numbers) {
  if (element.attributes.contains(key))
    std::ranges::copy(numbers_in<Number>(element.attribute(key), kCount, key), numbers.begin());
}

class XmlReader {
 public:
  explicit XmlReader(const File& file)
      : path_(file.path()),
        root_(parse_elements(file)),
        is_big_endian_(root_.attribute("byte_order") == "BigEndian") {
    const std::string header_type = root_.attribute("header_type", "UInt32");
    if (header_type != "UInt32" && header_type != "UInt64")
      fail("has the header_type \"{}\"", printable(header_type, 80));
    form_.header_type = number_type(xml_format_named(header_type).value(), is_big_endian_);
    form_.decompress = compressor_named(root_.attribute("compressor"));
  }

  [[nodiscard]] XmlContent read() const {
    const std::string type = root_.attribute("type");
    const Element* data = root_.child(type);
    if (data == nullptr) fail("has no element {}", printable(type, 80));
    const std::optional<Piece::Kind> kind = kind_named(type);
    XmlContent content;
    content.field_data = arrays_in(data->child("FieldData"));
    for (const Element& element : data->children) {
      if (element.name == "DataSet") {
        const double time = numbers_in<double>(element.attribute("timestep", "0"), 1, "timestep")[0];
        if (!std::isfinite(time)) fail("a timestep is {}", time);
        content.listed.push_back({beside(element.attribute("file")), time});
      } else if (element.name == "Piece" && kind) {
        content.pieces.push_back(piece_of(element, *data, *kind));
        content.pieces.back().field_data = content.field_data;
      } else if (element.name == "Piece") {
        content.listed.push_back({beside(element.attribute("Source"))});
      }
    }
    if (kind) content.field_data.clear();
    return content;
  }

 private:
  [[nodiscard]] std::string beside(std::string name) const {
    if (name.empty()) fail("lists a piece without a file");
    std::ranges::replace(name, '\\', '/');
    return std::filesystem::path(path_).parent_path() / name;
  }

  [[nodiscard]] DataArray array_of(const Element& element) const {
    const std::string type = element.attribute("type");
    const std::string format = element.attribute("format", "ascii");
    const std::optional<NumberFormat> number = xml_format_named(type);
    DataArray array{number_type(number.value_or(kF64), is_big_endian_ && format != "ascii"),
                    count_in(element, "NumberOfComponents", "1")};
    if (array.components == 0) array.components = 1;
    if (element.attributes.contains("NumberOfTuples")) array.tuples = count_in(element, "NumberOfTuples");
    const Element* appended = format == "appended" ? root_.child("AppendedData") : nullptr;
    if (format == "appended" && appended == nullptr) fail("is truncated: it has no appended data");
    if (format != "ascii" && format != "binary" && format != "appended")
      fail("an array has the format \"{}\"", printable(format, 80));
    BinaryForm form = form_;
    form.is_base64 = appended == nullptr || appended->attribute("encoding") != "raw";
    const std::uint64_t start =
        appended != nullptr ? appended->text_start + count_in(element, "offset") : element.text_start;
    const std::uint64_t end = (appended != nullptr ? *appended : element).text_end;
    array.is_plain = !form.is_base64 && form.decompress == nullptr;
    array.bytes = [=, path = path_, stored = array.type](std::uint64_t memory_bytes) {
      if (!number) fail("an array has the type \"{}\", which Assay does not read", printable(type, 80));
      const Cursor cursor(File::open(path), start, end);
      return format == "ascii" || (start == 0 && end == 0) ? parse_numbers(cursor, stored, memory_bytes)
                                                           : decode_binary(cursor, form, memory_bytes);
    };
    return type == "String" ? strings_of(array) : array;
  }

  /// Each ends with a null character.
  static DataArray strings_of(const DataArray& letters) {
    const Segment stored = letters.bytes(kMaxStringsBytes);
    if (stored.size_bytes > kMaxStringsBytes)
      fail("has more strings than the limit of {}", size_text(kMaxStringsBytes));
    std::string text(stored.size_bytes, '\0');
    stored.file->read(stored.offset, std::as_writable_bytes(std::span(text)));
    std::vector<std::string> strings;
    for (std::size_t start = 0; start < text.size(); start += strings.back().size() + 1)
      strings.emplace_back(text.c_str() + start);
    return string_array(strings, letters.components);
  }

  [[nodiscard]] static std::vector<const Element*> array_elements(const Element* section) {
    std::vector<const Element*> elements;
    for (const Element& element :
         section != nullptr ? std::span(section->children) : std::span<const Element>()) {
      if (element.name == "DataArray" || element.name == "Array") elements.push_back(&element);
    }
    return elements;
  }

  [[nodiscard]] DataArrays arrays_in(const Element* section) const {
    DataArrays arrays;
    for (const Element* element : array_elements(section))
      add_array(arrays, element->attribute("Name"), array_of(*element));
    return arrays;
  }

  [[nodiscard]] Piece piece_of(const Element& element, const Element& data, Piece::Kind kind) const {
    Piece piece{.file = path_,
                .kind = kind,
                .point_data = arrays_in(element.child("PointData")),
                .cell_data = arrays_in(element.child("CellData"))};
    for (const Element* points : array_elements(element.child("Points"))) piece.points = array_of(*points);
    for (const Element* along : array_elements(element.child("Coordinates")))
      piece.coordinates.push_back(array_of(*along));
    if (kind != Piece::Kind::Unstructured) {
      std::array<std::int64_t, 6> extent{};
      std::ranges::copy(numbers_in<std::int64_t>(element.attribute("Extent"), extent.size(), "Extent"),
                        extent.begin());
      piece.set_extent(extent);
      read_list(data, "Origin", piece.origin);
      read_list(data, "Spacing", piece.spacing);
      read_list(data, "Direction", piece.direction);
      return piece;
    }
    piece.point_count = count_in(element, "NumberOfPoints");
    for (const std::string list : {"Cells", "Verts", "Lines", "Polys", "Strips"}) {
      const std::uint64_t count = count_in(element, "NumberOf" + list, "0");
      if (count > 0 && (list == "Cells") == (data.name == "UnstructuredGrid"))
        piece.cell_lists.push_back(
            {list == "Cells" ? "" : lower_case(list), count, arrays_in(element.child(list))});
    }
    return piece;
  }

  std::string path_;
  Element root_;
  bool is_big_endian_;
  BinaryForm form_;
};

}  // namespace

template <class Number>
std::vector<Number> numbers_in(std::string_view text, std::size_t count, std::string_view what) {
  std::vector<Number> numbers;
  std::string_view rest = trimmed(text);
  for (Number value{}; !rest.empty(); numbers.push_back(value)) {
    const auto [end, error] =
        std::from_chars(rest.data() + (rest[0] == '+' ? 1 : 0), rest.data() + rest.size(), value);
    if (error != std::errc()) break;
    rest = trimmed(rest.substr(static_cast<std::size_t>(end - rest.data())));
  }
  if (!rest.empty() || numbers.size() != count)
    fail("its {} must be {}, but is \"{}\"", what, counted(count, "number"), printable(text, 80));
  return numbers;
}

template std::vector<double> numbers_in(std::string_view, std::size_t, std::string_view);
template std::vector<std::int64_t> numbers_in(std::string_view, std::size_t, std::string_view);

std::string xml_type_of(const File& file) {
  constexpr std::size_t kStartBytes = 2048;
  const std::string start = file.read_text(0, kStartBytes);
  const std::size_t tag = start.find("<VTKFile");
  if (tag == std::string::npos || start[start.find_first_not_of(" \t\r\n\xEF\xBB\xBF")] != '<') return "";
  for (std::size_t key = start.find("type", tag); key != std::string::npos;
       key = start.find("type", key + 1)) {
    const std::size_t quote = start.find_first_of("\"'", key);
    if (start[key - 1] == '_' || quote == std::string::npos) continue;
    std::string type = start.substr(quote + 1, start.find(start[quote], quote + 1) - quote - 1);
    return type == "Collection" || kind_named(type) || (type.starts_with('P') && kind_named(type.substr(1)))
               ? type
               : "";
  }
  return "";
}

XmlContent read_xml(const File& file) {
  return with_file_in_errors(file.path(), [&] { return XmlReader(file).read(); });
}

}  // namespace assay::vtk
