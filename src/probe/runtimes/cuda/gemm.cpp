#include "probe/runtimes/cuda/gemm.h"

#include <map>

namespace numport {
namespace cuda {
namespace {

// Makes the device's context current.
Handle cublas_handle(const Trial& trial) {
  static std::map<int, Handle> handles;
  trial.session.context(trial.device);
  if (handles.count(trial.device) == 0)
    handles[trial.device] = trial.session.library("cublas").make("cublasCreate_v2", {});
  return handles[trial.device];
}

}  // namespace

// Before version 11 it takes other numbers for the type to compute in.
bool has_gemm_ex(const Trial& trial) {
  const Library& cublas = trial.session.library("cublas");
  int major = 0;
  if (cublas.find("cublasGetProperty") != nullptr) cublas.try_call("cublasGetProperty", {0, &major});
  return major >= 11 && trial.session.capability(trial.device) >= 50;
}

const char* gemm_name(const Trial& trial, DataType data) {
  return has_gemm_ex(trial) ? "cublasGemmEx" : data == kDoubleData ? "cublasDgemm" : "cublasSgemm";
}

void start_gemm(const Trial& trial, const Gemm& gemm) {
  const LoadingScope loading;  // it loads each kernel when it is first used
  const Library& cublas = trial.session.library("cublas");
  const double doubles[] = {1, gemm.beta};
  const float floats[] = {1, static_cast<float>(gemm.beta)};
  const Word alpha = gemm.data == kDoubleData ? Word(doubles) : Word(floats);
  const Word beta = gemm.data == kDoubleData ? Word(doubles + 1) : Word(floats + 1);
  const int64_t lda = gemm.transposes_a ? gemm.k : gemm.m;
  const int64_t ldb = gemm.transposes_b ? gemm.n : gemm.k;
  std::vector<Word> words = {cublas_handle(trial),
                             gemm.transposes_a ? 1 : 0,
                             gemm.transposes_b ? 1 : 0,
                             gemm.m,
                             gemm.n,
                             gemm.k,
                             alpha};
  if (!has_gemm_ex(trial)) {
    words.insert(words.end(), {gemm.a, lda, gemm.b, ldb, beta, gemm.c, gemm.m});
    return cublas.call(std::string(gemm_name(trial, gemm.data)) + "_v2", words);
  }
  const int default_algorithm = -1;
  words.insert(words.end(),
               {gemm.a, gemm.data, lda, gemm.b, gemm.data, ldb, beta, gemm.c,
                gemm.gives_floats ? kFloatData : gemm.data, gemm.m, gemm.compute, default_algorithm});
  cublas.call("cublasGemmEx", words);
}

}  // namespace cuda
}  // namespace numport
