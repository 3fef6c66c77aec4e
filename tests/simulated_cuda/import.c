/* import-gpu-array DRIVER LIBRARY: opens the driver as a CUDA-aware MPI does, then uses the library. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char** argv) {
  void* driver = argc == 3 ? dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL) : NULL;
  void* library = driver != NULL ? dlopen(argv[2], RTLD_LAZY) : NULL;
  if (library == NULL) return 2;
  ((void (*)(void*))dlsym(library, "load_libcuda"))(driver);
  return 0;
}
