#pragma once

// What the C entry points share: turning exceptions into statuses, and C's structs into the library's types.

#include <assay/types.h>

#include <algorithm>
#include <assay/communicator.hpp>
#include <assay/layout.hpp>
#include <cstdio>
#include <cstring>

#include "core/fail.hpp"

struct assay_ranks {
  assay::Communicator ranks;
};

namespace assay::c {

/// The one place where exceptions become statuses. `work` returns false for something absent, or nothing.
template <class Work>
assay_status status_of(assay_error* error, Work work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return ASSAY_OK;
    } else {
      return work() ? ASSAY_OK : ASSAY_ABSENT;
    }
  } catch (const std::exception& failure) {
    if (error == nullptr) {
      std::fprintf(stderr, "assay: error: %s\n", cause_of(failure));
    } else {
      std::snprintf(error->message, sizeof error->message, "%s", cause_of(failure));
    }
    return ASSAY_FAILED;
  }
}

/// A caller's struct, or all zeros for null. One from a later release is accepted if it uses nothing new.
/// One from an earlier release has at least `first_bytes`, and the rest is taken as 0.
template <class Struct>
Struct sized(const Struct* given, std::string_view name, std::size_t first_bytes = sizeof(Struct)) {
  if (given == nullptr) return {};
  constexpr std::size_t kMaxBytes = 1 << 16;
  if (given->size < first_bytes || given->size > kMaxBytes)
    fail("the size in an {0} is {1}; set it to sizeof({0})", name, given->size);
  const auto* bytes = reinterpret_cast<const char*>(given);
  const std::size_t known = std::min(given->size, sizeof(Struct));
  if (std::any_of(bytes + known, bytes + given->size, [](char byte) { return byte != 0; }))
    fail("an {} uses fields that this release of Assay does not have", name);
  Struct copy{};
  std::memcpy(&copy, given, known);
  return copy;
}

[[nodiscard]] inline ElementType type_from(assay_type type) { return static_cast<ElementType>(type); }
[[nodiscard]] Axes axes_from(int rank, const std::int64_t* values);
[[nodiscard]] Layout layout_from(const assay_layout* layout);

}  // namespace assay::c
