#pragma once

// Many globs that are matched together. A step to an array looks only at those that its name could matter to,
// so that thousands of rules cost little more than a few.

#include <algorithm>
#include <map>
#include <memory>
#include <unordered_map>

#include "rules/glob.hpp"

namespace assay {

class GlobSet {
 public:
  using Numbers = std::vector<std::size_t>;

  /// Where a walk is: a state for each glob. Copies share their memory.
  class Cursor {
   public:
    using Entry = std::pair<std::size_t, Glob::State>;

    Cursor() = default;
    /// They must be in order of their globs. One that is left out has the default state.
    explicit Cursor(std::vector<Entry> entries);

    [[nodiscard]] Glob::State operator[](std::size_t glob) const;
    [[nodiscard]] std::span<const Entry> entries() const;
    /// The globs that cover the object, in order.
    [[nodiscard]] std::span<const std::size_t> covering() const;
    [[nodiscard]] bool operator==(const Cursor& other) const {
      return states_ == other.states_ || std::ranges::equal(entries(), other.entries());
    }
    [[nodiscard]] bool operator<(const Cursor& other) const {
      return states_ != other.states_ && std::ranges::lexicographical_compare(entries(), other.entries());
    }

   private:
    struct States {
      std::vector<Entry> entries;
      Numbers covering;
    };

    std::shared_ptr<const States> states_;
  };

  /// Returns their numbers. Globs that are `for_attributes` go on below arrays. Throws on a bad pattern.
  Numbers add(const std::vector<std::string>& patterns, bool for_attributes = false);

  [[nodiscard]] std::size_t size() const { return globs_.size(); }
  [[nodiscard]] const Glob& operator[](std::size_t number) const { return globs_[number]; }
  [[nodiscard]] Cursor at_root() const;
  [[nodiscard]] Cursor after(const Cursor& cursor, const Step& step) const;

 private:
  /// Those that may cover an array of this name, end at it or reach its members, in order.
  [[nodiscard]] Numbers concerned_with(const Cursor& parent, const Step& step) const;

  std::vector<Glob> globs_;
  /// By each of their last two components.
  std::unordered_map<std::string, Numbers> by_name_;
  std::map<std::string, Numbers> by_wildcard_;
  Numbers for_attributes_;
};

}  // namespace assay
