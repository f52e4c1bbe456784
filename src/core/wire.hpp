#pragma once

// Serializes values, and sends them between ranks or processes of one build. Nothing here is a stored format.

#include <array>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/complex.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "core/array.hpp"
#include "core/ranks.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
/// Sends a struct by its members. Since all must be named, adding one without it does not compile.
#define ASSAY_SEND_MEMBERS(Type, ...)            \
  template <class Archive>                       \
  void serialize(Archive& archive, Type& sent) { \
    auto& [__VA_ARGS__] = sent;                  \
    archive(__VA_ARGS__);                        \
  }

#define ASSAY_SEND_BYTES(Type)                          \
  template <class Archive>                              \
  void serialize(Archive& archive, Type& value) {       \
    static_assert(std::is_trivially_copyable_v<Type>);  \
    archive(cereal::binary_data(&value, sizeof value)); \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace assay {

ASSAY_SEND_BYTES(NumberFormat)
ASSAY_SEND_BYTES(WideInteger)
ASSAY_SEND_MEMBERS(Box, start, extent)
ASSAY_SEND_BYTES(Packing)
ASSAY_SEND_BYTES(FloatGrid)
ASSAY_SEND_MEMBERS(Coding, packing, fills, nan_is_fill, default_fill, marks_holes, ulp_grid)
ASSAY_SEND_MEMBERS(DataType, kind, size, number, big_endian, real_offset, imaginary_offset, text, enum_names,
                   tag, shape, children, member_name, member_offset, coding, is_inferred)
ASSAY_SEND_MEMBERS(ArrayInfo, type, shape, shapeless, order, chunk)

template <class T>
[[nodiscard]] std::string serialized(const T& value) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive archive(bytes);
  archive(value);
  return std::move(bytes).str();
}

template <class T>
[[nodiscard]] T deserialized(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  cereal::BinaryInputArchive archive(stream);
  T value{};
  archive(value);
  return value;
}

/// One rank's value, on every rank.
template <class T>
[[nodiscard]] T broadcast(const Ranks& ranks, T value, unsigned from = 0) {
  if (ranks.size() == 1) return value;
  std::string bytes = ranks.rank() == from ? serialized(value) : "";
  ranks.broadcast(bytes, from);
  return ranks.rank() == from ? std::move(value) : deserialized<T>(std::move(bytes));
}

/// Every rank's value on rank 0, and nothing on the others.
template <class T>
[[nodiscard]] std::vector<T> gather(const Ranks& ranks, T value) {
  std::vector<std::string> others = ranks.gather(ranks.is_root() ? "" : serialized(value));
  std::vector<T> all;
  if (ranks.is_root()) all.push_back(std::move(value));
  for (std::size_t rank = 1; rank < others.size(); ++rank)
    all.push_back(deserialized<T>(std::move(others[rank])));
  return all;
}

template <class T>
[[nodiscard]] std::vector<T> gather_on_all(const Ranks& ranks, T value) {
  return broadcast(ranks, gather(ranks, std::move(value)));
}

/// Runs `work` on rank 0, and gives its result or its error to every rank.
template <class Work>
auto from_root(const Ranks& ranks, Work work) {
  decltype(work()) result{};
  run_and_share_error(ranks, [&] {
    if (ranks.is_root()) result = work();
  });
  return broadcast(ranks, std::move(result));
}

}  // namespace assay
