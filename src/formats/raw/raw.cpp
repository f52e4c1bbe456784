#include "formats/raw/raw.hpp"

#include <charconv>

#include "core/fail.hpp"
#include "core/raw_format.hpp"
#include "core/text.hpp"
#include "formats/raw/records.hpp"

namespace assay::raw {
namespace {

using FilePtr = std::shared_ptr<const File>;

std::unique_ptr<Source> open_as(const FilePtr& file, const RawFormat& format);

/// A file, a record, or records end to end.
class RawSource : public Source {
 public:
  /// `what` is empty for a file.
  RawSource(FilePtr file, std::vector<Segment> segments, std::string what, bool big_endian,
            RawFormat format = {})
      : file_(std::move(file)),
        segments_(std::move(segments)),
        what_(std::move(what)),
        big_endian_(big_endian),
        format_(std::move(format)) {
    for (const Segment& segment : segments_) size_bytes_ += segment.size_bytes;
  }

  [[nodiscard]] Kind kind() const override { return what_.empty() && !typed() ? Kind::Bytes : Kind::Array; }
  [[nodiscard]] const std::string& file() const override { return file_->path(); }
  std::string storage() override { return (what_.empty() ? "" : what_ + ", ") + size_text(size_bytes_); }

  ArrayInfo info() override {
    // Equal bytes in opposite byte orders are different values.
    if (!typed()) return {opaque_type(1, big_endian_ ? "big-endian" : ""), {size_bytes_}};
    return with_file_in_errors(what_.empty() ? file() : fmt::format("{} ({})", file(), what_),
                               [&] { return raw_array_info(format_, size_bytes_, big_endian_); });
  }

  std::unique_ptr<Array> array() override {
    return std::make_unique<FlatArray>(info(), segments_, typed() ? format_.offset.value_or(0) : 0);
  }

  std::unique_ptr<Source> read_as(const RawFormat& format) override {
    if (what_.empty()) return open_as(file_, format);
    return std::make_unique<RawSource>(file_, segments_, what_, big_endian_, format);
  }

 private:
  [[nodiscard]] bool typed() const { return !format_.type.empty(); }

  FilePtr file_;
  std::vector<Segment> segments_;
  std::string what_;
  bool big_endian_;
  RawFormat format_;
  std::uint64_t size_bytes_ = 0;
};

/// Its children are named by their number, from 1.
class RecordFile : public Source {
 public:
  RecordFile(FilePtr file, Records records) : file_(std::move(file)), records_(std::move(records)) {}

  [[nodiscard]] Kind kind() const override { return Kind::Group; }
  [[nodiscard]] const std::string& file() const override { return file_->path(); }
  std::string identity() override { return file_->identity(); }

  std::vector<std::string> child_names() override {
    std::vector<std::string> names;
    while (names.size() < records_.each.size()) names.push_back(std::to_string(names.size() + 1));
    return names;
  }

  std::unique_ptr<Source> child(const std::string& name) override {
    std::size_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (number == 0 || number > records_.each.size() || name != std::to_string(number)) return nullptr;
    return std::make_unique<RawSource>(file_, records_.each[number - 1], "Fortran record " + name,
                                       records_.big_endian);
  }

  std::unique_ptr<Source> read_as(const RawFormat& format) override {
    return format.records.value_or(RawFormat::Records::Each) == RawFormat::Records::Each
               ? nullptr
               : open_as(file_, format);
  }

 private:
  FilePtr file_;
  Records records_;
};

std::unique_ptr<Source> open_as(const FilePtr& file, const RawFormat& format) {
  const auto plain = [&] {
    return std::make_unique<RawSource>(file, std::vector<Segment>{{file, 0, file->size()}}, "", false,
                                       format);
  };
  if (format.records == RawFormat::Records::None) return plain();
  const bool joined = format.records == RawFormat::Records::Joined;
  Records records = find_records(file, joined ? UINT64_MAX : kMaxRecords + 1);
  if (!records.fault.empty()) {
    if (format.records) fail_in(file->path(), "is not a file of Fortran records: {}", records.fault);
    if (const std::string fault = format.type.empty() ? "" : broken_record(file); !fault.empty())
      fail_in(file->path(), "starts with Fortran records, but {}; if it has none, add --records none", fault);
    return plain();
  }
  if (joined && records.joined.size() > kMaxRecords)
    fail_in(file->path(), "its records change length more often than the limit of {}",
            with_commas(kMaxRecords));
  if (joined) {
    return std::make_unique<RawSource>(file, std::move(records.joined),
                                       counted(records.count, "Fortran record"), records.big_endian, format);
  }
  if (records.count <= kMaxRecords) return std::make_unique<RecordFile>(file, std::move(records));
  if (has_settings(format)) {
    fail_in(file->path(),
            "has more Fortran records than the limit of {}; --records joined reads them as one array",
            with_commas(kMaxRecords));
  }
  return plain();
}

}  // namespace

std::unique_ptr<Source> open(const std::shared_ptr<const File>& file) { return open_as(file, {}); }

bool looks_like_text(const File& file) {
  constexpr std::uint64_t kSampleBytes = 4096;
  // Both ends, since binary values may follow a header of text.
  std::string sample = file.read_text(0, kSampleBytes);
  if (file.size() > kSampleBytes) sample += file.read_text(file.size() - kSampleBytes, kSampleBytes);
  std::size_t beyond_ascii = 0;
  for (const char letter : sample) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_layout = (byte >= '\t' && byte <= '\r') || byte == 0x1b;
    if (byte < ' ' && !is_layout) return false;
    beyond_ascii += byte >= 0x80 ? 1 : 0;
  }
  if (beyond_ascii > sample.size() / 8 && valid_utf8(sample) != sample) return false;
  // A few floats, or one that repeats, can be all letters: 0.9f is "fff?".
  return sample.ends_with('\n') ||
         (sample.size() > 4 && sample.find_first_of("\n =,.") != std::string::npos &&
          sample.substr(4) != sample.substr(0, sample.size() - 4));
}

std::string broken_record(const std::shared_ptr<const File>& file) {
  return find_records(file, 1).fault.empty() ? find_records(file, kMaxRecords + 1).fault : "";
}

}  // namespace assay::raw
