#include "driver/triage/core_memory.h"

#include <gelf.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include "driver/support/error.h"
#include "driver/support/files.h"

namespace numport {

uint64_t number_in_bytes(const std::string& bytes, size_t offset, size_t size) {
  uint64_t number = 0;
  if (offset <= bytes.size() && size <= bytes.size() - offset) memcpy(&number, &bytes[offset], size);
  return number;
}

CoreMemory::CoreMemory(const std::string& path) : file_(path, true) {
  const uint64_t size = fs::file_size(path);
  size_t count = 0;
  elf_getphdrnum(file_.handle(), &count);
  GElf_Phdr segment;
  for (int index = 0;
       static_cast<size_t>(index) < count && gelf_getphdr(file_.handle(), index, &segment) != nullptr;
       ++index) {
    is_cut_short_ |= segment.p_offset + segment.p_filesz > size;
    if (segment.p_type == PT_LOAD) segments_[segment.p_vaddr] = {segment.p_offset, segment.p_filesz};
    if (segment.p_type != PT_NOTE) continue;
    Elf_Data* data = elf_getdata_rawchunk(file_.handle(), static_cast<int64_t>(segment.p_offset),
                                          segment.p_filesz, ELF_T_NHDR);
    GElf_Nhdr header;
    size_t name = 0;
    size_t contents = 0;
    for (size_t at = 0; data != nullptr && (at = gelf_getnote(data, at, &header, &name, &contents)) > 0;)
      notes_[header.n_type].emplace_back(static_cast<const char*>(data->d_buf) + contents, header.n_descsz);
  }
  if (notes(NT_PRSTATUS).empty())
    throw Error(path + " holds no thread" + (is_cut_short_ ? ": it is cut short, as by 'ulimit -c'" : ""));
}

uint64_t CoreMemory::auxiliary(uint64_t type) {
  for (const std::string& entries : notes(NT_AUXV)) {
    for (size_t at = 0; at < entries.size(); at += sizeof(Elf64_auxv_t)) {
      if (number_in_bytes(entries, at) == type) return number_in_bytes(entries, at + 8);
    }
  }
  return 0;
}

std::string CoreMemory::bytes_at(uint64_t address, size_t count) const {
  auto segment = segments_.upper_bound(address);
  if (segment == segments_.begin()) return "";
  const uint64_t within = address - (--segment)->first;
  if (within >= segment->second.size) return "";
  std::string bytes(std::min(count, segment->second.size - within), '\0');
  const auto offset = static_cast<off_t>(segment->second.offset + within);
  bytes.resize(std::max<ssize_t>(0, pread(file_.descriptor(), bytes.data(), bytes.size(), offset)));
  return bytes;
}

std::string CoreMemory::bytes_before(uint64_t address, size_t count) const {
  const auto next = segments_.upper_bound(address);
  if (next == segments_.begin()) return "";
  count = std::min(count, address - std::prev(next)->first);
  return bytes_at(address - count, count);
}

uint64_t CoreMemory::word_at(uint64_t address) const { return number_in_bytes(bytes_at(address, 8), 0); }

std::string CoreMemory::text_at(uint64_t address) const {
  const std::string bytes = bytes_at(address, PATH_MAX);
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace numport
