#pragma once

// All of Assay's C++ interface for checks and comparisons. MPI, GoogleTest, stores and paged arrays have
// headers of their own.

#include <assay/check.hpp>
#include <assay/diff.hpp>
#include <assay/error.hpp>
#include <assay/layout.hpp>
#include <assay/limits.hpp>
#include <assay/report.hpp>
#include <assay/scope.hpp>
#include <assay/version.hpp>
#include <assay/view.hpp>
