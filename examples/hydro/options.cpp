#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>
#include <stdexcept>

namespace hydro {
namespace {

int parse_count(const std::string& text, int most) {
  int count = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count < 1 || count > most)
    throw std::invalid_argument("'" + text + "' is not a number from 1 to " + std::to_string(most));
  return count;
}

Index parse_pair(const std::string& text) {
  constexpr int kMost = 30'000;  // The product of two must fit an int.
  const std::size_t cross = text.find('x');
  if (cross == std::string::npos) throw std::invalid_argument("'" + text + "' is not a pair such as 4x2");
  return {parse_count(text.substr(0, cross), kMost), parse_count(text.substr(cross + 1), kMost)};
}

BugSet parse_bugs(const std::string& text) {
  BugSet bugs;
  std::istringstream names(text);
  for (std::string name; std::getline(names, name, ',');) {
    const auto* const found =
        std::find_if(kBugs.begin(), kBugs.end(), [&](const BugDescription& bug) { return bug.name == name; });
    if (found == kBugs.end()) throw std::invalid_argument("there is no bug '" + name + "'; try --list-bugs");
    bugs.set(static_cast<unsigned>(found->bug));
  }
  return bugs;
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  constexpr int kMostSteps = 1'000'000'000;
  Options options;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& flag = *next++;
    const auto value = [&] {
      if (next == arguments.end()) throw std::invalid_argument(flag + " needs a value");
      return *next++;
    };
    if (flag == "--deck") {
      options.deck = value();
    } else if (flag == "--cells") {
      options.cells = parse_pair(value());
    } else if (flag == "--steps") {
      options.steps = parse_count(value(), kMostSteps);
    } else if (flag == "--ranks") {
      options.ranks = parse_pair(value());
    } else if (flag == "--port") {
      options.port = true;
    } else if (flag == "--bug") {
      options.bugs |= parse_bugs(value());
    } else if (flag == "--bug-from") {
      options.first_bug_step = parse_count(value(), kMostSteps);
    } else if (flag == "--list-bugs") {
      options.list_bugs = true;
    } else if (flag == "--help") {
      options.help = true;
    } else {
      throw std::invalid_argument("there is no option '" + flag + "'; try --help");
    }
  }
  return options;
}

}  // namespace hydro
