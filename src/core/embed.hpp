#pragma once

// Puts a file, such as a kernel's source or the HTML report's script, into the library when it is built.

/// Defines `name` as the bytes of a file at build time, with a null character after them.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define ASSAY_EMBED(name, path)                                                             \
  __asm__(".pushsection .rodata\n.balign 64\n.local " #name "\n" #name ":\n.incbin \"" path \
          "\"\n.byte 0\n.popsection");                                                      \
  extern "C" __attribute__((visibility("hidden"))) const char name[]
// NOLINTEND(bugprone-macro-parentheses)
