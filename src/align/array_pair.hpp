#pragma once

// Opens the arrays of two objects as they are to be compared. These views need both sides, unlike those of
// aligned.hpp.

#include "align/axis_match.hpp"
#include "formats/mesh_source.hpp"
#include "rules/rules.hpp"

namespace assay {

struct ArrayPair {
  std::array<ArrayPtr, 2> arrays;
  /// Empty for a side that does not name its axes.
  std::array<std::vector<Axis>, 2> axes = {};
  /// A coordinate that one side lacks, in words. The arrays then fail, and are not to be compared.
  std::string unmatched = {};
  /// What `Alignment::Overlap` has left out.
  std::vector<std::string> warnings = {};
  /// The flag that would line the arrays up, for if they fail.
  std::string hint = {};
  /// Whether they are times that are compared as instants, so that their `units` and `calendar` may differ.
  bool are_instants = false;
};

class ArrayOpener {
 public:
  ArrayOpener(std::uint64_t memory_bytes, bool gives_hints)
      : matcher_(memory_bytes), gives_hints_(gives_hints) {}

  /// `name` is the reference's own. Where the types say nothing about the data, as those of text do, it lets
  /// `policy` allow a change of type. Throws if the arrays cannot be opened or aligned.
  [[nodiscard]] ArrayPair open(const std::array<Source*, 2>& sides, const std::string& name, Policy& policy);

 private:
  [[nodiscard]] ArrayPair open_fields(const std::array<const MeshFieldSource*, 2>& sides);

  AxisMatcher matcher_;
  /// Of the latest pair of meshes.
  std::shared_ptr<const mesh::Matching> matching_;
  bool gives_hints_;
};

}  // namespace assay
