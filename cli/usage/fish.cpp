#include <fmt/ranges.h>

#include "usage.hpp"
#include "words.hpp"

namespace assay::cli::usage {
namespace {

constexpr std::string_view kFishStart = R"(# Written by `assay completions fish`.
function __assay_in -a command
    set -l words (commandline -opc)
    test "$words[2]" = "$command"; and not contains -- -- $words
end
function __assay_runs -a command
    set -l words (commandline -opc)
    test "$words[2]" = "$command"; and contains -- -- $words
end
function __assay_complete_program
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- -- $words)]
    complete -C (string join -- ' ' (string escape -- $words) (commandline -ct))
end
complete -c assay -e
complete -c assay -f
)";

std::string in_quotes(std::string_view text) { return "'" + escaped(text, "\\'") + "'"; }

std::string fish_offer(const Value& value) {
  switch (value.kind) {
    case Value::Kind::File: return " -F";
    case Value::Kind::Folder: return " -f -a '(__fish_complete_directories)'";
    case Value::Kind::Choice: return fmt::format(" -f -a '{}'", fmt::join(value.choices, " "));
    case Value::Kind::Text: break;
  }
  return " -f";
}

std::string line_start(std::string_view command) {
  return fmt::format("complete -c assay -n '__assay_in \"{}\"'", command);
}

std::string flag_lines(std::string_view command, const Page& page) {
  std::string lines;
  for (const Flag& flag : page.flags) {
    lines += line_start(command);
    for (const std::string& name : flag.names)
      lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    if (flag.takes_value()) lines += " -r" + fish_offer(flag.value);
    lines += flag.help.empty() ? "\n" : " -d " + in_quotes(flag.help) + "\n";
  }
  return lines;
}

}  // namespace

std::string fish_completions(const Usage& usage) {
  std::string script = std::string(kFishStart) + flag_lines("", usage.program);
  for (const Page& command : usage.commands) {
    script += fmt::format("{} -a {} -d {}\n{}{}\n{}", line_start(""), command.name,
                          in_quotes(command.summary), line_start(command.name), fish_offer(command.operand()),
                          flag_lines(command.name, command));
    if (command.runs_a_program)
      script += fmt::format("complete -c assay -n '__assay_runs {}' -a '(__assay_complete_program)'\n",
                            command.name);
  }
  return script;
}

}  // namespace assay::cli::usage
