#include "../commands.hpp"

#include <iostream>

#include "core/fail.hpp"
#include "usage.hpp"
#include "words.hpp"

namespace assay::cli {
namespace usage {
namespace {

constexpr const char* kCompletionsFooter = R"end(Examples:
  eval "$(assay completions bash)"     in ~/.bashrc
  eval "$(assay completions zsh)"      in ~/.zshrc, after compinit
  assay completions fish | source      in ~/.config/fish/config.fish)end";

constexpr const char* kManualFooter = R"(Example:
  assay manual | man -l -)";

/// The name that the help gives a value says how to complete it.
Value value_named(const std::string& name) {
  if (name == "FILE" || name == "OUT") return {name, Value::Kind::File};
  if (name == "FOLDER") return {name, Value::Kind::Folder};
  if (name.find('|') != std::string::npos) return {name, Value::Kind::Choice, split(name, '|')};
  return {name};
}

/// One with no type is a path.
Operand operand_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  Value value = value_named(type.empty() ? "FILE" : type);
  if (value.kind != Value::Kind::Choice) value.name = option.get_name();
  return {value, option.get_description(), option.get_required(), option.get_expected_max() > 1};
}

Flag flag_of(const CLI::Option& option) {
  Flag flag{.help = option.get_description(),
            .group = option.get_group(),
            .required = option.get_required(),
            .repeatable = option.get_expected_max() > 1 ||
                          option.get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll};
  if (option.get_items_expected_max() > 0) flag.value = value_named(option.get_type_name());
  for (const std::string& letter : option.get_snames()) flag.names.push_back("-" + letter);
  for (const std::string& word : option.get_lnames()) flag.names.push_back("--" + word);
  return flag;
}

Page page_of(const CLI::App& app) {
  Page page{.name = app.get_name(),
            .summary = app.get_description(),
            .footer = app.get_footer(),
            .runs_a_program = runs_a_program(app.get_name())};
  for (const CLI::Option* option : app.get_options()) {
    if (option->nonpositional()) {
      page.flags.push_back(flag_of(*option));
    } else {
      page.operands.push_back(operand_of(*option));
    }
  }
  return page;
}

Usage usage_of(const CLI::App& program) {
  Usage usage{.program = page_of(program)};
  for (const CLI::App* command : program.get_subcommands({})) usage.commands.push_back(page_of(*command));
  return usage;
}

std::string completions(const Usage& usage, const std::string& shell) {
  if (shell == "bash") return bash_completions(usage);
  if (shell == "zsh") return zsh_completions(usage);
  if (shell == "fish") return fish_completions(usage);
  fail("there are completions for bash, zsh and fish, but not for \"{}\"", shell);
}

}  // namespace
}  // namespace usage

Command add_completions(CLI::App& program) {
  const auto shell = std::make_shared<std::string>();
  CLI::App& app = *program.add_subcommand("completions", "Print a script that completes these commands");
  app.add_option("SHELL", *shell, "The shell to write it for")->required()->type_name("bash|zsh|fish");
  app.footer(usage::kCompletionsFooter);
  return {&app, [&program, shell](Launch& /*launch*/) {
            std::cout << usage::completions(usage::usage_of(program), *shell);
            return 0;
          }};
}

Command add_manual(CLI::App& program) {
  CLI::App& app = *program.add_subcommand("manual", "Print the man page");
  app.footer(usage::kManualFooter);
  return {&app, [&program](Launch& /*launch*/) {
            std::cout << usage::man_page(usage::usage_of(program));
            return 0;
          }};
}

}  // namespace assay::cli
