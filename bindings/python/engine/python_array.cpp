#include "python_array.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/memory_array.hpp"
#include "device/resident_array.hpp"

namespace assay::python {
namespace {

/// While it lasts, the exporter may not move or resize its memory.
struct Exported {
  explicit Exported(nb::handle exporter) {
    if (PyObject_GetBuffer(exporter.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
  }
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() { PyBuffer_Release(&view); }

  Py_buffer view{};
};

Memory memory_at(const void* data, ArrayInfo info, Strides strides_bytes, bool is_read_only) {
  bool repeats_cells = false;
  for (std::size_t axis = 0; axis < info.shape.size(); ++axis)
    repeats_cells = repeats_cells || (info.shape[axis] > 1 && strides_bytes[axis] == 0);
  const bool is_writable = info.count() == 0 || !(is_read_only || repeats_cells);
  return {std::move(info), data, std::move(strides_bytes), is_writable};
}

ArrayPtr open_memory(const Memory& memory) {
  return device::resident_array(memory.info, memory.data, 0, memory.strides_bytes, {});
}

PythonArray from_buffer(nb::handle exporter, const DataType& type) {
  const auto exported = std::make_shared<Exported>(exporter);
  if (static_cast<std::size_t>(exported->view.itemsize) != type.size)
    fail("elements of {} bytes cannot be {}", exported->view.itemsize, type.name());
  const Py_buffer& view = exported->view;
  const Memory memory = memory_at(view.buf, {type, Shape(view.shape, view.shape + view.ndim)},
                                  Strides(view.strides, view.strides + view.ndim), view.readonly != 0);
  // Pinned memory may be waiting for a copy from a device, so it too is opened as a resident array.
  return {.open = [exported, memory] { return open_memory(memory); }, .memory = memory};
}

DataType type_of(nb::dlpack::dtype dtype) {
  using Code = nb::dlpack::dtype_code;
  const auto code = static_cast<Code>(dtype.code);
  const std::size_t bits = dtype.lanes == 1 ? dtype.bits : 0;
  if ((code == Code::Int || code == Code::UInt) && bits >= 8 && bits <= 64 && std::has_single_bit(bits))
    return number_type(integer_format(code == Code::Int, bits / 8));
  if (code == Code::Bool && bits == 8) return bool_type();
  if (code == Code::Bfloat && bits == 16) return number_type(kBF16);
  for (const NumberFormat& format : {kF16, kF32, kF64}) {
    if (code == Code::Float && bits == std::size_t{8} * format.size) return number_type(format);
    if (code == Code::Complex && bits == std::size_t{16} * format.size) return complex_type(format);
  }
  throw nb::type_error(
      fmt::format("Assay does not know DLPack's element type {} of {} bits; convert the array", dtype.code,
                  dtype.bits * dtype.lanes)
          .c_str());
}

/// Throws for a device that Assay cannot read.
bool is_on_host(int device) {
  using namespace nb::device;
  if (device == cpu::value || device == cuda_host::value || device == rocm_host::value) return true;
  if (device == cuda::value || device == cuda_managed::value || device == rocm::value) return false;
  throw nb::type_error(
      fmt::format("Assay reads arrays on the host, CUDA and HIP, and not on DLPack's device type {}", device)
          .c_str());
}

/// Only DLPack 1.0 and later can say so.
bool is_read_only(const nb::capsule& capsule) {
  /// How DLManagedTensorVersioned begins.
  struct Header {
    std::array<std::uint32_t, 2> version;
    void* manager;
    void* deleter;
    std::uint64_t flags;
  };
  // A copy that was made for the export would take a write, and the program would never see it.
  constexpr std::uint64_t kReadOnlyOrCopied = 3;
  return PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0 &&
         (static_cast<const Header*>(capsule.data())->flags & kReadOnlyOrCopied) != 0;
}

PythonArray from_dlpack(const nb::capsule& capsule, const std::optional<DataType>& type) {
  const bool read_only = is_read_only(capsule);
  nb::ndarray<nb::ro> tensor;
  if (!nb::try_cast(capsule, tensor, /*convert=*/false)) throw nb::type_error("this is no DLPack tensor");
  if (type && type->size != tensor.itemsize())
    fail("elements of {} bytes cannot be {}", tensor.itemsize(), type->name());
  const ArrayInfo info{type ? *type : type_of(tensor.dtype()),
                       Shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim())};
  Strides strides(tensor.ndim());
  for (std::size_t axis = 0; axis < strides.size(); ++axis)
    strides[axis] =
        info.shape[axis] > 1 ? tensor.stride(axis) * static_cast<std::int64_t>(info.type.size) : 0;
  const Memory memory = memory_at(tensor.data(), info, std::move(strides), read_only);
  const auto open = [tensor, memory, on_host = is_on_host(tensor.device_type())] {
    const bool has_cells = memory.info.count() > 0;
    if (tensor.data() == nullptr && has_cells) fail("the array has a shape, but no memory");
    ArrayPtr array = open_memory(memory);
    if (!on_host && has_cells && dynamic_cast<const MemoryArray*>(array.get()) != nullptr)
      fail("the array is on a device, but no CUDA or HIP runtime in this process knows its memory");
    return array;
  };
  return {.open = open, .memory = memory};
}

DataType with_mask(DataType type) {
  if (type.kind != DataType::Kind::Number && type.kind != DataType::Kind::Complex)
    fail("only numbers can have a mask, and these are {}", type.name());
  type.coding.marks_holes = true;
  type.tag = "masked";
  ++type.size;
  return type;
}

ArrayPtr masked_array(const ArrayPtr& values, const ArrayPtr& mask) {
  ArrayInfo info = values->info();
  if (mask->info().shape != info.shape || mask->info().type.size != 1) fail("a mask does not fit its array");
  const std::size_t size = info.type.size;
  info.type = with_mask(info.type);
  return derived(std::move(info), {values, mask}, [size](const Box& box, const auto& inputs, Buffer& buffer) {
    const std::uint64_t count = element_count(box.extent);
    std::byte* marked = buffer.reserve(count * (size + 1));
    copy_numbers(count, size, /*swap=*/false, inputs[0]->read(box), size, marked, size + 1);
    copy_numbers(count, 1, /*swap=*/false, inputs[1]->read(box), 1, marked + size, size + 1);
    return marked;
  });
}

PythonArray masked(const PythonArray& values, const PythonArray& mask) {
  return {[values, mask] { return masked_array(values.open(), mask.open()); }};
}

PythonArray sparse(
    const PythonArray& values,
    const nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>& positions,
    const Shape& shape) {
  const auto open = [values, positions, shape]() -> ArrayPtr {
    return located(values.open(),
                   [flat = std::span(positions.data(), positions.size()), shape](const Shape& index) {
                     Location location{coordinates_of(static_cast<std::uint64_t>(flat[index.at(0)]), shape)};
                     location.index.insert(location.index.end(), index.begin() + 1, index.end());
                     return location;
                   });
  };
  return {.open = open, .is_sparse = true};
}

/// `fetch(start, extent)` returns an array, or None once it has failed.
void copy_block(nb::handle fetch, const Box& box, const DataType& type, std::byte* dense) {
  const nb::gil_scoped_acquire with_gil;
  nb::object block;
  try {
    block = fetch(box.start, box.extent);
  } catch (const nb::python_error& error) {
    throw Error(error.what());
  }
  if (block.is_none()) fail("a block could not be read");
  const auto& fetched = nb::cast<const PythonArray&>(block);
  const nb::gil_scoped_release without_gil;
  const ArrayPtr array = fetched.open();
  if (array->info().shape != box.extent || array->info().type != type) fail("a block does not fit its array");
  std::memcpy(dense, array->reader(0)->read(whole(box.extent)), byte_count(box.extent, type.size));
}

PythonArray streamed(const nb::callable& fetch, const DataType& type, bool has_mask, const Shape& shape,
                     const Shape& block) {
  return {[fetch, info = ArrayInfo{has_mask ? with_mask(type) : type, shape}, block] {
            const auto read = [function = nb::handle(fetch), &info](const Box& box, const auto& /*inputs*/,
                                                                    Buffer& buffer) {
              std::byte* dense = buffer.reserve(byte_count(box.extent, info.type.size));
              copy_block(function, box, info.type, dense);
              return dense;
            };
            return in_chunks(derived(info, {}, read), block);
          },
          /*is_streamed=*/true};
}

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::class_<PythonArray>(module, "Array")
      .def_prop_ro("shape", [](const PythonArray& array) { return array.memory.value().info.shape; })
      .def_prop_ro("is_writable",
                   [](const PythonArray& array) { return array.memory && array.memory->is_writable; });
  module.def("from_buffer", from_buffer);
  module.def("from_dlpack", from_dlpack, nb::arg(), nb::arg().none());
  module.def("sparse", sparse);
  module.def("masked", masked);
  module.def("streamed", streamed);
}

}  // namespace assay::python
