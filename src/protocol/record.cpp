#include "protocol/record.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace numport {

std::vector<CodeAddress> StackRecord::addresses() const {
  std::vector<CodeAddress> stack;
  for (uint32_t i = 0; i < depth && i < kMostFrames; ++i) {
    CodeAddress address;
    address.module = frames[i].module.get();
    address.offset = frames[i].offset;
    stack.push_back(address);
  }
  return stack;
}

Record* map_records(const std::string& folder, size_t count, bool create) {
  const std::string path = folder + kRecordFile;
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC | (create ? O_CREAT | O_EXCL : 0), 0600);
  if (file < 0) throw std::system_error(errno, std::generic_category(), path);
  // Allocating now turns a full disk into an error here, not a SIGBUS in the probe.
  int error = create ? posix_fallocate(file, 0, static_cast<off_t>(count * sizeof(Record))) : 0;
  void* memory = mmap(nullptr, count * sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) error = errno;
  close(file);
  if (error != 0) throw std::system_error(error, std::generic_category(), path);
  return static_cast<Record*>(memory);
}

void unmap_records(Record* records, size_t count) { munmap(records, count * sizeof(Record)); }

}  // namespace numport
