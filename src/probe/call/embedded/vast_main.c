// The end of a program that makes one call with vast operands.
#include "vast_stand_ins.h"

#include <dlfcn.h>

int main(int argc, char** argv) {
  char *at[OPERANDS], text[200];
  set_variables();
  void* library = dlopen(argc > 1 ? argv[1] : LIBRARY, RTLD_LAZY);
  routine = library ? dlsym(library, SYMBOL) : NULL;
  if (!routine) return fprintf(stderr, "%s\n", dlerror()), 2;
  if (dlsym(library, THREAD_SETTER)) ((void (*)(long))dlsym(library, THREAD_SETTER))(THREADS);
  for (int n = 0; n < OPERANDS; n++) {
    at[n] = vast_place(&operands[n]);
    if (!at[n]) return perror("mmap"), 2;
  }
  int wrong = call(at);
  for (int n = 0; n < OPERANDS; n++) {
    if (operands[n].is_output && vast_is_wrong(&operands[n], at[n], text, sizeof text)) wrong = 1, puts(text);
  }
  puts(wrong ? "wrong" : "right");
  return wrong;
}
