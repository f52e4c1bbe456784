#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

// The page has a bounded size, so each of its lists keeps only what fits in its share.
namespace assay::page {

/// In ASCII and without a "<", so that no name can end the element that holds the page's data.
[[nodiscard]] std::string script_safe(const nlohmann::json& json);

/// For sorting and plotting: a few digits, within the range of double.
[[nodiscard]] double rounded_error(long double error);

/// Which items a list keeps when it has no room for all. The first is the last to go.
enum class Priority { Leading, Error, Failure, Pass };

/// A JSON list of at most so many bytes. An item that does not fit pushes out the latest items of the lowest
/// priority, so the result is what sorting all items by priority and cutting the list would give.
class BoundedList {
 public:
  explicit BoundedList(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  /// False once such an item would be dropped, so that the caller need not make it.
  [[nodiscard]] bool accepts(Priority priority) const {
    return static_cast<std::size_t>(priority) < open_levels_;
  }
  void add(const nlohmann::json& item, Priority priority = Priority::Leading);
  [[nodiscard]] std::size_t room_bytes() const { return max_bytes_ - bytes_; }

  /// As a further member of a JSON object.
  void write(std::ostream& out, std::string_view key) const;

 private:
  static constexpr std::size_t kLevels = static_cast<std::size_t>(Priority::Pass) + 1;

  /// The items of each priority. Every item starts with ",\n" and holds no other line end.
  std::array<std::string, kLevels> levels_;
  std::size_t open_levels_ = kLevels;
  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
};

}  // namespace assay::page
