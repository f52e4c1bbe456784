#pragma once

#include <assay/report.hpp>
#include <optional>
#include <string>

#include "report/scope_table.hpp"

// What every format says about kernels, and above all where it puts the blame. A kernel is called faulty only
// if it started from the golden's values and its outputs still differ by more than rounding, or if it is
// known to have called another with wrong inputs.
namespace assay {

/// Whether each kernel's inputs were the golden's, so that its verdict does not depend on earlier kernels.
[[nodiscard]] bool isolates_kernels(std::optional<RunMode> mode);

/// Whether the run shows that the fault lies inside this scope.
[[nodiscard]] bool is_faulty(const ScopeRow& row, std::optional<RunMode> mode);

/// Those for which `is_faulty` holds. A scope comes before its caller.
[[nodiscard]] std::vector<std::string> faulty_kernels(const ScopeTable& table, std::optional<RunMode> mode);

/// Such as "inputs: density; outputs: energy, pressure", or counts if the names take more than about
/// `max_bytes`. Empty for a pass.
[[nodiscard]] std::string failed_arrays_text(const ScopeRow& row, std::size_t max_bytes);

/// Such as "3.1e-02" or "NaN or inf".
[[nodiscard]] std::string largest_error_text(const ScopeRow& row);

/// One sentence that says where the fault behind this failure lies, as far as the run shows it.
[[nodiscard]] std::string blame_text(const ScopeRow& row, const ScopeFailure& failure,
                                     std::optional<RunMode> mode);

/// Such as "2 of 9 kernels are faulty: accelerate, flux; a fault lies before advect". Empty unless the mode
/// isolates kernels and some of them failed.
[[nodiscard]] std::string faulty_kernels_text(const ScopeTable& table, std::optional<RunMode> mode);

}  // namespace assay
