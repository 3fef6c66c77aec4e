/* Allocations, copies, and the links between devices. */
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "simulated.h"

enum { kPinned = -2 }; /* in place of a device */

/* A device's addresses are mapped with no access, and its bytes are kept elsewhere. */
struct Allocation {
  struct Allocation* next;
  int device;
  size_t bytes;
  char* address;
  char* contents;
};

static struct Allocation* allocations;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static struct Allocation holding(const void* address, size_t bytes) {
  struct Allocation found = {NULL, -1, 0, NULL, NULL};
  pthread_mutex_lock(&mutex);
  for (const struct Allocation* at = allocations; at != NULL; at = at->next) {
    const uintptr_t offset = (uintptr_t)address - (uintptr_t)at->address;
    if (offset < at->bytes && bytes <= at->bytes - offset) found = *at;
  }
  pthread_mutex_unlock(&mutex);
  return found;
}

int device_holding(const void* address, size_t bytes) {
  const int device = holding(address, bytes).device;
  return device == kPinned ? -1 : device;
}

void* contents_of(const void* address) {
  const struct Allocation found = holding(address, 0);
  return found.contents == NULL ? (void*)address : found.contents + ((const char*)address - found.address);
}

void cross_link(int from, int to, void* written, size_t bytes) {
  if (from != 0 || to != 2) return;
  while (is_planted("peer-hang")) pause();
  if (is_planted("peer-corruption")) memset((char*)written + bytes - 4, 0, 4);
}

void leak_cell(void) {
  int count = 0;
  pthread_mutex_lock(&mutex);
  for (const struct Allocation* at = allocations; at != NULL; at = at->next) ++count;
  if (is_planted("stuck-bit") && count > 12) allocations->contents[1000] |= 4;
  pthread_mutex_unlock(&mutex);
}

static int allocate(char** address, size_t bytes, int device) {
  struct Allocation* made = malloc(sizeof *made);
  char* contents = malloc(bytes);
  *address = device == kPinned ? contents : mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (contents == NULL || *address == MAP_FAILED) abort();
  pthread_mutex_lock(&mutex);
  *made = (struct Allocation){allocations, device, bytes, *address, contents};
  allocations = made;
  pthread_mutex_unlock(&mutex);
  return kSuccess;
}

static int release(char* address) {
  finish_all();
  pthread_mutex_lock(&mutex);
  struct Allocation** link = &allocations;
  while ((*link)->address != address) link = &(*link)->next;
  struct Allocation* found = *link;
  *link = found->next;
  pthread_mutex_unlock(&mutex);
  if (found->device != kPinned) munmap(address, found->bytes);
  free(found->contents);
  free(found);
  return kSuccess;
}

int cuMemAlloc_v2(char** address, size_t bytes) {
  if (context_status() != kSuccess) return context_status();
  if (bytes >> 20 >= (size_t)free_mebibytes() || (is_planted("full@gpu1") && current_context()->device == 1))
    return kOutOfMemory;
  if (!is_planted("shared-allocation") || allocations == NULL || allocations->bytes < bytes)
    return allocate(address, bytes, current_context()->device);
  *address = allocations->address;
  return kSuccess;
}

int cuMemAllocHost_v2(char** address, size_t bytes) {
  return context_status() != kSuccess ? context_status() : allocate(address, bytes, kPinned);
}

int cuMemFree_v2(char* address) { return is_planted("shared-allocation") ? kSuccess : release(address); }
int cuMemFreeHost(char* address) { return release(address); }

int cuMemGetInfo_v2(size_t* available, size_t* total) {
  *available = (size_t)free_mebibytes() << 20;
  *total = (size_t)kMebibytesOfDevice << 20;
  return context_status();
}

/* A copy, or with nothing to copy from a fill. */
struct Transfer {
  void* to;
  const void* from;
  size_t bytes;
  const char* fault; /* that makes it short */
  void* staging;     /* to be freed */
  int value;
};

static int transfer(const struct Context* context, void* arguments) {
  const struct Transfer* task = arguments;
  void* to = contents_of(task->to);
  const size_t bytes =
      task->fault != NULL && is_planted(task->fault) && task->bytes > 4096 ? task->bytes - 4 : task->bytes;
  if (task->from == NULL) memset(to, task->value, bytes);
  if (task->from != NULL) memcpy(to, contents_of(task->from), bytes);
  cross_link(device_holding(task->from, bytes), device_holding(task->to, bytes), to, bytes);
  free(task->staging);
  return context->fault;
}

static int start(struct Transfer task, bool to_device, bool from_device, struct Stream* stream) {
  if (context_status() != kSuccess) return context_status();
  if ((device_holding(task.to, task.bytes) >= 0) != to_device ||
      (device_holding(task.from, task.bytes) >= 0) != from_device)
    return kInvalidValue;
  return enqueue(stream, transfer, &task, sizeof task);
}

static struct Transfer copy(void* to, const void* from, size_t bytes, const char* fault) {
  return (struct Transfer){to, from, bytes, fault, NULL, 0};
}

int cuMemsetD8_v2(void* address, unsigned char value, size_t bytes) {
  return start((struct Transfer){address, NULL, bytes, NULL, NULL, value}, true, false, NULL);
}

/* It returns once the data has left pageable memory, and before it has arrived. */
int cuMemcpyHtoD_v2(void* to, const void* from, size_t bytes) {
  void* staging = memcpy(malloc(bytes + 1), from, bytes);
  const int status =
      start((struct Transfer){to, staging, bytes, "short-copy", staging, 0}, true, false, NULL);
  if (status != kSuccess) free(staging);
  return status;
}

int cuMemcpyDtoH_v2(void* to, const void* from, size_t bytes) {
  const int status = start(copy(to, from, bytes, "short-copy"), false, true, NULL);
  return status != kSuccess ? status : finish_stream(NULL);
}

int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes, struct Stream* stream) {
  return start(copy(to, from, bytes, "short-copy"), true, true, stream);
}

int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, struct Stream* stream) {
  if (holding(from, bytes).device != kPinned) return kInvalidValue;
  return start(copy(to, from, bytes, "short-pinned"), true, false, stream);
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, struct Stream* stream) {
  if (holding(to, bytes).device != kPinned) return kInvalidValue;
  return start(copy(to, from, bytes, "short-pinned"), false, true, stream);
}

int cuMemcpyPeerAsync(void* to, const struct Context* there, const void* from, const struct Context* here,
                      size_t bytes, struct Stream* stream) {
  if (device_holding(to, bytes) != there->device || device_holding(from, bytes) != here->device)
    return kInvalidValue;
  return start(copy(to, from, bytes, "short-copy"), true, true, stream);
}

int cuMemcpyPeer(void* to, const struct Context* there, const void* from, const struct Context* here,
                 size_t bytes) {
  return cuMemcpyPeerAsync(to, there, from, here, bytes, NULL);
}
