/* What the library says about itself. */
#include <stdlib.h>
#include <string.h>

#include "faulty.h"

static const char* const blis_kernels[] = {"haswell", "cortexa57", "power9", "generic"};

static bool poses_as_blis(void) { return getenv("FAULTY_VENDOR") != NULL; }

const char* openblas_get_config(void) { return poses_as_blis() ? "" : "OpenBLAS 0.0.faulty MAX_THREADS=8"; }

const char* openblas_get_corename(void) {
  const char* wanted = getenv("OPENBLAS_CORETYPE");
  return wanted != NULL ? wanted : "Faulty";
}

int openblas_get_parallel(void) { return 1; }

const char* bli_info_get_version_str(void) { return "0.0.faulty"; }

const char* bli_arch_string(int id) { return blis_kernels[id]; }

int bli_arch_query_id(void) {
  const char* wanted = getenv("BLIS_ARCH_TYPE");
  return wanted != NULL && !planted("ignore-kernel") ? atoi(wanted) : 0;
}

void FORTRAN(xerbla)(const char* routine, const blas_int* argument, size_t length) {
  (void)routine, (void)argument, (void)length;
}

bool rejected(const char* routine, blas_int argument) {
  /* Through a pointer, so that the compiler cannot bind the call to the definition above. */
  void (*volatile handler)(const char*, const blas_int*, size_t) = FORTRAN(xerbla);
  if (argument != 0) handler(routine, &argument, strlen(routine));
  return argument != 0;
}
