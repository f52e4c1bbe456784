#pragma once

#include "explain/evidence.hpp"
#include "explain/setting.hpp"

namespace assay::explain {

struct Conclusion {
  std::vector<Finding> findings;
  /// For small errors that show no pattern: the limit that passes them. May be empty.
  std::string hint;
};

/// The claims that the evidence bears out.
[[nodiscard]] Conclusion conclude(Evidence evidence, const Setting& setting);

}  // namespace assay::explain
