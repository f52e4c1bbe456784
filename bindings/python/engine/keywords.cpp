#include "keywords.hpp"

#include <array>
#include <cctype>
#include <sstream>

namespace assay::python {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

constexpr std::array kKeywords{Spelling{"--atol", "atol"},
                               Spelling{"--rtol", "rtol"},
                               Spelling{"--scaled", "scaled"},
                               Spelling{"--ulp", "ulp"},
                               Spelling{"--rel-l2", "rel_l2"},
                               Spelling{"--bits", "bits=True"},
                               Spelling{"--allow-type-change", "allow_type_change=True"},
                               Spelling{"--align", "align=True"},
                               Spelling{"--overlap", "overlap=True"},
                               Spelling{"--merge", "merge=True"},
                               Spelling{"--mesh", "mesh=True"},
                               Spelling{"--mesh-tolerance", "mesh_tolerance"},
                               Spelling{"--only", "only"},
                               Spelling{"--ignore", "ignore"},
                               Spelling{"--memory", "memory"},
                               Spelling{"--rules FILE", "rules=FILE"}};

constexpr std::array kPhrases{Spelling{"-v or --json lists them all", "the report's `arrays` lists them all"},
                              Spelling{"--attrs units would leave", R"(attrs="units" would leave)"},
                              Spelling{"--attrs units compares", R"(attrs="units" compares)"},
                              Spelling{"; --resync proves each", "; resync proves each"}};

/// A spelling counts only as whole words.
void respell(std::string& text, std::span<const Spelling> spellings) {
  const auto is_in_word = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '/';
  };
  for (const auto& [flag, keyword] : spellings) {
    for (std::size_t at = text.find(flag); at != std::string::npos; at = text.find(flag, at + 1)) {
      const bool starts_a_word = at == 0 || !is_in_word(flag[0]) || !is_in_word(text[at - 1]);
      if (starts_a_word && !is_in_word(text[at + flag.size()])) text.replace(at, flag.size(), keyword);
    }
  }
}

void respell_advice(ArrayReport& entry) {
  for (std::string& hint : entry.hints) respell(hint, kKeywords);
  for (Finding& finding : entry.findings) respell(finding.next_step, kKeywords);
  if (entry.verdict == Verdict::Error) respell(entry.message, kKeywords);
  for (ArrayReport& member : entry.members) respell_advice(member);
  for (ArrayReport& attribute : entry.attributes) respell_advice(attribute);
}

}  // namespace

Report with_keywords(Report report) {
  for (std::string& text : report.errors) respell(text, kKeywords);
  for (std::string& text : report.warnings) respell(text, kKeywords);
  for (ArrayReport& entry : report.arrays) respell_advice(entry);
  return report;
}

std::string text_with_keywords(const Report& report) {
  std::ostringstream out;
  out << report;
  std::string text = out.str();
  respell(text, kPhrases);
  return text;
}

}  // namespace assay::python
