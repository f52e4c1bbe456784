#include "calibrate/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/golden_names.hpp"
#include "core/text.hpp"

namespace assay::calibrate {
namespace {

constexpr std::array<std::string_view, 8> kStepWords{"step",  "iter", "iteration", "cycle",
                                                     "frame", "snap", "snapshot",  "time"};
constexpr const char* kDigits = "0123456789";
/// Leaves room for sums of steps in 64 bits.
constexpr std::size_t kMaxDigits = 18;

bool ends_in_step_word(std::string text) {
  if (!text.empty() && std::string_view("_-#=. ").find(text.back()) != std::string_view::npos)
    text.pop_back();
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return std::any_of(kStepWords.begin(), kStepWords.end(),
                     [&](std::string_view word) { return text.ends_with(word); });
}

}  // namespace

std::optional<StepInName> find_step(const std::string& name) {
  for (std::size_t start = name.find_first_of(kDigits); start != std::string::npos;) {
    const std::size_t end = std::min(name.find_first_not_of(kDigits, start), name.size());
    if (end - start <= kMaxDigits && ends_in_step_word(name.substr(0, start)))
      return StepInName{name.substr(0, start), name.substr(start, end - start), name.substr(end)};
    start = name.find_first_of(kDigits, end);
  }
  return std::nullopt;
}

std::optional<std::string> owner_of_ghosts(const std::string& name) {
  const std::size_t end = name.rfind(std::string(golden::kGhostsSuffix) + '/');
  return end == std::string::npos ? std::nullopt : std::optional(name.substr(0, end));
}

std::string literal_glob(const std::string& text) {
  std::string glob;
  for (const char letter : text) {
    if (std::string_view("*?[\\!").find(letter) != std::string_view::npos) glob += '\\';
    glob += letter;
  }
  return valid_utf8(glob);
}

std::vector<std::string> number_globs(const std::vector<std::uint64_t>& steps, std::size_t width) {
  std::vector<std::string> globs;
  const std::uint64_t end_exclusive = steps.back() + 1;
  for (auto next = steps.begin(); next != steps.end();) {
    // The widest run of numbers from here that leaves its last digits free, and ranges over the one before.
    const std::uint64_t first = *next;
    std::string digits = fmt::format("{:0{}}", first, width);
    std::string tail;
    std::uint64_t unit = 1;
    for (; digits.size() > 1 && digits.back() == '0' && first + 10 * unit <= end_exclusive; unit *= 10) {
      digits.pop_back();
      tail += "[0-9]";
    }
    const auto low = static_cast<std::uint64_t>(digits.back() - '0');
    const std::uint64_t count = std::min(10 - low, (end_exclusive - first) / unit);
    if (count > 1) digits.replace(digits.size() - 1, 1, fmt::format("[{}-{}]", low, low + count - 1));
    globs.push_back(digits + tail);
    next = std::lower_bound(next, steps.end(), first + count * unit);
  }
  return globs;
}

}  // namespace assay::calibrate
