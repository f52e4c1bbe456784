#pragma once

#include <assay/report.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/placement.hpp"

// The words that the renderers share. Whatever comes from a file is made printable and cut short here.
namespace assay {

[[nodiscard]] std::string_view name_of(Verdict verdict);
[[nodiscard]] std::string_view name_of(Reason reason);
[[nodiscard]] std::string_view name_of(ObjectKind kind);
[[nodiscard]] std::string_view name_of(CheckRole role);
[[nodiscard]] std::string_view name_of(RunMode mode);

/// Whether this member of a check is its ghosts outside the array, which have the index of the nearest cell.
[[nodiscard]] bool is_boundary_ghosts(const ArrayReport& part);
/// Whether the values differ from a fingerprint, which counts no mismatches and names no element.
[[nodiscard]] bool is_from_fingerprint(const ArrayReport& entry);

[[nodiscard]] std::string short_name(std::string_view name);
[[nodiscard]] std::string short_message(std::string_view message);

[[nodiscard]] std::string error_text(long double error);
[[nodiscard]] std::string percent_text(double share);

/// A larger relative error on a pass only shows that a reference value is next to 0, so it is left out.
inline constexpr long double kLargestPassingRel = 1;

/// Such as "largest error abs 4.4e-16, rel 2.2e-16".
[[nodiscard]] std::string passing_error_text(long double max_abs, long double max_rel);

/// Such as "atol 1e-09 + rtol 1e-06 and ulp 4". Empty if elements must be equal.
[[nodiscard]] std::string element_limits(const Limits& limits);

/// Such as "reference 1.5, candidate 2 (abs 5.0e-01, rel 3.3e-01)".
[[nodiscard]] std::string values_text(const Worst& worst);

/// In the order and from the base that the entry's caller uses.
[[nodiscard]] std::string index_text(const ArrayReport& entry, const std::vector<std::uint64_t>& index);

/// Such as "f64[512,512]".
[[nodiscard]] std::string type_and_shape(const Description& description, std::size_t max_type_bytes = 80,
                                         const IndexStyle& style = {});

/// What happened to an entry, in one line and without its name.
[[nodiscard]] std::string headline(const ArrayReport& entry);

/// A failed member or attribute, in one line.
[[nodiscard]] std::string part_text(const ArrayReport& part);

/// Whether nothing but its attributes differs.
[[nodiscard]] bool fails_only_by_attributes(const ArrayReport& entry);

/// The lines below the headline, without hints. Unless `all`, only a few members and attributes get one.
[[nodiscard]] std::vector<std::string> details(const ArrayReport& entry, bool all);

}  // namespace assay
