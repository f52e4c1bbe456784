#include "formats/vtk/encodings.hpp"

#include <algorithm>
#include <charconv>

#include "core/base64.hpp"
#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/scratch.hpp"
#include "core/text.hpp"

namespace assay::vtk {
namespace {

constexpr std::size_t kBufferBytes = 64 << 10;
constexpr std::size_t kMaxWordBytes = 4096;
constexpr std::size_t kMaxLineBytes = 1 << 20;
/// No codec that VTK has packs data more tightly.
constexpr std::uint64_t kMaxRatio = 8192;

bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

template <class Number>
void append_number(std::string_view word, const DataType& type, std::string& bytes) {
  Number value{};
  const std::string_view digits = word.substr(word[0] == '+' ? 1 : 0);
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  bool fits = error == std::errc();
  if constexpr (std::is_integral_v<Number>) {
    const int spare_bits = static_cast<int>(8 * (sizeof value - type.size));
    fits =
        fits && static_cast<Number>(static_cast<std::uint64_t>(value) << spare_bits) >> spare_bits == value;
  } else if (error == std::errc::result_out_of_range) {
    // Writers print doubles into arrays of floats, where they round to 0.
    long double wide = 0;
    fits = std::from_chars(digits.data(), end, wide).ec == std::errc() && wide > -1 && wide < 1;
  }
  if (!fits || end != digits.data() + digits.size())
    fail("\"{}\" is no number of the type {}", printable(word, 40), type.name());
  bytes.append(reinterpret_cast<const char*>(&value), type.size);
}

/// The bytes of a cursor, or those that its base64 stands for.
class BinaryReader {
 public:
  BinaryReader(Cursor& cursor, const BinaryForm& form) : cursor_(cursor), form_(form) {}

  void read(std::span<std::byte> bytes) {
    if (!form_.is_base64) return cursor_.read(bytes);
    while (decoded_.size() - taken_ < bytes.size()) {
      decoded_.erase(0, std::exchange(taken_, 0));
      // Another array may follow, so it takes no more letters than it needs.
      const std::string_view letters =
          cursor_.available().substr(0, (bytes.size() - decoded_.size() + 2) / 3 * 4);
      if (letters.empty()) fail("is truncated: its base64 data ends too soon");
      decoder_.add(letters, decoded_);
      cursor_.skip(letters.size());
    }
    std::memcpy(bytes.data(), decoded_.data() + std::exchange(taken_, taken_ + bytes.size()), bytes.size());
  }

  std::uint64_t count() {
    std::array<std::byte, sizeof(std::uint64_t)> bytes{};
    read(std::span(bytes).first(form_.header_type.size));
    return static_cast<std::uint64_t>(integer_in(form_.header_type, bytes.data()).magnitude);
  }

 private:
  Cursor& cursor_;
  const BinaryForm& form_;
  Base64Decoder decoder_;
  std::string decoded_;
  std::size_t taken_ = 0;
};

void require(const Cursor& data, std::uint64_t size_bytes) {
  if (size_bytes > data.left())
    fail("is truncated: an array needs {} more bytes, and {} are left", with_commas(size_bytes),
         with_commas(data.left()));
}

Segment decompress_blocks(Cursor& data, const BinaryForm& form, std::uint64_t memory_bytes) {
  BinaryReader reader(data, form);
  const std::uint64_t blocks = reader.count();
  const std::uint64_t block_bytes = reader.count();
  const std::uint64_t last_bytes = reader.count();
  require(data, blocks);
  std::vector<std::uint64_t> packed_sizes;
  while (packed_sizes.size() < blocks) packed_sizes.push_back(reader.count());
  Scratch scratch(byte_count({blocks - (blocks > 0 ? 1 : 0)}, block_bytes) + last_bytes, memory_bytes);
  Buffer packed;
  Buffer block;
  for (std::size_t i = 0; i < blocks; ++i) {
    const std::uint64_t size = i + 1 == blocks && last_bytes > 0 ? last_bytes : block_bytes;
    require(data, packed_sizes[i] - std::min<std::uint64_t>(packed_sizes[i], 2));
    if (size / kMaxRatio > packed_sizes[i])
      fail("a compressed block is damaged: it claims {} bytes", with_commas(size));
    const std::span input(packed.reserve(packed_sizes[i] + 1), packed_sizes[i]);
    const std::span output(block.reserve(size + 1), size);
    reader.read(input);
    if (form.decompress(input, output) != size)
      fail("a compressed block does not have the {} bytes that its header gives", with_commas(size));
    scratch.append(output);
  }
  return scratch.finish();
}

}  // namespace

Cursor::Cursor(std::shared_ptr<const File> file, std::uint64_t start, std::uint64_t end)
    : file_(std::move(file)), end_(std::min(end, file_->size())), buffer_start_(std::min(start, end_)) {}

void Cursor::fill_from(std::uint64_t start) {
  buffer_.resize(std::min<std::uint64_t>(kBufferBytes, end_ - start));
  file_->read(start, std::as_writable_bytes(std::span(buffer_)));
  buffer_start_ = start;
  position_ = 0;
}

std::string_view Cursor::available() {
  if (position_ >= buffer_.size()) fill_from(offset());
  return std::string_view(buffer_).substr(position_);
}

void Cursor::skip(std::uint64_t size_bytes) {
  require(*this, size_bytes);
  position_ += size_bytes;
}

void Cursor::read(std::span<std::byte> bytes) {
  require(*this, bytes.size());
  if (position_ + bytes.size() <= buffer_.size()) {
    std::memcpy(bytes.data(), buffer_.data() + position_, bytes.size());
  } else {
    file_->read(offset(), bytes);
  }
  position_ += bytes.size();
}

std::string_view Cursor::word() {
  for (std::string_view rest = available(); !rest.empty() && is_space(rest[0]); rest = available())
    position_ += static_cast<std::size_t>(std::ranges::find_if_not(rest, is_space) - rest.begin());
  if (buffer_.size() - position_ <= kMaxWordBytes && buffer_start_ + buffer_.size() < end_)
    fill_from(offset());
  const std::string_view rest = std::string_view(buffer_).substr(position_);
  const auto length = static_cast<std::size_t>(std::ranges::find_if(rest, is_space) - rest.begin());
  if (length > kMaxWordBytes) fail("has a word that is longer than the limit of {} bytes", kMaxWordBytes);
  position_ += length;
  return rest.substr(0, length);
}

std::string Cursor::line() {
  std::string text;
  for (std::string_view rest = available(); !rest.empty(); rest = available()) {
    const std::size_t end = rest.find('\n');
    text += rest.substr(0, end);
    position_ += end == std::string_view::npos ? rest.size() : end + 1;
    if (text.size() > kMaxLineBytes)
      fail("has a line that is longer than the limit of {}", size_text(kMaxLineBytes));
    if (end != std::string_view::npos) break;
  }
  if (text.ends_with('\r')) text.pop_back();
  return text;
}

Segment parse_numbers(Cursor text, const DataType& type, std::uint64_t memory_bytes) {
  Scratch scratch(text.left(), memory_bytes);
  const NumberFormat& format = type.number;
  const auto append = format == kF64                              ? append_number<double>
                      : format == kF32                            ? append_number<float>
                      : format.kind == NumberFormat::Kind::Signed ? append_number<std::int64_t>
                                                                  : append_number<std::uint64_t>;
  std::string bytes;
  for (std::string_view word = text.word(); !word.empty(); word = text.word()) {
    append(word, type, bytes);
    if (bytes.size() < kBufferBytes) continue;
    scratch.append(std::as_bytes(std::span(bytes)));
    bytes.clear();
  }
  scratch.append(std::as_bytes(std::span(bytes)));
  return scratch.finish();
}

Segment decode_binary(Cursor data, const BinaryForm& form, std::uint64_t memory_bytes) {
  if (form.decompress != nullptr) return decompress_blocks(data, form, memory_bytes);
  BinaryReader reader(data, form);
  const std::uint64_t size_bytes = reader.count();
  require(data, form.is_base64 ? size_bytes - std::min<std::uint64_t>(size_bytes, 2) : size_bytes);
  if (!form.is_base64) return {data.file(), data.offset(), size_bytes};
  Scratch scratch(size_bytes, memory_bytes);
  std::vector<std::byte> bytes;
  for (std::uint64_t done = 0; done < size_bytes; done += bytes.size()) {
    bytes.resize(std::min<std::uint64_t>(kBufferBytes, size_bytes - done));
    reader.read(bytes);
    scratch.append(bytes);
  }
  return scratch.finish();
}

}  // namespace assay::vtk
