#include "mesh/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "compare/floats.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "mesh/cell_types.hpp"

namespace assay::mesh {
namespace {

constexpr std::uint64_t kSliceBytes = 256 << 10;

void check_count(std::uint64_t count, const char* what) {
  if (count > kMaxCount) fail("the mesh has more {} than the limit of {}", what, with_commas(kMaxCount));
}

/// Calls `visit(decoder, count)` from the first element to the last.
template <class Visit>
void for_each_slice(const Array& array, Visit visit) {
  const ArrayInfo& info = array.info();
  if (info.type.kind != DataType::Kind::Number) fail("a mesh cannot be made of {}", info.type.name());
  if (info.count() == 0) return;
  // Fill values mean nothing here, and scanning for them takes time.
  const DataType plain = number_type(info.type.number, info.type.big_endian);
  const std::unique_ptr<Reader> reader = array.reader(0);
  const Grid slices = slices_of(whole(info.shape), info.type.size, kSliceBytes);
  Decoder decoder;
  for (std::uint64_t i = 0; i < slices.size(); ++i) {
    const std::size_t count = element_count(slices[i].extent);
    decoder.decode(plain, reader->read(slices[i]), info.type.size, count, /*keep_nan=*/true);
    visit(decoder, count);
  }
}

template <class Visit>
void for_each_integer(const Array& array, Visit visit) {
  const NumberFormat& format = array.info().type.number;
  for_each_slice(array, [&](const Decoder& decoder, std::size_t count) {
    const std::byte* data = decoder.numbers().data;
    const auto visit_all = [&]<class Integer>(Integer) {
      for (std::size_t i = 0; i < count; ++i)
        visit(static_cast<std::int64_t>(load<Integer>(data + i * sizeof(Integer))));
    };
    if (!format.is_float() && format.size == sizeof(std::int64_t)) return visit_all(std::int64_t{});
    if (format == integer_format(true, sizeof(std::int32_t))) return visit_all(std::int32_t{});
    if (format == integer_format(false, 1)) return visit_all(std::uint8_t{});
    for (std::size_t i = 0; i < count; ++i) {
      const auto value = static_cast<double>(decode_real(format, data + i * format.size));
      if (value != std::floor(value) || std::abs(value) > 0x1p62) fail("{} is no index", value);
      visit(static_cast<std::int64_t>(value));
    }
  });
}

template <class Member>
Index piece_at(const std::vector<Geometry::Piece>& pieces, Index index, Member first) {
  return static_cast<Index>(std::ranges::upper_bound(pieces, index, {}, first) - pieces.begin() - 1);
}

/// Room grows by a factor, so that many pieces do not copy it many times.
template <class T>
void make_room(std::vector<T>& values, std::size_t more) {
  if (values.size() + more > values.capacity())
    values.reserve(values.size() + std::max(more, values.size() / 2));
}

}  // namespace

Index Geometry::piece_of_point(Index point) const { return piece_at(pieces, point, &Piece::first_point); }

Index Geometry::piece_of_cell(Index cell) const { return piece_at(pieces, cell, &Piece::first_cell); }

Point Geometry::centre_of(Index cell) const {
  Point sum{};
  const std::span<const Index> own = nodes_of(cell);
  for (const Index node : own) {
    for (std::size_t axis = 0; axis < sum.size(); ++axis) sum[axis] += points[node][axis];
  }
  for (double& part : sum) part /= static_cast<double>(std::max<std::size_t>(own.size(), 1));
  return sum;
}

void Geometry::add_piece(const Array& coordinates) {
  const Shape& shape = coordinates.info().shape;
  if (shape.size() != 2 || shape[1] < 1 || shape[1] > 3)
    fail("its points must have from one to three coordinates");
  check_count(points.size() + shape[0], "points");
  pieces.push_back({static_cast<Index>(points.size()), cell_count()});
  make_room(points, shape[0]);
  Buffer buffer;
  for_each_slice(coordinates, [&](const Decoder& decoder, std::size_t count) {
    const std::span<const double> values = as_doubles(decoder, count, /*complex=*/false, buffer);
    for (std::size_t i = 0; i < count; i += shape[1]) {
      Point& point = points.emplace_back();
      // Adding 0 makes -0 the same position as 0.
      for (std::size_t axis = 0; axis < shape[1]; ++axis) point[axis] = values[i + axis] + 0.0;
      if (!std::isfinite(point[0] + point[1] + point[2]))
        fail("point {} lies at {}, so it cannot be matched", points.size() - 1 - pieces.back().first_point,
             position_text(point));
    }
  });
}

Index Geometry::point_of_piece(std::int64_t point) const {
  const Index first = pieces.back().first_point;
  if (static_cast<std::uint64_t>(point) >= points.size() - first)
    fail("a cell has the point {}, counted from 0, and there are only {}", point, points.size() - first);
  return first + static_cast<Index>(point);
}

void Geometry::add_nodes(const Array& connectivity, std::int64_t base) {
  check_count(nodes.size() + connectivity.info().count(), "nodes in its cells");
  make_room(nodes, connectivity.info().count());
  nodes.resize(nodes.size() + connectivity.info().count());
  Index* next = nodes.data() + nodes.size() - connectivity.info().count();
  const Index first = pieces.back().first_point;
  const std::uint64_t count = points.size() - first;
  for_each_integer(connectivity, [&](std::int64_t node) {
    const std::int64_t own = node < base ? -1 : node - base;
    *next++ = static_cast<std::uint64_t>(own) < count ? first + static_cast<Index>(own) : point_of_piece(own);
  });
}

void Geometry::add_cell(std::uint8_t type, std::uint64_t node_count) {
  const Index start = starts.back();
  if (node_count > nodes.size() - start) fail("its cells have more nodes than its connectivity lists");
  check_count(types.size() + 1, "cells");
  starts.push_back(start + static_cast<Index>(node_count));
  types.push_back(usual_type(type, std::span(nodes).subspan(start, node_count)));
}

std::vector<std::int64_t> integers_of(const Array& array) {
  std::vector<std::int64_t> integers;
  check_count(array.info().count(), "entries in a list");
  for_each_integer(array, [&](std::int64_t value) { integers.push_back(value); });
  return integers;
}

std::string position_text(const Point& point) {
  return fmt::format("({:.9g}, {:.9g}, {:.9g})", point[0], point[1], point[2]);
}

}  // namespace assay::mesh
