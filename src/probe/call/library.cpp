#include "probe/call/library.h"

#include <dlfcn.h>

#include <cstdlib>

#include "probe/call/embedded/linked.c"
#include "probe/core/channel.h"
#include "probe/core/checked_call.h"
#include "probe/core/crash_handler.h"
#include "protocol/text.h"

namespace numport {
namespace call {

void Library::load() {
  if (is_loaded()) return;
  begin_step(kLoadStep);
  if (!lapack_path_.empty()) {
    lapack_handle_ = open_linked(lapack_path_.c_str(), path_.c_str());
    if (lapack_handle_ == nullptr) throw LoadError(dlerror());
  }
  handle_ = dlopen(path_.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle_ == nullptr) throw LoadError(dlerror());
  install_crash_handlers();
  begin_step("");
}

void Library::unload() {
  if (is_loaded()) dlclose(handle_);
  if (lapack_handle_ != nullptr) dlclose(lapack_handle_);
  handle_ = lapack_handle_ = nullptr;
}

std::string Library::fortran_symbol(const std::string& name) const {
  return c_symbol(name + (facts.abi.symbols.underscore ? "_" : ""));
}

std::string Library::c_symbol(const std::string& name) const {
  return facts.abi.symbols.prefix + name + facts.abi.symbols.suffix;
}

std::string Library::symbol_of(const Routine& routine, const Invocation& invocation) const {
  return routine.is_c() ? c_symbol(invocation.name) : fortran_symbol(invocation.name);
}

void* Library::exported(const std::string& symbol) {
  load();
  return dlsym(handle_, symbol.c_str());
}

void* Library::find(const std::string& symbol) {
  void* address = exported(symbol);
  // libblastrampoline exports every routine in both integer widths. Those without a back end only print an
  // error.
  return address == nullptr || (is_trampoline() && trampoline_target(symbol) == nullptr) ? nullptr : address;
}

void* Library::find_lapack(const std::string& symbol) {
  load();
  return lapack_handle_ != nullptr ? dlsym(lapack_handle_, symbol.c_str()) : find(symbol);
}

bool Library::is_trampoline() {
  return exported("lbt_get_forward") != nullptr && exported("lbt_get_default_func") != nullptr;
}

const void* Library::trampoline_target(const std::string& symbol) {
  const auto forward =
      reinterpret_cast<const void* (*)(const char*, int32_t, int32_t)>(exported("lbt_get_forward"));
  const auto fallback = reinterpret_cast<const void* (*)()>(exported("lbt_get_default_func"));
  const size_t stem = symbol.size() - 3;
  const bool is_wide = symbol.size() > 3 && symbol.substr(stem) == "64_";
  const void* address = forward((is_wide ? symbol.substr(0, stem) : symbol).c_str(), is_wide ? 64 : 32, 0);
  return address == fallback() ? nullptr : address;
}

void* Library::function_of(const Routine& routine, const Invocation& invocation) {
  const std::string symbol = symbol_of(routine, invocation);
  void* function = routine.is(kLapack) ? find_lapack(symbol) : exported(symbol);
  if (function == nullptr) throw LoadError(path_ + " no longer exports " + invocation.name);
  return function;
}

std::string Library::why_unavailable(const Routine& routine) const {
  if (routine.is(kLapack) && !contains(facts.extras, routine.lapacke ? kHasLapacke : kHasLapack))
    return std::string("the library has no ") + (routine.lapacke ? "LAPACKE" : "LAPACK") +
           "; name one with --lapack";
  if (!contains(facts.routines, routine.name)) return "the library does not export it";
  for (const Invocation& invocation : routine.invocations) {
    if (!contains(facts.routines, invocation.name)) return "the library does not export " + invocation.name;
  }
  if (routine.is(kOpenBlasOnly) && facts.vendor != "OpenBLAS")
    return "only OpenBLAS's arguments are known for it";
  return "";
}

std::string Library::why_threads_are_fixed() const {
  if (facts.threading == "serial") return kIsSerial;
  return facts.thread_setter.empty() ? "no function is known that sets its thread count" : "";
}

void Library::set_threads(int64_t count) {
  void* const function = find(facts.thread_setter);
  if (function == nullptr) throw LoadError("the library does not export " + facts.thread_setter);
  CheckedCall setter;
  setter.begin(function);
  setter.add(count).invoke();
}

void ask_for_threads(int threads) {
  for (const std::string& name : thread_variables()) setenv(name.c_str(), std::to_string(threads).c_str(), 1);
  setenv("MKL_DYNAMIC", "false", 0);
}

}  // namespace call
}  // namespace numport
