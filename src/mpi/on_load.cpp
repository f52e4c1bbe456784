// Only the shared library has this file.

#include "process/hooks.hpp"

namespace {

[[gnu::constructor]] void on_load() {
  assay::capture::refuse_another_mpi(reinterpret_cast<const void*>(&on_load));
}

}  // namespace
