#include "options.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "core/fail.hpp"

namespace assay::cli::h5diff {

const char* const kHelp = R"(usage: h5diff [OPTIONS] file1 file2 [obj1[ obj2]]

Assay's stand-in for h5diff. It compares two HDF5 files, or an object of each. Options come first.
A dataset's path can end in [START;STRIDE;COUNT;BLOCK], where each part has a number for each axis.

Limits, of which one can be given. With none, numbers must be equal, down to the sign of a zero.
  -d D, --delta=D           a and b differ if |a - b| > D
  -p R, --relative=R        a and b differ if |a - b| / |a| > R, where a is from file1
  --use-system-epsilon      floats differ if |a - b| reaches their type's epsilon
  -N, --nan                 with no limit, NaNs match only if their bits do

What is compared
  --exclude-path PATH       skip an object and what is below it; PATH starts at the groups compared
  --exclude-attribute PATH  skip the attributes there and below; PATH starts at the root of file1
  --follow-symlinks         compare what soft and external links lead to, and not their text
  --no-dangling-links       with --follow-symlinks, a link that leads nowhere is an error

Output
  -r, --report              list the values that differ
  -v[N], --verbose[=N]      and every object; 1 counts attributes, 2 lists them, 3 names the files
  -n C, --count=C           stop after C differences in each dataset or attribute
  -c, --compare             say why objects are not comparable
  -q, --quiet               print only errors
  --enable-error-stack      has no effect
  -h, --help, -V, --version

Unlike h5diff, it fails objects that are not comparable, such as datasets of different shapes.
Exit status: 0 same, 1 different or bad usage, 2 could not compare.
)";

namespace {

enum class Takes { Nothing, Value, AttachedLevel };

struct Flag {
  char letter;
  std::string_view name;
  Takes takes = Takes::Nothing;
};

constexpr std::array kFlags{Flag{'h', "help"},
                            Flag{'V', "version"},
                            Flag{'r', "report"},
                            Flag{'v', "verbose", Takes::AttachedLevel},
                            Flag{'q', "quiet"},
                            Flag{'c', "compare"},
                            Flag{'N', "nan"},
                            Flag{'n', "count", Takes::Value},
                            Flag{'d', "delta", Takes::Value},
                            Flag{'p', "relative", Takes::Value},
                            Flag{'e', "use-system-epsilon"},
                            Flag{'l', "follow-symlinks"},
                            Flag{'x', "no-dangling-links"},
                            Flag{'E', "exclude-path", Takes::Value},
                            Flag{'A', "exclude-attribute", Takes::Value},
                            Flag{'S', "enable-error-stack", Takes::AttachedLevel}};

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw UsageError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

class Parser {
 public:
  explicit Parser(std::span<char*> arguments) : rest_(arguments) {}

  Options run() {
    while (!rest_.empty() && rest_[0][0] == '-' && rest_[0][1] != '\0') {
      const std::string_view word = next();
      if (word == "--") break;
      word.starts_with("--") ? read_long(word.substr(2)) : read_letters(word.substr(1));
      if (options_.request != Options::Request::Compare) return options_;
    }
    while (!rest_.empty() && options_.operands.size() < 4) options_.operands.emplace_back(next());
    if (!rest_.empty())
      options_.warnings.push_back(fmt::format("arguments from <{}> on are ignored", next()));
    check_together();
    return options_;
  }

 private:
  std::string_view next() {
    const std::string_view word = rest_[0];
    rest_ = rest_.subspan(1);
    return word;
  }

  std::string_view next_value(const Flag& flag) {
    if (rest_.empty()) refuse("--{} needs a value", flag.name);
    return next();
  }

  void read_long(std::string_view word) {
    const std::string_view name = word.substr(0, word.find('='));
    const auto* flag = std::ranges::find(kFlags, name, &Flag::name);
    if (flag == kFlags.end()) refuse("unknown option \"{}\"", name);
    if (name == word) return apply(*flag, flag->takes == Takes::Value ? next_value(*flag) : "");
    if (flag->takes == Takes::Nothing) refuse("--{} takes no value", name);
    apply(*flag, word.substr(name.size() + 1));
  }

  void read_letters(std::string_view letters) {
    while (!letters.empty()) {
      const auto* flag = std::ranges::find(kFlags, letters[0], &Flag::letter);
      if (flag == kFlags.end()) refuse("unknown option \"{}\"", letters[0]);
      letters.remove_prefix(1);
      if (flag->takes == Takes::Value) return apply(*flag, letters.empty() ? next_value(*flag) : letters);
      const std::string_view level =
          letters.substr(0, flag->takes == Takes::Nothing ? 0 : letters.find_first_not_of("0123456789"));
      apply(*flag, level);
      letters.remove_prefix(level.size());
    }
  }

  /// Like h5diff, it takes the number that the text starts with, or else 0. But NaN would pass everything,
  /// and Fortran's 1d-9 would be 1.
  double limit(char letter, const std::string& text) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const std::string_view unread = end;
    const bool fortran = value != 0 && (unread.starts_with("d-") || unread.starts_with("D-"));
    if (!(value >= 0) || fortran || text.starts_with("0x"))
      refuse("<-{} {}> is not a valid option: it needs a number such as 0.5 or 1e-9", letter, text);
    if (!unread.empty())
      options_.warnings.push_back(fmt::format("<-{} {}> is read as {}", letter, text, value));
    return value;
  }

  void apply(const Flag& flag, std::string_view value) {
    switch (flag.letter) {
      case 'h': options_.request = Options::Request::Help; break;
      case 'V': options_.request = Options::Request::Version; break;
      case 'r': options_.report = true; break;
      case 'q': options_.quiet = true; break;
      case 'c': options_.list_not_comparable = true; break;
      case 'N': options_.nan_by_bits = true; break;
      case 'd': options_.delta = limit('d', std::string(value)); break;
      case 'p': options_.relative = limit('p', std::string(value)); break;
      case 'e': options_.system_epsilon = true; break;
      case 'l': options_.follow_links = true; break;
      case 'x': options_.forbid_dangling = true; break;
      case 'E': options_.excluded_paths.emplace(value); break;
      case 'A': options_.excluded_attributes.emplace(value); break;
      case 'v':
        options_.verbose = true;
        options_.verbose_level = whole_number<int>(value).value_or(0);
        break;
      case 'n':
        options_.max_differences = whole_number<std::uint64_t>(value).value_or(0);
        if (options_.max_differences == 0)
          refuse("<-n {}> is not a valid option: it needs a whole number above 0", value);
        break;
      default: break;
    }
  }

  void check_together() {
    if (options_.delta ? options_.relative || options_.system_epsilon
                       : options_.relative && options_.system_epsilon) {
      refuse("give only one of -d, -p and --use-system-epsilon");
    }
    if (options_.operands.size() < 2) refuse("missing file names");
    if (options_.quiet && options_.shows_elements()) fail("-q cannot go with -v or -r");
    if (options_.forbid_dangling && !options_.follow_links)
      fail("--no-dangling-links needs --follow-symlinks");
    if (options_.relative == 0) options_.relative.reset();
  }

  std::span<char*> rest_;
  Options options_;
};

}  // namespace

std::vector<std::pair<std::string, bool>> long_flags() {
  std::vector<std::pair<std::string, bool>> flags;
  flags.reserve(kFlags.size());
  for (const Flag& flag : kFlags)
    flags.emplace_back(fmt::format("--{}", flag.name), flag.takes == Takes::Value);
  return flags;
}

Options parse_options(std::span<char*> arguments) { return Parser(arguments).run(); }

}  // namespace assay::cli::h5diff
