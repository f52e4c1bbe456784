#include "engine/divided_array.hpp"

#include <algorithm>
#include <cmath>

#include "compare/floats.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"

namespace assay {
namespace {

ArrayInfo info_after(ArrayInfo info, std::complex<double> factor) {
  const DataType stored = info.type;
  const NumberFormat format = stored.number == kF32 || stored.number.size <= 2 ? kF32 : kF64;
  const bool complex = stored.kind == DataType::Kind::Complex || factor.imag() != 0;
  info.type = complex ? complex_type(format) : number_type(format);
  info.type.coding.nan_is_fill = stored.coding.nan_is_fill && !complex;
  if (stored.number.grid().digits < format.grid().digits) {
    // Dividing keeps the count of digits, and moves the point below which the stored type loses them.
    FloatGrid grid = stored.number.grid();
    const auto shift = static_cast<int>(std::lround(std::log2(std::abs(factor))));
    grid.min_exponent = std::clamp(grid.min_exponent - shift, format.grid().min_exponent, kF32.bias);
    info.type.coding.ulp_grid = grid;
  }
  add_gap_mark(info.type, stored);
  return info;
}

class DividingReader : public Reader {
 public:
  DividingReader(const Array& stored, const DataType& type, std::complex<double> factor)
      : stored_type_(stored.info().type),
        type_(type),
        inner_(stored.reader(0)),
        divisor_(factor.imag() == 0 ? factor.real() : std::abs(factor)),
        turn_(std::conj(factor) / divisor_) {}

  const std::byte* read(const Box& box) override {
    const std::size_t count = element_count(box.extent);
    decoder_.decode(stored_type_, inner_->read(box), stored_type_.size, count, /*keep_nan=*/true);
    const bool complex = type_.kind == DataType::Kind::Complex;
    const std::span<const double> values = as_doubles(decoder_, count, complex, doubles_);
    std::byte* result = result_.reserve(count * type_.size);
    if (type_.number == kF32) {
      complex ? divide_complex<float>(values, result) : divide_real<float>(values, result);
    } else {
      complex ? divide_complex<double>(values, result) : divide_real<double>(values, result);
    }
    for (std::size_t i = 0; type_.coding.marks_holes && i < count; ++i)
      result[(i + 1) * type_.size - 1] = static_cast<std::byte>(decoder_.is_gap(i));
    return result;
  }

  void expect(const Box& region) override { inner_->expect(region); }

 private:
  /// An infinity or NaN that was made here could match one in the reference.
  template <class Real>
  static void put(double before, double after, std::byte* place) {
    const auto rounded = static_cast<Real>(after);
    if (!std::isfinite(rounded) && std::isfinite(before))
      fail("a value of the candidate overflows when it is divided by the fitted factor");
    std::memcpy(place, &rounded, sizeof rounded);
  }

  template <class Real>
  void divide_real(std::span<const double> values, std::byte* result) const {
    for (std::size_t i = 0; i < values.size(); ++i, result += type_.size)
      put<Real>(values[i], values[i] / divisor_, result);
  }

  template <class Real>
  void divide_complex(std::span<const double> values, std::byte* result) const {
    for (std::size_t i = 0; i < values.size(); i += 2, result += type_.size) {
      const double real = values[i] / divisor_;
      const double imaginary = values[i + 1] / divisor_;
      const bool turns = turn_.imag() != 0 && std::isfinite(values[i]) && std::isfinite(values[i + 1]);
      put<Real>(values[i], turns ? real * turn_.real() - imaginary * turn_.imag() : real, result);
      put<Real>(values[i + 1], turns ? real * turn_.imag() + imaginary * turn_.real() : imaginary,
                result + sizeof(Real));
    }
  }

  const DataType& stored_type_;
  const DataType& type_;
  std::unique_ptr<Reader> inner_;
  /// Values are divided by the one, and then multiplied by the other, whose modulus is 1.
  double divisor_;
  std::complex<double> turn_;
  Decoder decoder_;
  Buffer doubles_;
  Buffer result_;
};

class Divided : public ForwardingArray {
 public:
  Divided(const ArrayPtr& stored, std::complex<double> factor)
      : ForwardingArray(info_after(stored->info(), factor), stored), stored_(*stored), factor_(factor) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t /*heap_bytes*/) const override {
    return std::make_unique<DividingReader>(stored_, info().type, factor_);
  }
  [[nodiscard]] std::string encoding() const override { return {}; }

 private:
  const Array& stored_;
  std::complex<double> factor_;
};

}  // namespace

ArrayPtr divided(const ArrayPtr& array, std::complex<double> factor) {
  return std::make_shared<Divided>(array, factor);
}

}  // namespace assay
