#pragma once

// Turns MPI-IO hints into an MPI_Info.

#include <mpi.h>

#include "core/fail.hpp"
#include "core/ranks.hpp"

namespace assay {

/// Owns an MPI_Info. Header-only, since parallel HDF5's side of the library needs it too.
class MpiInfo {
 public:
  explicit MpiInfo(const Hints& hints) {
    for (const auto& [key, value] : hints) {
      if (key.empty() || value.empty() || key.size() >= MPI_MAX_INFO_KEY || value.size() >= MPI_MAX_INFO_VAL)
        fail(R"(the hint "{}" = "{}" is empty or too long for MPI)", key, value);
    }
    MPI_Info_create(&info_);
    for (const auto& [key, value] : hints) MPI_Info_set(info_, key.c_str(), value.c_str());
  }
  MpiInfo(const MpiInfo&) = delete;
  MpiInfo& operator=(const MpiInfo&) = delete;
  ~MpiInfo() { MPI_Info_free(&info_); }

  operator MPI_Info() const { return info_; }

 private:
  MPI_Info info_ = MPI_INFO_NULL;
};

}  // namespace assay
