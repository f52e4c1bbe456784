#include "report/fits.hpp"

#include <fmt/format.h>

#include <array>

#include "core/text.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kListedFits = 10;

std::string factor_text(const Fit& fit) {
  const std::complex<double> factor = fit.factor;
  if (factor.imag() == 0) return fmt::format("{}", factor.real());
  const std::string phase = fmt::format("exp({:.6g}i)", std::arg(factor));
  return fit.up_to == UpTo::Factor ? fmt::format("{:.6g} {}", std::abs(factor), phase) : phase;
}

}  // namespace

std::string_view name_of(UpTo up_to) {
  return std::array{"sign", "phase", "factor"}.at(static_cast<std::size_t>(up_to));
}

bool was_divided(const ArrayReport& entry) { return entry.fit && entry.fit->factor != 1.0; }

std::string fit_text(const Fit& fit) {
  return fmt::format("up to a {}{}: the candidate was divided by {}", name_of(fit.up_to),
                     fit.arrays > 1 ? fmt::format(" that {} arrays share", with_commas(fit.arrays)) : "",
                     factor_text(fit));
}

bool passed_divided(const ArrayReport& entry) { return entry.verdict == Verdict::Same && was_divided(entry); }

void PassingFits::add(const ArrayReport& entry) {
  if (!entry.fit || !passed_divided(entry)) return;
  std::string fit = fit_text(*entry.fit);
  if (!listed_.empty() && listed_.back().fit == fit) {
    ++listed_.back().others;
  } else if (listed_.size() < kListedFits) {
    listed_.push_back({short_name(entry.name), std::move(fit)});
  } else {
    ++unlisted_;
  }
}

std::vector<std::string> PassingFits::lines() const {
  std::vector<std::string> lines;
  lines.reserve(listed_.size() + 1);
  for (const Line& line : listed_) {
    lines.push_back(fmt::format("{}{}  {}", line.first_name,
                                line.others > 0 ? " and " + with_commas(line.others) + " more" : "",
                                line.fit));
  }
  if (unlisted_ > 0)
    lines.push_back(counted(unlisted_, "more array") + " up to a fit; -v or --json lists them all");
  return lines;
}

}  // namespace assay
