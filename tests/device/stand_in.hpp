#pragma once

#include <cstddef>

// A stand-in for CUDA's driver and for HIP's runtime, with two cards. It is strict where a real one is: the
// host cannot touch device memory, queued work is done only when somebody waits for it, and calls need a
// current context. Its kernels are the host's build of kernels.h.
#pragma GCC visibility push(default)
extern "C" {

/// Memory that gets these bytes once `stream`, or with none the whole device, is waited for.
void* stand_in_put(const void* bytes, std::size_t size, void* stream);
/// Likewise for pinned host memory.
void* stand_in_put_pinned(const void* bytes, std::size_t size);
void* stand_in_new_stream();
/// So many calls succeed, and the next one fails. Returns how many were left of the last such count.
long stand_in_fail_after(long calls);
std::size_t stand_in_downloaded_bytes();
/// Downloads that were queued while an earlier one on another stream had not been waited for.
std::size_t stand_in_overlapped_downloads();
std::size_t stand_in_allocated_bytes();
/// Allocations and streams, including those that are gone.
std::size_t stand_in_created_objects();
void stand_in_refuse_images(int status);
/// These three are for HIP only. The last frees all memory.
void stand_in_leave_error(int status);
int hipGetLastError();
int hipDeviceReset();
}
#pragma GCC visibility pop
