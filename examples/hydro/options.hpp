#pragma once

// The solver's command line.

#include <string>
#include <string_view>
#include <vector>

#include "bugs.hpp"

namespace hydro {

inline constexpr std::string_view kUsage = R"(Usage: hydro [OPTIONS]
  --deck NAME      blast (the default), sod-x, sod-y, swirl or vortices
  --cells NXxNY    the cells along each axis; 60x44 by default
  --steps N        40 by default
  --ranks PXxPY    the grid of ranks; MPI chooses by default
  --port           round differently, as a correct port would
  --bug A,B,...    switch these bugs on
  --bug-from STEP  the first step that has the bugs; 1 by default
  --list-bugs      print each bug's name, kernel, cause and mistake
  --help           print this text
)";

struct Options {
  std::string deck = "blast";
  Index cells{60, 44};
  int steps = 40;
  Index ranks;
  bool port = false;
  BugSet bugs;
  int first_bug_step = 1;
  bool list_bugs = false;
  bool help = false;
};

/// Throws `std::invalid_argument`, with a message for the user.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace hydro
