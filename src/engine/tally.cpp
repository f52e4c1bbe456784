#include "engine/tally.hpp"

namespace assay {

void Summaries::merge(const Summaries& other) {
  if (other.fields.empty()) return;
  fields.resize(other.fields.size());
  if (other.fields[0].summary.worst.beats(fields[0].summary.worst)) worst_rank = other.worst_rank;
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i].merge(other.fields[i]);
}

void Summaries::set_rank(unsigned rank) {
  if (!fields.empty() && fields[0].summary.worst.rank != WorstElement::Rank::None) worst_rank = rank;
}

std::vector<Quad> Summaries::scales() const {
  std::vector<Quad> largest;
  largest.reserve(fields.size());
  for (const FieldSummary& field : fields) largest.push_back(field.summary.largest_reference);
  return largest;
}

void Tally::merge(Tally other) {
  values.merge(other.values);
  mask.merge(other.mask);
  if (sums.empty()) {
    sums = std::move(other.sums);
  } else {
    for (std::size_t i = 0; i < other.sums.size(); ++i) sums.at(i).merge(std::move(other.sums[i]));
  }
  mask_hash.add(other.mask_hash);
  cells += other.cells;
  ran_on_a_device = ran_on_a_device || other.ran_on_a_device;
}

}  // namespace assay
