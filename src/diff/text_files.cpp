#include "diff/text_files.hpp"

#include <algorithm>

#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "engine/text_comparison.hpp"
#include "fingerprint/file.hpp"
#include "fingerprint/tree.hpp"
#include "formats/open.hpp"
#include "formats/text/text.hpp"

namespace assay {
namespace {

bool selects_a_column(const text::FreeText& table, const Rules& rules, const Rules::Cursor& cursor) {
  return std::ranges::any_of(
      table.columns, [&](const std::string& column) { return rules.selects(rules.after(cursor, {column})); });
}

bool have_equal_bytes(const Pair<text::FreeText*>& texts) {
  constexpr std::size_t kSliceBytes = 256 << 10;
  const Pair<std::shared_ptr<File>> files{File::open(texts[0]->file()), File::open(texts[1]->file())};
  if (files[0]->size() != files[1]->size()) return false;
  for (std::uint64_t offset = 0; offset < files[0]->size(); offset += kSliceBytes) {
    if (files[0]->read_text(offset, kSliceBytes) != files[1]->read_text(offset, kSliceBytes)) return false;
  }
  return true;
}

Pair<text::FreeText*> texts_of(const Pair<Source*>& sides) {
  return {sides[0] != nullptr ? text::free_text_of(*sides[0]) : nullptr,
          sides[1] != nullptr ? text::free_text_of(*sides[1]) : nullptr};
}

}  // namespace

Pair<std::unique_ptr<Source>> read_alike(const Pair<Source*>& sides, const Rules& rules,
                                         const Rules::Cursor& cursor, std::set<std::string>& warnings) {
  Pair<std::unique_ptr<Source>> replacements;
  for (std::size_t side = 0; side < 2 && sides[0] != nullptr && sides[1] != nullptr; ++side) {
    Source& other = *sides.at(1 - side);
    std::unique_ptr<text::FreeText> whole =
        other.kind() == Source::Kind::Bytes ? text::table_as_free_text(*sides.at(side)) : nullptr;
    const bool is_fingerprint = whole && fingerprint::is_stored(other.info());
    if (!whole || (!is_fingerprint && !rules.selects(cursor) && selects_a_column(*whole, rules, cursor)))
      continue;
    const text::FreeText* text = text::free_text_of(other);
    if (rules.selects(cursor) && text != nullptr && text->error.empty())
      warnings.insert(fmt::format("{} is a table, but {} {}; both were compared word by word", whole->file(),
                                  other.file(), why_no_arrays(other)));
    replacements.at(side) = std::move(whole);
  }
  return replacements;
}

std::unique_ptr<Source> as_fingerprinted(Source& own, Source& other) {
  const bool is_plain = other.kind() == Source::Kind::Bytes || other.kind() == Source::Kind::Folder;
  return is_plain && (own.kind() == Source::Kind::Group || own.kind() == Source::Kind::Array) &&
                 fingerprint::is_fingerprint(other.file())
             ? open_plainly(own.file(), other.kind())
             : nullptr;
}

bool are_texts(const Pair<Source*>& sides) {
  const Pair<text::FreeText*> texts = texts_of(sides);
  if (sides[0] != nullptr && sides[1] != nullptr) return texts[0] != nullptr && texts[1] != nullptr;
  return std::ranges::any_of(
      texts, [](const text::FreeText* text) { return text != nullptr && text->is_outside_table; });
}

bool hides_selected_column(const Pair<Source*>& sides, const Rules& rules, const Rules::Cursor& cursor) {
  return std::ranges::any_of(texts_of(sides), [&](const text::FreeText* text) {
    return text != nullptr && !text->error.empty() && selects_a_column(*text, rules, cursor);
  });
}

Policy policy_for_text(const Policy& policy, bool is_named) {
  return is_named || policy.limits.bits ? policy : Policy{limits_for_attributes(policy.limits)};
}

bool compare_texts(const Pair<Source*>& sides, const Policy& policy, ArrayReport& entry, Report& report) {
  const Pair<text::FreeText*> texts = texts_of(sides);
  const bool are_files = std::ranges::none_of(
      texts, [](const text::FreeText* text) { return text == nullptr || text->is_outside_table; });
  if (are_files && policy.limits.bits) return false;
  Pair<text::LineReader> readers;
  try {
    for (std::size_t side = 0; side < 2; ++side) {
      if (texts.at(side) == nullptr) continue;
      if (!texts.at(side)->error.empty()) throw Error(texts.at(side)->error);
      readers.at(side) = texts.at(side)->lines();
    }
    compare_lines(readers, policy, entry);
  } catch (const text::NotText&) {
    if (!are_files) throw;
    return false;
  } catch (const Error&) {
    if (!are_files || !have_equal_bytes(texts)) throw;
    return false;
  }
  report.ignored_lines += readers[0].ignored() + readers[1].ignored();
  if (!are_files) return true;
  report.bytes_compared += texts[0]->info().count();
  const text::FreeText* doubtful = texts[0]->doubt.empty() ? texts[1] : texts[0];
  if (!doubtful->doubt.empty() && texts[0]->columns.empty() && texts[1]->columns.empty() &&
      !have_equal_bytes(texts))
    report.warnings.push_back(fmt::format("{} was compared word by word, and not as a table: {}",
                                          doubtful->file(), doubtful->doubt));
  return true;
}

}  // namespace assay
