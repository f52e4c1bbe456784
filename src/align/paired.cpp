#include "align/paired.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "compare/floats.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"

namespace assay {
namespace {

using Names = std::array<std::string, 2>;
using Parts = std::array<ArrayPtr, 2>;

std::string form_of(const ArrayInfo& info) {
  return info.type.name() + (info.shapeless ? " null" : fmt::format("[{}]", fmt::join(info.shape, ",")));
}

ArrayInfo complex_info(const ArrayInfo& real, const ArrayInfo& imaginary, const Names& names) {
  if (real.type.kind != DataType::Kind::Number || !is_floating(real.type) ||
      real.type.number != imaginary.type.number || form_of(real) != form_of(imaginary)) {
    fail("a pair needs real floats of one type and shape, but {} is {} and {} is {}", names[0], form_of(real),
         names[1], form_of(imaginary));
  }
  // Reads follow the larger chunks, since those cost the most to decode twice.
  const bool by_imaginary =
      !imaginary.chunk.empty() &&
      (real.chunk.empty() || element_count(imaginary.chunk) > element_count(real.chunk));
  ArrayInfo info = by_imaginary ? imaginary : real;
  info.type = complex_type(real.type.number);
  add_gap_mark(info.type, real.type);
  add_gap_mark(info.type, imaginary.type);
  return info;
}

class PairedArray : public ForwardingArray {
 public:
  PairedArray(ArrayInfo info, Parts parts, std::string subject)
      : ForwardingArray(std::move(info), parts[0]), parts_(std::move(parts)), subject_(std::move(subject)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t /*heap_bytes*/) const override {
    return std::make_unique<Interleaver>(*this);
  }
  [[nodiscard]] std::uint64_t stored_elements() const override {
    const std::uint64_t real = std::min(parts_[0]->stored_elements(), info().count());
    return real + std::min(parts_[1]->stored_elements(), info().count() - real);
  }
  void for_each_stored(const std::function<void(const Box&)>& visit) const override {
    for (const ArrayPtr& part : parts_) part->for_each_stored(visit);
  }
  [[nodiscard]] std::string encoding() const override { return {}; }
  [[nodiscard]] bool needs_preparing() const override {
    return parts_[0]->needs_preparing() || parts_[1]->needs_preparing();
  }
  void prepare(std::uint64_t memory_bytes) const override {
    for (const ArrayPtr& part : parts_) part->prepare(memory_bytes / 2);
  }

 private:
  class Interleaver : public Reader {
   public:
    explicit Interleaver(const PairedArray& array)
        : array_(array), readers_{array.parts_[0]->reader(0), array.parts_[1]->reader(0)} {}

    const std::byte* read(const Box& box) override {
      const DataType& type = array_.info().type;
      const std::size_t count = element_count(box.extent);
      const std::size_t part_bytes = type.number.size;
      std::byte* result = result_.reserve(count * type.size);
      for (std::size_t part = 0; part < 2; ++part) {
        const DataType& stored = array_.parts_[part]->info().type;
        decoders_[part].decode(stored, readers_[part]->read(box), stored.size, count, /*keep_nan=*/true);
        copy_numbers(count, part_bytes, false, decoders_[part].numbers().data, part_bytes,
                     result + part * part_bytes, type.size);
      }
      for (std::size_t i = 0; type.coding.marks_holes && i < count; ++i) {
        // Marking it as a gap would leave the other part's data uncompared.
        if (decoders_[0].is_gap(i) != decoders_[1].is_gap(i))
          fail("{} has a cell with data in only one of them", array_.subject_);
        result[(i + 1) * type.size - 1] = static_cast<std::byte>(decoders_[0].is_gap(i));
      }
      return result;
    }

    void expect(const Box& region) override {
      for (const auto& reader : readers_) reader->expect(region);
    }

   private:
    const PairedArray& array_;
    std::array<std::unique_ptr<Reader>, 2> readers_;
    std::array<Decoder, 2> decoders_;
    Buffer result_;
  };

  Parts parts_;
  /// For messages.
  std::string subject_;
};

class PairedSource : public Source {
 public:
  explicit PairedSource(Halves halves) : names_(std::move(halves.names)), parts_(std::move(halves.sources)) {}

  [[nodiscard]] Kind kind() const override { return Kind::Array; }
  [[nodiscard]] const std::string& file() const override { return parts_[0]->file(); }
  std::string storage() override { return parts_[0]->storage(); }
  std::vector<Axis> axes() override { return parts_[0]->axes(); }

  Remarks remarks() override {
    Remarks real = parts_[0]->remarks();
    const Remarks imaginary = parts_[1]->remarks();
    if (real.fault.empty()) real.fault = imaginary.fault;
    real.warnings.insert(real.warnings.end(), imaginary.warnings.begin(), imaginary.warnings.end());
    return real;
  }

  ArrayInfo info() override {
    return with_file_in_errors(file(),
                               [&] { return complex_info(parts_[0]->info(), parts_[1]->info(), names_); });
  }

  std::unique_ptr<Array> array() override {
    const std::array axes{parts_[0]->axis_names(), parts_[1]->axis_names()};
    if (axes[0] != axes[1] && std::ranges::is_permutation(axes[0], axes[1]))
      fail_in(file(), "{} and {} list their dimensions in different orders, so they are no pair", names_[0],
              names_[1]);
    const Parts parts{parts_[0]->array(), parts_[1]->array()};
    return std::make_unique<PairedArray>(
        with_file_in_errors(file(), [&] { return complex_info(parts[0]->info(), parts[1]->info(), names_); }),
        parts, fmt::format("{}: the pair of {} and {}", file(), names_[0], names_[1]));
  }

 private:
  Names names_;
  std::array<std::shared_ptr<Source>, 2> parts_;
};

}  // namespace

ArrayPtr paired_array(const std::array<ArrayPtr, 2>& parts, const std::array<std::string, 2>& names) {
  return std::make_shared<PairedArray>(complex_info(parts[0]->info(), parts[1]->info(), names), parts,
                                       fmt::format("the pair of {} and {}", names[0], names[1]));
}

std::shared_ptr<Source> paired(Halves halves) { return std::make_shared<PairedSource>(std::move(halves)); }

}  // namespace assay
