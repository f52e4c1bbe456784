#pragma once

// Names a group of MPI ranks without including MPI's header.

#include <memory>

namespace assay {

class Ranks;

/// The processes that work together. An empty one is this process alone; `<assay/mpi.hpp>` makes others.
using Communicator = std::shared_ptr<const Ranks>;

}  // namespace assay
