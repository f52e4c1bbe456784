#include <fmt/format.h>

#include <algorithm>
#include <assay/report.hpp>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "core/limit_keys.hpp"
#include "core/text.hpp"
#include "report/findings.hpp"
#include "report/fits.hpp"
#include "report/renderer.hpp"
#include "report/run.hpp"
#include "report/spool.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSchema = 1;

/// A string where JSON's numbers, which readers take as doubles, cannot serve.
Json number(long double value) {
  const auto rounded = static_cast<double>(value);
  if (std::isnan(value)) return "nan";
  if (std::isinf(rounded) || (rounded == 0 && value != 0)) return fmt::format("{:.17g}", value);
  return rounded;
}

/// Differences between 64-bit integers stay exact.
Json error_size(long double value) {
  const bool large_integer = value > 0x1p53L && value < 0x1p64L && value != static_cast<double>(value);
  return large_integer && value == std::floor(value) ? Json(static_cast<std::uint64_t>(value))
                                                     : number(value);
}

Json to_json(const Value& value) {
  struct Convert {
    Json operator()(const std::string& text) const { return valid_utf8(text); }
    Json operator()(std::int64_t integer) const { return integer; }
    Json operator()(std::uint64_t integer) const { return integer; }
    Json operator()(double real) const { return number(real); }
    Json operator()(std::complex<double> parts) const {
      return Json::array({number(parts.real()), number(parts.imag())});
    }
  };
  return std::visit(Convert(), value.data);
}

Json to_json(const std::vector<std::string>& texts) {
  Json list = Json::array();
  for (const std::string& text : texts) list.push_back(valid_utf8(text));
  return list;
}

Json to_json(const std::optional<Description>& description) {
  if (!description) return nullptr;
  return {{"type", valid_utf8(description->type)},
          {"shape", description->shape ? Json(*description->shape) : Json()}};
}

Json to_json(const Limits& limits) {
  Json object = Json::object();
  for_each_limit(limits, [&](std::string_view key, const auto& limit) {
    if (limit) object[std::string(key)] = *limit;
  });
  if (limits.bits) object["bits"] = true;
  if (limits.forbid_nan) object["forbid_nan"] = true;
  if (limits.allow_type_change) object["allow_type_change"] = true;
  if (limits.outliers.count > 0) object["outliers"] = limits.outliers.count;
  if (limits.outliers.percent > 0) object["outliers"] = fmt::format("{}%", limits.outliers.percent);
  return object;
}

Json source_json(const std::string& file, int line) {
  return file.empty() ? Json() : Json(fmt::format("{}:{}", valid_utf8(file), line));
}

Json to_json(const std::optional<Worst>& worst) {
  if (!worst) return nullptr;
  Json object{{"index", Json(worst->index)},
              {"reference", to_json(worst->reference)},
              {"candidate", to_json(worst->candidate)}};
  if (!worst->member.empty()) object["member"] = valid_utf8(worst->member);
  for (const Coordinate& coordinate : worst->coordinates) {
    object["coordinates"].push_back(
        {{"name", valid_utf8(coordinate.name)}, {"value", to_json(coordinate.value)}});
    const std::string& text = coordinate.value.text;
    const bool is_date = !std::holds_alternative<std::string>(coordinate.value.data) &&
                         std::count(text.begin() + 1, text.end(), '-') == 2;
    if (is_date) object["coordinates"].back()["date"] = text;
  }
  return object;
}

Json to_json(const TextDifferences& lines) {
  const auto side = [](const std::optional<TextLine>& line) {
    return line ? Json{{"line", line->number}, {"text", valid_utf8(line->text)}} : Json();
  };
  Json object{{"changed", lines.changed},
              {"missing", lines.missing},
              {"added", lines.added},
              {"first", Json::array()}};
  for (const LineDifference& difference : lines.first) {
    Json item{{"reference", side(difference.reference)}, {"candidate", side(difference.candidate)}};
    if (difference.word) {
      item["reference"]["word"] = to_json(difference.word->reference);
      item["candidate"]["word"] = to_json(difference.word->candidate);
    }
    object["first"].push_back(std::move(item));
  }
  return object;
}

Json to_json(const Origin& origin) {
  return {{"step", origin.step ? Json(*origin.step) : Json()},
          {"field", valid_utf8(origin.field)},
          {"source", source_json(origin.source_file, origin.source_line)},
          {"rank", origin.rank ? Json(*origin.rank) : Json()},
          {"scope", origin.scope.empty() ? Json() : Json(valid_utf8(without_repeats(origin.scope)))},
          {"role", name_of(origin.role)}};
}

Json to_json(const ScopeReport& scope) {
  return {{"name", valid_utf8(scope.name)},
          {"verdict", name_of(scope.verdict)},
          {"calls", scope.calls},
          {"failed_calls", scope.failed_calls},
          {"first_step", scope.first_step ? Json(*scope.first_step) : Json()},
          {"failed_inputs", to_json(scope.failed_inputs)},
          {"failed_outputs", to_json(scope.failed_outputs)},
          {"largest_error", number(scope.largest_error)},
          {"source", source_json(scope.source_file, scope.source_line)}};
}

Json to_json(const Finding& finding) {
  Json object{{"kind", name_of(finding.kind)},
              {"cause", finding.cause ? Json(name_of(*finding.cause)) : Json()},
              {"text", valid_utf8(finding.text)},
              {"count", finding.count},
              {"sign", finding.sign},
              {"remaining", finding.remaining},
              {"remaining_error", number(finding.remaining_error)},
              {"estimated", finding.estimated},
              {"next_step", valid_utf8(finding.next_step)},
              {"rule", finding.rule.empty() ? Json() : Json(valid_utf8(finding.rule))},
              {"details", Json::object()}};
  for (const auto& [key, values] : finding.details) {
    for (const double value : values) {
      const bool is_whole = value == std::floor(value) && std::abs(value) < 0x1p53;
      object["details"][key].push_back(is_whole ? Json(static_cast<std::int64_t>(value)) : number(value));
    }
  }
  if (!finding.member.empty()) object["member"] = valid_utf8(finding.member);
  return object;
}

Json divergence_json(const ArrayReport* entry) {
  if (entry == nullptr) return nullptr;
  Json object = to_json(entry->origin.value_or(Origin()));
  const Worst* element = failing_element(*entry);
  object["name"] = valid_utf8(entry->name);
  object["index"] = element != nullptr ? Json(element->index) : Json();
  return object;
}

Json to_json(const ArrayReport& entry) {
  const std::optional<Errors>& errors = entry.errors;
  Json object = Json::object();
  object["name"] = valid_utf8(entry.name);
  object["kind"] = name_of(entry.kind);
  object["verdict"] = name_of(entry.verdict);
  object["reasons"] = Json::array();
  for (const Reason reason : entry.reasons) object["reasons"].push_back(name_of(reason));
  object["reference"] = to_json(entry.reference);
  object["candidate"] = to_json(entry.candidate);
  object["limits"] = to_json(entry.limits);
  object["compared"] = entry.compared;
  object["mismatches"] = entry.mismatches;
  object["nonfinite_mismatches"] = entry.nonfinite_mismatches;
  object["fill_mismatches"] = entry.fill_mismatches;
  object["max_abs"] = errors ? error_size(errors->max_abs) : Json();
  object["max_rel"] = errors ? number(errors->max_rel) : Json();
  object["max_ulp"] = errors ? Json(errors->max_ulp) : Json();
  object["rel_l2"] = errors ? number(errors->rel_l2) : Json();
  object["limit_used"] = errors && errors->limit_used ? Json(*errors->limit_used) : Json();
  object["worst"] = to_json(entry.worst);
  if (entry.outliers > 0) object["outliers"] = entry.outliers;
  if (entry.lines) object["lines"] = to_json(*entry.lines);
  if (entry.first_mismatch) object["first_mismatch"] = Json(*entry.first_mismatch);
  if (const std::optional<Estimate>& estimate = entry.estimate) {
    object["estimate"] = {{"rel_l2", number(estimate->rel_l2)},
                          {"low", number(estimate->low)},
                          {"high", number(estimate->high)},
                          {"resolution", number(estimate->resolution)}};
  }
  object["findings"] = Json::array();
  for (const Finding& finding : entry.findings) object["findings"].push_back(to_json(finding));
  for (const ArrayReport& member : entry.members) object["members"].push_back(to_json(member));
  for (const ArrayReport& attribute : entry.attributes) object["attributes"].push_back(to_json(attribute));
  if (!entry.message.empty()) object["message"] = valid_utf8(entry.message);
  if (entry.origin) {
    object.update(to_json(*entry.origin));
    if (!entry.origin->layout_fault.empty()) object["layout"] = entry.origin->layout_fault;
  }
  if (entry.fit) {
    object["fit"] = {{"up_to", name_of(entry.fit->up_to)},
                     {"factor", Json::array({entry.fit->factor.real(), entry.fit->factor.imag()})},
                     {"arrays", entry.fit->arrays}};
  }
  if (!entry.hints.empty()) object["hints"] = to_json(entry.hints);
  return object;
}

/// ASCII only, so that no name can steer a terminal.
std::string dump(const Json& json) { return json.dump(-1, ' ', /*ensure_ascii=*/true); }

/// The summary comes first, so the entries wait in a spool, a line each.
class JsonRenderer final : public Renderer {
 public:
  explicit JsonRenderer(const ReportSummary& summary) : summary_(summary) {}

  void add(const ArrayReport& entry) override {
    entries_.append(summary_.totals().entries() == 1 ? "\n" : ",\n");
    entries_.append(dump(to_json(entry)));
  }

  void finish(std::ostream& out, const Report& rest) override {
    Json head({{"schema", kSchema},
               {"verdict", name_of(rest.verdict)},
               {"reference", valid_utf8(rest.reference)},
               {"candidate", valid_utf8(rest.candidate)},
               {"errors", to_json(rest.errors)},
               {"warnings", to_json(rest.warnings)},
               {"ignored", rest.ignored},
               {"attributes_compared", rest.attributes_compared},
               {"bytes_compared", rest.bytes_compared},
               {"seconds", rest.seconds}});
    const std::vector<ScopeRow>& scopes = summary_.scopes().rows();
    const ArrayReport* first = summary_.first_divergence();
    if (rest.ignored_lines > 0) head["ignored_lines"] = rest.ignored_lines;
    if (!rest.provenance.empty()) head["provenance"] = valid_utf8(rest.provenance);
    if (rest.mode) head["mode"] = name_of(*rest.mode);
    if (rest.mode || !rest.provenance.empty() || first != nullptr || !scopes.empty()) {
      head["first_divergence"] = divergence_json(first);
      head["scopes"] = Json::array();
      for (const ScopeRow& row : scopes) head["scopes"].push_back(to_json(row.report));
    }
    std::string text = dump(head);
    text.pop_back();
    out << text << ",\"arrays\":[";
    entries_.copy_to(out);
    out << "\n]}\n";
  }

 private:
  const ReportSummary& summary_;
  Spool entries_;
};

}  // namespace

std::unique_ptr<Renderer> json_renderer(const ReportSummary& summary) {
  return std::make_unique<JsonRenderer>(summary);
}

}  // namespace assay
