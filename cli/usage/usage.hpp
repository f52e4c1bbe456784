#pragma once

#include <string>
#include <vector>

// The command line as plain data, and what is written from it.
namespace assay::cli::usage {

/// What a flag or an operand takes.
struct Value {
  enum class Kind { Text, File, Folder, Choice };

  /// As the help shows it, such as "FILE" or "C|F".
  std::string name;
  Kind kind = Kind::Text;
  std::vector<std::string> choices = {};
};

struct Flag {
  /// With their dashes.
  std::vector<std::string> names;
  /// Its name is empty if the flag takes none.
  Value value;
  /// Empty for one that its command's footer describes.
  std::string help;
  std::string group;
  bool required = false;
  bool repeatable = false;

  [[nodiscard]] bool takes_value() const { return !value.name.empty(); }
};

struct Operand {
  Value value;
  std::string help;
  bool required = false;
  bool repeatable = false;
};

/// The program, or one of its commands.
struct Page {
  std::string name;
  std::string summary;
  /// Paragraphs, in which indented lines are examples.
  std::string footer;
  std::vector<Operand> operands = {};
  std::vector<Flag> flags = {};
  /// Whether another command follows "--".
  bool runs_a_program = false;

  /// Shells complete every operand as they do the first.
  [[nodiscard]] Value operand() const { return operands.empty() ? Value() : operands[0].value; }
};

struct Usage {
  Page program;
  std::vector<Page> commands;
};

[[nodiscard]] std::string man_page(const Usage& usage);
[[nodiscard]] std::string bash_completions(const Usage& usage);
[[nodiscard]] std::string fish_completions(const Usage& usage);
[[nodiscard]] std::string zsh_completions(const Usage& usage);

}  // namespace assay::cli::usage
