#include <netcdf.h>

#include <array>
#include <filesystem>

#include "core/fail.hpp"
#include "core/flat_array.hpp"
#include "core/on_demand.hpp"
#include "core/text.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/netcdf/classic_layout.hpp"
#include "formats/netcdf/conventions.hpp"
#include "formats/netcdf/netcdf.hpp"
#include "formats/tree.hpp"

namespace assay::netcdf {
namespace {

using Name = std::array<char, kMaxClassicNameBytes + 1>;
static_assert(kMaxClassicNameBytes >= NC_MAX_NAME);

void check(int status) {
  if (status != NC_NOERR) fail("cannot read it as netCDF: {}", ASSAY_ON_DEMAND(NETCDF, nc_strerror)(status));
}

DataType type_of(nc_type code, bool big_endian) {
  const auto integer = [=](bool is_signed, std::size_t size) {
    return number_type(integer_format(is_signed, size), big_endian);
  };
  switch (code) {
    case NC_CHAR: return {.kind = DataType::Kind::String, .size = 1};
    case NC_BYTE: return integer(true, 1);
    case NC_UBYTE: return integer(false, 1);
    case NC_SHORT: return integer(true, 2);
    case NC_USHORT: return integer(false, 2);
    case NC_INT: return integer(true, 4);
    case NC_UINT: return integer(false, 4);
    case NC_INT64: return integer(true, 8);
    case NC_UINT64: return integer(false, 8);
    case NC_FLOAT: return number_type(kF32, big_endian);
    case NC_DOUBLE: return number_type(kF64, big_endian);
    default: fail("{} is not a type of classic netCDF", code);
  }
}

struct Variable {
  std::string name;
  TreeNode node;
  ArrayInfo info;
  bool in_records = false;
  /// Of one record, if it has records.
  std::uint64_t size_bytes = 0;
};

/// Everything but the data. Use it under libhdf5's lock, since libnetcdf is not thread-safe and calls that.
class ClassicMetadata {
 public:
  /// An absolute path cannot be taken for a URL.
  explicit ClassicMetadata(const std::string& path) {
    check(ASSAY_ON_DEMAND(NETCDF, nc_open)(std::filesystem::canonical(path).c_str(), NC_NOWRITE, &id_));
  }
  ClassicMetadata(const ClassicMetadata&) = delete;
  ClassicMetadata& operator=(const ClassicMetadata&) = delete;
  ~ClassicMetadata() { close_(id_); }

  [[nodiscard]] TreeNode node_of(int variable) const {
    TreeNode node{.shapeless_attributes = true};
    int count = 0;
    check(ASSAY_ON_DEMAND(NETCDF, nc_inq_varnatts)(id_, variable, &count));
    for (int i = 0; i < count; ++i) {
      Name name{};
      nc_type code = NC_NAT;
      std::size_t length = 0;
      check(ASSAY_ON_DEMAND(NETCDF, nc_inq_attname)(id_, variable, i, name.data()));
      check(ASSAY_ON_DEMAND(NETCDF, nc_inq_att)(id_, variable, name.data(), &code, &length));
      const DataType type = type_of(code, /*big_endian=*/false);
      std::string bytes(length * type.size, '\0');
      if (length > 0) check(ASSAY_ON_DEMAND(NETCDF, nc_get_att)(id_, variable, name.data(), bytes.data()));
      const ArrayPtr value = code == NC_CHAR ? held_text(bytes) : held_array(type, {length}, bytes);
      if (!node.attributes.emplace(name.data(), value).second)
        fail("has two attributes named \"{}\"", name.data());
    }
    return node;
  }

  [[nodiscard]] Variable variable(int number) const {
    Name name{};
    nc_type code = NC_NAT;
    int rank = 0;
    int unlimited = -1;
    check(ASSAY_ON_DEMAND(NETCDF, nc_inq_unlimdim)(id_, &unlimited));
    check(ASSAY_ON_DEMAND(NETCDF, nc_inq_var)(id_, number, name.data(), &code, &rank, nullptr, nullptr));
    std::vector<int> dimensions(static_cast<std::size_t>(rank));
    check(ASSAY_ON_DEMAND(NETCDF, nc_inq_vardimid)(id_, number, dimensions.data()));
    Variable variable{name.data(), node_of(number), {type_of(code, /*big_endian=*/true)}};
    for (const int dimension : dimensions) {
      std::size_t length = 0;
      check(ASSAY_ON_DEMAND(NETCDF, nc_inq_dim)(id_, dimension, name.data(), &length));
      variable.info.shape.push_back(length);
      variable.node.axes.push_back({name.data()});
    }
    const Shape& shape = variable.info.shape;
    variable.in_records = rank > 0 && dimensions[0] == unlimited;
    variable.size_bytes =
        byte_count({shape.begin() + (variable.in_records ? 1 : 0), shape.end()}, variable.info.type.size);
    return variable;
  }

 private:
  int (*close_)(int) = ASSAY_ON_DEMAND(NETCDF, nc_close);
  int id_ = -1;
};

/// Each variable's part of a record is padded to 4 bytes, unless it is the only one.
std::uint64_t record_bytes(const std::vector<Variable>& variables) {
  std::uint64_t padded = 0;
  std::vector<std::uint64_t> sizes;
  for (const Variable& variable : variables) {
    if (!variable.in_records) continue;
    sizes.push_back(variable.size_bytes);
    if (__builtin_add_overflow(padded, divide_up(variable.size_bytes, 4) * 4, &padded))
      fail("its records are too large");
  }
  return sizes.size() == 1 ? sizes[0] : padded;
}

FindAttribute attributes_in(const TreeNode& node) {
  return [&node](const std::string& name) {
    const auto found = node.attributes.find(name);
    return found == node.attributes.end() ? nullptr : found->second;
  };
}

ArrayPtr array_of(const Variable& variable, const std::shared_ptr<const File>& file, std::uint64_t offset,
                  std::uint64_t period_bytes) {
  const std::uint64_t records = variable.in_records ? variable.info.shape[0] : 1;
  Segment segment{file, offset, byte_count(variable.info.shape, variable.info.type.size)};
  if (variable.in_records) segment = {file, offset, segment.size_bytes, variable.size_bytes, period_bytes};
  if (const U128 end = U128{records - 1} * segment.period_bytes + offset + variable.size_bytes;
      segment.size_bytes > 0 && end > file->size()) {
    fail("is truncated: the variable {} ends at byte {}, and the file has {}", variable.name,
         with_commas(static_cast<std::uint64_t>(std::min<U128>(end, UINT64_MAX))), with_commas(file->size()));
  }
  ArrayInfo info = variable.info;
  info.type = with_conventions(info.type, attributes_in(variable.node));
  return std::make_shared<FlatArray>(std::move(info), std::vector{segment});
}

}  // namespace

std::unique_ptr<Source> open_classic(const std::shared_ptr<const File>& file) {
  const std::vector<std::uint64_t> offsets = data_offsets(*file);
  TreeNode root;
  std::vector<Variable> variables;
  hdf5::with_library(file->path(), [&] {
    const ClassicMetadata metadata(file->path());
    root = metadata.node_of(NC_GLOBAL);
    while (variables.size() < offsets.size())
      variables.push_back(metadata.variable(static_cast<int>(variables.size())));
  });

  const std::uint64_t period_bytes = record_bytes(variables);
  std::map<std::string, Axis> coordinates;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    TreeNode& node = variables[i].node;
    node.array = array_of(variables[i], file, offsets[i], period_bytes);
    const std::string& name = variables[i].name;
    if (node.axes.empty() || node.axes[0].name != name) continue;
    const bool has_strings = node.axes.size() == 2 && spells_strings(node.array->info(), node.axes);
    if (has_strings || node.axes.size() == 1)
      coordinates[name] =
          coordinate_axis(name, has_strings ? as_strings(node.array) : node.array, attributes_in(node));
  }
  for (Variable& variable : variables) {
    TreeNode& node = variable.node;
    for (Axis& axis : node.axes) {
      if (const auto found = coordinates.find(axis.name); found != coordinates.end()) axis = found->second;
    }
    node.array = with_axes(node.array, node.axes);
    node.storage = (variable.in_records ? "in records, " : "contiguous, ") +
                   size_text(byte_count(variable.info.shape, variable.info.type.size));
    root.add(variable.name, std::move(node));
  }
  return source_of(std::move(root), file->path());
}

std::string library_description() {
  try {
    const std::string version = ASSAY_ON_DEMAND(NETCDF, nc_inq_libvers)();
    return version.substr(0, version.find(' '));
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace assay::netcdf
