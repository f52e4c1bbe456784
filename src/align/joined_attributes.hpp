#pragma once

// The attributes of an object that several files have.

#include <map>
#include <set>

#include "core/source.hpp"

namespace assay {

/// An attribute whose value differs among the files becomes a text that lists the values, so that a change in
/// any file shows.
class JoinedAttributes {
 public:
  void add(Source& part);
  void set_text(const std::string& name, const std::string& text);

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool differs(const std::string& name) const;
  [[nodiscard]] ArrayPtr value(const std::string& name) const;
  [[nodiscard]] bool are_shapeless() const { return are_shapeless_; }

 private:
  struct Values {
    ArrayPtr first;
    std::set<std::string> texts;
  };

  std::map<std::string, Values> by_name_;
  bool are_shapeless_ = false;
};

}  // namespace assay
