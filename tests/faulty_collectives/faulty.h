/* Faults in rank 1 of a real MPI or gloo, planted by LD_PRELOAD. Arguments pass as whole words, so
   one build wraps either family of MPI on every architecture. */
#pragma once

#include <stdint.h>

#include "support/fault.h"

enum { kFaultyRank = 1 };

typedef intptr_t word;

/* Stalls or ends the process, if the planted fault says so. */
void misbehave(void);
