// Stands in for what the probe writes into the program, so that it compiles by itself for ci/lint.
#pragma once

#define _GNU_SOURCE
#include "vast.h"

#define LIBRARY "libblas.so"
#define SYMBOL "dgemv_"
#define THREAD_SETTER "openblas_set_num_threads"
enum { OPERANDS = 3, THREADS = 1 };

extern void* routine;
extern const struct vast_operand operands[OPERANDS];
int call(char** at);
void set_variables(void);
