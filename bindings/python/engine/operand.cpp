#include "operand.hpp"

#include <nanobind/ndarray.h>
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

Operand from_buffer(nb::handle exporter, const DataType& type) {
  const auto exported = std::make_shared<Exported>(exporter);
  if (static_cast<std::size_t>(exported->view.itemsize) != type.size)
    fail("elements of {} bytes cannot be {}", exported->view.itemsize, type.name());
  return {[exported, type] {
    const Py_buffer& view = exported->view;
    // Pinned memory may be waiting for a copy from a device.
    return device::resident_array({type, Shape(view.shape, view.shape + view.ndim)}, view.buf, 0,
                                  Strides(view.strides, view.strides + view.ndim), {});
  }};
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

Operand from_dlpack(const nb::ndarray<nb::ro>& tensor) {
  return {[tensor, type = type_of(tensor.dtype()), on_host = is_on_host(tensor.device_type())] {
    const ArrayInfo info{type, Shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim())};
    if (tensor.data() == nullptr && info.count() > 0) fail("the array has a shape, but no memory");
    Strides strides(tensor.ndim());
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
      strides[axis] = info.shape[axis] > 1 ? tensor.stride(axis) * static_cast<std::int64_t>(type.size) : 0;
    ArrayPtr array = device::resident_array(info, tensor.data(), 0, std::move(strides), {});
    if (!on_host && info.count() > 0 && dynamic_cast<const MemoryArray*>(array.get()) != nullptr)
      fail("the array is on a device, but no CUDA or HIP runtime in this process knows its memory");
    return array;
  }};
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

Operand masked(const Operand& values, const Operand& mask) {
  return {[values, mask] { return masked_array(values.open(), mask.open()); }};
}

/// `fetch(start, extent)` returns an operand, or None once it has failed.
void copy_block(nb::handle fetch, const Box& box, const DataType& type, std::byte* dense) {
  const nb::gil_scoped_acquire with_gil;
  nb::object block;
  try {
    block = fetch(box.start, box.extent);
  } catch (const nb::python_error& error) {
    throw Error(error.what());
  }
  if (block.is_none()) fail("a block could not be read");
  const auto& operand = nb::cast<const Operand&>(block);
  const nb::gil_scoped_release without_gil;
  const ArrayPtr array = operand.open();
  if (array->info().shape != box.extent || array->info().type != type) fail("a block does not fit its array");
  std::memcpy(dense, array->reader(0)->read(whole(box.extent)), byte_count(box.extent, type.size));
}

Operand streamed(const nb::callable& fetch, const DataType& type, bool has_mask, const Shape& shape,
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

void bind_operands(nb::module_& module) {
  const nb::class_<Operand> registered(module, "Operand");
  module.def("from_buffer", from_buffer);
  module.def("from_dlpack", from_dlpack, nb::arg().noconvert());
  module.def("masked", masked);
  module.def("streamed", streamed);
}

}  // namespace assay::python
