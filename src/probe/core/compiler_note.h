// Puts the compiler's name in a section of its own. A file's .comment also names the compilers of
// the C library's start-up code. Include this once in each program or module.
#pragma once

#define NUMPORT_TEXT_OF(number) #number
#define NUMPORT_RELEASE(major, minor, patch) \
  NUMPORT_TEXT_OF(major) "." NUMPORT_TEXT_OF(minor) "." NUMPORT_TEXT_OF(patch)

__attribute__((used, section(".numport.compiler"))) static const char kCompilerNote[] =
#ifdef __clang__
    "clang " NUMPORT_RELEASE(__clang_major__, __clang_minor__, __clang_patchlevel__);
#else
    "gcc " NUMPORT_RELEASE(__GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__);
#endif
