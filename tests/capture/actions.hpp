#pragma once

// What the probes share. Each argument of a probe is one action, such as step=3 or scalar=energy:1.5, and
// "1@ACTION" is for rank 1 alone.

#include <assay/assay.hpp>
#include <functional>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#ifdef ASSAY_HAS_MPI
#include <assay/mpi.hpp>
#endif

namespace probe {

inline int rank = 0;
inline int ranks = 1;

/// What follows an action's "=", split at colons.
struct Words : std::vector<std::string> {
  [[nodiscard]] int integer(std::size_t i) const { return i < size() ? std::stoi(at(i)) : 0; }
  [[nodiscard]] double real(std::size_t i) const {
    return i < size() ? std::strtod(at(i).c_str(), nullptr) : 0;
  }
  [[nodiscard]] std::vector<int> integers(std::size_t first) const {
    std::vector<int> values;
    for (std::size_t i = first; i < size(); ++i) values.push_back(integer(i));
    return values;
  }
};

using Actions = std::map<std::string, std::function<void(const Words&)>>;

inline Actions common_actions() {
  return {
      {"step", [](const Words& words) { assay::step(words.integer(0)); }},
      {"scalar", [](const Words& words) { assay::check(words[0], words.real(1)); }},
      {"abort", [](const Words& /*words*/) { std::abort(); }},
#ifdef ASSAY_HAS_MPI
      {"init",
       [](const Words& /*words*/) {
         MPI_Init(nullptr, nullptr);
         MPI_Comm_rank(MPI_COMM_WORLD, &rank);
         MPI_Comm_size(MPI_COMM_WORLD, &ranks);
       }},
      {"share", [](const Words& /*words*/) { assay::use_communicator(MPI_COMM_WORLD); }},
      {"mpi_abort", [](const Words& words) { MPI_Abort(MPI_COMM_WORLD, words.integer(0)); }},
      {"finalize", [](const Words& /*words*/) { MPI_Finalize(); }},
#endif
  };
}

/// Returns the probe's exit status.
inline int run(Actions actions, const std::vector<std::string>& arguments) try {
  actions.merge(common_actions());
  for (std::string text : arguments) {
    if (text.size() > 2 && text[1] == '@') {
      if (text[0] - '0' != rank) continue;
      text.erase(0, 2);
    }
    std::istringstream stream(text);
    std::string action;
    std::getline(stream, action, '=');
    Words words;
    for (std::string word; std::getline(stream, word, ':');) words.push_back(word);
    actions.at(action)(words);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "probe: " << error.what() << '\n';
  return 98;
}

}  // namespace probe
