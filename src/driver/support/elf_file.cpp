#include "driver/support/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "driver/support/error.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

std::string architecture_of(const GElf_Ehdr& header) {
  if (header.e_ident[EI_DATA] != ELFDATA2LSB) return "";
  if (header.e_machine == EM_X86_64) return "x86_64";
  return header.e_machine == EM_AARCH64 ? "aarch64" : header.e_machine == EM_PPC64 ? "ppc64le" : "";
}

void check_start(const std::string& path, const std::string& start) {
  if (start.empty()) throw Error(path + " is empty");
  if (starts_with(start, "!<arch>\n") || starts_with(start, "!<thin>\n")) {
    throw Error(
        path +
        " is a static library; make it testable with: cc -shared -o libblas-test.so -Wl,--whole-archive " +
        shell_word(path) +
        " -Wl,--no-whole-archive -fopenmp -lm (it must be built with -fPIC; add -lgfortran for Fortran "
        "code)");
  }
  if (!starts_with(start, ELFMAG)) {
    const bool script = contains(start, "INPUT") || contains(start, "GROUP") || contains(start, "ld script");
    throw Error(path + (script ? " is a linker script, not an ELF library; give the file that it names"
                        : contains(start, std::string(1, '\0')) ? " is not an ELF file"
                                                                : " is a text file, not an ELF library"));
  }
  if (start.size() > EI_CLASS && start[EI_CLASS] == ELFCLASS32)
    throw ForeignFile(path + " is 32-bit; numport tests 64-bit libraries");
  if (start.size() < sizeof(Elf64_Ehdr)) throw Error(path + " is truncated: it ends inside its ELF header");
}

}  // namespace

ElfFile::ElfFile(const std::string& path, bool is_core)
    : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (file_ < 0) throw Error("cannot read " + path + ": " + strerror(errno));
  try {
    examine(path, is_core);
  } catch (...) {
    close_file();
    throw;
  }
}

ElfFile::~ElfFile() { close_file(); }

void ElfFile::close_file() {
  elf_end(elf_);
  close(file_);
}

void ElfFile::examine(const std::string& path, bool is_core) {
  struct stat status;
  if (fstat(file_, &status) != 0 || !S_ISREG(status.st_mode)) throw Error(path + " is not a regular file");
  std::string start(256, '\0');
  start.resize(std::max<ssize_t>(0, pread(file_, start.data(), start.size(), 0)));
  check_start(path, start);

  static const unsigned version = elf_version(EV_CURRENT);
  elf_ = version != EV_NONE ? elf_begin(file_, ELF_C_READ, nullptr) : nullptr;
  GElf_Ehdr header;
  if (elf_ == nullptr || gelf_getehdr(elf_, &header) == nullptr)
    throw Error(path + " is truncated or damaged: " + elf_errmsg(-1));
  architecture_ = architecture_of(header);
  if (architecture_.empty()) {
    throw ForeignFile(path + " is for another architecture (ELF machine " + std::to_string(header.e_machine) +
                      "); numport tests x86_64, aarch64 and ppc64le");
  }
  shared_object_ = header.e_type == ET_DYN;
  if ((header.e_type == ET_CORE) != is_core)
    throw Error(path +
                (is_core ? " is not a core file" : " is a core file; read it with 'numport triage --core'"));
  // A limit on its size often cuts a core file short, and the rest is still of use.
  if (is_core) return;

  uint64_t needed = header.e_shoff + static_cast<uint64_t>(header.e_shnum) * header.e_shentsize;
  for (int index = 0; index < header.e_phnum; ++index) {
    GElf_Phdr segment;
    if (gelf_getphdr(elf_, index, &segment) == nullptr)
      throw Error(path + " is truncated or damaged: its program headers cannot be read");
    if (segment.p_type == PT_LOAD) needed = std::max(needed, segment.p_offset + segment.p_filesz);
  }
  if (needed > static_cast<uint64_t>(status.st_size)) {
    throw Error(path + " is truncated: it has " + with_commas(status.st_size) + " bytes of " +
                with_commas(needed));
  }
}

std::vector<ElfFile::Symbol> ElfFile::defined_symbols() const {
  std::vector<Symbol> symbols;
  for (Elf_Scn* section = elf_nextscn(elf_, nullptr); section != nullptr;
       section = elf_nextscn(elf_, section)) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr ||
        (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB))
      continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; data != nullptr && gelf_getsym(data, index, &symbol) != nullptr; ++index) {
      const char* name = elf_strptr(elf_, header.sh_link, symbol.st_name);
      if (symbol.st_shndx == SHN_UNDEF || name == nullptr || *name == '\0') continue;
      GElf_Shdr home;
      symbols.push_back(
          {name, symbol.st_value, symbol.st_size, GELF_ST_TYPE(symbol.st_info) == STT_FUNC,
           header.sh_type == SHT_DYNSYM,
           gelf_getshdr(elf_getscn(elf_, symbol.st_shndx), &home) != nullptr && home.sh_type == SHT_NOBITS});
    }
  }
  return symbols;
}

std::string ElfFile::section(const std::string& name) const {
  size_t names = 0;
  elf_getshdrstrndx(elf_, &names);
  for (Elf_Scn* each = elf_nextscn(elf_, nullptr); each != nullptr; each = elf_nextscn(elf_, each)) {
    GElf_Shdr header;
    const char* own =
        gelf_getshdr(each, &header) == nullptr ? nullptr : elf_strptr(elf_, names, header.sh_name);
    const Elf_Data* data = own != nullptr && own == name ? elf_getdata(each, nullptr) : nullptr;
    const auto* text = static_cast<const char*>(data != nullptr ? data->d_buf : nullptr);
    if (text != nullptr) return {text, data->d_size};
  }
  return "";
}

std::vector<std::string> ElfFile::interposable_variables() const {
  std::set<std::string> names;
  for (Elf_Scn* section = elf_nextscn(elf_, nullptr); section != nullptr;
       section = elf_nextscn(elf_, section)) {
    GElf_Shdr header;
    GElf_Shdr table;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_RELA) continue;
    Elf_Scn* symbols = elf_getscn(elf_, header.sh_link);
    if (symbols == nullptr || gelf_getshdr(symbols, &table) == nullptr || table.sh_type != SHT_DYNSYM)
      continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int index = 0; data != nullptr && gelf_getrela(data, index, &relocation) != nullptr; ++index) {
      if (gelf_getsym(elf_getdata(symbols, nullptr), static_cast<int>(GELF_R_SYM(relocation.r_info)),
                      &symbol) == nullptr)
        continue;
      const char* name = elf_strptr(elf_, table.sh_link, symbol.st_name);
      if (name != nullptr && symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
          GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT)
        names.insert(name);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace numport
