#include "diff/attributes.hpp"

#include <algorithm>
#include <cstring>

#include "align/aligned.hpp"
#include "compare/tolerance.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "diff/pairing.hpp"
#include "engine/fingerprint_verdict.hpp"
#include "engine/whole_arrays.hpp"
#include "fingerprint/tree.hpp"

namespace assay {
namespace {

/// Attributes are in memory already, so this only bounds the size of blocks.
constexpr std::uint64_t kMemoryBytes = 16 << 20;

/// A shortcut for the usual attribute: a scalar that is the same to the bit, or the same string.
bool plainly_equal(const Array& reference, const Array& candidate) {
  const DataType& type = reference.info().type;
  const auto is_scalar = [](const ArrayInfo& info) { return info.shape.empty() && !info.shapeless; };
  if (!is_scalar(reference.info()) || !is_scalar(candidate.info()) || type != candidate.info().type)
    return false;
  const Pair<std::unique_ptr<Reader>> readers{reference.reader(0), candidate.reader(0)};
  const Pair<const std::byte*> values{readers[0]->read({}), readers[1]->read({})};
  if (!type.has_pointers()) return std::memcmp(values[0], values[1], type.size) == 0;
  Pair<std::string> storage;
  return type.kind == DataType::Kind::String &&
         text_in(type, values[0], storage[0]) == text_in(type, values[1], storage[1]);
}

ArrayPtr as_scalar(const ArrayPtr& single) {
  if (const fingerprint::Fingerprint* stored = fingerprint::stored_in(*single))
    return fingerprint::as_scalar(*stored);
  return derived({single->info().type}, {single},
                 [all = whole(single->info().shape)](const Box& /*box*/, const auto& inputs,
                                                     Buffer& /*buffer*/) { return inputs[0]->read(all); });
}

ArrayReport compare_attribute(const Pair<Source*>& owners, const PairedName& paired, const Policy& policy) {
  ArrayReport entry{.name = paired.name, .kind = ObjectKind::Attribute, .verdict = Verdict::Same};
  if (!paired.present[0] || !paired.present[1]) {
    add_reason(entry, paired.present[0] ? Reason::Missing : Reason::Extra);
    return entry;
  }
  try {
    ArrayPtr reference = owners[0]->attribute(paired.name);
    ArrayPtr candidate = owners[1]->attribute(paired.name);
    if ((owners[0]->has_shapeless_attributes() || owners[1]->has_shapeless_attributes()) &&
        reference->info().count() == 1 && candidate->info().count() == 1) {
      reference = as_scalar(reference);
      candidate = as_scalar(candidate);
    }
    if (!has_fingerprint({reference.get(), candidate.get()}) && plainly_equal(*reference, *candidate))
      return entry;
    ThreadPool caller_only(1);
    const Resources resources{caller_only, kMemoryBytes};
    compare_arrays({reference.get(), candidate.get()}, policy, {resources}, entry);
  } catch (const std::exception& error) {
    add_error(entry, error);
  }
  return entry;
}

void find_ignored_units(const Pair<Source*>& owners, const Rules& rules, const Rules::Cursor& cursor,
                        AttributeCounts& counts) {
  const auto has = [](Source& owner, const std::string& name) {
    const std::vector<std::string> names = owner.attribute_names();
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  try {
    for (const std::string name : {"units", "calendar"}) {
      if (!rules.ignores_attribute(cursor, name) || !has(*owners[0], name) || !has(*owners[1], name))
        continue;
      if (compare_attribute(owners, {name, {true, true}}, {}).verdict == Verdict::Different)
        counts.ignored_units.push_back(name);
    }
  } catch (const Error&) {
    // Attributes that are ignored need not be readable.
  }
}

/// `suffix` follows their names in the report.
void compare_own_attributes(const Pair<Source*>& owners, const Rules& rules, const Rules::Cursor& cursor,
                            const Exemptions& exempt, const std::string& suffix, ArrayReport& entry,
                            AttributeCounts& counts) {
  if (!exempt.are_instants) find_ignored_units(owners, rules, cursor, counts);
  if (rules.ignores_attribute(cursor, "")) return;  // Only a glob for every name matches the empty one.
  std::vector<PairedName> names;
  try {
    names = pair_names({owners[0]->attribute_names(), owners[1]->attribute_names()});
  } catch (const std::exception& error) {
    add_error(entry, error);
  }
  const bool is_golden =
      exempt.in_golden || std::any_of(names.begin(), names.end(), [](const PairedName& paired) {
        return paired.name == golden::kFormatAttribute;
      });
  const Policy policy{limits_for_attributes(rules.policy(cursor).limits)};
  for (const PairedName& paired : names) {
    if (is_golden && paired.name.starts_with(golden::kAttributePrefix)) continue;
    if (exempt.are_instants && (paired.name == "units" || paired.name == "calendar")) continue;
    if (rules.ignores_attribute(cursor, paired.name)) continue;
    ++counts.compared;
    ArrayReport attribute = compare_attribute(owners, paired, policy);
    if (attribute.verdict == Verdict::Same) continue;
    attribute.name += suffix;
    if (attribute.verdict == Verdict::Error) {
      add_error(entry, Error(fmt::format("attribute {}: {}", attribute.name, attribute.message)));
    } else {
      add_reason(entry, Reason::Attributes);
    }
    entry.attributes.push_back(std::move(attribute));
  }
}

}  // namespace

AttributeCounts compare_attributes(const Pair<Source*>& owners, const Rules& rules,
                                   const Rules::Cursor& cursor, const Exemptions& exempt,
                                   ArrayReport& entry) {
  const Pair<const Halves*> pairs{halves_of(*owners[0]), halves_of(*owners[1])};
  const Halves* named = pairs[0] != nullptr ? pairs[0] : pairs[1];
  AttributeCounts counts;
  if (named == nullptr) compare_own_attributes(owners, rules, cursor, exempt, "", entry, counts);
  for (std::size_t half = 0; named != nullptr && half < 2; ++half) {
    const auto owner = [&](std::size_t side) {
      return pairs[side] != nullptr ? pairs[side]->sources[half].get() : owners[side];
    };
    compare_own_attributes({owner(0), owner(1)}, rules, cursor, exempt, " of " + named->names[half], entry,
                           counts);
  }
  return counts;
}

}  // namespace assay
