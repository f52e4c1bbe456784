#include "device/resident_array.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/buffer.hpp"
#include "core/memory_array.hpp"
#include "device/fingerprint.hpp"
#include "device/offload.hpp"
#include "device/runtime.hpp"
#include "device/summarize.hpp"

namespace assay::device {
namespace {

/// Bytes from the element [0, ..., 0], or from the start of something else.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
  [[nodiscard]] bool holds(Span other) const { return begin <= other.begin && other.end <= end; }
};

/// From the lowest byte of a box to its highest.
Span span_of(const Box& box, const Strides& strides, std::size_t element_bytes) {
  const std::int64_t first = offset_of(box.start, Shape(strides.size(), 0), strides);
  Span span{first, first + static_cast<std::int64_t>(element_bytes)};
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const std::int64_t reach = strides[axis] * static_cast<std::int64_t>(box.extent[axis] - 1);
    (reach < 0 ? span.begin : span.end) += reach;
  }
  return span;
}

/// No memory is this large, and below it no offset overflows.
constexpr std::int64_t kFarthestBytes = std::int64_t{1} << 56;

void check_reach(const Shape& shape, const Strides& strides, std::uint64_t unit_bytes) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const double steps = static_cast<double>(shape[axis]) - 1;
    if (std::abs(static_cast<double>(strides[axis])) * static_cast<double>(unit_bytes) * steps >=
        kFarthestBytes)
      throw Error("its stride of " + std::to_string(strides[axis]) + " reaches beyond any memory");
  }
}

class DeviceArray : public Array {
 public:
  DeviceArray(ArrayInfo info, Residence residence, Strides strides)
      : Array(std::move(info)), residence(std::move(residence)), strides(std::move(strides)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override;

  [[nodiscard]] DeviceNumbers numbers() const {
    const DataType& type = info().type;
    return {type.number, type.kind == DataType::Kind::Complex, residence.address, strides};
  }

  const Residence residence;
  const Strides strides;
};

/// Serves boxes from one of two pinned windows, while the next stretch is on its way into the other.
class WindowReader : public Reader {
 public:
  explicit WindowReader(const DeviceArray& array) : array_(array), size_(array.info().type.size) {
    expect(whole(array.info().shape));
  }

  void expect(const Box& region) override { expected_ = span_of(region, array_.strides, size_); }

  const std::byte* read(const Box& box) override {
    const Strides strides = row_major_strides(box.extent, size_);
    const Span span = span_of(box, array_.strides, size_);
    if (span.size() <= kWindowBytes && is_dense(box.extent, array_.strides, size_))
      return fetch(span, /*dense=*/true);
    std::byte* dense = dense_.reserve(byte_count(box.extent, size_));
    gather(box, dense, strides, /*follows_on=*/true);
    return dense;
  }

 private:
  static constexpr auto kWindowBytes = static_cast<std::int64_t>(Channel::kBytes);
  /// Copying this much more costs less than starting another transfer.
  static constexpr std::int64_t kSpareBytes = 32 << 10;

  struct Window {
    std::shared_ptr<Channel> channel;
    Span span;
    bool arrived = false;
  };

  /// Cuts a box across its widest axis until each part is worth fetching, gaps and all.
  void gather(const Box& box, std::byte* target, const Strides& strides, bool follows_on) {
    const Span span = span_of(box, array_.strides, size_);
    const auto wanted = static_cast<std::int64_t>(byte_count(box.extent, size_));
    if (span.size() <= kWindowBytes && span.size() <= 8 * wanted + kSpareBytes) {
      const std::int64_t first = offset_of(box.start, Shape(strides.size(), 0), array_.strides) - span.begin;
      const std::byte* stored = follows_on ? fetch(span, /*dense=*/false) : fetch_alone(span);
      return copy_box(box.extent, size_, stored + first, array_.strides, target, strides);
    }
    std::size_t widest = 0;
    const auto step = [&](std::size_t axis) {
      return box.extent[axis] > 1 ? std::abs(array_.strides[axis]) : 0;
    };
    for (std::size_t axis = 1; axis < strides.size(); ++axis)
      widest = step(axis) > step(widest) ? axis : widest;
    const auto [low, high] = cut(box, widest, box.start[widest] + box.extent[widest] / 2);
    const bool compact = follows_on && span.size() <= 8 * wanted;
    gather(low, target, strides, compact);
    gather(high, target + offset_of(high.start, box.start, strides), strides, compact);
  }

  void start(Window& window, Span span) {
    if (!window.channel) window.channel = array_.residence.device->borrow_channel();
    window.span = {};
    window.arrived = false;
    window.channel->queue->download(array_.residence.address + span.begin,
                                    {window.channel->pinned.get(), static_cast<std::size_t>(span.size())});
    window.span = span;
  }

  const std::byte* arrived(Span span) {
    if (!current_.arrived) {
      const Span sent = std::exchange(current_.span, {});  // If waiting fails, the window holds nothing.
      current_.channel->queue->wait();
      current_.span = sent;
      current_.arrived = true;
    }
    return current_.channel->pinned.get() + (span.begin - current_.span.begin);
  }

  const std::byte* fetch_alone(Span span) {
    if (!current_.span.holds(span)) start(current_, span);
    return arrived(span);
  }

  /// Dense boxes of one size tile the windows. For others the windows overlap, so that each box is whole in
  /// one.
  const std::byte* fetch(Span span, bool dense) {
    if (current_.span.holds(span)) return arrived(span);
    const bool in_order =
        expected_.holds(span) && (span.begin == expected_.begin || span.begin >= last_begin_);
    last_begin_ = span.begin;
    const std::int64_t length = dense ? kWindowBytes / span.size() * span.size() : kWindowBytes;
    const auto from = [&](std::int64_t begin) {
      return Span{begin, std::min(begin + length, expected_.end)};
    };
    if (next_.span.holds(span)) {
      std::swap(current_, next_);
    } else {
      start(current_, in_order ? from(span.begin) : span);
    }
    if (in_order && current_.span.end < expected_.end && (dense || 2 * span.size() <= length))
      start(next_, from(current_.span.end - (dense ? 0 : span.size())));
    return arrived(span);
  }

  const DeviceArray& array_;
  std::size_t size_;
  Span expected_;
  std::int64_t last_begin_ = INT64_MIN;
  Window current_;
  Window next_;
  Buffer dense_;
};

std::unique_ptr<Reader> DeviceArray::reader(std::size_t /*heap_bytes*/) const {
  return std::make_unique<WindowReader>(*this);
}

std::optional<Residence> locate_and_wait(const void* data, Span span, const DeviceAccess& access) {
  if (access.opencl_queue != nullptr) {
    const auto offset =
        static_cast<std::int64_t>(std::min<std::uint64_t>(access.opencl_offset_bytes, kFarthestBytes));
    return Residence{
        opencl::locate_and_wait({data, offset + span.begin}, offset + span.end, access.opencl_queue).device,
        {data, offset}};
  }
  // The lowest byte is asked about, since the caller's own pointer may lie outside its allocation.
  const void* lowest = pointer_at({data, span.begin});
  const auto size_bytes = static_cast<std::size_t>(span.size());
  const std::optional<offload::DeviceCopy> copy =
      access.mapped == Mapped::Device ? offload::find_copy(lowest, size_bytes) : std::nullopt;
  if (copy && !copy->obstacle.empty()) throw Error("its device's copy cannot be read: " + copy->obstacle);
  if (copy) lowest = copy->residence.address.handle;
  std::optional<Residence> residence = cuda::locate_and_wait(lowest, size_bytes, access.stream);
  if (!residence) residence = hip::locate_and_wait(lowest, access.stream);
  // CUDA and HIP copy faster than OpenMP and OpenACC do, and can run Assay's kernels.
  DevicePtr device = residence && residence->device ? residence->device
                     : copy                         ? copy->residence.device
                                                    : nullptr;
  if (!device) return std::nullopt;
  return Residence{std::move(device), {pointer_at({lowest, -span.begin})}};
}

/// Queues the copies of a dense box to a device, whose strides are not negative and do not rise.
void queue_upload(Queue& queue, const std::byte* dense, const Shape& extent, std::size_t element_bytes,
                  Address to, const Strides& strides) {
  StridedPair pair(extent, row_major_strides(extent, element_bytes), strides, element_bytes);
  std::vector<StridedPair::Axis>& axes = pair.axes();
  std::size_t row_bytes = element_bytes;
  if (std::cmp_equal(axes.back().to, element_bytes)) {
    row_bytes *= axes.back().length;
    if (axes.size() == 1) return queue.upload({dense, row_bytes}, to);
    axes.pop_back();
  }
  const StridedPair::Axis rows = axes.back();
  const bool is_pitched = std::cmp_greater_equal(rows.to, row_bytes) && rows.to <= Queue::kMaxPitchBytes;
  pair.for_each_row([&](std::int64_t source, std::int64_t target) {
    if (is_pitched) {
      return queue.upload_rows({dense + source, rows.length * row_bytes}, to + target, row_bytes,
                               static_cast<std::size_t>(rows.to));
    }
    for (std::uint64_t row = 0; row < rows.length; ++row, source += rows.from, target += rows.to)
      queue.upload({dense + source, row_bytes}, to + target);
  });
}

/// Packs slices into pinned memory in the order that they have on the device, whatever the order and the
/// direction of the axes. A plane of rows then takes one transfer.
void write_to_device(Device& device, Address to, const Shape& extent, const Strides& strides,
                     std::size_t element_bytes, const std::byte* dense) {
  std::vector<std::size_t> slowest_first(extent.size());
  std::iota(slowest_first.begin(), slowest_first.end(), 0);
  std::stable_sort(slowest_first.begin(), slowest_first.end(),
                   [&](std::size_t a, std::size_t b) { return std::abs(strides[a]) > std::abs(strides[b]); });
  const Strides dense_strides = row_major_strides(extent, element_bytes);
  Shape lengths;
  Strides source_strides;
  Strides target_strides;
  for (const std::size_t axis : slowest_first) {
    const bool is_reversed = strides[axis] < 0;
    if (is_reversed) {
      const auto last = static_cast<std::int64_t>(extent[axis] - 1);
      dense += last * dense_strides[axis];
      to = to + last * strides[axis];
    }
    lengths.push_back(extent[axis]);
    source_strides.push_back(is_reversed ? -dense_strides[axis] : dense_strides[axis]);
    target_strides.push_back(std::abs(strides[axis]));
  }

  const std::shared_ptr<Channel> channel = device.borrow_channel();
  const Shape origin(lengths.size(), 0);
  const Grid slices = slices_of(whole(lengths), element_bytes, Channel::kBytes);
  for (std::uint64_t i = 0; i < slices.size(); ++i) {
    const Box slice = slices[i];
    copy_box(slice.extent, element_bytes, dense + offset_of(slice.start, origin, source_strides),
             source_strides, channel->pinned.get(), row_major_strides(slice.extent, element_bytes));
    queue_upload(*channel->queue, channel->pinned.get(), slice.extent, element_bytes,
                 to + offset_of(slice.start, origin, target_strides), target_strides);
    channel->queue->wait();
  }
}

void check_element_fits(std::size_t element_bytes) {
  if (element_bytes > Channel::kBytes) throw Error("an element on a device can have at most 512 KiB");
}

}  // namespace

void write_resident(void* data, std::int64_t offset_bytes, const Shape& extent, const Strides& strides_bytes,
                    std::size_t element_bytes, const DeviceAccess& access, const std::byte* dense) {
  if (element_count(extent) == 0) return;
  check_reach(extent, strides_bytes, 1);
  const Span span = span_of(whole(extent), strides_bytes, element_bytes);
  const std::optional<Residence> residence =
      locate_and_wait(data, {span.begin + offset_bytes, span.end + offset_bytes}, access);
  if (!residence) {
    return copy_box(extent, element_bytes, dense, row_major_strides(extent, element_bytes),
                    static_cast<std::byte*>(data) + offset_bytes, strides_bytes);
  }
  check_element_fits(element_bytes);
  write_to_device(*residence->device, residence->address + offset_bytes, extent, strides_bytes, element_bytes,
                  dense);
}

ArrayPtr resident_array(ArrayInfo info, const void* data, std::int64_t offset_bytes, Strides strides,
                        const DeviceAccess& access) {
  const Shape origin(info.shape.size(), 0);
  if (info.count() == 0)
    return std::make_shared<MemoryArray>(std::move(info), nullptr, origin, std::move(strides));
  check_reach(info.shape, strides, 1);
  const Span span = span_of(whole(info.shape), strides, info.type.size);
  std::optional<Residence> residence =
      locate_and_wait(data, {span.begin + offset_bytes, span.end + offset_bytes}, access);
  if (!residence) {
    return std::make_shared<MemoryArray>(std::move(info), static_cast<const std::byte*>(data) + offset_bytes,
                                         origin, std::move(strides));
  }
  check_element_fits(info.type.size);
  residence->address = residence->address + offset_bytes;
  const bool first_axis_is_fastest = strides.size() > 1 && info.shape.front() > 1 && info.shape.back() > 1 &&
                                     std::abs(strides.front()) < std::abs(strides.back());
  info.order = first_axis_is_fastest ? StorageOrder::ColumnMajor : StorageOrder::RowMajor;
  return std::make_shared<DeviceArray>(std::move(info), std::move(*residence), std::move(strides));
}

std::string doubt_about_host_copy(const ArrayInfo& info, const void* data, std::int64_t offset_bytes,
                                  const Strides& strides, const DeviceAccess& access) {
  if (info.count() == 0 || access.opencl_queue != nullptr) return "";
  check_reach(info.shape, strides, 1);
  const Span span = span_of(whole(info.shape), strides, info.type.size);
  const std::optional<offload::DeviceCopy> copy = offload::find_copy(
      pointer_at({data, offset_bytes + span.begin}), static_cast<std::size_t>(span.size()));
  if (!copy) return "";
  if (!copy->obstacle.empty()) return "its device's copy cannot be read: " + copy->obstacle;
  const ArrayPtr on_host = resident_array(info, data, offset_bytes, strides, access.on(Mapped::Host));
  const ArrayPtr on_device = resident_array(info, data, offset_bytes, strides, access.on(Mapped::Device));
  const std::array readers{on_host->reader(0), on_device->reader(0)};
  const Grid slices = slices_of(whole(info.shape), info.type.size, Channel::kBytes);
  for (std::uint64_t i = 0; i < slices.size(); ++i) {
    const Box slice = slices[i];
    if (std::memcmp(readers[0]->read(slice), readers[1]->read(slice),
                    byte_count(slice.extent, info.type.size)) != 0)
      return "its host's and device's copies differ";
  }
  return "";
}

ArrayPtr resident_array(const View& view, Stream stream) {
  ArrayInfo info{data_type_of(view.type()), view.shape()};
  Strides strides = view.strides();
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (info.shape[axis] == 1 || info.count() == 0) strides[axis] = 0;
  }
  check_reach(info.shape, strides, info.type.size);
  for (std::int64_t& stride : strides) stride *= static_cast<std::int64_t>(info.type.size);
  return resident_array(std::move(info), view.data(), 0, std::move(strides), view.access().on(stream));
}

std::optional<Summary> summarize_in_place(const Array& reference, const Array& candidate,
                                          const Tolerance& tolerance) {
  const auto* first = dynamic_cast<const DeviceArray*>(&reference);
  const auto* second = dynamic_cast<const DeviceArray*>(&candidate);
  if (first == nullptr || second == nullptr || first->residence.device != second->residence.device)
    return std::nullopt;
  return summarize(*first->residence.device, {first->numbers(), second->numbers()}, reference.info().shape,
                   tolerance);
}

std::optional<fingerprint::Sums> fingerprint_in_place(const Array& array, const Shape& start, const Box& box,
                                                      const Shape& shape) {
  const auto* resident = dynamic_cast<const DeviceArray*>(&array);
  const DataType::Kind kind = array.info().type.kind;
  if (resident == nullptr || (kind != DataType::Kind::Number && kind != DataType::Kind::Complex))
    return std::nullopt;
  DeviceNumbers block = resident->numbers();
  block.first = block.first + offset_of(start, Shape(start.size(), 0), block.strides);
  return fingerprint_sums(*resident->residence.device, block, box, shape);
}

}  // namespace assay::device
