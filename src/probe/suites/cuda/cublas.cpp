// Products by cuBLAS. Small integers must be exact in every precision; full mantissas are held to its bound.
#include <cmath>
#include <cstring>

#include "probe/call/embedded/half.h"
#include "probe/core/bits.h"
#include "probe/core/c_text.h"
#include "probe/runtimes/cuda/gemm.h"
#include "probe/suites/cuda/checks.h"
#include "protocol/text.h"

namespace numport {
namespace cuda {
namespace {

enum ProductSlot { kM, kN, kK, kTransA, kTransB, kFull, kSeed };

struct Precision {
  const char* name;
  DataType data;
  ComputeType compute;
  int least_capability;
  size_t bytes;
  int digits;
  double input_error;  // of each factor, as TF32 cuts it short
  double sum_error;    // of each addition; tensor cores truncate
};

const Precision kPrecisions[] = {
    {"double", kDoubleData, kDoubleCompute, kLeastCapability, 8, 53, 0, 1.0 / (1ULL << 52)},
    {"float", kFloatData, kFloatCompute, kLeastCapability, 4, 24, 0, 1.0 / (1 << 23)},
    {"tf32", kFloatData, kTf32Compute, 80, 4, 24, 1.0 / (1 << 10), 1.0 / (1 << 22)},
    {"half", kHalfData, kFloatCompute, 50, 2, 11, 0, 1.0 / (1 << 22)},
};

struct Matrix {
  Matrix(const Precision& precision, int64_t count, bool full, Random& random)
      : bytes(count * precision.bytes) {
    for (int64_t index = 0; index < count; ++index) {
      const uint64_t bits = random.next();
      const double fraction =
          std::ldexp(static_cast<double>(bits >> (64 - precision.digits) | 1ULL << (precision.digits - 1)),
                     -precision.digits);
      values.push_back(full ? fraction * ((bits & 1) != 0 ? -1 : 1) : static_cast<double>(bits % 3) - 1);
      const auto single = static_cast<float>(values.back());
      const uint16_t half = half_from_double(values.back());
      const void* forms[] = {&half, &single, &values.back()};
      memcpy(&bytes[index * precision.bytes], forms[precision.bytes / 4], precision.bytes);
    }
  }

  std::vector<double> values;
  std::vector<char> bytes;
};

double number_at(const std::vector<char>& bytes, int64_t index, const Precision& precision) {
  uint64_t bits = 0;
  memcpy(&bits, &bytes[index * precision.bytes], precision.bytes);
  if (precision.bytes == 2) return half_to_double(static_cast<uint16_t>(bits));
  return precision.bytes == 4 ? bit_cast<float>(static_cast<uint32_t>(bits)) : bit_cast<double>(bits);
}

// C = A B - C, with the right answer.
struct Product {
  Product(const Trial& trial, const Precision& precision)
      : m(trial[kM]),
        n(trial[kN]),
        k(trial[kK]),
        full(trial[kFull] != 0),
        random(static_cast<uint64_t>(trial[kSeed])),
        a(precision, m * k, full, random),
        b(precision, k * n, full, random),
        c(precision, m * n, full, random) {
    for (int64_t index = 0; index < m * n; ++index) {
      const int64_t i = index % m;
      const int64_t j = index / m;
      long double right = -c.values[index];
      double magnitude = std::fabs(c.values[index]);
      for (int64_t l = 0; l < k; ++l) {
        const long double term =
            static_cast<long double>(a.values[trial[kTransA] != 0 ? l + i * k : i + l * m]) *
            b.values[trial[kTransB] != 0 ? j + l * n : l + j * k];
        right += term;
        magnitude += std::fabs(static_cast<double>(term));
      }
      expected.push_back(right);
      // Partial sums may be stored in the output's precision.
      bounds.push_back(!full ? 0
                             : magnitude * (2 * precision.input_error +
                                            static_cast<double>(k + 16) * precision.sum_error +
                                            std::ldexp(2.0, -precision.digits)));
    }
  }

  const int64_t m, n, k;
  const bool full;
  Random random;
  const Matrix a, b, c;
  std::vector<long double> expected;
  std::vector<double> bounds;
};

void multiply(const Trial& trial, const Precision& precision) {
  const Context& context = trial.session.context(trial.device);
  const Product product(trial, precision);
  const DeviceMemory a(context, product.a.bytes.size());
  const DeviceMemory b(context, product.b.bytes.size());
  const DeviceMemory c(context, product.c.bytes.size());
  a.upload(product.a.bytes.data());
  b.upload(product.b.bytes.data());
  c.upload(product.c.bytes.data());
  start_gemm(trial, {precision.data, precision.compute, trial[kTransA] != 0, trial[kTransB] != 0, product.m,
                     product.n, product.k, a.address, b.address, c.address, -1, false});
  std::vector<char> result(c.bytes);
  c.download(result.data());
  for (int64_t index = 0; index < product.m * product.n; ++index) {
    const double got = number_at(result, index, precision);
    if (std::fabs(got - product.expected[index]) <= product.bounds[index]) continue;
    throw Fault(product.full ? Kind::precision : Kind::wrong_result, 0,
                printed("C(%d,%d) is %.17g, not %.17Lg", static_cast<int>(index % product.m + 1),
                        static_cast<int>(index / product.m + 1), got, product.expected[index]) +
                    (product.full ? printed(" within %.2g", product.bounds[index]) : ""));
  }
}

template <typename T>
std::string c_array(const std::string& type, const char* name, const std::vector<T>& values) {
  const size_t in_a_line = 8;
  std::string text = "  static " + type + " " + name + "[] = {";
  for (size_t index = 0; index < values.size(); ++index) {
    const auto value = static_cast<double>(values[index]);
    text += (index == 0               ? ""
             : index % in_a_line == 0 ? ",\n      "
                                      : ", ") +
            (type == "uint16_t" ? printed("0x%04x", half_from_double(value)) : c_double(value));
  }
  return text + "};\n";
}

std::string product_statements(const Trial& trial, const Precision& precision) {
  const Product product(trial, precision);
  const std::string type = precision.bytes == 8 ? "double" : precision.bytes == 4 ? "float" : "uint16_t";
  const std::string gemm =
      has_gemm_ex(trial)
          ? printed(
                "cublasGemmEx, handle, transa, transb, m, n, k, &alpha, a, %dL, lda, b, %dL, ldb, &beta, c, "
                "%dL, m, %dL, -1L",
                precision.data, precision.data, precision.data, precision.compute)
          : gemm_name(trial, precision.data) +
                std::string("_v2, handle, transa, transb, m, n, k, &alpha, a, lda, b, ldb, &beta, c, m");
  return c_array(type, "A", product.a.values) + c_array(type, "B", product.b.values) +
         c_array(type, "C", product.c.values) + c_array("double", "expected", product.expected) +
         c_array("double", "bound", product.bounds) +
         printed(
             "  const long transa = %d, transb = %d, m = %d, n = %d, k = %d, lda = transa ? k : m, ldb = "
             "transb ? n : k;\n"
             "  const %s alpha = 1, beta = -1;\n  use_device(%d);\n",
             static_cast<int>(trial[kTransA]), static_cast<int>(trial[kTransB]), static_cast<int>(product.m),
             static_cast<int>(product.n), static_cast<int>(product.k),
             precision.bytes == 8 ? "double" : "float", trial.device) +
         "  const uint64_t a = allocate(A, sizeof A), b = allocate(B, sizeof B), c = allocate(C, sizeof C);\n"
         "  void *cublas = open_library(" +
         c_string(trial.session.request.cuda.libraries.at("cublas")) +
         "), *handle = NULL;\n"
         "  CALL(cublas, cublasCreate_v2, &handle);\n  CALL(cublas, " +
         gemm +
         ");\n"
         "  CU(cuCtxSynchronize, 0);\n  CU(cuMemcpyDtoH_v2, C, c, sizeof C);\n"
         "  for (long i = 0; i < m * n; i++) {\n    const double got = " +
         (precision.bytes == 2 ? "half_to_double(C[i])" : "C[i]") +
         ";\n"
         "    if (!(fabs(got - expected[i]) <= bound[i]))\n"
         "      printf(\"C[%ld]: expected %.17g, got %.17g\\n\", i, expected[i], got), exit(1);\n  }\n";
}

}  // namespace

void add_cublas_checks(std::vector<Check>& checks) {
  for (const Precision& precision : kPrecisions) {
    Check check(std::string("cuda/cublas/") + precision.name, "cublasGemmEx",
                "exact products, and rounded ones within the precision's bound", 16, 96, 400);
    check.info.for_each = ForEach::device;
    check.libraries = {"cublas"};
    check.knobs.add_size("m", kM, 1, 512);
    check.knobs.add_size("n", kN, 1, 512);
    check.knobs.add_size("k", kK, 1, 512);
    check.knobs.add_choice("transa", kTransA, {"N", "T"});
    check.knobs.add_choice("transb", kTransB, {"N", "T"});
    check.knobs.add_choice("data", kFull, {"small", "full"});
    check.knobs.add_data("seed", kSeed, 0, 999999, 0);
    check.least_capability = precision.least_capability;
    if (precision.data == kHalfData || precision.compute == kTf32Compute)
      check.skip_reason = [](const Trial& trial) {
        return has_gemm_ex(trial) ? "" : "cuBLAS is older than 11";
      };
    check.draw = [](const Session&, int64_t number, Random& random, Settings& settings) {
      // Tensor cores like multiples of 8.
      for (const int slot : {kM, kN, kK})
        settings[slot] = number % 3 == 0 ? 8 * random.spread(1, 32) : random.spread(1, 200);
      settings[kFull] = number % 2;
      settings[kTransA] = number / 2 % 2;
      settings[kTransB] = number / 4 % 2;
      settings[kSeed] = random.between(0, 999);
    };
    check.describe = [&precision](const Trial& trial) {
      return printed("%s(%c, %c, m=%d, n=%d, k=%d) in %s, on device %d", gemm_name(trial, precision.data),
                     "NT"[trial[kTransA]], "NT"[trial[kTransB]], static_cast<int>(trial[kM]),
                     static_cast<int>(trial[kN]), static_cast<int>(trial[kK]), precision.name, trial.device);
    };
    check.run = [&precision](const Trial& trial) { multiply(trial, precision); };
    check.statements = [&precision](const Trial& trial) { return product_statements(trial, precision); };
    checks.push_back(check);
  }
}

}  // namespace cuda
}  // namespace numport
