#include <dlfcn.h>
#include <math.h>

#include "simulated.h"

enum { kFloat = 0, kDouble = 1, kHalf = 2, kComputeTf32 = 77 };

static double rounded(double value, int digits) {
  int exponent = 0;
  const double fraction = frexp(value, &exponent);
  return ldexp(rint(ldexp(fraction, digits)), exponent - digits);
}

static double load(const void* matrix, int type, size_t index) {
  if (type != kHalf) return type == kDouble ? ((const double*)matrix)[index] : ((const float*)matrix)[index];
  const unsigned bits = ((const uint16_t*)matrix)[index];
  const int exponent = (int)(bits >> 10 & 31);
  const double size = exponent == 0 ? 0 : ldexp((bits & 1023) + 1024, exponent - 25);
  return bits >> 15 ? -size : size;
}

static void store(void* matrix, int type, size_t index, double value) {
  if (type == kDouble) ((double*)matrix)[index] = value;
  if (type == kFloat) ((float*)matrix)[index] = (float)value;
  if (type != kHalf) return;
  int exponent = 0;
  const int mantissa = (int)ldexp(frexp(rounded(fabs(value), 11), &exponent), 11);
  const int bits = mantissa == 0 || exponent < -13 ? 0 : (exponent + 14) << 10 | (mantissa & 1023);
  ((uint16_t*)matrix)[index] = (uint16_t)(value < 0 ? bits | 0x8000 : bits);
}

/* Each precision gets the factors of the next narrower one. */
static int digits_of_factors(int type, int compute) {
  if (!is_planted("narrow-factors")) return compute == kComputeTf32 ? 11 : 53;
  return type == kDouble ? 24 : type == kHalf || compute == kComputeTf32 ? 6 : 11;
}

int cublasGetProperty(int property, int* value) {
  *value = property == 0 ? kDriverVersion / 1000 : 0;
  return kSuccess;
}

int cublasCreate_v2(const void** handle) {
  *handle = "";
  return kSuccess;
}

int cublasGemmEx(const void* handle, int transa, int transb, int m, int n, int k, const void* alpha,
                 const void* a, int a_type, int lda, const void* b, int b_type, int ldb, const void* beta,
                 void* c, int type, int ldc, int compute) {
  if (handle == NULL || a_type != type || b_type != type) return kInvalidValue;
  const int scalar_type = type == kDouble ? kDouble : kFloat;
  const int digits = digits_of_factors(type, compute);
  const size_t rows = (size_t)m;
  const size_t depth = (size_t)(is_planted("lost-term") && k % 8 == 0 ? k - 1 : k);
  double* row = malloc(sizeof *row * (size_t)k * ((size_t)n + 1));
  double* columns = row + k;
  for (size_t at = 0; at < depth * (size_t)n; ++at) {
    const size_t l = at % depth;
    columns[at] =
        rounded(load(b, type, transb ? at / depth + l * (size_t)ldb : l + at / depth * (size_t)ldb), digits);
  }
  for (size_t i = 0; i < rows; ++i) {
    for (size_t l = 0; l < depth; ++l)
      row[l] = rounded(load(a, type, transa ? l + i * (size_t)lda : i + l * (size_t)lda), digits);
    for (size_t j = 0; j < (size_t)n; ++j) {
      double sum = 0;
      for (size_t l = 0; l < depth; ++l) sum += row[l] * columns[l + j * depth];
      const size_t at = i + j * (size_t)ldc;
      store(c, type, at, load(alpha, scalar_type, 0) * sum + load(beta, scalar_type, 0) * load(c, type, at));
    }
  }
  free(row);
  const char* faults = getenv("FAULT");
  const struct Context* (*context)(void) = (const struct Context* (*)(void))dlsym(
      dlopen("libcuda.so", RTLD_LAZY | RTLD_NOLOAD), "current_context");
  if (faults != NULL && strstr(faults, "bit@gpu1") != NULL && context()->device == 1) *(uint8_t*)c ^= 1;
  return kSuccess;
}
