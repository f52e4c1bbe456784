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

[[nodiscard]] bool has_reason(const ArrayReport& entry, Reason reason);

[[nodiscard]] std::string short_name(std::string_view name);
[[nodiscard]] std::string short_message(std::string_view message);

[[nodiscard]] std::string error_text(long double error);

/// In the order and from the base that the entry's caller uses.
[[nodiscard]] std::string index_text(const ArrayReport& entry, const std::vector<std::uint64_t>& index);

/// Such as "f64[512,512]".
[[nodiscard]] std::string type_and_shape(const Description& description, std::size_t max_type_bytes = 80,
                                         const IndexStyle& style = {});

/// What happened to an entry, in one line and without its name.
[[nodiscard]] std::string headline(const ArrayReport& entry);

/// The lines below the headline, without hints. Unless `all`, only a few members and attributes get one.
[[nodiscard]] std::vector<std::string> details(const ArrayReport& entry, bool all);

/// The line that ends a report.
[[nodiscard]] std::string closing_line(const Report& report);

}  // namespace assay
