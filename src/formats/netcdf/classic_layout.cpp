#include "formats/netcdf/classic_layout.hpp"

#include <array>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "formats/netcdf/netcdf.hpp"

namespace assay::netcdf {
namespace {

/// By netCDF's type codes, from 1.
constexpr std::array<std::uint64_t, 11> kTypeBytes{1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
constexpr std::size_t kWindowBytes = 64 << 10;

/// Steps through a header. Numbers are big-endian, and everything is padded to 4 bytes.
class Header {
 public:
  explicit Header(const File& file) : file_(file), version_(number(4) & 0xff) {}

  std::vector<std::uint64_t> data_offsets() {
    length();  // Records.
    for_each_in_list([&] { length(); });
    skip_attributes();
    std::vector<std::uint64_t> offsets;
    for_each_in_list([&] {
      skip(length(), length_bytes());  // Dimension ids.
      skip_attributes();
      type_bytes();
      length();  // Its size, which overflows for large variables.
      offsets.push_back(number(version_ == 1 ? 4 : 8));
    });
    return offsets;
  }

 private:
  [[nodiscard]] std::size_t length_bytes() const { return version_ == 5 ? 8 : 4; }
  std::uint64_t length() { return number(length_bytes()); }

  std::uint64_t number(std::size_t size_bytes) {
    const std::uint64_t start = position_;
    skip(1, size_bytes);
    if (position_ > window_start_ + window_.size())
      window_ = file_.read_text(window_start_ = start, kWindowBytes);
    std::uint64_t value = 0;
    for (const char byte : std::string_view(window_).substr(start - window_start_, size_bytes))
      value = value << 8 | static_cast<unsigned char>(byte);
    return value;
  }

  void skip(std::uint64_t count, std::uint64_t size_bytes) {
    if (count > (file_.size() - position_) / 4 * 4 / size_bytes)
      fail("is truncated or damaged: its netCDF header runs past the end of the file");
    position_ += divide_up(count * size_bytes, 4) * 4;
  }

  std::uint64_t type_bytes() {
    const std::uint64_t code = number(4);
    if (code == 0 || code > kTypeBytes.size()) fail("its netCDF header is damaged: {} is not a type", code);
    return kTypeBytes[code - 1];
  }

  /// A list is a tag and a count, and each item starts with its name.
  template <class ReadRest>
  void for_each_in_list(ReadRest read_rest) {
    number(4);
    for (std::uint64_t left = length(); left > 0; --left) {
      const std::uint64_t name_bytes = length();
      if (name_bytes == 0 || name_bytes > kMaxClassicNameBytes)
        fail("its netCDF header is damaged: a name has {} bytes", name_bytes);
      skip(name_bytes, 1);
      read_rest();
    }
  }

  void skip_attributes() {
    for_each_in_list([&] {
      const std::uint64_t size_bytes = type_bytes();
      skip(length(), size_bytes);
    });
  }

  const File& file_;
  std::uint64_t position_ = 0;
  std::uint64_t window_start_ = 0;
  std::string window_;
  std::uint64_t version_;
};

}  // namespace

bool recognises_classic(const File& file) {
  const std::string start = file.read_text(0, 4);
  return start == "CDF\1" || start == "CDF\2" || start == "CDF\5";
}

std::vector<std::uint64_t> data_offsets(const File& file) { return Header(file).data_offsets(); }

}  // namespace assay::netcdf
