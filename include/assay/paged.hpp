#pragma once

// Arrays that are larger than memory. docs/paged-arrays.md is their manual.
#include <assay/paged/array.hpp>
#include <assay/paged/check.hpp>
#include <assay/paged/options.hpp>
#include <assay/paged/tile.hpp>
#include <assay/paged/z_order.hpp>
