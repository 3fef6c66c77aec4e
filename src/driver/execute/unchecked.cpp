#include "driver/execute/unchecked.h"

#include <set>

#include "driver/support/elf_file.h"
#include "driver/support/files.h"
#include "protocol/text.h"

namespace numport {
namespace {

bool ends_with(const std::string& text, const std::string& ending) {
  return text.size() > ending.size() && text.compare(text.size() - ending.size(), ending.size(), ending) == 0;
}

// Empty if the symbol is not named as the library's routines are.
std::string routine_named(const std::string& symbol, const SymbolStyle& style) {
  if (!starts_with(symbol, style.prefix) || !ends_with(symbol.substr(style.prefix.size()), style.suffix))
    return "";
  std::string name =
      symbol.substr(style.prefix.size(), symbol.size() - style.prefix.size() - style.suffix.size());
  if (contains(name, "xerbla") || ends_with(name, "_work")) return "";
  if (starts_with(name, "cblas_") || starts_with(name, "LAPACKE_")) return name;
  if (!style.underscore || !ends_with(name, "_") || !contains("sdczib", name.substr(0, 1))) return "";
  name.pop_back();
  return name;
}

}  // namespace

UncheckedRoutines unchecked_routines(const Target& target) {
  const LibraryFacts& facts = target.facts;
  std::set<std::string> names;
  for (const std::string& file : {facts.provider, target.lapack}) {
    if (!is_present(file)) continue;
    for (const ElfFile::Symbol& symbol : ElfFile(file).defined_symbols()) {
      if (symbol.is_function && symbol.is_exported)
        names.insert(routine_named(symbol.name, facts.abi.symbols));
    }
  }
  names.erase("");
  for (const std::string& routine : facts.routines) names.erase(routine);
  UncheckedRoutines unchecked;
  for (const std::string& name : names)
    (starts_with(name, "cblas_") ? unchecked.of_cblas : unchecked.others).push_back(name);
  return unchecked;
}

}  // namespace numport
