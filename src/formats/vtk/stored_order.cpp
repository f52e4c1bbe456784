#include "formats/vtk/stored_order.hpp"

#include "core/fail.hpp"
#include "formats/vtk/piece_mesh.hpp"
#include "mesh/field_array.hpp"

namespace assay::vtk {
namespace {

/// It opens its array anew each time, so that nothing that was decoded outlives its comparison.
class OpenedArray final : public Source {
 public:
  OpenedArray(std::string file, std::function<std::unique_ptr<Array>()> open)
      : file_(std::move(file)), open_(std::move(open)) {}

  [[nodiscard]] Kind kind() const override { return Kind::Array; }
  [[nodiscard]] const std::string& file() const override { return file_; }
  ArrayInfo info() override { return open_()->info(); }
  std::string storage() override { return "VTK"; }
  std::unique_ptr<Array> array() override { return open_(); }

 private:
  std::string file_;
  std::function<std::unique_ptr<Array>()> open_;
};

template <class Open>
TreeNode node_of(const std::string& file, const Open& open) {
  return {.open = [=] {
    return std::make_unique<OpenedArray>(file, [=]() -> std::unique_ptr<Array> {
      if constexpr (std::is_same_v<decltype(open()), ArrayPtr>) {
        return std::make_unique<ForwardingArray>(open());
      } else {
        return open();
      }
    });
  }};
}

DataType index_type() {
  DataType type = data_type_of(ElementType::I64);
  type.tag = kIndexTag;
  return type;
}

/// The width that indices are stored in is not data.
ArrayPtr as_indices(const ArrayPtr& stored) {
  const DataType from = stored->info().type;
  if (from.kind != DataType::Kind::Number || from.number.is_float()) return stored;
  if (from.size == sizeof(std::int64_t) && !from.big_endian)
    return std::make_shared<ForwardingArray>(ArrayInfo{index_type(), stored->info().shape}, stored);
  return derived({index_type(), stored->info().shape}, {stored},
                 [from](const Box& box, const auto& inputs, Buffer& buffer) {
                   const std::size_t count = element_count(box.extent);
                   std::byte* out = buffer.reserve(count * sizeof(std::int64_t));
                   copy_numbers(count, from.size, from.big_endian, inputs[0]->read(box), from.size, out,
                                sizeof(std::int64_t));
                   const std::size_t spare_bits = 8 * (sizeof(std::int64_t) - from.size);
                   for (std::uint64_t& index : std::span(reinterpret_cast<std::uint64_t*>(out), count)) {
                     index = from.number.kind == NumberFormat::Kind::Signed
                                 ? static_cast<std::uint64_t>(
                                       static_cast<std::int64_t>(index << spare_bits) >> spare_bits)
                                 : index << spare_bits >> spare_bits;
                   }
                   return out;
                 });
}

template <class Number>
TreeNode constant_node(const DataType& type, std::span<const Number> values) {
  return {
      held_array(type, {values.size()}, {reinterpret_cast<const char*>(values.data()), values.size_bytes()})};
}

void add_grid(const Piece& piece, TreeNode& root) {
  const Shape lengths = reversed(piece.point_shape());
  root.add("dimensions", constant_node<std::uint64_t>(index_type(), lengths));
  if (piece.kind == Piece::Kind::Image) {
    root.add("origin", constant_node<double>(number_type(kF64), image_point(piece, {})));
    root.add("spacing", constant_node<double>(number_type(kF64), piece.spacing));
    root.add("direction", constant_node<double>(number_type(kF64), piece.direction));
  }
  if (piece.kind == Piece::Kind::Rectilinear && piece.coordinates.size() != 3)
    fail_in(piece.file, "has a piece without its coordinates");
  for (std::size_t axis = 0; piece.kind == Piece::Kind::Rectilinear && axis < 3; ++axis) {
    root.add(fmt::format("{}_coordinates", "xyz"[axis]),
             node_of(piece.file, [array = piece.coordinates[axis], length = lengths[axis],
                                  file = piece.file] { return shaped(array, {length}, file); }));
  }
}

}  // namespace

void add_field_data(const DataArrays& arrays, const std::string& file, TreeNode& root) {
  for (const auto& [name, array] : arrays)
    root.add("field_data/" + name, node_of(file, [file, stored = array] { return as_list(stored, file); }));
}

void add_in_stored_order(const Piece& piece, TreeNode& root) {
  const std::string& file = piece.file;
  const std::shared_ptr<const mesh::Mesh> own = mesh_of({piece}, {}, file);
  const auto matching = std::make_shared<const mesh::Matching>(mesh::Meshes{own, own}, 0);
  const auto add_field = [&](const std::string& name, const DataArray& array, mesh::On on) {
    const Shape shape = on == mesh::On::Points ? piece.point_shape() : piece.cell_shape();
    root.add(name, node_of(file, [=] {
               return std::make_unique<mesh::FieldArray>(shaped(array, shape, file),
                                                         mesh::Places{matching, on, nullptr, shape.size()});
             }));
  };
  const bool lists_points = piece.kind == Piece::Kind::Unstructured || piece.kind == Piece::Kind::Structured;
  if (lists_points && !piece.points && piece.point_count > 0) fail_in(file, "has a piece without its points");
  if (piece.points) add_field("points", *piece.points, mesh::On::Points);
  if (piece.kind != Piece::Kind::Unstructured) add_grid(piece, root);
  for (const CellList& list : piece.cell_lists) {
    for (const char* name : {"connectivity", "offsets", list.name.empty() ? "types" : "offsets"})
      static_cast<void>(required(piece, list.arrays, name));
    for (const auto& [name, array] : list.arrays) {
      const bool is_per_cell = name == "offsets" || name == "types";
      root.add(fmt::format("cells/{}/{}", list.name, name),
               node_of(file, [=, stored = array, count = list.count] {
                 return as_indices(is_per_cell ? shaped(stored, {count}, file) : as_list(stored, file));
               }));
    }
  }
  for (const auto& [name, array] : piece.point_data) add_field("point_data/" + name, array, mesh::On::Points);
  for (const auto& [name, array] : piece.cell_data) add_field("cell_data/" + name, array, mesh::On::Cells);
  add_field_data(piece.field_data, file, root);
}

}  // namespace assay::vtk
