#include <math.h>

#include "simulated.h"

enum { kFloat = 0, kDouble = 1, kHalf = 2, kBfloat16 = 14, kComputeTf32 = 77 };
enum { kAllocationFailed = 3, kArchitectureMismatch = 8, kNotSupported = 15 };

static double rounded(double value, int digits) {
  int exponent = 0;
  const double fraction = frexp(value, &exponent);
  return ldexp(rint(ldexp(fraction, digits)), exponent - digits);
}

static double load(const void* matrix, int type, size_t index) {
  if (type == kBfloat16) {
    const uint32_t upper = (uint32_t)((const uint16_t*)matrix)[index] << 16;
    float value = 0;
    memcpy(&value, &upper, sizeof value);
    return value;
  }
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
  *value = property == 0 ? driver_version() / 1000 : 0;
  return kSuccess;
}

/* A handle serves the context that it was made in. */
int cublasCreate_v2(const struct Context** handle) {
  *handle = current_context();
  if (is_planted("dropped-architecture")) return kArchitectureMismatch;
  return free_mebibytes() < 100 ? kAllocationFailed : kSuccess;
}

struct Product {
  int transa, transb, m, n, k, type, compute, lda, ldb, ldc;
  double alpha, beta;
  const void *a, *b;
  void* c;
  int factor_type;
};

static int multiply(const struct Context* context, void* arguments) {
  const struct Product p = *(const struct Product*)arguments;
  if (device_holding(p.a, 1) != context->device || device_holding(p.b, 1) != context->device ||
      device_holding(p.c, 1) != context->device)
    return kIllegalAddress;
  const void* a = contents_of(p.a);
  const void* b = contents_of(p.b);
  void* c = contents_of(p.c);
  const int digits = digits_of_factors(p.factor_type, p.compute);
  const size_t lda = (size_t)p.lda;
  const size_t ldb = (size_t)p.ldb;
  const size_t depth = (size_t)(is_planted("lost-term") && p.k % 8 == 0 ? p.k - 1 : p.k);
  double* row = malloc(sizeof *row * (size_t)p.k * ((size_t)p.n + 1));
  double* columns = row + p.k;
  for (size_t at = 0; at < depth * (size_t)p.n; ++at) {
    const size_t l = at % depth;
    columns[at] =
        rounded(load(b, p.factor_type, p.transb ? at / depth + l * ldb : l + at / depth * ldb), digits);
  }
  for (size_t i = 0; i < (size_t)p.m; ++i) {
    for (size_t l = 0; l < depth; ++l)
      row[l] = rounded(load(a, p.factor_type, p.transa ? l + i * lda : i + l * lda), digits);
    for (size_t j = 0; j < (size_t)p.n; ++j) {
      double sum = 0;
      for (size_t l = 0; l < depth; ++l) sum += row[l] * columns[l + j * depth];
      const size_t at = i + j * (size_t)p.ldc;
      store(c, p.type, at, p.alpha * sum + p.beta * load(c, p.type, at));
    }
  }
  free(row);
  const char* faults = getenv("FAULT");
  if (faults != NULL && strstr(faults, "bit@gpu1") != NULL && context->device == 1) *(uint8_t*)c ^= 1;
  return kSuccess;
}

static int start(const struct Context* handle, struct Product product) {
  return handle != current_context() ? kInvalidValue : enqueue(NULL, multiply, &product, sizeof product);
}

int cublasGemmEx(const struct Context* handle, int transa, int transb, int m, int n, int k, const void* alpha,
                 const void* a, int a_type, int lda, const void* b, int b_type, int ldb, const void* beta,
                 void* c, int type, int ldc, int compute) {
  if (capability() < 50) return kArchitectureMismatch;
  /* Before version 11 the types to compute in have other numbers. */
  if (a_type != b_type || (a_type != type && type != kFloat) || driver_version() < 11000)
    return kNotSupported;
  const int scalar_type = type == kDouble ? kDouble : kFloat;
  return start(handle,
               (struct Product){transa, transb, m, n, k, type, compute, lda, ldb, ldc,
                                load(alpha, scalar_type, 0), load(beta, scalar_type, 0), a, b, c, a_type});
}

int cublasSgemm_v2(const struct Context* handle, int transa, int transb, int m, int n, int k,
                   const float* alpha, const void* a, int lda, const void* b, int ldb, const float* beta,
                   void* c, int ldc) {
  return start(handle, (struct Product){transa, transb, m, n, k, kFloat, 0, lda, ldb, ldc, *alpha, *beta, a,
                                        b, c, kFloat});
}

int cublasDgemm_v2(const struct Context* handle, int transa, int transb, int m, int n, int k,
                   const double* alpha, const void* a, int lda, const void* b, int ldb, const double* beta,
                   void* c, int ldc) {
  return start(handle, (struct Product){transa, transb, m, n, k, kDouble, 0, lda, ldb, ldc, *alpha, *beta, a,
                                        b, c, kDouble});
}
