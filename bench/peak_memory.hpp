#pragma once

#include <fstream>
#include <string>

/// The most memory that this program has had resident. getrusage would count that of its parent too.
inline double peak_mib() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kib = 0;
  status >> kib;
  return kib / 1024;
}
