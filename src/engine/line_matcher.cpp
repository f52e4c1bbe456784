#include "engine/line_matcher.hpp"

#include <algorithm>
#include <cmath>

#include "compare/kernel.hpp"
#include "compare/value.hpp"
#include "core/text.hpp"
#include "engine/value_comparison.hpp"
#include "formats/text/words.hpp"

namespace assay {
namespace {

using text::Line;
using text::Word;

constexpr std::size_t kKeptNumbers = 4096;

/// Calls `visit(reference, candidate)` for each pair of words until it returns false. A line that has ended
/// gives empty words. Returns whether it came to the end of both.
template <class Visit>
bool all_pairs(const Line& reference, const Line& candidate, Visit visit) {
  std::array words{text::Words(reference.text), text::Words(candidate.text)};
  for (Word first, second;;) {
    const std::array has{words[0].next(first), words[1].next(second)};
    if (!has[0] && !has[1]) return true;
    if (!has[0]) first = {reference.text.substr(reference.text.size())};
    if (!has[1]) second = {candidate.text.substr(candidate.text.size())};
    if (!visit(first, second)) return false;
  }
}

bool are_integers(const Word& first, const Word& second) {
  return first.kind == Word::Kind::Integer && second.kind == Word::Kind::Integer;
}

Summary summary_of(const Word& reference, const Word& candidate, const Tolerance& tolerance) {
  const auto summarize = [&](const NumberFormat& format, auto first, auto second) {
    return plain::summarize({format, false, reinterpret_cast<const std::byte*>(&first)},
                            {format, false, reinterpret_cast<const std::byte*>(&second)}, 1, tolerance);
  };
  const bool are_whole = are_integers(reference, candidate);
  if (!are_whole && !reference.is_wide && !candidate.is_wide)
    return summarize(kF64, reference.value, candidate.value);
  const std::array wide{text::wide_value(reference.text), text::wide_value(candidate.text)};
  __extension__ using Count = __int128;
  return are_whole ? summarize(integer_format(true, sizeof(Count)), static_cast<Count>(wide[0]),
                               static_cast<Count>(wide[1]))
                   : summarize(kF128, wide[0], wide[1]);
}

Value shown_word(const Word& word) {
  if (word.text.empty()) return {"", "nothing"};
  if (!word.is_number()) return text_value(word.text, 0);
  const std::string text(word.text);
  return word.is_wide ? Value{text, text} : Value{word.value, text};
}

}  // namespace

LineMatcher::LineMatcher(const Policy& policy)
    : reals_(tests_for(policy.limits)),
      integers_(tests_for(policy.from_rule ? policy.limits : limits_for_integers(policy.limits))),
      forbids_nan_(policy.limits.forbid_nan) {}

LineMatcher::Tests LineMatcher::tests_for(const Limits& limits) {
  Tests tests;
  if (!has_only_a_norm(limits))
    tests.tolerances.push_back(
        {limits.atol.value_or(0), limits.rtol.value_or(0) + limits.scaled.value_or(0), limits.ulp});
  if (limits.rel_l2) tests.tolerances.push_back({0, *limits.rel_l2});
  for (Tolerance& tolerance : tests.tolerances) {
    tolerance.forbid_nan = limits.forbid_nan;
    tests.for_doubles.push_back(tolerance.for_kernels());
  }
  return tests;
}

/// The bound settles most pairs of doubles, and the kernel the rest.
bool LineMatcher::pass(const Tests& tests, const Word& reference, const Word& candidate) {
  const double error = std::abs(candidate.value - reference.value);
  const bool is_plain = std::isfinite(error) && !reference.is_wide && !candidate.is_wide;
  for (std::size_t i = 0; i < tests.tolerances.size(); ++i) {
    const rule::ElementTest& test = tests.for_doubles[i];
    if (is_plain && error <= rule::error_bound(&test, test.floor, std::abs(reference.value))) continue;
    if ((is_plain && test.has_ulp == 0) ||
        summary_of(reference, candidate, tests.tolerances[i]).mismatches > 0)
      return false;
  }
  return true;
}

bool LineMatcher::match(const Word& reference, const Word& candidate) const {
  if (!reference.is_number() || !candidate.is_number()) return reference.text == candidate.text;
  return pass(are_integers(reference, candidate) ? integers_ : reals_, reference, candidate);
}

bool LineMatcher::are_same(const Line& reference, const Line& candidate) const {
  return reference.place == candidate.place &&
         all_pairs(reference, candidate,
                   [this](const Word& first, const Word& second) { return match(first, second); });
}

bool LineMatcher::have_same_words(const Line& reference, const Line& candidate) {
  return all_pairs(reference, candidate, [](const Word& first, const Word& second) {
    return (first.is_number() && second.is_number()) || first.text == second.text;
  });
}

bool LineMatcher::add_if_same(const Line& reference, const Line& candidate) {
  if (reference.place != candidate.place) return false;
  if (!forbids_nan_ && reference.text == candidate.text) return true;
  const std::size_t before = kept_[0].size();
  const bool is_same = all_pairs(reference, candidate, [this](const Word& first, const Word& second) {
    keep(first, second);
    return match(first, second);
  });
  for (std::vector<double>& side : kept_) side.resize(is_same ? side.size() : before);
  if (kept_[0].size() >= kKeptNumbers) summarize_kept();
  return is_same;
}

LineDifference LineMatcher::add_changed(const Line& reference, const Line& candidate) {
  LineDifference difference;
  std::array<std::size_t, 2> focus{};
  all_pairs(reference, candidate, [&](const Word& first, const Word& second) {
    const bool are_numbers = first.is_number() && second.is_number();
    keep(first, second);
    if (difference.word || match(first, second)) return are_numbers || first.text == second.text;
    focus = {static_cast<std::size_t>(first.text.data() - reference.text.data()),
             static_cast<std::size_t>(second.text.data() - candidate.text.data())};
    Worst& word = difference.word.emplace();
    word.reference = shown_word(first);
    word.candidate = shown_word(second);
    const Summary alone = are_numbers ? summary_of(first, second, {}) : Summary();
    if (alone.max_abs > 0) word.abs_error = static_cast<long double>(alone.max_abs);
    if (alone.max_abs > 0 && alone.largest_reference > 0) word.rel_error = alone.max_rel;
    was_strict_on_integers_ =
        was_strict_on_integers_ || (are_integers(first, second) && pass(reals_, first, second));
    return are_numbers;
  });
  if (kept_[0].size() >= kKeptNumbers) summarize_kept();
  difference.reference = shown_line(reference, focus[0]);
  difference.candidate = shown_line(candidate, focus[1]);
  return difference;
}

void LineMatcher::keep(const Word& reference, const Word& candidate) {
  if (!reference.is_number() || !candidate.is_number() || reference.value == candidate.value) return;
  kept_[0].push_back(reference.value);
  kept_[1].push_back(candidate.value);
}

void LineMatcher::summarize_kept() {
  const auto numbers = [](const std::vector<double>& side) {
    return Numbers{kF64, false, reinterpret_cast<const std::byte*>(side.data())};
  };
  if (!kept_[0].empty())
    summary_.merge(
        simd::summarize(numbers(kept_[0]), numbers(kept_[1]), kept_[0].size(), reals_.tolerances[0]));
  for (std::vector<double>& side : kept_) side.clear();
}

std::optional<Errors> LineMatcher::errors() {
  summarize_kept();
  if (summary_.max_abs == 0) return std::nullopt;
  return Errors{static_cast<long double>(summary_.max_abs), summary_.max_rel, summary_.max_ulp,
                summary_.max_rel, share_of_tolerance(summary_, reals_.tolerances[0])};
}

TextLine shown_line(const Line& line, std::size_t focus) {
  const std::string_view text = trimmed(line.text);
  const auto indent = static_cast<std::size_t>(text.data() - line.text.data());
  return {line.number, std::get<std::string>(text_value(text, focus - std::min(focus, indent)).data)};
}

}  // namespace assay
