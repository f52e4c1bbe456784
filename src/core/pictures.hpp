#pragma once

#include <assay/report.hpp>

#include "core/shape.hpp"

namespace assay {

struct Pictures {
  Shape shape;
};

}  // namespace assay
