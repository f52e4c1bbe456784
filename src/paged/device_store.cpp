#include "paged/device_store.hpp"

#include <algorithm>
#include <deque>

#include "core/fail.hpp"
#include "paged/pool.hpp"

namespace assay::paged {
namespace {

using device::Address;
using device::Channel;

/// One device's pages, in as few allocations as it allows.
struct Share {
  device::DevicePtr device;
  std::size_t pages = 0;
  std::size_t pages_per_block = 0;
  std::vector<std::shared_ptr<const void>> blocks;
  TransferLimiter gate;
};

class DeviceStore final : public Store {
 public:
  DeviceStore(const Geometry& geometry, const std::vector<device::DevicePtr>& devices,
              PageDistribution distribution)
      : geometry_(geometry), distribution_(std::move(distribution)) {
    for (std::size_t number = 0; number < devices.size(); ++number) {
      Share& share = shares_.emplace_back();
      share.device = devices[number];
      share.pages = distribution_.share(number, geometry.pages());
      if (share.pages > 0) allocate(share);
    }
  }

  void read(const PageRange& run, const ConsumeBytes& take) override {
    in_pieces(run, [&](device::Queue& queue, Address address, std::span<std::byte> pinned) {
      queue.download(address, pinned);
      queue.wait();
      take(pinned);
    });
  }

  void write(const PageRange& run, const ProduceBytes& give) override {
    in_pieces(run, [&](device::Queue& queue, Address address, std::span<std::byte> pinned) {
      give(pinned);
      queue.upload(pinned, address);
      queue.wait();
    });
  }

  [[nodiscard]] bool can_find(std::size_t sought_bytes) override {
    return sought_bytes <= device::kMaxSoughtBytes &&
           std::all_of(shares_.begin(), shares_.end(),
                       [](const Share& share) { return share.pages == 0 || share.device->has_kernels(); });
  }

  [[nodiscard]] std::vector<std::size_t> find(const SearchPattern& sought) override {
    std::vector<std::size_t> found;
    for (std::size_t number = 0; number < shares_.size(); ++number) {
      const std::vector<std::size_t> own = find_on(number, sought);
      const auto middle = found.insert(found.end(), own.begin(), own.end());
      std::inplace_merge(found.begin(), middle, found.end());
      found.resize(std::min(found.size(), sought.most));
    }
    return found;
  }

  [[nodiscard]] std::string location() const override {
    std::string text;
    for (const Share& share : shares_) {
      if (share.pages == 0) continue;
      const device::Device::Description& about = share.device->description();
      text += fmt::format("{}{} pages on {} ({})", text.empty() ? "" : ", ", share.pages, about.name,
                          about.runtime);
    }
    return text.empty() ? "no pages" : text;
  }

 private:
  /// Clearing also makes a runtime that allocates lazily own up to a lack of room.
  void allocate(Share& share) const {
    const device::Device::Description& about = share.device->description();
    const std::size_t page_bytes = geometry_.page_bytes();
    share.pages_per_block = about.max_allocation_bytes / page_bytes;
    if (share.pages * page_bytes > about.memory_bytes || share.pages_per_block == 0)
      fail("{} has no room for {} pages of {} bytes: its memory is {} bytes", about.name, share.pages,
           page_bytes, about.memory_bytes);
    const std::shared_ptr<Channel> channel = share.device->borrow_channel();
    for (std::size_t done = 0; done < share.pages; done += share.pages_per_block) {
      const std::size_t size_bytes = std::min(share.pages_per_block, share.pages - done) * page_bytes;
      share.blocks.push_back(share.device->allocate(size_bytes));
      channel->queue->clear({share.blocks.back().get()}, size_bytes);
      channel->queue->wait();
    }
  }

  template <class Visit>
  void in_pieces(const PageRange& run, Visit visit) {
    const auto [number, slot] = distribution_.slot_of(run.page);
    Share& share = shares_[number];
    const void* block = share.blocks[slot / share.pages_per_block].get();
    const std::size_t first = slot % share.pages_per_block * geometry_.page_bytes() + run.offset_bytes;
    const std::scoped_lock inside(share.gate);
    const std::shared_ptr<Channel> channel = share.device->borrow_channel();
    for (std::size_t done = 0; done < run.size_bytes; done += Channel::kBytes)
      visit(*channel->queue, Address{block, static_cast<std::int64_t>(first + done)},
            std::span(channel->pinned.get(), std::min(Channel::kBytes, run.size_bytes - done)));
  }

  std::vector<std::size_t> find_on(std::size_t number, const SearchPattern& sought) {
    const Share& share = shares_[number];
    std::vector<std::size_t> found;
    for (std::size_t block = 0; block < share.blocks.size() && found.size() < sought.most; ++block) {
      const std::size_t first_slot = block * share.pages_per_block;
      const std::size_t count = std::min(share.pages_per_block, share.pages - first_slot)
                                << geometry_.page_shift;
      device::find_equal(
          *share.device, {share.blocks[block].get(), static_cast<std::int64_t>(sought.offset_bytes)}, count,
          geometry_.element_bytes, sought.bytes, [&](std::uint64_t at) {
            const std::size_t page =
                distribution_.page_at({number, first_slot + (at >> geometry_.page_shift)});
            const std::size_t index = (page << geometry_.page_shift) + at % geometry_.page_size();
            if (index >= geometry_.size) return false;  // The rest of the last page.
            found.push_back(index);
            return found.size() < sought.most;
          });
    }
    return found;
  }

  Geometry geometry_;
  PageDistribution distribution_;
  std::deque<Share> shares_;
};

}  // namespace

std::unique_ptr<Store> device_store(const Geometry& geometry, const std::vector<device::DevicePtr>& devices,
                                    PageDistribution distribution) {
  return std::make_unique<DeviceStore>(geometry, devices, std::move(distribution));
}

}  // namespace assay::paged
