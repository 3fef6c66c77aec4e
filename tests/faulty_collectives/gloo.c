/* gloo has no profiling interface, so these take the place of its functions and of recv(). */
#include <dlfcn.h>
#include <sys/types.h>

#include "faulty.h"

#define CONTEXT "_ZN4gloo10rendezvous7ContextC1Eiii"
#define ALLREDUCE "_ZN4gloo9allreduceERKNS_16AllreduceOptionsE"
#define BARRIER "_ZN4gloo7barrierERNS_14BarrierOptionsE"

enum { kHeaderBytes = 48 }; /* before each message */

void make_context(void* context, int rank, int size, int base) __asm__(CONTEXT);
void allreduce(void* options) __asm__(ALLREDUCE);
void barrier(void* options) __asm__(BARRIER);

static bool is_faulty_rank;

void make_context(void* context, int rank, int size, int base) {
  is_faulty_rank = rank == kFaultyRank;
  ((void (*)(void*, int, int, int))dlsym(RTLD_NEXT, CONTEXT))(context, rank, size, base);
}

void allreduce(void* options) {
  if (is_faulty_rank) misbehave();
  ((void (*)(void*))dlsym(RTLD_NEXT, ALLREDUCE))(options);
}

void barrier(void* options) {
  if (!is_planted("no-barrier")) ((void (*)(void*))dlsym(RTLD_NEXT, BARRIER))(options);
}

ssize_t recv(int socket, char* buffer, size_t bytes, int flags) {
  const bool exposed = is_faulty_rank && bytes > 0 && bytes != kHeaderBytes;
  char tail = 0;
  if (exposed) tail = buffer[bytes - 1];
  const ssize_t got =
      ((ssize_t(*)(int, void*, size_t, int))dlsym(RTLD_NEXT, "recv"))(socket, buffer, bytes, flags);
  if (!exposed || got != (ssize_t)bytes) return got;
  if (is_planted("flipped-bit")) buffer[bytes - 1] ^= 1;
  if (is_planted("lost-tail")) buffer[bytes - 1] = tail;
  return got;
}
