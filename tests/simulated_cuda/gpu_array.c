/* A library that keeps the driver's functions in exported variables of the same names. */
#include <dlfcn.h>

void* cuInit;

void load_libcuda(void* driver) { cuInit = dlsym(driver, "cuInit"); }
