#include "probe/suites/abi/toolchains.h"

#include <dlfcn.h>

#include <stdexcept>

#include "probe/core/channel.h"
#include "probe/core/single_case.h"
#include "protocol/text.h"

namespace numport {
namespace abi {
namespace {

struct Convention {
  const char* name;
  const char* function;  // of the caller module
  const char* description;
  Kind kind;
};

const Convention kConventions[] = {
    {"complex", "check_complex", "complex numbers as arguments and results", Kind::wrong_result},
    {"structs", "check_structs", "small structs as arguments and results", Kind::wrong_result},
    {"long-double", "check_long_double", "the format of long double, and how it is passed",
     Kind::wrong_result},
    {"fortran-strings", "check_fortran_strings", "the hidden lengths of Fortran's strings",
     Kind::wrong_result},
    {"exceptions", "check_exceptions", "exceptions in both directions", Kind::runtime_conflict},
    {"thread-local", "check_thread_local", "thread-local variables and objects", Kind::wrong_result},
    {"old-strings", "check_strings_old", "std::string as it was before gcc 5", Kind::runtime_conflict},
    {"new-strings", "check_strings_new", "std::string as it is from gcc 5 on", Kind::runtime_conflict},
    {"visibility", "check_visibility", "hidden symbols stay hidden, and exported ones are one",
     Kind::symbol_clash},
};

class ConventionCase : public SingleCase {
 public:
  ConventionCase(const Request& request, const Convention& convention)
      : SingleCase(std::string(kToolchainsPrefix) + convention.name),
        request_(request),
        convention_(convention) {}

  std::string skip_reason() override {
    begin_step(kLoadStep);
    if (dlopen(request_.modules.callee.c_str(), RTLD_LAZY | RTLD_GLOBAL) != nullptr)
      caller_ = dlopen(request_.modules.caller.c_str(), RTLD_NOW);
    begin_step("");
    if (caller_ == nullptr) {
      const std::string error = dlerror();
      if (!contains(error, "libstdc++") && !contains(error, "GLIBC")) throw std::runtime_error(error);
      return "the system's C or C++ library is too old for this compiler: " + error;
    }
    const bool lacks_strings =
        contains(convention_.name, "new-") && !function<bool>("both_have_new_strings")();
    return lacks_strings ? "a compiler before gcc 5 has only the old std::string" : "";
  }

  std::vector<Failure> run(bool) override {
    const char* wrong = function<const char*>(convention_.function)();
    ++record().calls;
    if (wrong == nullptr) return {};
    return {failure_of(convention_.kind, Severity::fail, "convention", wrong)};
  }

  std::string call() override { return convention_.description; }
  std::string c_program() override {
    throw std::invalid_argument(
        "a check of two compilers cannot be one program; its source is src/probe/suites/abi/modules");
  }

 private:
  template <typename T>
  T (*function(const char* name) const)
  () {
    return reinterpret_cast<T (*)()>(dlsym(caller_, name));
  }

  const Request& request_;
  const Convention& convention_;
  void* caller_ = nullptr;
};

}  // namespace

void add_toolchain_checks(std::vector<CheckInfo>& checks) {
  for (const Convention& convention : kConventions) {
    checks.emplace_back();
    checks.back().id = checks.back().area = std::string(kToolchainsPrefix) + convention.name;
    checks.back().description = std::string("between two compilers: ") + convention.description;
  }
}

std::unique_ptr<Cases> open_toolchain_check(const Request& request, const std::string& check) {
  for (const Convention& convention : kConventions) {
    if (check == std::string(kToolchainsPrefix) + convention.name)
      return std::unique_ptr<Cases>(new ConventionCase(request, convention));
  }
  return nullptr;
}

}  // namespace abi
}  // namespace numport
