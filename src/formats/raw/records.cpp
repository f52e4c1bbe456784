#include "formats/raw/records.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay::raw {
namespace {

constexpr std::size_t kWindowBytes = 4 << 10;
/// More empty records in a row than this are taken for raw zeros.
constexpr int kMaxEmptyRun = 16;

class Scan {
 public:
  Scan(std::shared_ptr<const File> file, std::size_t marker_bytes, bool big_endian)
      : file_(std::move(file)), marker_bytes_(marker_bytes), records_{.big_endian = big_endian} {}

  Records run(std::uint64_t enough) {
    int empty_run = 0;
    while (position_ < file_->size() && records_.count < enough && records_.joined.size() <= kMaxRecords) {
      const std::uint64_t start = position_;
      if (!read_record()) {
        records_.fault = fmt::format("record {} at byte {} is cut short, or ends with another length",
                                     with_commas(records_.count + 1), with_commas(start));
        return records_;
      }
      ++records_.count;
      empty_run = position_ - start == 2 * marker_bytes_ ? empty_run + 1 : 0;
      if (empty_run > kMaxEmptyRun) break;
    }
    if (records_.joined.empty() || empty_run > kMaxEmptyRun) records_.fault = "its record markers are all 0";
    return records_;
  }

  /// How much of the file made sense.
  [[nodiscard]] std::uint64_t reached() const { return position_; }

 private:
  std::int64_t marker_at(std::uint64_t offset) {
    if (offset < window_start_ || offset + marker_bytes_ > window_start_ + window_.size()) {
      window_start_ = offset;
      window_.resize(std::min<std::uint64_t>(kWindowBytes, file_->size() - offset));
      file_->read(offset, window_);
    }
    std::array<std::byte, 8> bytes{};
    copy_numbers(1, marker_bytes_, records_.big_endian, &window_[offset - window_start_], 0, bytes.data(), 0);
    return marker_bytes_ == 4 ? load<std::int32_t>(bytes.data()) : load<std::int64_t>(bytes.data());
  }

  /// A long record comes in parts. The marker before a part is negative if more follow, and the one after it
  /// if others came before.
  bool read_record() {
    std::vector<Segment> parts;
    for (bool more = true; more;) {
      const std::uint64_t left = file_->size() - position_;
      if (left < 2 * marker_bytes_ || parts.size() == kMaxRecords) return false;
      const std::int64_t head = marker_at(position_);
      more = head < 0;
      if (more && marker_bytes_ != 4) return false;
      const std::int64_t length = more ? -head : head;
      const auto size_bytes = static_cast<std::uint64_t>(length);
      if (size_bytes > left - 2 * marker_bytes_ ||
          marker_at(position_ + marker_bytes_ + size_bytes) != (parts.empty() ? length : -length))
        return false;
      parts.push_back({file_, position_ + marker_bytes_, size_bytes});
      if (size_bytes > 0) join(parts.back());
      position_ += size_bytes + 2 * marker_bytes_;
    }
    if (records_.each.size() < kMaxRecords) records_.each.push_back(std::move(parts));
    return true;
  }

  void join(const Segment& part) {
    const std::uint64_t period = part.size_bytes + 2 * marker_bytes_;
    Segment* last = records_.joined.empty() ? nullptr : &records_.joined.back();
    if (last != nullptr && last->period_bytes == period &&
        last->offset + last->size_bytes / last->piece_bytes * period == part.offset) {
      last->size_bytes += part.size_bytes;
    } else {
      records_.joined.push_back({file_, part.offset, part.size_bytes, part.size_bytes, period});
    }
  }

  std::shared_ptr<const File> file_;
  std::size_t marker_bytes_;
  Records records_;
  std::uint64_t position_ = 0;
  std::uint64_t window_start_ = 0;
  std::vector<std::byte> window_;
};

}  // namespace

Records find_records(const std::shared_ptr<const File>& file, std::uint64_t enough) {
  Records best{.fault = "it is empty"};
  std::uint64_t furthest = 0;
  for (const std::size_t marker_bytes : {4U, 8U}) {
    for (const bool big_endian : {false, true}) {
      if (file->size() == 0) return best;
      Scan scan(file, marker_bytes, big_endian);
      Records records = scan.run(enough);
      if (records.fault.empty()) return records;
      if (scan.reached() < furthest) continue;
      furthest = scan.reached() + 1;
      best.fault = std::move(records.fault);
    }
  }
  return best;
}

}  // namespace assay::raw
