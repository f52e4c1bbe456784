#pragma once

// Advice that names Python's keywords where the engine names flags.

#include <assay/report.hpp>

namespace assay::python {

/// Only advice changes, and never an array's name or a value.
[[nodiscard]] Report with_keywords(Report report);

/// The text report, whose own lines name keywords too.
[[nodiscard]] std::string text_with_keywords(const Report& report);

}  // namespace assay::python
