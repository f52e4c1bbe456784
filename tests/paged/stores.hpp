#pragma once

#include <assay/error.hpp>
#include <assay/paged.hpp>
#include <atomic>
#include <cstring>

#include "device/device.hpp"
#include "paged/cache.hpp"
#include "paged/file_store.hpp"

namespace assay::paged {

/// What a test wants a `FaultyStore` to do, and what it has seen.
struct Faults {
  std::atomic<bool> reads_fail = false;
  std::atomic<bool> writes_fail = false;
  /// If not 0, every so many transfers one fails.
  std::atomic<unsigned> period = 0;
  std::atomic<unsigned> transfers = 0;
  /// Called as each read begins.
  std::function<void()> on_read = [] {};
};

/// Fails as badly as a store may: after it has delivered, or stored, rubbish.
class FaultyStore final : public Store {
 public:
  FaultyStore(std::unique_ptr<Store> inner, std::shared_ptr<Faults> faults)
      : inner_(std::move(inner)), faults_(std::move(faults)) {}

  void read(const PageRange& run, const ConsumeBytes& take) override {
    faults_->on_read();
    if (!is_time_to_fail(faults_->reads_fail)) return inner_->read(run, take);
    take(std::vector(run.size_bytes / 2, kRubbish));
    throw Error("the store cannot be read");
  }

  void write(const PageRange& run, const ProduceBytes& give) override {
    if (!is_time_to_fail(faults_->writes_fail)) return inner_->write(run, give);
    inner_->write(run, [](std::span<std::byte> piece) { std::fill(piece.begin(), piece.end(), kRubbish); });
    throw Error("the store is full");
  }

  [[nodiscard]] bool can_find(std::size_t sought_bytes) override { return inner_->can_find(sought_bytes); }
  [[nodiscard]] std::vector<std::size_t> find(const SearchPattern& sought) override {
    return inner_->find(sought);
  }
  [[nodiscard]] std::string location() const override { return inner_->location(); }

 private:
  static constexpr std::byte kRubbish{0xa5};

  bool is_time_to_fail(bool always) {
    const unsigned period = faults_->period;
    const unsigned number = ++faults_->transfers;
    return always || (period != 0 && number % period == 0);
  }

  std::unique_ptr<Store> inner_;
  std::shared_ptr<Faults> faults_;
};

/// A card whose memory is the host's, and starts as rubbish. It has no kernels.
class MockCard final : public device::Device {
 public:
  explicit MockCard(Description description) : Device(std::move(description)) {}
  ~MockCard() override { drop_channels(); }

  [[nodiscard]] std::shared_ptr<const void> allocate(std::size_t size_bytes) override {
    if (size_bytes > description().max_allocation_bytes) throw Error("the allocation is too large");
    allocated_bytes += size_bytes;
    return allocate_pinned(size_bytes);
  }
  [[nodiscard]] std::shared_ptr<std::byte> allocate_pinned(std::size_t size_bytes) override {
    const auto bytes = std::make_shared<std::vector<std::byte>>(size_bytes, std::byte{0x5a});
    return {bytes, bytes->data()};
  }
  [[nodiscard]] std::unique_ptr<device::Queue> open_queue() override { return std::make_unique<LateQueue>(); }
  [[nodiscard]] bool has_kernels() override { return false; }

  std::atomic<std::size_t> allocated_bytes = 0;

 private:
  /// Does nothing until it is waited for.
  class LateQueue final : public device::Queue {
   public:
    void download(device::Address from, std::span<std::byte> to) override {
      work_.emplace_back([=] { std::memcpy(to.data(), at(from), to.size()); });
    }
    void upload(std::span<const std::byte> from, device::Address to) override {
      work_.emplace_back([=] { std::memcpy(at(to), from.data(), from.size()); });
    }
    void upload_rows(std::span<const std::byte> from, device::Address to, std::size_t row_bytes,
                     std::size_t pitch_bytes) override {
      for (std::size_t row = 0; row < from.size() / row_bytes; ++row)
        upload(from.subspan(row * row_bytes, row_bytes), to + static_cast<std::int64_t>(row * pitch_bytes));
    }
    void copy(device::Address from, device::Address to, std::size_t size_bytes) override {
      download(from, {at(to), size_bytes});
    }
    void clear(device::Address place, std::size_t size_bytes) override {
      work_.emplace_back([=] { std::memset(at(place), 0, size_bytes); });
    }
    void launch(const std::string& kernel, unsigned /*blocks*/, const void* /*first*/, const void* /*second*/,
                const void* /*result*/, std::span<const std::byte> /*arguments*/) override {
      throw Error("there is no kernel " + kernel);
    }
    void wait() override {
      for (const auto& step : std::exchange(work_, {})) step();
    }

   private:
    static std::byte* at(device::Address address) {
      return static_cast<std::byte*>(const_cast<void*>(address.handle)) + address.offset;
    }

    std::vector<std::function<void()>> work_;
  };
};

inline std::shared_ptr<MockCard> mock_card(std::string runtime, std::string name,
                                           std::uint64_t memory_bytes = 1 << 30, bool is_gpu = true) {
  return std::make_shared<MockCard>(
      device::Device::Description{std::move(runtime), std::move(name), memory_bytes,
                                  std::min<std::uint64_t>(memory_bytes / 4, 4 << 20), 1, is_gpu});
}

template <class T>
Geometry geometry_of(std::size_t size, std::size_t page_size, std::size_t frames) {
  return make_geometry(size, sizeof(T), frames * page_size * sizeof(T), page_size * sizeof(T));
}

template <class T>
PagedArray<T> array_on(const Geometry& geometry, std::unique_ptr<Store> store) {
  return PagedArray<T>(
      detail::Pages(std::make_shared<Cache>(geometry, Shape{geometry.size}, std::move(store))));
}

template <class T>
std::vector<T> values_of(const PagedArray<T>& array) {
  std::vector<T> values(array.size());
  array.read_uncached(0, values.size(), values.data());
  return values;
}

}  // namespace assay::paged
