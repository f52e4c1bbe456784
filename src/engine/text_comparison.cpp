#include "engine/text_comparison.hpp"

#include <algorithm>
#include <deque>

#include "engine/entries.hpp"
#include "engine/line_matcher.hpp"

namespace assay {
namespace {

using text::Line;

constexpr std::size_t kListedDifferences = 20;
constexpr std::size_t kMaxWindowBytes = 4 << 20;
/// A search that follows a fruitless one looks only so far, for a while.
constexpr std::size_t kNearLines = 8;
constexpr std::size_t kLongestPause = 1 << 16;
/// A match counts if one of so many pairs after it matches too.
constexpr std::size_t kConfirmingLines = 3;

/// The lines of one side that have not been dealt with. They are copied only while a search looks ahead.
class LineWindow {
 public:
  explicit LineWindow(text::LineReader& reader) : reader_(reader) {}

  /// Null at the end. It is valid until `pop` or `at`.
  const Line* front() {
    if (!kept_.empty()) return &kept_.front().line;
    if (!has_current_) has_current_ = reader_.next(current_);
    return has_current_ ? &current_ : nullptr;
  }

  /// Null at the end, or too far ahead. It is valid until that line is popped.
  const Line* at(std::size_t position) {
    while (kept_.size() <= position && (kept_bytes_ < kMaxWindowBytes || kept_.empty()) &&
           (has_current_ || reader_.next(current_))) {
      has_current_ = false;
      Kept& kept = kept_.emplace_back(Kept{std::string(current_.text), current_});
      kept.line.text = kept.text;
      kept_bytes_ += kept.text.size();
    }
    return position < kept_.size() ? &kept_[position].line : nullptr;
  }

  void pop() {
    ++count_;
    if (kept_.empty()) {
      has_current_ = false;
    } else {
      kept_bytes_ -= kept_.front().text.size();
      kept_.pop_front();
    }
  }

  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  struct Kept {
    std::string text;
    Line line;
  };

  text::LineReader& reader_;
  Line current_;
  bool has_current_ = false;
  std::deque<Kept> kept_;
  std::size_t kept_bytes_ = 0;
  std::uint64_t count_ = 0;
};

class TextComparison {
 public:
  TextComparison(std::array<text::LineReader, 2>& readers, const Policy& policy)
      : sides_{LineWindow(readers[0]), LineWindow(readers[1])}, matcher_(policy) {}

  void run(ArrayReport& entry) {
    while (sides_[0].front() != nullptr && sides_[1].front() != nullptr) {
      if (pair_if_same()) continue;
      const Skip skip = find_next_match();
      for (std::size_t i = 0; i < std::min(skip[0], skip[1]); ++i) {
        if (!pair_if_same()) pair_as_changed();
      }
      const std::size_t longer = skip[0] > skip[1] ? 0 : 1;
      for (std::size_t i = skip.at(1 - longer); i < skip.at(longer); ++i) leave_unpaired(longer);
    }
    for (std::size_t side = 0; side < 2; ++side) {
      while (sides_.at(side).front() != nullptr) leave_unpaired(side);
    }
    report(entry);
  }

 private:
  /// How many lines of each side come before they agree again.
  using Skip = std::array<std::size_t, 2>;

  bool pair_if_same() {
    if (!matcher_.add_if_same(*sides_[0].front(), *sides_[1].front())) return false;
    for (LineWindow& side : sides_) side.pop();
    return true;
  }

  void pair_as_changed() {
    list(matcher_.add_changed(*sides_[0].front(), *sides_[1].front()));
    ++differences_.changed;
    for (LineWindow& side : sides_) side.pop();
  }

  void leave_unpaired(std::size_t side) {
    const TextLine line = shown_line(*sides_.at(side).front());
    list(side == 0 ? LineDifference{line, std::nullopt} : LineDifference{std::nullopt, line});
    ++(side == 0 ? differences_.missing : differences_.added);
    sides_.at(side).pop();
  }

  void list(LineDifference difference) {
    if (differences_.first.size() < kListedDifferences) differences_.first.push_back(std::move(difference));
  }

  template <class Match>
  bool agree_from(const Skip& skip, Match match) {
    for (std::size_t i = 0; i <= kConfirmingLines; ++i) {
      const std::array lines{sides_[0].at(skip[0] + i), sides_[1].at(skip[1] + i)};
      if (lines[0] == nullptr || lines[1] == nullptr) return i > 0 && (lines[0] == lines[1] || i == 1);
      const bool agree = match(*lines[0], *lines[1]);
      if (agree == (i > 0)) return agree;
    }
    return false;
  }

  template <class Match>
  std::optional<Skip> search(std::size_t reach, bool prefers_changes, Match match) {
    for (std::size_t distance = 1;
         distance <= reach && (sides_[0].at(distance) != nullptr || sides_[1].at(distance) != nullptr);
         ++distance) {
      std::array skips{Skip{distance, distance}, Skip{0, distance}, Skip{distance, 0}};
      if (!prefers_changes) std::ranges::rotate(skips, skips.begin() + 1);
      for (const Skip& skip : skips) {
        if (agree_from(skip, match)) return skip;
      }
    }
    return std::nullopt;
  }

  /// It goes by whole lines if it can, and else by their words alone, since all the numbers may have changed.
  Skip find_next_match() {
    const bool is_paused = sides_[0].count() < pause_end_;
    const bool has_same_words = LineMatcher::have_same_words(*sides_[0].front(), *sides_[1].front());
    const std::size_t reach = !is_paused ? kMaxUnpairedLines : has_same_words ? 1 : kNearLines;
    std::optional<Skip> found = search(reach, true, [this](const Line& first, const Line& second) {
      return matcher_.are_same(first, second);
    });
    if (!is_paused) {
      pause_ = found ? pause_ / 2 : std::min(2 * pause_ + 1, kLongestPause);
      pause_end_ = found ? 0 : sides_[0].count() + pause_;
    }
    if (!found && !has_same_words) found = search(reach, false, LineMatcher::have_same_words);
    return found.value_or(Skip{1, 1});
  }

  void report(ArrayReport& entry) {
    entry.reference = {"text", Shape{sides_[0].count()}};
    entry.candidate = {"text", Shape{sides_[1].count()}};
    entry.compared = sides_[0].count() + differences_.added;
    entry.mismatches = differences_.changed + differences_.missing + differences_.added;
    entry.errors = matcher_.errors();
    if (entry.mismatches > 0) add_reason(entry, Reason::Values);
    if (entry.mismatches > 0 && entry.errors) entry.errors->limit_used.reset();
    if (matcher_.was_strict_on_integers())
      entry.hints.emplace_back(
          "only --atol loosens two integers, unless a [[rule]] that names the file sets another tolerance");
    entry.lines = std::move(differences_);
  }

  std::array<LineWindow, 2> sides_;
  LineMatcher matcher_;
  TextDifferences differences_;
  /// In lines of the reference.
  std::size_t pause_ = 0;
  std::uint64_t pause_end_ = 0;
};

}  // namespace

void compare_lines(std::array<text::LineReader, 2>& readers, const Policy& policy, ArrayReport& entry) {
  entry.limits = policy.limits;
  entry.limits.outliers = {};
  TextComparison(readers, policy).run(entry);
}

}  // namespace assay
