// Reads an ELF file of any architecture, without loading it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct Elf;

namespace numport {

class ElfFile {
 public:
  struct Symbol {
    std::string name;
    uint64_t address;
    uint64_t size;
    bool is_function;
    bool is_exported = false;
    bool is_zeros = false;  // a variable with no initial value
  };

  // Throws Error unless the file is a whole 64-bit ELF file for a supported architecture.
  explicit ElfFile(const std::string& path, bool is_core = false);
  ~ElfFile();
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  const std::string& architecture() const { return architecture_; }
  bool is_shared_object() const { return shared_object_; }
  // The exported symbols and, unless the file is stripped, the local ones.
  std::vector<Symbol> defined_symbols() const;
  // Variables that the file defines but accesses through the loader, which may bind them to another file's
  // symbol.
  std::vector<std::string> interposable_variables() const;
  // The section's bytes. Empty if there is no such section.
  std::string section(const std::string& name) const;
  int descriptor() const { return file_; }
  Elf* handle() const { return elf_; }

 private:
  void examine(const std::string& path, bool is_core);
  void close_file();

  int file_ = -1;
  Elf* elf_ = nullptr;
  std::string architecture_;
  bool shared_object_ = false;
};

}  // namespace numport
