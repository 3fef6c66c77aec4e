/* A real MPI on a node whose network may be faulty, by LD_PRELOAD. Arguments pass as whole words. */
#include <dlfcn.h>
#include <stdint.h>
#include <sys/stat.h>

#include "faulty_node/faulty.h"

typedef intptr_t word;
typedef int (*Routine)(word, word, word, word, word, word, word);

/* The other ranks then wait for ever. */
int MPI_Init(word count, word words) {
  if (is_planted_here("no-start")) abort();
  return ((Routine)dlsym(RTLD_DEFAULT, "PMPI_Init"))(count, words, 0, 0, 0, 0, 0);
}

int MPI_Recv(char* buffer, word count, word type, word peer, word tag, word communicator, word status) {
  static Routine real;
  if (real == NULL) real = (Routine)dlsym(RTLD_DEFAULT, "PMPI_Recv");
  const int code = real((word)buffer, count, type, peer, tag, communicator, status);
  if ((int)count > 1000 && is_planted_here("lossy-link")) buffer[2000] = 0x55;
  if ((int)count > 1000 && is_planted_here("stalled-link")) pause();
  /* The folder tells later jobs that it has happened. */
  if ((int)count > 1000 && is_planted_here("stalled-once") && mkdir("stalled", 0700) == 0) pause();
  return code;
}

/* Only the forced algorithms make this call across nodes. */
int MPI_Scan(word send, char* buffer, word count, word type, word operation, word communicator) {
  const int code = ((Routine)dlsym(RTLD_DEFAULT, "PMPI_Scan"))(send, (word)buffer, count, type, operation,
                                                               communicator, 0);
  if ((int)count > 1000 && is_planted_here("wrong-scan")) buffer[2003] ^= 1;
  return code;
}

int MPI_Allreduce(word send, char* buffer, word count, word type, word operation, word communicator) {
  const int code = ((Routine)dlsym(RTLD_DEFAULT, "PMPI_Allreduce"))(send, (word)buffer, count, type,
                                                                    operation, communicator, 0);
  if ((int)count > 1000 && is_planted_here("wrong-sum")) buffer[2000] ^= 1;
  return code;
}
