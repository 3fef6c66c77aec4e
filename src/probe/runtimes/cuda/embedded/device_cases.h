// The cases of one device, for emitted programs. A program gets only the paragraphs that it needs.
#pragma once

#include "probe/runtimes/cuda/embedded/calls.h"

enum { MARGIN = 256, POISON = 0xA5 };

static inline void use_device(int number) {
  int device = 0;
  void* context = NULL;
  CU(cuDeviceGet, &device, number);
  CU(cuDevicePrimaryCtxRetain, &context, device);
  CU(cuCtxSetCurrent, context);
}

/* Device memory between two margins. It holds `data`, or else poison. */
static inline uint64_t allocate(const void* data, size_t bytes) {
  uint64_t start = 0;
  const size_t whole = MARGIN + bytes + MARGIN;
  void* poison = memset(malloc(whole), POISON, whole);
  CU(cuMemAlloc_v2, &start, whole);
  CU(cuMemcpyHtoD_v2, start, poison, whole);
  if (data != NULL) CU(cuMemcpyHtoD_v2, start + MARGIN, data, bytes);
  CU(cuCtxSynchronize, 0);
  free(poison);
  return start + MARGIN;
}

static inline uint32_t* filled(size_t count, uint32_t seed) {
  uint32_t* words = (uint32_t*)malloc(count * sizeof *words);
  for (uint32_t index = 0; index < count; ++index) words[index] = (index + seed) * 2654435761U ^ index >> 7;
  return words;
}

static inline void expect_equal(const uint32_t* got, const uint32_t* expected, size_t count) {
  for (size_t index = 0; index < count; ++index) {
    if (got[index] != expected[index])
      printf("word %zu: expected %#x, got %#x\n", index, expected[index], got[index]), exit(1);
  }
}

static inline void expect(uint64_t memory, const uint32_t* expected, size_t count) {
  const size_t bytes = count * sizeof *expected;
  unsigned char* whole = (unsigned char*)calloc(MARGIN + bytes + MARGIN, 1);
  CU(cuCtxSynchronize, 0);
  CU(cuMemcpyDtoH_v2, whole, memory - MARGIN, MARGIN + bytes + MARGIN);
  expect_equal((const uint32_t*)(whole + MARGIN), expected, count);
  for (size_t at = 0; at < MARGIN; ++at) {
    if (whole[at] != POISON || whole[MARGIN + bytes + at] != POISON)
      puts("a margin was overwritten"), exit(1);
  }
  free(whole);
}

static inline void* kernel(const char* ptx, const char* name) {
  void* module = NULL;
  void* function = NULL;
  CU(cuModuleLoadData, &module, ptx);
  CU(cuModuleGetFunction, &function, module, name);
  return function;
}

static inline void launch(void* function, size_t count, void* stream, void** arguments) {
  CU(cuLaunchKernel, function, count / 256 + 1, 1L, 1L, 256L, 1L, 1L, 0L, stream, arguments, NULL);
}

static inline void start_runtime(const char* path, int device) {
  void* runtime = open_library(path);
  int count = 0;
  int drivers_count = 0;
  CU(cuDeviceGetCount, &drivers_count);
  CALL(runtime, cudaGetDeviceCount, &count);
  CALL(runtime, cudaSetDevice, device);
  CALL(runtime, cudaFree, NULL);
  if (count != drivers_count) printf("expected %d devices, got %d\n", drivers_count, count), exit(1);
}

static inline void keep_allocations(size_t words) {
  enum { ALIVE = 6 };
  uint64_t memories[ALIVE] = {0};
  for (uint32_t turn = 0; turn < 2 * ALIVE; ++turn) {
    const size_t count = words / (1 + turn % 4) + 1;
    const uint64_t earlier = memories[turn % ALIVE];
    memories[turn % ALIVE] = allocate(filled(count, turn), 4 * count);
    if (earlier != 0) CU(cuMemFree_v2, earlier - MARGIN);
  }
  for (uint32_t turn = ALIVE; turn < 2 * ALIVE; ++turn) {
    const size_t count = words / (1 + turn % 4) + 1;
    expect(memories[turn % ALIVE], filled(count, turn), count);
  }
}

static inline void copy_pageable(size_t count) {
  const uint32_t* words = filled(count, 1);
  const uint64_t memory = allocate(words, 4 * count);
  const uint64_t other = allocate(NULL, 4 * count);
  expect(memory, words, count);
  CU(cuMemcpyDtoDAsync_v2, other, memory, 4 * count, NULL);
  expect(other, words, count);
}

static inline void copy_pinned(size_t count) {
  const uint32_t* words = filled(count, 2);
  const uint64_t memory = allocate(NULL, 4 * count);
  uint32_t* host = NULL;
  void* stream = NULL;
  CU(cuMemAllocHost_v2, &host, 8 * count);
  CU(cuStreamCreate, &stream, 1);
  memcpy(host, words, 4 * count);
  memset(host + count, 0, 4 * count);
  CU(cuMemcpyHtoDAsync_v2, memory, host, 4 * count, stream);
  CU(cuMemcpyDtoHAsync_v2, host + count, memory, 4 * count, stream);
  CU(cuStreamSynchronize, stream);
  expect_equal(host + count, words, count);
  expect(memory, words, count);
}

static inline void run_kernels(const char* ptx, uint32_t count) {
  uint32_t seed = 3;
  uint32_t factor = 7;
  uint32_t* expected = filled(count, 4);
  const uint32_t* first = filled(count, seed);
  uint64_t x = allocate(NULL, 4UL * count);
  uint64_t y = allocate(expected, 4UL * count);
  void* to_fill[] = {&x, &count, &seed};
  void* to_combine[] = {&y, &count, &x, &factor, &y};
  launch(kernel(ptx, "fill"), count, NULL, to_fill);
  launch(kernel(ptx, "combine"), count, NULL, to_combine);
  for (uint32_t index = 0; index < count; ++index) expected[index] += first[index] * factor;
  expect(y, expected, count);
}

/* Two streams take turns on one buffer, and only an event keeps them in order. */
static inline void alternate_streams(const char* ptx, uint32_t count) {
  const uint32_t* addend = filled(count, 5);
  uint32_t* expected = filled(count, 6);
  uint64_t x = allocate(expected, 4UL * count);
  uint64_t y = allocate(addend, 4UL * count);
  void* combine = kernel(ptx, "combine");
  void* streams[2] = {NULL, NULL};
  void* done = NULL;
  for (int index = 0; index < 2; ++index) CU(cuStreamCreate, &streams[index], 1);
  CU(cuEventCreate, &done, 0);
  for (uint32_t turn = 0; turn < 8; ++turn) {
    uint32_t factor = 2 * turn + 3;
    void* arguments[] = {&x, &count, &x, &factor, &y};
    if (turn > 0) CU(cuStreamWaitEvent, streams[turn % 2], done, 0);
    launch(combine, count, streams[turn % 2], arguments);
    CU(cuEventRecord, done, streams[turn % 2]);
    for (uint32_t index = 0; index < count; ++index)
      expected[index] = expected[index] * factor + addend[index];
  }
  CU(cuEventSynchronize, done);
  expect(x, expected, count);
}
