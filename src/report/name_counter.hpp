#pragma once

#include <functional>
#include <string_view>
#include <unordered_set>

namespace assay {

/// Counts the distinct names that a report leaves out. It keeps their hashes, and only so many, so that a
/// program with a million names costs no more than one with thousands.
class NameCounter {
 public:
  void add(std::string_view name) {
    if (!is_full_) hashes_.insert(std::hash<std::string_view>()(name));
    is_full_ = is_full_ || hashes_.size() == kMostNames;
  }
  void remove(std::string_view name) { hashes_.erase(std::hash<std::string_view>()(name)); }

  [[nodiscard]] std::size_t count() const { return hashes_.size(); }
  /// Whether it stopped counting, so that there may be more.
  [[nodiscard]] bool is_full() const { return is_full_; }

 private:
  static constexpr std::size_t kMostNames = 10'000;

  std::unordered_set<std::size_t> hashes_;
  bool is_full_ = false;
};

}  // namespace assay
