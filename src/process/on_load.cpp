// Only the shared library has this file: the `assay` program must not take ASSAY_MODE to be about itself.

#include "process/hooks.hpp"

namespace {

[[gnu::constructor]] void on_load() {
  assay::capture::watch_process();
  assay::capture::refuse_another_mpi(reinterpret_cast<const void*>(&on_load));
}

}  // namespace
