#include "probe/runtimes/blas/inspect.h"

#include <dlfcn.h>

#include "probe/call/library.h"
#include "probe/call/xerbla.h"
#include "probe/core/channel.h"
#include "probe/core/checked_call.h"
#include "probe/core/origin.h"
#include "probe/routines/routines.h"
#include "probe/runtimes/blas/dispatchers.h"
#include "probe/runtimes/blas/lapack_routines.h"
#include "probe/runtimes/blas/vendor.h"
#include "probe/runtimes/openmp/libraries.h"
#include "protocol/text.h"

namespace numport {
namespace blas {

using namespace call;

namespace {

const int64_t kUnit = 1;

// The loader binds a library's calls of its own routines, and of its kernels, to whatever was loaded first.
// That can break its start-up too, so this is asked before it is loaded.
void refuse_preloaded_blas(Library& library, const std::vector<SymbolStyle>& styles) {
  void* preloaded_itself = dlopen(library.path().c_str(), RTLD_LAZY | RTLD_NOLOAD);
  for (const SymbolStyle& style : styles) {
    library.facts.abi.symbols = style;
    for (const Routine& routine : routines::all()) {
      const std::string symbol = library.symbol_of(routine);
      const void* first = dlsym(RTLD_DEFAULT, symbol.c_str());
      if (first != nullptr &&
          (preloaded_itself == nullptr || first != dlsym(preloaded_itself, symbol.c_str())))
        throw LoadError(preload_conflict_text(first, library.path(), "--blas"));
    }
    refuse_preloaded_lapack(library);
  }
}

// Takes the naming style that reaches the most routines.
void find_routines(Library& library, const std::vector<SymbolStyle>& styles) {
  LibraryFacts& facts = library.facts;
  std::map<std::string, const void*> best;
  SymbolStyle best_style;
  for (const SymbolStyle& style : styles) {
    facts.abi.symbols = style;
    std::map<std::string, const void*> found;
    for (const Routine& routine : routines::all()) {
      if (const void* function = library.find(library.symbol_of(routine))) found[routine.name] = function;
    }
    if (found.size() <= best.size()) continue;
    best.swap(found);
    best_style = style;
  }
  if (best.empty() && library.is_trampoline())
    throw LoadError(library.path() + " has no back end; name one with --env LBT_DEFAULT_LIBS=FILE");
  if (best.empty()) throw LoadError(library.path() + ": exports no BLAS routine");
  facts.abi.symbols = best_style;
  note_providers(best, facts);
  for (const Routine& routine : routines::all()) {
    if (best.count(routine.name) > 0) {
      facts.routines.push_back(routine.name);
    } else if (routine.is_standard()) {
      facts.missing.push_back(routine.name);
    }
  }
}

// A wrapper may hide every routine of the library that does its work, and may open that one late.
void find_blas_files(Library& library) {
  LibraryFacts& facts = library.facts;
  const std::vector<std::string> symbols = {library.symbol_of(*routines::find(facts.routines[0])), "dgemm_",
                                            "cblas_dgemm", "dgemm_64_"};
  for (const std::string& file : loaded_files()) {
    bool is_blas = file == facts.provider;
    for (const auto& other : facts.providers) is_blas |= other.second == file;
    void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    for (const std::string& symbol : symbols)
      is_blas |= handle != nullptr && file_holding(dlsym(handle, symbol.c_str())) == file;
    if (is_blas) facts.blas_files.push_back(file);
  }
}

bool begin_fortran(CheckedCall& call, Library& library, const char* name) {
  void* function = library.find(library.fortran_symbol(name));
  call.begin(function);
  return function != nullptr;
}

// The length is 2 as a 32-bit integer and negative as a 64-bit one: harmless either way.
void find_integer_width(Library& library) {
  const auto length = static_cast<int64_t>(0xFFFFFFFF00000002ULL);
  const double x[2] = {1, 1};
  double y[2] = {0, 0};
  CheckedCall call;
  if (begin_fortran(call, library, "dcopy") || begin_fortran(call, library, "scopy")) {
    call.add(&length).add(x).add(&kUnit).add(y).add(&kUnit).invoke();
    library.facts.abi.integer_bits = y[0] == 0 ? 64 : 32;
  }
}

void find_float_result(Library& library) {
  const float x = 3;
  const float y = 5;
  CheckedCall call;
  if (!begin_fortran(call, library, "sdot")) return;
  call.add(&kUnit).add(&x).add(&kUnit).add(&y).add(&kUnit).invoke();
  library.facts.abi.float_as_double = call.float_result().real() != 15 && call.double_result().real() == 15;
}

// A library that returns in registers takes the result's address for a length of zero.
void find_complex_result(Library& library) {
  const double x[2] = {3, 0};
  double result[2] = {0, 0};
  CheckedCall call;
  if (!begin_fortran(call, library, "zdotu")) return;
  call.add(result).add(&kUnit).add(x).add(&kUnit).add(x).add(&kUnit).invoke();
  library.facts.abi.complex_by_argument = result[0] != 0;
}

// Asks several routines, so that one that never calls xerbla is a finding and not a skip.
void find_fortran_xerbla(Library& library) {
  const int64_t negative = -1;
  double data[2] = {1, 1};
  CheckedCall call;
  for (const char* name : {"dger", "sger", "zgeru"}) {
    if (!begin_fortran(call, library, name)) continue;
    call.add(&negative)
        .add(&kUnit)
        .add(data)
        .add(data)
        .add(&kUnit)
        .add(data)
        .add(&kUnit)
        .add(data)
        .add(&kUnit)
        .invoke();
    library.facts.abi.fortran_xerbla |= take_xerbla_call().happened;
  }
}

void find_cblas_xerbla(Library& library) {
  const int64_t column_major = 102;
  double data[2] = {1, 1};
  CheckedCall call;
  for (const char* name : {"cblas_zgeru", "cblas_cgerc"}) {
    void* function = library.find(library.c_symbol(name));
    if (function == nullptr) continue;
    call.begin(function);
    call.add(column_major)
        .add(-1)
        .add(1)
        .add(data)
        .add(data)
        .add(1)
        .add(data)
        .add(1)
        .add(data)
        .add(1)
        .invoke();
    library.facts.abi.cblas_xerbla |= take_xerbla_call().happened;
  }
}

void find_extras(Library& library) {
  std::vector<std::string>& extras = library.facts.extras;
  if (library.find("GOMP_parallel_start") != nullptr || dlopen(openmp::kGnuOpenMp, RTLD_LAZY) != nullptr)
    extras.emplace_back(kHasGnuOpenMp);
  if (library.find("bli_finalize") != nullptr) extras.emplace_back(kHasShutdown);
  if (openmp::load_llvm_openmp()) extras.emplace_back(kHasLlvmOpenMp);
}

}  // namespace

LibraryFacts inspect(const Request& request) {
  struct Experiment {
    const char* name;
    void (*run)(Library& library);
  };
  const Experiment experiments[] = {{"vendor", identify_vendor},
                                    {"integer-width", find_integer_width},
                                    {"float-result", find_float_result},
                                    {"complex-result", find_complex_result},
                                    {"xerbla", find_fortran_xerbla},
                                    {"cblas-xerbla", find_cblas_xerbla},
                                    {"files", find_blas_files},
                                    {"lapack", find_lapack},
                                    {"extras", find_extras}};
  Library library(request.blas.library, LibraryFacts(), request.blas.lapack);
  library.facts.cpu_features = arch::cpu_features();
  refuse_preloaded_blas(library, request.blas.symbol_styles);
  find_routines(library, request.blas.symbol_styles);
  if (contains(library.facts.abi.symbols.suffix, "64")) library.facts.abi.integer_bits = 64;
  for (const Experiment& experiment : experiments) {
    if (contains(request.resume.avoid, experiment.name)) continue;
    begin_step(experiment.name);
    experiment.run(library);
  }
  return library.facts;
}

}  // namespace blas
}  // namespace numport
