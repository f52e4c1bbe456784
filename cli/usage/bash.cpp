#include <fmt/ranges.h>

#include "usage.hpp"

namespace assay::cli::usage {
namespace {

// Bash makes "--flag=value" three words. Paths are left to readline, which knows how to quote them.
constexpr std::string_view kBashStart = R"(# Written by `assay completions bash`.
_assay() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]}
  local flags='' operand='' value='' runs_a_program='' i
  if [[ $word == = ]]; then
    word=''
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  ((COMP_CWORD > 1)) || command=''
  case $command in
)";

constexpr std::string_view kBashEnd = R"(  esac
  COMPREPLY=()
  for ((i = 2; i < COMP_CWORD; ++i)); do
    [[ $runs_a_program && ${COMP_WORDS[i]} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then
      _command_offset $((i + 1))
    elif ((i + 1 == COMP_CWORD)) && [[ $word != */* ]]; then
      mapfile -t COMPREPLY < <(compgen -c -- "$word")
    else
      compopt -o default
    fi
    return
  done
  [[ $word != -* ]] || operand=$flags
  case ${value:=$operand} in
    @text) ;;
    @file) compopt -o default ;;
    @folder) compopt -o dirnames ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$value" -- "$word") ;;
  esac
}
complete -F _assay assay
)";

std::string bash_offer(const Value& value) {
  switch (value.kind) {
    case Value::Kind::File: return "@file";
    case Value::Kind::Folder: return "@folder";
    case Value::Kind::Choice: return fmt::format("{}", fmt::join(value.choices, " "));
    case Value::Kind::Text: break;
  }
  return "@text";
}

std::string branch(const std::string& label, const Page& page, const std::string& operand) {
  std::vector<std::string> names;
  std::string values;
  for (const Flag& flag : page.flags) {
    names.insert(names.end(), flag.names.begin(), flag.names.end());
    if (flag.takes_value())
      values +=
          fmt::format("        {}) value='{}' ;;\n", fmt::join(flag.names, " | "), bash_offer(flag.value));
  }
  if (!values.empty()) values = "      case $before in\n" + values + "      esac\n";
  return fmt::format("    '{}')\n      flags='{}'\n      operand='{}'{}\n{}      ;;\n", label,
                     fmt::join(names, " "), operand, page.runs_a_program ? " runs_a_program=yes" : "",
                     values);
}

}  // namespace

std::string bash_completions(const Usage& usage) {
  Value commands{.kind = Value::Kind::Choice};
  std::string branches;
  for (const Page& command : usage.commands) {
    commands.choices.push_back(command.name);
    branches += branch(command.name, command, bash_offer(command.operand()));
  }
  return fmt::format("{}{}{}{}", kBashStart, branch("", usage.program, bash_offer(commands)), branches,
                     kBashEnd);
}

}  // namespace assay::cli::usage
