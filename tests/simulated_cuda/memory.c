/* Allocations, copies, and the links between devices. */
#include <pthread.h>
#include <unistd.h>

#include "simulated.h"

struct Allocation {
  struct Allocation* next;
  int device;
  size_t bytes;
  char data[];
};

static struct Allocation* allocations;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

int device_holding(const void* address, size_t bytes) {
  int device = -1;
  pthread_mutex_lock(&mutex);
  for (const struct Allocation* at = allocations; at != NULL; at = at->next) {
    if ((const char*)address >= at->data && (const char*)address + bytes <= at->data + at->bytes)
      device = at->device;
  }
  pthread_mutex_unlock(&mutex);
  return device;
}

void cross_link(int from, int to, void* written, size_t bytes) {
  if (from != 0 || to != 2) return;
  while (is_planted("peer-hang")) pause();
  if (is_planted("peer-corruption")) memset((char*)written + bytes - 4, 0, 4);
}

static int copy(void* to, const void* from, size_t bytes, const void* on_device, const char* fault) {
  if (context_status() != kSuccess) return context_status();
  if (device_holding(on_device, bytes) < 0) return kInvalidValue;
  finish_kernels();
  memcpy(to, from, is_planted(fault) && bytes > 4096 ? bytes - 4 : bytes);
  return kSuccess;
}

int cuMemAlloc_v2(char** address, size_t bytes) {
  if (context_status() != kSuccess) return context_status();
  pthread_mutex_lock(&mutex);
  if (!is_planted("shared-allocation") || allocations == NULL || allocations->bytes < bytes) {
    struct Allocation* made = malloc(sizeof *made + bytes);
    *made = (struct Allocation){allocations, current_context()->device, bytes};
    allocations = made;
  }
  *address = allocations->data;
  pthread_mutex_unlock(&mutex);
  return kSuccess;
}

int cuMemFree_v2(const char* address) {
  if (is_planted("shared-allocation")) return kSuccess;
  pthread_mutex_lock(&mutex);
  struct Allocation** link = &allocations;
  while ((*link)->data != address) link = &(*link)->next;
  struct Allocation* found = *link;
  *link = found->next;
  pthread_mutex_unlock(&mutex);
  free(found);
  return kSuccess;
}

int cuMemAllocHost_v2(void** address, size_t bytes) {
  *address = malloc(bytes);
  return context_status();
}

int cuMemFreeHost(void* address) {
  free(address);
  return kSuccess;
}

int cuMemsetD8_v2(void* address, unsigned char value, size_t bytes) {
  if (device_holding(address, bytes) < 0) return kInvalidValue;
  memset(address, value, bytes);
  return context_status();
}

int cuMemcpyHtoD_v2(void* to, const void* from, size_t bytes) {
  return copy(to, from, bytes, to, "short-copy");
}
int cuMemcpyDtoH_v2(void* to, const void* from, size_t bytes) {
  return copy(to, from, bytes, from, "short-copy");
}
int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes) {
  return copy(to, from, bytes, to, "short-copy");
}
int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes) {
  return copy(to, from, bytes, to, "short-pinned");
}
int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes) {
  return copy(to, from, bytes, from, "short-pinned");
}

int cuMemcpyPeer(void* to, const struct Context* there, const void* from, const struct Context* here,
                 size_t bytes) {
  if (device_holding(to, bytes) != there->device || device_holding(from, bytes) != here->device)
    return kInvalidValue;
  const int status = copy(to, from, bytes, to, "short-copy");
  cross_link(here->device, there->device, to, bytes);
  return status;
}

int cuMemcpyPeerAsync(void* to, const struct Context* there, const void* from, const struct Context* here,
                      size_t bytes) {
  return cuMemcpyPeer(to, there, from, here, bytes);
}
