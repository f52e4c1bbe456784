/* Stands in for the Rodinia benchmark suite's my_verification.h: dumps arrays, or verifies them against
 * their dumps. The manual is Assay's docs/my-verification.md.
 *
 * It is force-included into gnu89, C++98, CUDA and HIP, so it needs no link flags and no other part of
 * Assay, and includes no header whose names a program might use for itself (math.h, unistd.h). */
#ifndef MY_VERIFICATION_H_
#define MY_VERIFICATION_H_

/* Programs rely on these, with MY_VERIFICATION_DISABLE too. */
#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define MY_VERIFY_INT(p, n) MY_VERIFICATION_HOST_(INT_, #p, p, n, 0, 0)
#define MY_VERIFY_RAW(p, n) MY_VERIFICATION_HOST_(RAW_, #p, p, n, 0, 0)
#define MY_VERIFY_CHAR(p, n) MY_VERIFICATION_HOST_(CHAR_, #p, p, n, 0, 0)
#define MY_VERIFY_FLOAT_EXACT(p, n) MY_VERIFICATION_HOST_(FLOAT_, #p, p, n, FLT_MIN, 1)
#define MY_VERIFY_DOUBLE_EXACT(p, n) MY_VERIFICATION_HOST_(DOUBLE_, #p, p, n, DBL_MIN, 1)
#define MY_VERIFY_FLOAT_CUSTOM(p, n, c1, c2) MY_VERIFICATION_HOST_(FLOAT_, #p, p, n, c1, c2)
#define MY_VERIFY_DOUBLE_CUSTOM(p, n, c1, c2) MY_VERIFICATION_HOST_(DOUBLE_, #p, p, n, c1, c2)
#define MY_DEVICE_VERIFY_INT(p, n) MY_VERIFICATION_DEVICE_(INT_, #p, p, n, 0, 0)
#define MY_DEVICE_VERIFY_RAW(p, n) MY_VERIFICATION_DEVICE_(RAW_, #p, p, n, 0, 0)
#define MY_DEVICE_VERIFY_CHAR(p, n) MY_VERIFICATION_DEVICE_(CHAR_, #p, p, n, 0, 0)
#define MY_DEVICE_VERIFY_FLOAT(p, n) MY_VERIFICATION_DEVICE_(FLOAT_, #p, p, n, FLT_MIN, 1)
#define MY_DEVICE_VERIFY_DOUBLE(p, n) MY_VERIFICATION_DEVICE_(DOUBLE_, #p, p, n, DBL_MIN, 1)
#define MY_DEVICE_VERIFY_FLOAT_CUSTOM(p, n, c1, c2) MY_VERIFICATION_DEVICE_(FLOAT_, #p, p, n, c1, c2)
#define MY_DEVICE_VERIFY_DOUBLE_CUSTOM(p, n, c1, c2) MY_VERIFICATION_DEVICE_(DOUBLE_, #p, p, n, c1, c2)

#define MY_VERIFICATION_HOST_(type, text, p, n, c1, c2) \
  MY_VERIFICATION_CHECK_(my_verification_copy_on_host, MY_VERIFICATION_##type, text, p, n, c1, c2)
#define MY_VERIFICATION_DEVICE_(type, text, p, n, c1, c2) \
  MY_VERIFICATION_CHECK_(MY_VERIFICATION_COPY_TO_HOST_, MY_VERIFICATION_##type, text, p, n, c1, c2)

#ifdef _MY_IS_HIP
#define MY_VERIFICATION_COPY_TO_HOST_(to, from, bytes) hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost)
#else
#define MY_VERIFICATION_COPY_TO_HOST_(to, from, bytes) cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost)
#endif

#ifdef MY_VERIFICATION_DISABLE

#define MY_VERIFICATION_CHECK_(copy, type, text, p, n, c1, c2) \
  do {                                                         \
  } while (0)

#else

#include <stdarg.h>

/* The loop over pieces is in the caller, because only there has the device's runtime been declared.
 * Every name that it spells has our prefix, members too, to be safe from the caller's macros. */
#define MY_VERIFICATION_CHECK_(copy, type, text, p, n, c1, c2)                                    \
  do {                                                                                            \
    static struct my_verification_site* my_verification_site_;                                    \
    struct my_verification_check* const my_verification_check_ =                                  \
        my_verification_begin(&my_verification_site_, __FILE__, __LINE__, text, type,             \
                              (const volatile void*)(p), (long)(n), (double)(c1), (double)(c2));  \
    while (my_verification_wants_piece(my_verification_check_)) {                                 \
      my_verification_take_piece(my_verification_check_,                                          \
                                 (int)copy(my_verification_check_->my_verification_piece,         \
                                           my_verification_check_->my_verification_source,        \
                                           my_verification_check_->my_verification_piece_bytes)); \
    }                                                                                             \
  } while (0)

#define MY_VERIFICATION_FUNCTION_ static __inline__ __attribute__((__unused__))

#ifdef __cplusplus
extern "C" {
#endif

enum my_verification_type {
  MY_VERIFICATION_RAW_,
  MY_VERIFICATION_CHAR_,
  MY_VERIFICATION_INT_,
  MY_VERIFICATION_FLOAT_,
  MY_VERIFICATION_DOUBLE_
};
enum { MY_VERIFICATION_PIECE_BYTES_ = 256 * 1024, MY_VERIFICATION_MISMATCHES_SHOWN_ = 10 };

/* Text that is cut at 8 KiB. A path so long cannot be opened, so a cut one never names another file. */
struct my_verification_text {
  size_t length;
  char chars[8192];
};

/* A call site that has been reached. Sites with one source basename and line are numbered from 1. */
struct my_verification_site {
  struct my_verification_site* next;
  unsigned long later_calls;
  int line, number;
  char source[256];
};

struct my_verification_check {
  const char* my_verification_source;
  size_t my_verification_piece_bytes;
  unsigned char my_verification_piece[MY_VERIFICATION_PIECE_BYTES_];
  unsigned char reference[MY_VERIFICATION_PIECE_BYTES_];
  const struct my_verification_site* site;
  enum my_verification_type type;
  size_t element_bytes, total_bytes, done_bytes;
  long double absolute_limit, relative_limit, type_maximum;
  long double absolute_error, relative_error, nonzero_relative_error;
  unsigned long mismatches, not_finite;
  int dumping, broken, dump_is_missing;
  FILE* file;
  struct my_verification_text path, report;
};

/* Weak, so that all translation units share one. The lock guards the rest, and each site's count. */
struct my_verification_state {
  struct my_verification_site* sites;
  int lock, unfinished_checks, summary_is_due;
};
extern struct my_verification_state my_verification_shared;
__attribute__((__weak__, __visibility__("default"))) struct my_verification_state my_verification_shared;

MY_VERIFICATION_FUNCTION_ void my_verification_lock(void) {
  while (__sync_lock_test_and_set(&my_verification_shared.lock, 1)) continue;
}

MY_VERIFICATION_FUNCTION_ void my_verification_unlock(void) {
  __sync_lock_release(&my_verification_shared.lock);
}

/* Whether a variable is set to something other than "", 0, no, off or false, in any case. */
MY_VERIFICATION_FUNCTION_ int my_verification_is_on(const char* variable) {
  const char* value = getenv(variable);
  char lower[8] = "";
  size_t i;
  for (i = 0; value && value[i] && i + 1 < sizeof lower; ++i) {
    lower[i] = (char)(value[i] >= 'A' && value[i] <= 'Z' ? value[i] - 'A' + 'a' : value[i]);
  }
  return i > 0 && strcmp(lower, "0") != 0 && strcmp(lower, "no") != 0 && strcmp(lower, "off") != 0 &&
         strcmp(lower, "false") != 0;
}

/* ---- Output ---- */

MY_VERIFICATION_FUNCTION_ __attribute__((__format__(__printf__, 2, 3))) void my_verification_append(
    struct my_verification_text* text, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  __builtin_vsnprintf(text->chars + text->length, sizeof text->chars - text->length, format, arguments);
  va_end(arguments);
  text->length += strlen(text->chars + text->length);
}

/* Prints in one call, so that threads do not interleave. Scripts search for FAIL, so only `ending` may hold
 * that word: in names and paths it becomes F\AIL, which a shell reads as the same. */
MY_VERIFICATION_FUNCTION_ void my_verification_print(const struct my_verification_text* text,
                                                     const char* ending) {
  char shown[sizeof text->chars + sizeof text->chars / 4];
  size_t i, length = 0;
  for (i = 0; i < text->length; ++i) {
    shown[length++] = text->chars[i];
    if (strncmp(text->chars + i, "FAIL", 4) == 0) shown[length++] = '\\';
  }
  fprintf(stderr, "%.*s%s\n", (int)length, shown, ending);
  fflush(stderr);
}

/* ---- The end of the program ---- */

/* Called from an exit handler, glibc's exit goes on with the remaining handlers under the new status.
 * _exit would lose the program's buffered output. */
#ifdef __GLIBC__
/* Under another name, because stdlib.h declares it in some dialects only. */
extern int my_verification_on_exit(void (*)(int, void*), void*) __asm__("on_exit");

MY_VERIFICATION_FUNCTION_ void my_verification_replace_status(int status, void* unused) {
  (void)unused;
  if ((status & 0xff) == 0) exit(1);
}

MY_VERIFICATION_FUNCTION_ void my_verification_fail_at_exit(void) {
  if (my_verification_on_exit(my_verification_replace_status, NULL) != 0) exit(1);
}
#else
MY_VERIFICATION_FUNCTION_ void my_verification_replace_status(void) { exit(1); }

MY_VERIFICATION_FUNCTION_ void my_verification_fail_at_exit(void) {
  if (atexit(my_verification_replace_status) != 0) exit(1);
}
#endif

/* An exit handler. Calls from handlers that run after it register it again. */
MY_VERIFICATION_FUNCTION_ void my_verification_summarize(void) {
  struct my_verification_text notice = {0, ""};
  struct my_verification_site* site;
  unsigned long later_calls = 0;
  int unfinished_checks;
  my_verification_lock();
  for (site = my_verification_shared.sites; site; site = site->next) later_calls += site->later_calls;
  my_verification_append(&notice, "my_verification: notice: later calls not checked: %lu, at", later_calls);
  for (site = my_verification_shared.sites; site; site = site->next) {
    if (site->later_calls == 0) continue;
    my_verification_append(&notice, " %s:%d (%lu)", site->source, site->line, site->later_calls);
    site->later_calls = 0;
  }
  unfinished_checks = my_verification_shared.unfinished_checks;
  my_verification_shared.summary_is_due = 0;
  my_verification_unlock();
  if (later_calls > 0) my_verification_print(&notice, "");
  if (unfinished_checks > 0) {
    fputs("my_verification: the program ended during a check\n  result: FAIL\n", stderr);
    my_verification_fail_at_exit();
  }
}

/* ---- Comparing ----
 * NaN and infinity are told by their bits and never computed with, because -ffast-math assumes that there
 * are none. The rest is in long double, which on x86 neither overflows nor flushes to zero here. */

/* Null for a finite number, and otherwise its name. */
MY_VERIFICATION_FUNCTION_ const char* my_verification_special(enum my_verification_type type,
                                                              const unsigned char* bytes) {
  if (type == MY_VERIFICATION_FLOAT_) {
    __UINT32_TYPE__ bits;
    memcpy(&bits, bytes, sizeof bits);
    if ((bits >> 23 & 0xff) == 0xff) return bits << 9 ? "nan" : bits >> 31 ? "-inf" : "inf";
  } else if (type == MY_VERIFICATION_DOUBLE_) {
    __UINT64_TYPE__ bits;
    memcpy(&bits, bytes, sizeof bits);
    if ((bits >> 52 & 0x7ff) == 0x7ff) return bits << 12 ? "nan" : bits >> 63 ? "-inf" : "inf";
  }
  return NULL;
}

/* With -ffast-math, Clang takes an argument's bits to be finite too, unless they pass through a volatile. */
MY_VERIFICATION_FUNCTION_ int my_verification_is_finite(double argument) {
  const volatile double stored = argument;
  unsigned char bytes[sizeof stored];
  size_t i;
  for (i = 0; i < sizeof bytes; ++i) bytes[i] = ((const volatile unsigned char*)&stored)[i];
  return !my_verification_special(MY_VERIFICATION_DOUBLE_, bytes);
}

/* The value of a finite element. */
MY_VERIFICATION_FUNCTION_ long double my_verification_value(enum my_verification_type type,
                                                            const unsigned char* bytes) {
  if (type == MY_VERIFICATION_DOUBLE_) {
    double value;
    memcpy(&value, bytes, sizeof value);
    return value;
  }
  if (type == MY_VERIFICATION_FLOAT_) {
    float value;
    memcpy(&value, bytes, sizeof value);
    return value;
  }
  if (type == MY_VERIFICATION_INT_) {
    int value;
    memcpy(&value, bytes, sizeof value);
    return value;
  }
  return type == MY_VERIFICATION_CHAR_ ? (char)*bytes : *bytes;
}

/* Whether two finite values agree. Adds them to the statistics either way. */
MY_VERIFICATION_FUNCTION_ int my_verification_agree(struct my_verification_check* check, long double x,
                                                    long double y) {
  const long double error = x > y ? x - y : y - x;
  const long double sum = __builtin_fabsl(x) + __builtin_fabsl(y);
  if (!(x < y || x > y)) return 1;
  if (error > check->absolute_error) check->absolute_error = error;
  if (error > check->relative_error * sum) check->relative_error = error / sum;
  if (error > check->nonzero_relative_error * sum && __builtin_fabsl(x) > 0 && __builtin_fabsl(y) > 0) {
    check->nonzero_relative_error = error / sum;
  }
  return error < check->absolute_limit ||
         error < check->relative_limit * (sum < check->type_maximum ? sum : check->type_maximum);
}

MY_VERIFICATION_FUNCTION_ void my_verification_show(struct my_verification_check* check, const char* label,
                                                    const unsigned char* bytes) {
  const char* special = my_verification_special(check->type, bytes);
  if (special) {
    my_verification_append(&check->report, "%s%s", label, special);
  } else {
    my_verification_append(&check->report, "%s%.*Lg", label, check->type == MY_VERIFICATION_FLOAT_ ? 9 : 17,
                           my_verification_value(check->type, bytes));
  }
}

MY_VERIFICATION_FUNCTION_ void my_verification_compare_piece(struct my_verification_check* check) {
  const enum my_verification_type type = check->type;
  const size_t piece_bytes = check->my_verification_piece_bytes, element_bytes = check->element_bytes;
  const int identical = memcmp(check->reference, check->my_verification_piece, piece_bytes) == 0;
  size_t offset;
  if (identical && type != MY_VERIFICATION_FLOAT_ && type != MY_VERIFICATION_DOUBLE_) return;
  for (offset = 0; offset < piece_bytes; offset += element_bytes) {
    const unsigned char* x = check->reference + offset;
    const unsigned char* y = check->my_verification_piece + offset;
    const char* special = my_verification_special(type, x);
    if (identical && !special) continue;
    if (special || my_verification_special(type, y)) {
      if (memcmp(x, y, element_bytes) == 0 && strcmp(special, "nan") != 0) continue;
      ++check->not_finite;
    } else if (my_verification_agree(check, my_verification_value(type, x), my_verification_value(type, y))) {
      continue;
    }
    if (++check->mismatches > MY_VERIFICATION_MISMATCHES_SHOWN_) continue;
    my_verification_append(&check->report, "  %s:%d: index %lu: ", check->site->source, check->site->line,
                           (unsigned long)((check->done_bytes + offset) / element_bytes));
    my_verification_show(check, "expected ", x);
    my_verification_show(check, ", got ", y);
    my_verification_append(&check->report, "\n");
  }
}

/* ---- One check ---- */

/* Fails a check that cannot be carried out. */
MY_VERIFICATION_FUNCTION_ void my_verification_break(struct my_verification_check* check, const char* what,
                                                     const char* cause) {
  my_verification_append(&check->report, "  %s: %s\n", what, cause);
  check->broken = 1;
}

MY_VERIFICATION_FUNCTION_ void* my_verification_allocate(size_t bytes) {
  void* memory = calloc(1, bytes);
  if (memory) return memory;
  fputs("my_verification: out of memory\n  result: FAIL\n", stderr);
  exit(1);
}

/* Returns the site at its first call, and null at later ones, which it counts. */
MY_VERIFICATION_FUNCTION_ const struct my_verification_site* my_verification_claim(
    struct my_verification_site** slot, const char* file, int line) {
  struct my_verification_site *site = NULL, **link;
  const char* slash = strrchr(file, '/');
  int is_first_of_program;
  my_verification_lock();
  if (!*slot) {
    my_verification_unlock(); /* Allocating may exit, and the summary takes the lock. */
    site = (struct my_verification_site*)my_verification_allocate(sizeof *site);
    strncat(site->source, slash ? slash + 1 : file, sizeof site->source - 1);
    site->line = line;
    site->number = 1;
    my_verification_lock();
  }
  is_first_of_program = !my_verification_shared.sites;
  if (*slot) {
    ++(*slot)->later_calls;
    free(site);
    site = NULL;
  } else {
    for (link = &my_verification_shared.sites; *link; link = &(*link)->next) {
      site->number += (*link)->line == line && strcmp((*link)->source, site->source) == 0;
    }
    *link = *slot = site;
    ++my_verification_shared.unfinished_checks;
  }
  if (!my_verification_shared.summary_is_due) {
    my_verification_shared.summary_is_due = atexit(my_verification_summarize) == 0;
  }
  my_verification_unlock();
  if (is_first_of_program && !getenv("MY_APP_NAME")) {
    fputs("my_verification: notice: MY_APP_NAME is not set, and is taken as empty\n", stderr);
  }
  return site;
}

MY_VERIFICATION_FUNCTION_ void my_verification_name_dump(struct my_verification_check* check,
                                                         const char* folder) {
  const char* app = getenv("MY_APP_NAME");
  struct my_verification_text* path = &check->path;
  struct stat status;
  my_verification_append(path, "%s/%s/%s:%d", folder, app ? app : "", check->site->source, check->site->line);
  if (check->site->number > 1) {
    const size_t plain_length = path->length;
    my_verification_append(path, "#%d", check->site->number);
    /* Rodinia's header leaves one dump for all the sites of one name. */
    if (!check->dumping && stat(path->chars, &status) != 0 && errno == ENOENT) {
      path->chars[path->length = plain_length] = '\0';
    }
  }
}

MY_VERIFICATION_FUNCTION_ void my_verification_create_dump(struct my_verification_check* check) {
  char* slash;
  for (slash = strchr(check->path.chars + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(check->path.chars, 0777); /* If it matters that this failed, fopen fails too. */
    *slash = '/';
  }
  check->file = fopen(check->path.chars, "wb");
  if (!check->file) my_verification_break(check, "cannot create the dump", strerror(errno));
}

MY_VERIFICATION_FUNCTION_ void my_verification_open_dump(struct my_verification_check* check) {
  struct stat status;
  if (stat(check->path.chars, &status) != 0) {
    my_verification_break(check, "cannot find the dump", strerror(errno));
    check->dump_is_missing = 1;
  } else if (!S_ISREG(status.st_mode)) {
    my_verification_break(check, "cannot read the dump", "it is not a regular file");
  } else if ((__UINT64_TYPE__)status.st_size != check->total_bytes) {
    my_verification_append(&check->report, "  the dump has %lu bytes, and the array has %lu\n",
                           (unsigned long)status.st_size, (unsigned long)check->total_bytes);
    check->broken = 1;
  } else {
    check->file = fopen(check->path.chars, "rb");
    if (!check->file) my_verification_break(check, "cannot read the dump", strerror(errno));
  }
}

/* Null if there is nothing to do. Like the two steps below, it leaves errno as it was. */
MY_VERIFICATION_FUNCTION_ struct my_verification_check* my_verification_begin(
    struct my_verification_site** slot, const char* file, int line, const char* expression,
    enum my_verification_type type, const volatile void* pointer, long count, double c1, double c2) {
  static const char* const names[] = {"raw", "char", "int", "float", "double"};
  static const size_t sizes[] = {1, 1, sizeof(int), sizeof(float), sizeof(double)};
  const int saved_errno = errno;
  const char* folder = getenv("MY_VERIFICATION_DIR");
  const struct my_verification_site* site =
      folder && *folder ? my_verification_claim(slot, file, line) : NULL;
  struct my_verification_check* check;
  errno = saved_errno;
  if (!site) return NULL;

  check = (struct my_verification_check*)my_verification_allocate(sizeof *check);
  check->my_verification_source = (const char*)(size_t)pointer;
  check->site = site;
  check->type = type;
  check->element_bytes = sizes[type];
  check->total_bytes = (size_t)count * sizes[type];
  check->dumping = my_verification_is_on("MY_VERIFICATION_DUMP");
  my_verification_name_dump(check, folder);
  my_verification_append(&check->report, "my_verification: %s %.500s, %s[%ld], file %.4096s\n",
                         check->dumping ? "dumping" : "verifying", expression, names[type], count,
                         check->path.chars);

  if (count < 0 || (size_t)count > (size_t)-1 / sizes[type]) {
    my_verification_break(check, "bad count", "it is negative or too large");
  } else if (!pointer && count > 0) {
    my_verification_break(check, "bad pointer", "it is null");
  } else if (!my_verification_is_finite(c1) || !my_verification_is_finite(c2)) {
    my_verification_break(check, "bad tolerance", "it is not finite");
  } else if (check->dumping) {
    my_verification_create_dump(check);
  } else {
    check->absolute_limit = c1;
    check->relative_limit =
        (long double)c2 * 256 * (type == MY_VERIFICATION_FLOAT_ ? FLT_EPSILON : DBL_EPSILON);
    check->type_maximum = type == MY_VERIFICATION_FLOAT_ ? FLT_MAX : DBL_MAX;
    my_verification_open_dump(check);
  }
  errno = saved_errno;
  return check;
}

/* Reports the check and frees it. */
MY_VERIFICATION_FUNCTION_ void my_verification_end(struct my_verification_check* check) {
  struct my_verification_text* report = &check->report;
  const int dump_is_missing = check->dump_is_missing;
  int failed;
  if (check->file && fclose(check->file) != 0 && !check->broken) {
    my_verification_break(check, "cannot close the dump", strerror(errno));
  }
  if (check->file && check->dumping && check->broken) remove(check->path.chars);
  if (!check->dumping && !check->broken) {
    my_verification_append(report, "  mismatches: %lu of %lu", check->mismatches,
                           (unsigned long)(check->total_bytes / check->element_bytes));
    if (check->not_finite > 0) {
      my_verification_append(report, ", %lu with NaN or infinity and so not in the errors",
                             check->not_finite);
    }
    my_verification_append(report,
                           "\n  largest absolute error: %Lg\n  largest relative error: %Lg\n"
                           "  largest relative error between non-zero values: %Lg\n",
                           check->absolute_error, check->relative_error, check->nonzero_relative_error);
  }
  failed = check->broken || check->mismatches > 0;
  my_verification_print(report, failed ? "  result: FAIL" : check->dumping ? "  dumped" : "  result: PASS");
  free(check);
  if (failed) my_verification_fail_at_exit();
  my_verification_lock();
  --my_verification_shared.unfinished_checks;
  my_verification_unlock();
  if (dump_is_missing || (failed && my_verification_is_on("MY_VERIFICATION_HALT_WHEN_INCORRECT"))) exit(1);
}

/* Sizes the next piece for the caller to copy, or ends the check and returns 0. */
MY_VERIFICATION_FUNCTION_ int my_verification_wants_piece(struct my_verification_check* check) {
  const int saved_errno = errno;
  if (!check) return 0;
  if (!check->broken && check->done_bytes < check->total_bytes) {
    const size_t left_bytes = check->total_bytes - check->done_bytes, room_bytes = sizeof check->reference;
    check->my_verification_piece_bytes = left_bytes < room_bytes ? left_bytes : room_bytes;
    return 1;
  }
  my_verification_end(check);
  errno = saved_errno;
  return 0;
}

/* `copy_status` is 0 for success, as cudaSuccess and hipSuccess are. */
MY_VERIFICATION_FUNCTION_ void my_verification_take_piece(struct my_verification_check* check,
                                                          int copy_status) {
  const int saved_errno = errno;
  const size_t bytes = check->my_verification_piece_bytes;
  if (copy_status != 0) {
    my_verification_append(&check->report, "  cannot copy from the device: error %d\n", copy_status);
    check->broken = 1;
  } else if (check->dumping) {
    if (fwrite(check->my_verification_piece, 1, bytes, check->file) != bytes) {
      my_verification_break(check, "cannot write the dump", strerror(errno));
    }
  } else if (fread(check->reference, 1, bytes, check->file) != bytes) {
    my_verification_break(check, "cannot read the dump", feof(check->file) ? "it shrank" : strerror(errno));
  } else {
    my_verification_compare_piece(check);
  }
  check->my_verification_source += bytes;
  check->done_bytes += bytes;
  errno = saved_errno;
}

MY_VERIFICATION_FUNCTION_ int my_verification_copy_on_host(void* to, const void* from, size_t bytes) {
  memcpy(to, from, bytes);
  return 0;
}

#ifdef __cplusplus
}
#endif

#endif /* MY_VERIFICATION_DISABLE */
#endif /* MY_VERIFICATION_H_ */
