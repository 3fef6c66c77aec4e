// The start of every emitted CUDA program.
#pragma once

#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void* open_library(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  if (library == NULL) puts(dlerror()), exit(2);
  return library;
}

static inline void require(const char* function, int status) {
  if (status != 0) printf("%s returns %d\n", function, status), exit(1);
}

/* The functions take only integers and pointers, so the program needs none of CUDA's headers. */
#define CALL(library, function, first, ...) \
  require(#function, ((int (*)(intptr_t, ...))dlsym(library, #function))((intptr_t)(first), ##__VA_ARGS__))
#define CU(...) CALL(driver, __VA_ARGS__)

static void* driver;
