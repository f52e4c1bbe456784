#include "mesh/gathered_field.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace assay::mesh {
namespace {

/// Values are fetched so many rows before they are needed.
constexpr std::uint64_t kRowsAhead = 32;
constexpr std::uint64_t kLoadBytes = 1 << 20;

std::uint64_t entries_in(const Field& field) {
  std::uint64_t count = 0;
  for (const FieldPart& part : field.parts) count += part.count;
  return count;
}

ArrayInfo info_for(const Field& field, const Rows& rows, const std::string& hole_name) {
  ArrayInfo info{field.type, {rows ? rows->size() : entries_in(field)}, false, StorageOrder::RowMajor};
  if (field.steps) info.shape.insert(info.shape.begin(), *field.steps);
  info.shape.insert(info.shape.end(), field.components.begin(), field.components.end());
  if (field.type.has_pointers()) fail("it has elements of variable length, which cannot be matched");
  if (rows && field.type.kind == DataType::Kind::Number && std::ranges::count(*rows, kNone) > 0) {
    info.type.coding.marks_holes = true;
    info.type.tag = hole_name;
    ++info.type.size;
  }
  return info;
}

class GatheredField : public Array {
 public:
  GatheredField(Field field, Rows rows, const std::string& hole_name)
      : Array(info_for(field, rows, hole_name)), field_(std::move(field)), rows_(std::move(rows)) {
    for (FieldPart& part : field_.is_opened_at_once ? std::span(field_.parts) : std::span<FieldPart>())
      part.open = [array = part.open()] { return array; };
  }

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t /*heap_bytes*/) const override {
    return std::make_unique<RowReader>(*this);
  }

 private:
  class RowReader : public Reader {
   public:
    explicit RowReader(const GatheredField& array) : array_(array), field_(array.field_) {}

    const std::byte* read(const Box& box) override {
      const std::size_t axis = field_.steps ? 1 : 0;
      const std::size_t size = field_.type.size;
      const std::size_t result_size = array_.info().type.size;
      const std::size_t row_bytes = byte_count(field_.components, size);
      const auto components_of = [&](const Shape& all) {
        return Shape(all.begin() + static_cast<std::ptrdiff_t>(axis) + 1, all.end());
      };
      const Box wanted{components_of(box.start), components_of(box.extent)};
      std::vector<std::size_t> offsets(element_count(wanted.extent));
      for (std::size_t i = 0; i < offsets.size(); ++i)
        offsets[i] = flat_index_within(wanted, i, field_.components) * size;
      std::byte* out = dense_.reserve(byte_count(box.extent, result_size));
      for (std::uint64_t step = axis == 0 ? 0 : box.start[0]; step < (axis == 0 ? 1 : end_of(box, 0));
           ++step) {
        if (!values_ || step != step_) values_ = array_.values_at(step_ = step);
        for (std::uint64_t row = box.start[axis]; row < end_of(box, axis); ++row) {
          const std::uint64_t entry = array_.rows_ ? (*array_.rows_)[row] : row;
          if (const Rows& rows = array_.rows_;
              rows && row + kRowsAhead < rows->size() && (*rows)[row + kRowsAhead] != kNone)
            __builtin_prefetch(values_->data() + (*rows)[row + kRowsAhead] * row_bytes);
          for (const std::size_t offset : offsets) {
            if (entry == kNone) {
              std::memset(out, 0, size);
            } else if (size == sizeof(double)) {
              std::memcpy(out, values_->data() + entry * row_bytes + offset, sizeof(double));
            } else {
              std::memcpy(out, values_->data() + entry * row_bytes + offset, size);
            }
            if (result_size > size) out[size] = static_cast<std::byte>(entry == kNone);
            out += result_size;
          }
        }
      }
      return dense_.data();
    }

   private:
    const GatheredField& array_;
    const Field& field_;
    std::uint64_t step_ = 0;
    std::shared_ptr<const Buffer> values_;
    Buffer dense_;
  };

  /// Readers that are at one step share its values.
  std::shared_ptr<const Buffer> values_at(std::uint64_t step) const {
    const std::scoped_lock lock(mutex_);
    std::erase_if(loaded_, [](const auto& entry) { return entry.second.expired(); });
    if (std::shared_ptr<const Buffer> known = loaded_[step].lock()) return known;
    const auto values = std::make_shared<Buffer>();
    const std::size_t size = field_.type.size;
    std::byte* out =
        values->reserve(byte_count({entries_in(field_)}, byte_count(field_.components, size)) + 1);
    for (const FieldPart& part : field_.parts) {
      if (part.count == 0) continue;
      const ArrayPtr stored = part.open();
      Box region = whole(stored->info().shape);
      if (field_.steps) std::tie(region.start.at(0), region.extent.at(0)) = std::pair(step, 1);
      if (element_count(region.extent) != part.count * element_count(field_.components) ||
          stored->info().type.size != size)
        fail("a part of it has {} values, where the mesh needs {}", element_count(region.extent),
             part.count * element_count(field_.components));
      const std::unique_ptr<Reader> reader = stored->reader(0);
      const Grid slices = slices_of(region, size, kLoadBytes);
      for (std::uint64_t i = 0; i < slices.size(); ++i) {
        const std::size_t count = element_count(slices[i].extent);
        copy_numbers(count, size, stored->info().type.big_endian != field_.type.big_endian,
                     reader->read(slices[i]), size, out, size);
        out += count * size;
      }
    }
    loaded_[step] = values;
    return values;
  }

  Field field_;
  Rows rows_;
  mutable std::mutex mutex_;
  mutable std::map<std::uint64_t, std::weak_ptr<const Buffer>> loaded_;
};

}  // namespace

ArrayPtr gathered_field(const Field& field, Rows rows, const std::string& hole_name) {
  return std::make_shared<GatheredField>(field, std::move(rows), hole_name);
}

}  // namespace assay::mesh
