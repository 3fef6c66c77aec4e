#include "driver/diagnose/symbols.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "driver/support/elf_file.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/symbol_names.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Functions = std::vector<ElfFile::Symbol>;

const Functions& functions_in(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::string, Functions> cache;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = cache.try_emplace(path);
  Functions& functions = entry->second;
  if (!is_new) return functions;
  try {
    functions = ElfFile(path).defined_symbols();
  } catch (const Error&) {
    return functions;  // the vDSO, or a file that has gone: its addresses stay numbers
  }
  // _init has no size, so it would lend its name to the call stubs that follow it.
  functions.erase(std::remove_if(functions.begin(), functions.end(),
                                 [](const auto& s) { return !s.is_function || s.name == "_init"; }),
                  functions.end());
  std::stable_sort(functions.begin(), functions.end(),
                   [](const auto& a, const auto& b) { return a.address < b.address; });
  return functions;
}

// The demangled name without its argument list.
std::string short_name(const std::string& symbol) {
  const std::string name = demangled(symbol);
  return name.substr(0, name.find('(', name.rfind("namespace)") + 1));
}

}  // namespace

Frame name_frame(const CodeAddress& address, const std::string& sysroot) {
  const auto hex = [](uint64_t value) { return fmt::format("0x{:x}", value); };
  if (address.module.empty()) return {"", hex(address.offset)};
  const std::string module = fs::path(address.module).filename();
  const Functions& functions =
      functions_in(is_present(sysroot + address.module) ? sysroot + address.module : address.module);
  const auto next =
      std::upper_bound(functions.begin(), functions.end(), address.offset,
                       [](uint64_t offset, const auto& symbol) { return offset < symbol.address; });
  const std::string place = module + "+" + hex(address.offset);
  if (next == functions.begin()) return {"", place};
  const ElfFile::Symbol& symbol = *std::prev(next);
  // Assembly often gives no size. A stripped static function usually lies just before its caller.
  if (symbol.size == 0 || address.offset < symbol.address + symbol.size) {
    const std::string name = short_name(symbol.name);
    return {name, name + "+" + hex(address.offset - symbol.address) + " (" + module + ")"};
  }
  return {"", place + (next == functions.end() ? "" : " (before " + next->name + ")")};
}

bool is_system_frame(const CodeAddress& address) {
  const auto named = [&](const char* part) { return contains(address.module, part); };
  return address.module.empty() || named("/libc.so") || named("/libpthread") || named("numport-probe") ||
         named("vdso") || named("/libc-2.") || named("/libstdc++") || named("/libgcc_s") ||
         named("/libgomp") || named("/libomp.so") || named("/libomp-") || named("/libiomp");
}

Frame culprit_in(const std::vector<CodeAddress>& stack, const std::string& sysroot) {
  Frame first;
  for (const CodeAddress& address : stack) {
    if (is_system_frame(address)) continue;
    Frame frame = name_frame(address, sysroot);
    if (!frame.function.empty()) return frame;
    if (first.text.empty()) first = frame;
  }
  return first;
}

}  // namespace numport
