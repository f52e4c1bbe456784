#include <fmt/ranges.h>

#include <algorithm>
#include <assay/version.hpp>
#include <map>

#include "usage.hpp"
#include "words.hpp"

namespace assay::cli::usage {
namespace {

/// So that what is copied from the page is what was written, and no line is taken for a request.
std::string roff(std::string_view text) {
  std::string result = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': result += "\\e"; break;
      case '-': result += "\\-"; break;
      case '\'': result += "\\(aq"; break;
      case '"': result += "\\(dq"; break;
      case '`': result += "\\(ga"; break;
      case '^': result += "\\(ha"; break;
      case '~': result += "\\(ti"; break;
      case '\n': result += ' '; break;
      default: result += letter;
    }
  }
  return result;
}

std::string bold(std::string_view text) { return "\\fB" + roff(text) + "\\fR"; }
std::string italic(std::string_view text) { return "\\fI" + roff(text) + "\\fR"; }
std::string entry(const std::string& tag, std::string_view text) {
  return ".TP\n" + tag + "\n" + roff(text) + "\n";
}

std::string tag_of(const Flag& flag) {
  return bold(fmt::format("{}", fmt::join(flag.names, ", "))) +
         (flag.takes_value() ? " " + italic(flag.value.name) : "");
}

std::string synopsis(const Page& command) {
  std::string text = bold("assay " + command.name);
  if (command.flags.size() > 1) text += " [" + italic("FLAGS") + "]";
  for (const Flag& flag : command.flags) {
    if (flag.required) text += " " + bold(flag.names[0]) + " " + italic(flag.value.name);
  }
  for (const Operand& operand : command.operands) {
    const std::string name = italic(operand.value.name) + (operand.repeatable ? "..." : "");
    text += operand.required ? " " + name : " [" + name + "]";
  }
  return text + (command.runs_a_program ? " " + bold("--") + " " + italic("COMMAND") + "...\n" : "\n");
}

/// An indented line of a footer. Its comment, which a wide gap sets off, goes below it to fit any terminal.
std::string example(std::string_view line) {
  const std::size_t gap = line.find(line.starts_with('-') ? "  " : "   ");
  if (gap == std::string_view::npos) return ".RS 2\n" + bold(line) + "\n.RE\n";
  return fmt::format(".RS 2\n{}\n.RS 4\n{}\n.RE\n.RE\n", bold(line.substr(0, gap)),
                     roff(line.substr(line.find_first_not_of(' ', gap))));
}

std::string footer(const Page& page) {
  std::string text;
  bool in_paragraph = false;
  for (const std::string& line : split(page.footer, '\n')) {
    const std::size_t indent = line.find_first_not_of(' ');
    const bool blank = indent == std::string::npos;
    if (!blank && !in_paragraph) text += ".PP\n";
    if (!blank) text += indent > 0 ? example(std::string_view(line).substr(indent)) : roff(line) + "\n";
    in_paragraph = !blank;
  }
  return text;
}

/// The entries of each group of flags, in order. A command's own --help is left out.
std::vector<std::pair<std::string, std::string>> groups_of(const Page& page, bool with_help) {
  std::vector<std::pair<std::string, std::string>> groups;
  for (const Flag& flag : page.flags) {
    if (flag.help.empty() || (!with_help && flag.names.back() == "--help")) continue;
    auto group = std::find_if(groups.begin(), groups.end(),
                              [&](const auto& known) { return known.first == flag.group; });
    if (group == groups.end()) group = groups.insert(group, {flag.group, ""});
    group->second += entry(tag_of(flag), flag.help);
  }
  return groups;
}

/// `listed` has the command that first listed each group's entries, which later ones then refer to.
std::string section(const Page& command, std::map<std::string, std::string>& listed) {
  std::string text = fmt::format(".SS \"assay {}\"\n{}.PP\n{}.\n", roff(command.name), synopsis(command),
                                 roff(command.summary));
  for (const Operand& operand : command.operands) text += entry(italic(operand.value.name), operand.help);
  for (const auto& [group, entries] : groups_of(command, /*with_help=*/false)) {
    const auto [first, is_new] = listed.emplace(group + entries, command.name);
    text += ".PP\n" + roff(group) +
            (is_new ? ":\n" + entries : ": as for " + bold("assay " + first->second) + ".\n");
  }
  return text + footer(command);
}

}  // namespace

std::string man_page(const Usage& usage) {
  const Page& program = usage.program;
  std::string text = fmt::format(
      ".TH ASSAY 1 \"\" \"Assay {}\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\nassay \\- {}\n"
      ".SH SYNOPSIS\n{} {} [{}]\n.SH DESCRIPTION\n",
      version(), roff(program.summary), bold("assay"), italic("COMMAND"), italic("ARGUMENTS"));
  for (const Page& command : usage.commands) text += entry(bold(command.name), command.summary);
  text += footer(program) + ".SH OPTIONS\n";
  for (const auto& [group, entries] : groups_of(program, /*with_help=*/true)) text += entries;
  text += ".SH COMMANDS\n";
  std::map<std::string, std::string> listed;
  for (const Page& command : usage.commands) text += section(command, listed);
  return text +
         ".SH \"SEE ALSO\"\nThe full manual covers rules files, formats, environment variables and the "
         "libraries.\n"
         "It starts at README.md, in the sources and in an installation's share/doc/assay.\n";
}

}  // namespace assay::cli::usage
