#include "report/fits.hpp"

#include <fmt/format.h>

#include <array>

#include "core/text.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kListedFits = 10;

bool passed_divided(const ArrayReport& entry) { return entry.verdict == Verdict::Same && was_divided(entry); }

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

std::vector<std::string> passing_fits(const Report& report) {
  struct Alike {
    const ArrayReport* first;
    std::string text;
    std::uint64_t others = 0;
  };
  std::vector<Alike> listed;
  std::uint64_t unlisted = 0;
  for (const ArrayReport& entry : report.arrays) {
    if (!passed_divided(entry)) continue;
    std::string text = fit_text(entry.fit.value());
    if (!listed.empty() && listed.back().text == text) {
      ++listed.back().others;
    } else if (listed.size() < kListedFits) {
      listed.push_back({&entry, std::move(text)});
    } else {
      ++unlisted;
    }
  }
  std::vector<std::string> lines;
  lines.reserve(listed.size() + 1);
  for (const Alike& alike : listed) {
    lines.push_back(fmt::format("{}{}  {}", short_name(alike.first->name),
                                alike.others > 0 ? " and " + with_commas(alike.others) + " more" : "",
                                alike.text));
  }
  if (unlisted > 0)
    lines.push_back(counted(unlisted, "more array") + " up to a fit; -v or --json lists them all");
  return lines;
}

std::string fit_count_text(const Report& report) {
  std::uint64_t count = 0;
  UpTo widest = UpTo::Sign;
  for (const ArrayReport& entry : report.arrays) {
    if (!passed_divided(entry)) continue;
    ++count;
    widest = std::max(widest, entry.fit.value().up_to);
  }
  return count == 0 ? "" : fmt::format("{} matched up to a {}", with_commas(count), name_of(widest));
}

}  // namespace assay
