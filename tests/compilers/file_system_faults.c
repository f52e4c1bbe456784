/* Preloaded, this makes a local file system behave as some shared ones do.
   FAULT_ERRNO    flock and fallocate fail with this number.
   NFS_LOG        Every file seems to be on NFS. Each write of raw values, and each dropping of cached pages,
   adds a letter to this file: T if it was written through the cache, C if not, and D for a drop. */

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static int fails(void) {
  const char* number = getenv("FAULT_ERRNO");
  if (number) errno = atoi(number);
  return number != NULL;
}

static void note(char letter) {
  const char* path = getenv("NFS_LOG");
  if (!path) return;
  const int log = open(path, O_WRONLY | O_APPEND | O_CREAT, S_IRUSR | S_IWUSR);
  if (write(log, &letter, 1) != 1) abort();
  close(log);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int flock(int descriptor, int operation) {
  return fails() ? -1 : (int)syscall(SYS_flock, descriptor, operation);
}

int fallocate(int descriptor, int mode, off_t offset, off_t size) {
  return fails() ? -1 : (int)syscall(SYS_fallocate, descriptor, mode, offset, size);
}

int fstatfs(int descriptor, struct statfs* system) {
  const int status = (int)syscall(SYS_fstatfs, descriptor, system);
  if (getenv("NFS_LOG")) system->f_type = NFS_SUPER_MAGIC;
  return status;
}

int posix_fadvise(int descriptor, off_t offset, off_t size, int advice) {
  (void)descriptor;
  if (advice == POSIX_FADV_DONTNEED && offset == 0 && size == 0) note('D');
  return 0;
}

/* Assay opens its own descriptors with O_NONBLOCK, and libhdf5 does not. */
ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  const int flags = fcntl(descriptor, F_GETFL);
  if (flags & O_NONBLOCK) note(flags & O_DSYNC ? 'T' : 'C');
  return syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
