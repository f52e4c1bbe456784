#include <fmt/ranges.h>

#include "usage.hpp"
#include "words.hpp"

namespace assay::cli::usage {
namespace {

constexpr std::string_view kZshStart = R"(#compdef assay
# Written by `assay completions zsh`.
_assay() {
  local -a specs verbs
  local command runs_a_program
  if (( CURRENT > 2 )); then
    command=$words[2]
    shift words
    (( --CURRENT ))
  fi
  case $command in
)";

// The file is either found in fpath, when it is the body of _assay, or sourced.
constexpr std::string_view kZshEnd = R"(  esac
  local dashes=${words[(i)--]}
  if [[ -n $runs_a_program ]] && (( dashes < CURRENT )); then
    shift $dashes words
    (( CURRENT -= dashes ))
    _normal
  else
    _arguments : $specs
  fi
}
if [[ $funcstack[1] == _assay ]]; then _assay "$@"; else compdef _assay assay; fi
)";

std::string item(std::string_view text) { return "        \"" + escaped(text, "\\\"$`") + "\"\n"; }

std::string action(const Value& value) {
  switch (value.kind) {
    case Value::Kind::File: return "_files";
    case Value::Kind::Folder: return "_files -/";
    case Value::Kind::Choice: return fmt::format("({})", fmt::join(value.choices, " "));
    case Value::Kind::Text: break;
  }
  return " ";
}

std::string argument(const Value& value) { return fmt::format(":{}:{}", value.name, action(value)); }

std::string flag_specs(const Page& page) {
  std::string specs;
  for (const Flag& flag : page.flags) {
    const std::string help = flag.help.empty() ? "" : "[" + escaped(flag.help, "[]\\:") + "]";
    for (const std::string& name : flag.names) {
      specs += item(fmt::format("{}{}{}{}{}", flag.repeatable ? "*" : "", name,
                                flag.takes_value() && name.starts_with("--") ? "=" : "", help,
                                flag.takes_value() ? argument(flag.value) : ""));
    }
  }
  return specs;
}

}  // namespace

std::string zsh_completions(const Usage& usage) {
  std::string commands;
  std::string branches;
  for (const Page& command : usage.commands) {
    commands += item(command.name + ":" + command.summary);
    branches += fmt::format("    {})\n{}      specs=(\n{}{}      ) ;;\n", command.name,
                            command.runs_a_program ? "      runs_a_program=yes\n" : "", flag_specs(command),
                            command.operands.empty() ? "" : item("*" + argument(command.operand())));
  }
  return fmt::format("{}    '')\n      verbs=(\n{}      )\n      specs=(\n{}{}      ) ;;\n{}{}", kZshStart,
                     commands, flag_specs(usage.program), item(":command:{_describe command verbs}"),
                     branches, kZshEnd);
}

}  // namespace assay::cli::usage
