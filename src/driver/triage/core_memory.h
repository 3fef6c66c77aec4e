// The notes and the memory of a core file.
#pragma once

#include <map>
#include <optional>

#include "driver/support/elf_file.h"

namespace numport {

class CoreMemory {
 public:
  // Throws Error.
  explicit CoreMemory(const std::string& path);

  const ElfFile& file() const { return file_; }
  bool is_cut_short() const { return is_cut_short_; }

  // The contents of each note of a type, in the file's order.
  const std::vector<std::string>& notes(unsigned type) { return notes_[type]; }
  // An entry of the auxiliary vector, or 0.
  uint64_t auxiliary(uint64_t type);

  // Shorter than asked for, if the core does not hold it all.
  std::string bytes_at(uint64_t address, size_t count) const;
  // The bytes that end at the address, as far back as its segment goes.
  std::string bytes_before(uint64_t address, size_t count) const;
  uint64_t word_at(uint64_t address) const;
  std::string text_at(uint64_t address) const;

 private:
  struct Segment {
    uint64_t offset;
    uint64_t size;
  };

  ElfFile file_;
  bool is_cut_short_ = false;
  std::map<uint64_t, Segment> segments_;  // by address
  std::map<unsigned, std::vector<std::string>> notes_;
};

// 0 beyond the end. All three architectures are little-endian.
uint64_t number_in_bytes(const std::string& bytes, size_t offset, size_t size = 8);

}  // namespace numport
