#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/data_type.hpp"

// Matches the element types of the two sides member by member, and lists the fields that can be compared.
namespace assay {

/// A leaf of two element types whose values are compared with each other, and summarised by themselves.
struct Field {
  enum class Method {
    Floats,
    /// At least one side is an integer.
    Integers,
    /// Numbers that no limit loosens: booleans, bitfields, times, and enums that are numbered alike.
    Codes,
    /// NumPy dates or durations in two units.
    Times,
    Names,
    Text,
    Bytes,
    /// Of variable-length elements, whose contents are further fields.
    Lengths,
  };

  /// The path of compound members that leads to it, such as "position.x".
  std::string name;
  Method method;
  const DataType* reference;
  const DataType* candidate;

  [[nodiscard]] bool takes_limits() const { return method == Method::Floats || method == Method::Integers; }
};

/// The path of every member at every depth, as `Field::name` gives it. A compound comes before its members.
[[nodiscard]] std::vector<std::string> member_names(const DataType& type);

/// How the parts of two element types correspond. It points into both types.
class TypePairing {
 public:
  struct Node {
    const DataType* reference;
    const DataType* candidate;
    /// For leaves and sequences.
    std::size_t field = 0;
    std::vector<Node> children = {};
  };

  /// The members that `ignored` names are left out, whether one side has them or both.
  TypePairing(const DataType& reference, const DataType& candidate, std::vector<std::string> ignored = {});

  /// Whether they differ in storage at most.
  [[nodiscard]] bool same_type() const { return same_type_; }
  /// Whether every value has a counterpart. If not, equal fields are no proof of equal arrays.
  [[nodiscard]] bool complete() const { return complete_; }
  /// How they first differ, in words.
  [[nodiscard]] const std::string& difference() const { return difference_; }
  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  /// One node, or none if nothing can be compared.
  [[nodiscard]] const std::vector<Node>& roots() const { return roots_; }

 private:
  void pair(const DataType& reference, const DataType& candidate, const std::string& name,
            std::vector<Node>& out);
  void pair_members(Node& node, const std::string& name);
  void note(std::string difference, bool comparable);

  std::vector<std::string> ignored_;
  bool same_type_ = true;
  bool complete_ = true;
  std::string difference_;
  std::vector<Field> fields_;
  std::vector<Node> roots_;
};

}  // namespace assay
