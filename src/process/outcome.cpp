#include "process/outcome.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace assay::capture {

std::string Outcome::written_text(bool verifying, const std::string& path) const {
  return fmt::format("{} {} ({}) in {}", verifying ? "kept" : "recorded", counted(arrays_written, "array"),
                     size_text(bytes_written), printable(path));
}

bool EarlyFailure::precedes(const EarlyFailure& other) const {
  return std::pair(entry.origin.value_or(Origin()).step, order) <
         std::pair(other.entry.origin.value_or(Origin()).step, other.order);
}

}  // namespace assay::capture
