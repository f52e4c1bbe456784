#pragma once

#include <gtest/gtest.h>

#include <assay/communicator.hpp>
#include <assay/error.hpp>
#include <functional>
#include <string>

// For tests that every rank runs. They avoid ASSERT, since a rank that left early would strand the others.
namespace team {

struct Team {
  assay::Communicator ranks;
  int rank = 0;
  int size = 1;
};

/// All the ranks of this run.
const Team& world();

/// Runs `work` on the first `size` ranks, and then waits for all.
void on_first(int size, const std::function<void(const Team&)>& work);

/// Runs `work` on rank 0, between two waits for all.
void on_root(const std::function<void()>& work);

/// A path in a folder that all ranks share, and that is emptied before each test.
std::string scratch(const std::string& name);

/// The message that `work` throws, or "" if it does not.
inline std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const assay::Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace team
