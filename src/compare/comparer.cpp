#include "compare/comparer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compare/value.hpp"
#include "core/numpy_time.hpp"

namespace assay {
namespace {

using Kind = DataType::Kind;
using Rank = WorstElement::Rank;

template <class Differs>
Summary summarize_exactly(std::size_t count, Differs differs) {
  Summary summary;
  summary.compared = count;
  for (std::size_t i = 0; i < count; ++i) {
    if (differs(i) && summary.mismatches++ == 0) summary.worst = {Rank::Failing, 0, i};
  }
  return summary;
}

std::string_view content_of(const DataType& type, const std::byte* element, std::string& storage) {
  if (type.kind == Kind::Opaque) return {reinterpret_cast<const char*>(element), type.size};
  return text_in(type, element, storage);
}

}  // namespace

void FieldSummary::merge(const FieldSummary& other, std::uint64_t copies) {
  if (other.summary.worst.beats(summary.worst)) worst = other.worst;
  Summary repeated = other.summary;
  if (copies != 1) repeated.repeat(copies);
  summary.merge(repeated);
}

Comparer::Comparer(const TypePairing& pairing, const std::vector<Tolerance>& tolerances)
    : pairing_(pairing), tolerances_(tolerances), summaries_(pairing.fields().size()) {}

void Comparer::add(const Box& box, const Shape& shape, const std::byte* reference,
                   const std::byte* candidate) {
  for (const Node& root : pairing_.roots()) {
    compare(root, {{reference, root.reference->size},
                   {candidate, root.candidate->size},
                   element_count(box.extent),
                   [&](std::size_t position) {
                     return ValuePosition{flat_index_within(box, position, shape), ""};
                   }});
  }
}

void Comparer::compare(const Node& node, const Batch& batch) {
  if (batch.count == 0) return;
  if (node.reference->kind == Kind::Compound) return compare_members(node, batch);
  if (node.reference->kind == Kind::Array) return compare_arrays(node, batch);
  switch (pairing_.fields()[node.field].method) {
    case Field::Method::Floats:
    case Field::Method::Integers:
    case Field::Method::Codes: return compare_numbers(node, batch);
    case Field::Method::Times: return compare_times(node, batch);
    case Field::Method::Names: return compare_names(node, batch);
    case Field::Method::Text:
    case Field::Method::Bytes: return compare_text_or_bytes(node, batch);
    case Field::Method::Lengths: return compare_sequences(node, batch);
  }
}

void Comparer::compare_members(const Node& node, const Batch& batch) {
  for (const Node& member : node.children) {
    compare(member, {{batch.reference.data + member.reference->member_offset, batch.reference.stride},
                     {batch.candidate.data + member.candidate->member_offset, batch.candidate.stride},
                     batch.count,
                     [&](std::size_t position) {
                       ValuePosition where = batch.position_of(position);
                       where.member += (where.member.empty() ? "" : ".") + member.reference->member_name;
                       return where;
                     }});
  }
}

void Comparer::compare_arrays(const Node& node, const Batch& batch) {
  const Shape& shape = node.reference->shape;
  const std::size_t length = element_count(shape);
  if (node.children.empty() || length == 0) return;
  const auto items = [&](const DataType& type, Column column, Buffer& buffer) {
    if (column.stride == type.size || batch.count == 1) return Column{column.data, type.children[0].size};
    copy_numbers(batch.count, type.size, false, column.data, column.stride,
                 buffer.reserve(batch.count * type.size), type.size);
    return Column{buffer.data(), type.children[0].size};
  };
  Buffer reference;
  Buffer candidate;
  compare(
      node.children[0],
      {items(*node.reference, batch.reference, reference), items(*node.candidate, batch.candidate, candidate),
       batch.count * length, [&](std::size_t position) {
         ValuePosition where = batch.position_of(position / length);
         where.member += fmt::format("[{}]", fmt::join(coordinates_of(position % length, shape), ","));
         return where;
       }});
}

void Comparer::compare_sequences(const Node& node, const Batch& batch) {
  const auto length_at = [](Column column, std::size_t i) { return load<Sequence>(column[i]).length; };
  const auto differs = [&](std::size_t i) {
    return length_at(batch.reference, i) != length_at(batch.candidate, i);
  };

  // Sequences of equal length are laid end to end and count by their items; each of the others counts once.
  Summary lengths = summarize_exactly(batch.count, differs);
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 0; i < batch.count; ++i) {
    const std::size_t items = differs(i) ? 0 : length_at(batch.reference, i);
    if (items > 0) --lengths.compared;
    starts.push_back(starts.back() + items);
  }
  record(node, batch, lengths, [&](std::size_t position, Worst& worst) {
    const auto shown = [&](Column column) {
      const std::string text = fmt::format("length {}", length_at(column, position));
      return Value{text, text};
    };
    worst.reference = shown(batch.reference);
    worst.candidate = shown(batch.candidate);
  });
  if (node.children.empty()) return;

  const auto items = [&](const DataType& item, Column column, Buffer& buffer) {
    std::byte* joined = buffer.reserve(starts.back() * item.size);
    for (std::size_t i = 0; i < batch.count; ++i) {
      if (starts[i] == starts[i + 1]) continue;
      std::memcpy(joined + starts[i] * item.size, load<Sequence>(column[i]).data,
                  (starts[i + 1] - starts[i]) * item.size);
    }
    return Column{joined, item.size};
  };
  const Node& item = node.children[0];
  Buffer reference;
  Buffer candidate;
  compare(item,
          {items(*item.reference, batch.reference, reference),
           items(*item.candidate, batch.candidate, candidate), starts.back(), [&](std::size_t position) {
             const auto start = std::upper_bound(starts.begin(), starts.end(), position) - 1;
             ValuePosition where = batch.position_of(static_cast<std::size_t>(start - starts.begin()));
             where.member += fmt::format("[{}]", position - *start);
             return where;
           }});
}

void Comparer::compare_numbers(const Node& node, const Batch& batch) {
  const Tolerance& tolerance = tolerances_[node.field];
  references_.decode(*node.reference, batch.reference.data, batch.reference.stride, batch.count,
                     tolerance.forbid_nan);
  candidates_.decode(*node.candidate, batch.candidate.data, batch.candidate.stride, batch.count,
                     tolerance.forbid_nan);
  const bool is_blank = references_.is_blank() && candidates_.is_blank();
  const std::uint64_t finite = tolerance.counts_finite ? references_.count_finite() : 0;
  const Summary gaps = Decoder::close_gaps(references_, candidates_);
  const Numbers& reference = references_.numbers();
  const Numbers& candidate = candidates_.numbers();
  Summary summary = simd::summarize(reference, candidate, batch.count, tolerance);
  if (gaps.mismatches > 0) summary.merge(gaps);
  summary.finite = finite;
  if (is_blank) summary.in_blank_blocks = summary.compared;
  record(node, batch, summary, [&](std::size_t position, Worst& worst) {
    worst.reference = decoded_value(*node.reference, batch.reference[position]);
    worst.candidate = decoded_value(*node.candidate, batch.candidate[position]);
    tell_apart(worst.reference, worst.candidate);
    if (summary.worst.rank == Rank::NonFinite || !pairing_.fields()[node.field].takes_limits()) return;
    const Summary alone = plain::summarize(reference.from(position), candidate.from(position), 1, {});
    worst.abs_error = static_cast<long double>(alone.max_abs);
    if (alone.largest_reference > 0) worst.rel_error = alone.max_rel;
  });
}

void Comparer::compare_times(const Node& node, const Batch& batch) {
  const NumpyTime reference(node.reference->tag);
  const NumpyTime candidate(node.candidate->tag);
  const Summary summary = summarize_exactly(batch.count, [&](std::size_t i) {
    return !reference.is_same(ticks_in(*node.reference, batch.reference[i]), candidate,
                              ticks_in(*node.candidate, batch.candidate[i]));
  });
  record(node, batch, summary, [&](std::size_t position, Worst& worst) {
    worst.reference = numeric_value(*node.reference, batch.reference[position]);
    worst.candidate = numeric_value(*node.candidate, batch.candidate[position]);
  });
}

void Comparer::compare_names(const Node& node, const Batch& batch) {
  const auto& reference_names = node.reference->enum_names;
  const auto& candidate_names = node.candidate->enum_names;
  const Summary summary = summarize_exactly(batch.count, [&](std::size_t i) {
    const WideInteger reference = integer_in(*node.reference, batch.reference[i]);
    const WideInteger candidate = integer_in(*node.candidate, batch.candidate[i]);
    const auto reference_name = reference_names.find(reference);
    const auto candidate_name = candidate_names.find(candidate);
    const bool named = reference_name != reference_names.end();
    if (named != (candidate_name != candidate_names.end())) return true;
    return named ? reference_name->second != candidate_name->second : reference != candidate;
  });
  record(node, batch, summary, [&](std::size_t position, Worst& worst) {
    worst.reference = numeric_value(*node.reference, batch.reference[position]);
    worst.candidate = numeric_value(*node.candidate, batch.candidate[position]);
  });
}

void Comparer::compare_text_or_bytes(const Node& node, const Batch& batch) {
  const DataType& type = *node.reference;
  std::string reference_storage;
  std::string candidate_storage;
  const auto reference_at = [&](std::size_t i) {
    return content_of(type, batch.reference[i], reference_storage);
  };
  const auto candidate_at = [&](std::size_t i) {
    return content_of(*node.candidate, batch.candidate[i], candidate_storage);
  };

  const DataType& other = *node.candidate;
  const bool alike = type.size == other.size && type.text == other.text &&
                     type.big_endian == other.big_endian && !type.has_pointers();
  const auto same_bytes = [&](std::size_t first, std::size_t count) {
    return alike && std::memcmp(batch.reference[first], batch.candidate[first], count * type.size) == 0;
  };
  const bool all_same = batch.reference.stride == type.size && batch.candidate.stride == type.size &&
                        same_bytes(0, batch.count);
  Summary summary = summarize_exactly(all_same ? 0 : batch.count, [&](std::size_t i) {
    return !same_bytes(i, 1) && reference_at(i) != candidate_at(i);
  });
  summary.compared = batch.count;
  record(node, batch, summary, [&](std::size_t position, Worst& worst) {
    const std::string_view reference = reference_at(position);
    const std::string_view candidate = candidate_at(position);
    const auto common = static_cast<std::size_t>(
        std::mismatch(reference.begin(), reference.end(), candidate.begin(), candidate.end()).first -
        reference.begin());
    const auto show = type.kind == Kind::Opaque ? bytes_value : text_value;
    worst.reference = show(reference, common);
    worst.candidate = show(candidate, common);
  });
}

void Comparer::record(const Node& node, const Batch& batch, Summary summary,
                      const std::function<void(std::size_t, Worst&)>& describe) {
  FieldSummary& tally = summaries_[node.field];
  const std::size_t position = summary.worst.index;
  summary.worst.index = 0;  // Its best case, to skip finding the place of a sure loser.
  if (summary.worst.beats(tally.summary.worst)) {
    ValuePosition where = batch.position_of(position);
    summary.worst.index = where.index;
    if (summary.worst.beats(tally.summary.worst)) {
      tally.worst = {};
      tally.worst.member = std::move(where.member);
      describe(position, tally.worst);
    }
  }
  tally.summary.merge(summary);
}

}  // namespace assay
