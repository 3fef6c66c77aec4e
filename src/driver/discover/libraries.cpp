#include "driver/discover/libraries.h"

#include <algorithm>
#include <set>

#include "driver/discover/folders.h"
#include "driver/support/elf_file.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kHintOfFor = "; to test what a program or an environment loads, name it with --for";

// libblas is left out if the folder has a vendor's library, since it is then only a wrapper of that library.
std::vector<fs::path> libraries_in(const fs::path& folder) {
  std::vector<fs::path> vendors;
  std::vector<fs::path> generic;
  for (const fs::path& entry : entries_of(folder)) {
    if (!is_present(entry)) continue;
    // libbliss is no BLAS. ESSL's build for CUDA loads only beside a GPU's libraries.
    if (matches(entry, {"libopenblas*.so*", "libscipy_openblas*.so", "libblis.so*", "libblis[!s]*.so*",
                        "libmkl_rt.so*", "libflexiblas.so*", "libflexiblas64.so*", "libarmpl*.so",
                        "libnvpl_blas_*lp64_*.so*", "libessl.so*", "libessl6464.so*", "libesslsmp.so*",
                        "libesslsmp6464.so*", "lib[st]atlas.so*"})) {
      vendors.push_back(entry);
    }
    if (matches(entry, {"libblas.so*", "libblas64.so*"})) generic.push_back(entry);
  }
  std::vector<fs::path>& found = vendors.empty() ? generic : vendors;
  // Of several links to one file, the shortest name reads best.
  std::stable_sort(found.begin(), found.end(), [](const fs::path& a, const fs::path& b) {
    return a.native().size() < b.native().size();
  });
  return found;
}

std::vector<std::string> distinct_libraries(const std::vector<fs::path>& folders) {
  std::vector<std::string> found;
  std::set<fs::path> seen;
  for (const fs::path& folder : folders) {
    for (const fs::path& library : libraries_in(folder)) {
      if (seen.insert(fs::canonical(library)).second)
        found.push_back(fs::absolute(library).lexically_normal());
    }
  }
  return found;
}

// OpenBLAS has a gotoblas_NAME table for each kernel, and some empty ones. BLIS has a bli_cntx_init_NAME_ref
// function.
std::string kernel_named_by(const ElfFile::Symbol& symbol) {
  const std::string table = "gotoblas_";
  if (starts_with(symbol.name, table) && !symbol.is_function && !symbol.is_zeros &&
      isupper(symbol.name[table.size()]) != 0)
    return symbol.name.substr(table.size());
  const std::string filler = "bli_cntx_init_";
  const size_t end = symbol.name.rfind("_ref");
  if (!starts_with(symbol.name, filler) || end <= filler.size() || end != symbol.name.size() - 4) return "";
  return symbol.name.substr(filler.size(), end - filler.size());
}

// The naming styles among the exported `names`. Prefixed names count only if there are no plain ones.
// Otherwise they are internals, such as the kernels of a statically linked MKL.
std::vector<SymbolStyle> styles_of(const std::set<std::string>& names) {
  const bool has_plain = names.count("dgemm_") + names.count("dgemm") + names.count("cblas_dgemm") > 0;
  std::vector<SymbolStyle> styles(1);
  for (const std::string& name : names) {
    const size_t at = name.rfind("dgemm");
    if (at == std::string::npos || names.count(std::string(name).replace(at, 5, "dgemv")) == 0) continue;
    const std::string prefix = name.substr(0, at);
    const std::string rest = name.substr(at + 5);
    if ((has_plain && !prefix.empty()) || starts_with(prefix, "mkl_") || contains(prefix, "cblas_")) continue;
    if (!(rest.empty() || rest == "_" || contains(rest, "64"))) continue;
    const bool underscore = starts_with(rest, "_");
    styles.push_back({prefix, rest.substr(underscore ? 1 : 0), underscore});
  }
  return styles;
}

}  // namespace

std::vector<std::string> resolve_blas(const std::string& name, const std::string& sysroot) {
  if (name.empty()) throw Error("--blas needs a file, a prefix or a soname, and was given an empty one");
  std::error_code unreadable;
  if (fs::is_directory(name, unreadable)) {
    std::vector<fs::path> folders = library_folders(name);
    folders.insert(folders.begin(), name);
    for (const fs::path& folder : library_folders(fs::path(name) / "usr")) folders.push_back(folder);
    std::vector<std::string> found = distinct_libraries(folders);
    if (found.empty())
      throw Error("there is no shared BLAS library in " + name + " or its lib folders" + kHintOfFor);
    return found;
  }
  if (is_present(name)) return {fs::absolute(name)};
  if (contains(name, "/")) {
    const fs::path within = fs::path(sysroot) / fs::path(name).relative_path();
    return {sysroot.empty() || !is_present(within) ? fs::path(name) : fs::absolute(within)};
  }
  // Search the loader's own folders before those of alternative builds.
  std::vector<fs::path> folders = system_folders(sysroot);
  std::stable_partition(folders.begin(), folders.end(), [](const fs::path& folder) {
    return !matches(folder, {"*bl[ai]s*", "atlas"});
  });
  for (const fs::path& folder : folders) {
    if (is_present(folder / name)) return {fs::absolute(folder / name)};
  }
  throw Error("cannot find " + name + ": no such file here or in " +
              (sysroot.empty() ? "the library path" : sysroot) +
              (find_program(name).empty() ? "" : kHintOfFor));
}

std::string resolve_lapack(const std::string& name, const std::string& sysroot) {
  std::error_code unreadable;
  if (fs::is_directory(name, unreadable))
    throw Error("a separate LAPACK must be a file or a soname, and " + name + " is a folder");
  return resolve_blas(name, sysroot).at(0);
}

std::vector<std::string> installed_blas(const std::string& sysroot) {
  return distinct_libraries(system_folders(sysroot));
}

LibraryFile::LibraryFile(std::string library_path) : path(std::move(library_path)) {
  const ElfFile file(path);
  if (!file.is_shared_object()) throw Error(path + " is an ELF file, but not a shared library" + kHintOfFor);
  architecture = &architecture_named(file.architecture());

  std::set<std::string> names;
  for (const ElfFile::Symbol& symbol : file.defined_symbols()) {
    const std::string kernel = kernel_named_by(symbol);
    if (!kernel.empty() && !contains(kernels, kernel)) kernels.push_back(kernel);
    if (symbol.is_exported && contains(symbol.name, "dgem")) names.insert(symbol.name);
  }
  symbol_styles = styles_of(names);
}

}  // namespace numport
