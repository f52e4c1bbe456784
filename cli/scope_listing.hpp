#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "core/source.hpp"

// The part of `assay ls` that sums up a golden's scopes.

namespace assay::cli {

/// Each scope once, however many steps and repeats it has, in the order that they are added.
class ScopeListing {
 public:
  /// Adds one call, which is the group at `path`.
  void add(Source& call, const std::string& path);
  /// Prints nothing if there are none.
  void print(std::ostream& out) const;

 private:
  struct Scope {
    std::string name;
    std::string source = {};
    std::uint64_t calls = 0;
    std::vector<std::string> inputs = {};
    std::vector<std::string> outputs = {};
  };

  std::vector<Scope> scopes_;
};

}  // namespace assay::cli
