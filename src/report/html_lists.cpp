#include "report/html_lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

namespace assay::page {

std::string script_safe(const nlohmann::json& json) {
  std::string text;
  for (const char character :
       json.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace))
    text += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  return text;
}

double rounded_error(long double error) {
  if (error == 0) return 0;
  return std::stod(fmt::format("{:.3e}", std::clamp(error, 1e-307L, 1e308L)));
}

void BoundedList::add(const nlohmann::json& item, Priority priority) {
  if (!accepts(priority)) return;
  const std::string text = ",\n" + script_safe(item);
  levels_.at(static_cast<std::size_t>(priority)) += text;
  bytes_ += text.size();
  for (std::size_t level = kLevels - 1; bytes_ > max_bytes_;) {
    std::string& items = levels_.at(level);
    if (items.empty()) {
      items.shrink_to_fit();
      --level;
      continue;
    }
    const std::size_t last = items.rfind(",\n");
    bytes_ -= items.size() - last;
    items.resize(last);
    open_levels_ = std::min(open_levels_, level);
  }
}

void BoundedList::write(std::ostream& out, std::string_view key) const {
  out << ",\n\"" << key << "\":[";
  std::size_t comma = 1;
  for (const std::string_view items : levels_) {
    if (items.empty()) continue;
    out << items.substr(comma);
    comma = 0;
  }
  out << "]";
}

}  // namespace assay::page
