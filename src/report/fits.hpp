#pragma once

#include <assay/report.hpp>
#include <string>
#include <string_view>
#include <vector>

// What reports say about the factors that `up_to` took out.
namespace assay {

[[nodiscard]] std::string_view name_of(UpTo up_to);

/// Whether the candidate was changed before it was compared.
[[nodiscard]] bool was_divided(const ArrayReport& entry);

/// Such as "up to a sign: the candidate was divided by -1".
[[nodiscard]] std::string fit_text(const Fit& fit);

/// A few lines about the arrays that passed once they were divided.
[[nodiscard]] std::vector<std::string> passing_fits(const Report& report);

/// For the closing line, such as "3 matched up to a phase". Empty if none did.
[[nodiscard]] std::string fit_count_text(const Report& report);

}  // namespace assay
