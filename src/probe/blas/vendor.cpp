#include "probe/blas/vendor.h"

#include "probe/core/checked_call.h"
#include "protocol/text.h"

namespace numport {
namespace blas {
namespace {

// Zero if the function is not exported.
int64_t ask(Library& library, const std::string& name, int64_t first = 0, int64_t second = 0) {
  void* function = library.find(library.c_symbol(name));
  if (function == nullptr) function = library.find(name);
  if (function == nullptr) return 0;
  CheckedCall call;
  call.begin(function);
  call.add(first).add(second).invoke();
  return call.integer_result();
}

int ask_int(Library& library, const std::string& name) { return static_cast<int32_t>(ask(library, name)); }

std::string ask_text(Library& library, const std::string& name, int64_t argument = 0) {
  const auto* text = reinterpret_cast<const char*>(ask(library, name, argument));
  return text != nullptr ? text : "";
}

std::string word_after(const std::string& text, const std::string& marker) {
  const size_t at = text.find(marker);
  if (at == std::string::npos) return "";
  return text.substr(at + marker.size(), text.find(' ', at + marker.size()) - at - marker.size());
}

bool identify_openblas(Library& library, LibraryFacts& facts) {
  facts.configuration = ask_text(library, "openblas_get_config");
  if (facts.configuration.empty()) return false;
  static const char* const models[] = {"serial", "pthreads", "openmp"};
  facts.vendor = "OpenBLAS";
  facts.version = word_after(facts.configuration, "OpenBLAS ");
  facts.kernel = ask_text(library, "openblas_get_corename");
  // A 64-bit build has no Katmai kernels, and some give that name to its oldest ones.
  if (facts.kernel == "Katmai") facts.kernel = "Prescott";
  facts.threading = models[static_cast<unsigned>(ask_int(library, "openblas_get_parallel")) % 3];
  facts.most_threads = atoi(word_after(facts.configuration, "MAX_THREADS=").c_str());
  if (contains(facts.configuration, "USE64BITINT")) facts.abi.integer_bits = 64;
  return true;
}

bool identify_blis(Library& library, LibraryFacts& facts) {
  facts.version = ask_text(library, "bli_info_get_version_str");
  if (facts.version.empty()) return false;
  facts.vendor = "BLIS";
  facts.threading = ask_int(library, "bli_info_get_enable_openmp") != 0     ? "openmp"
                    : ask_int(library, "bli_info_get_enable_pthreads") != 0 ? "pthreads"
                                                                            : "serial";
  if (ask_int(library, "bli_info_get_blas_int_type_size") == 64) facts.abi.integer_bits = 64;
  ask(library, "bli_init");
  facts.numbered_kernels.clear();
  facts.kernel = ask_text(library, "bli_arch_string", ask_int(library, "bli_arch_query_id"));
  // The table has no length, but every release ends it with this name.
  while (!facts.kernel.empty() && !contains(facts.numbered_kernels, "generic") &&
         facts.numbered_kernels.size() < 64) {
    facts.numbered_kernels.push_back(
        ask_text(library, "bli_arch_string", static_cast<int64_t>(facts.numbered_kernels.size())));
  }
  return true;
}

bool identify_mkl(Library& library, LibraryFacts& facts) {
  struct Version {
    int numbers[3];
    int patch;  // padding in older releases
    const char* status;
    const char* build;
    const char* processor;
    const char* platform;
    void* spare[4];
  } version = Version();
  char text[256] = "";
  ask(library, "MKL_Get_Version_String", reinterpret_cast<int64_t>(text), sizeof text - 1);
  if (text[0] == '\0') return false;
  ask(library, "MKL_Get_Version", reinterpret_cast<int64_t>(&version));
  facts.vendor = "MKL";
  facts.configuration = text;
  facts.version = split(word_after(text, "Version ") + "-?", '-')[0];
  const std::string processor = version.processor != nullptr ? version.processor : "";
  const std::string extension = word_after(processor, "(Intel(R) ");
  facts.kernel = extension.empty() ? "default" : extension.substr(0, extension.find(')'));
  const char* layer = getenv("MKL_THREADING_LAYER");
  facts.threading = layer != nullptr && lower_case(layer) == "sequential" ? "serial" : "openmp";
  return true;
}

// netlib's build has no identity of its own, but only it exports both of these.
bool identify_reference(Library& library, LibraryFacts& facts) {
  if (library.find("RowMajorStrg") == nullptr || library.find("xerbla_array_") == nullptr) return false;
  facts.vendor = "reference";
  facts.threading = "serial";
  return true;
}

}  // namespace

void identify_vendor(Library& library) {
  for (const auto identify : {identify_openblas, identify_blis, identify_mkl, identify_reference}) {
    if (identify(library, library.facts)) return;
  }
}

}  // namespace blas
}  // namespace numport
