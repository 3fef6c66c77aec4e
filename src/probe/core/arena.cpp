#include "probe/core/arena.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace numport {
namespace {

constexpr size_t kGuardBytes = 1 << 20;
constexpr size_t kSmallestArena = 64 << 10;
constexpr size_t kSmallOperand =
    8 << 20;                      // up to here an arena doubles, since each new one faults its pages in
constexpr int kMostFaults = 200;  // in one call; more is a runaway loop
constexpr size_t kMostArenas = 8192;

// The signal handler cannot take a lock to find the arena that was hit.
std::atomic<Arena*> registry[kMostArenas];
std::atomic<size_t> slots_used(0);

// Each thread's latest fault. It is forgotten when any guard is closed again.
std::atomic<uint64_t> guard_closings(1);
__thread uint64_t last_fault_closing;
__thread uintptr_t last_fault_page;

// Each piece costs a signal and a system call.
constexpr size_t kMostCountPieces = 64;
constexpr size_t kCountPiecesPerThread = 6;
std::atomic<size_t> count_pieces(1);
std::atomic<uint64_t> count_number(0);
std::atomic<uint64_t> threads_seen(0);
__thread uint64_t last_count_joined;

const size_t kPage = static_cast<size_t>(sysconf(_SC_PAGESIZE));

uintptr_t address_of(const char* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

char* map(char* at, size_t bytes, int protection, int file, char* hint = nullptr) {
  const int sharing = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
  void* memory =
      mmap(at != nullptr ? at : hint, bytes, protection, sharing | (at != nullptr ? MAP_FIXED : 0), file, 0);
  if (memory == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot map " + std::to_string(bytes) + " bytes");
  }
  return static_cast<char*>(memory);
}

int nameless_file(size_t bytes) {
  int file = -1;
#ifdef SYS_memfd_create
  file = static_cast<int>(syscall(SYS_memfd_create, "numport", 1U));
#endif
  for (std::string path : {"/dev/shm/numport-XXXXXX", "/tmp/numport-XXXXXX"}) {
    if (file >= 0) break;
    file = mkstemp(&path[0]);
    if (file >= 0) unlink(path.c_str());
  }
  if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create memory for operands");
  }
  return file;
}

}  // namespace

Arena::Arena() : is_counting_threads_(false), faults_(0), opened_parts_(0), guard_hits_() {
  for (Arena* vacant = nullptr; !registry[slot_].compare_exchange_strong(vacant, this); vacant = nullptr) {
    if (++slot_ == kMostArenas) throw std::length_error("too many operands at once");
  }
  for (size_t used = slots_used; used <= slot_;) slots_used.compare_exchange_weak(used, slot_ + 1);
}

Arena::~Arena() {
  registry[slot_] = nullptr;
  release();
}

void Arena::release() {
  if (reservation_ != nullptr) munmap(reservation_, reserved_);
  if (faults_ > 0) ++guard_closings;
  reservation_ = nullptr;
  reserved_ = size_ = 0;
  faults_ = 0;
  operand_begin_ = operand_end_ = 0;
  windows_.clear();
}

void Arena::reserve(size_t bytes, bool sparse) {
  close_guards();
  // QEMU tracks every page of a mapping, so gigabytes are slow to map and worth keeping.
  if (sparse == sparse_ && bytes <= size_ && faults_ == 0) return close_windows();
  release();
  sparse_ = sparse;
  const size_t wanted = std::max(bytes + (bytes < kSmallOperand ? bytes : bytes / 4), kSmallestArena);
  const size_t size = (wanted + kPage - 1) / kPage * kPage;
  const size_t reserved = kGuardBytes + (size + kGuardBytes) * (sparse ? 1 : 2);
  // QEMU never frees its record of a page, and would give each mapping new pages.
  reservation_ =
      map(nullptr, reserved, PROT_NONE, -1, sparse && reserved <= most_reserved_ ? largest_ : nullptr);
  if (sparse && reserved > most_reserved_) {
    largest_ = reservation_;
    most_reserved_ = reserved;
  }
  reserved_ = reserved;
  readable_ = writable_ = reservation_ + kGuardBytes;
  if (!sparse) {
    const int file = nameless_file(size);
    map(writable_, size, PROT_READ | PROT_WRITE, file);
    readable_ = map(writable_ + size + kGuardBytes, size, PROT_READ, file);
    close(file);
  }
  size_ = size;
}

void Arena::open(char* from, size_t bytes) {
  const size_t lead = address_of(from) % kPage;
  if (mprotect(from - lead, bytes + lead, PROT_READ | PROT_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open memory for an operand");
  }
  windows_.emplace_back(from - lead, bytes + lead);
}

void Arena::close_windows() {
  for (const auto& window : windows_) map(window.first, window.second, PROT_NONE, -1);
  windows_.clear();
}

unsigned Arena::part_at(uintptr_t address) const {
  unsigned part = 1;
  for (const char* start : {writable_, readable_, readable_ + size_})
    part <<= address >= address_of(start) ? 1 : 0;
  return part;
}

void Arena::close_guards() {
  if (faults_ == 0 || sparse_) return;
  const unsigned opened = opened_parts_.exchange(0);
  for (char* guard : {reservation_, writable_ + size_, readable_ + size_}) {
    if ((opened & part_at(address_of(guard))) != 0) map(guard, kGuardBytes, PROT_NONE, -1);
  }
  if ((opened & part_at(address_of(readable_))) != 0) mprotect(readable_, size_, PROT_READ);
  ++guard_closings;
  faults_ = 0;
}

char* Arena::arm(const char* name, char* operand, size_t bytes, bool read_only) {
  char* visible = read_only ? readable_ + (operand - writable_) : operand;
  name_ = name;
  operand_begin_ = address_of(visible);
  operand_end_ = operand_begin_ + bytes;
  for (GuardHit& guard_hit : guard_hits_) guard_hit.side = GuardFault::none;
  return visible;
}

void Arena::begin_thread_count(size_t threads_expected) {
  count_pieces = std::min(kMostCountPieces, kCountPiecesPerThread * threads_expected);
  ++count_number;
  threads_seen = 0;
}

uint64_t Arena::counted_threads() { return threads_seen; }

void Arena::protect_for_thread_count() {
  if (sparse_) return;
  is_counting_threads_ = true;
  protect_operand(PROT_NONE);
}

// Only the operand's pages, since the arena may be far larger and mprotect takes time for each page.
void Arena::protect_operand(int protection) {
  const uintptr_t first = operand_begin_ / kPage * kPage;
  mprotect(reinterpret_cast<void*>(first), operand_end_ - first, protection);
}

void Arena::reopen() {
  if (!is_counting_threads_.exchange(false)) return;
  protect_operand(operand_begin_ >= address_of(readable_) ? PROT_READ : PROT_READ | PROT_WRITE);
}

// A write to an input is not detected while threads are counted. Later calls are guarded as usual.
bool Arena::count_faulting_thread(uintptr_t address) {
  const uintptr_t first_page = operand_begin_ / kPage * kPage;
  const uintptr_t end_page = (operand_end_ + kPage - 1) / kPage * kPage;
  if (!is_counting_threads_ || address < first_page || address >= end_page) return false;
  if (last_count_joined != count_number) ++threads_seen;
  last_count_joined = count_number;
  const size_t piece = ((operand_end_ - operand_begin_) / count_pieces / kPage + 1) * kPage;
  const uintptr_t first = address - (address - first_page) % piece;
  return mprotect(reinterpret_cast<void*>(first), std::min(piece, end_page - first),
                  PROT_READ | PROT_WRITE) == 0;
}

uint64_t Arena::fingerprint() {
  const size_t most_samples = 1 << 18;
  uint64_t digest = 0;
  for (size_t slot = 0; slot < slots_used; ++slot) {
    const Arena* arena = registry[slot];
    // Only outputs change. They are read through the other view, which stays readable while threads are
    // counted.
    if (arena == nullptr || arena->sparse_ ||
        arena->operand_begin_ - address_of(arena->writable_) >= arena->size_)
      continue;
    const size_t bytes = arena->operand_end_ - arena->operand_begin_;
    const size_t lead = arena->operand_begin_ - address_of(arena->writable_);
    for (size_t at = 0; at + 4 <= bytes; at += (bytes / 4 / most_samples | 1) * 4) {
      digest = digest * 31 + *reinterpret_cast<const volatile uint32_t*>(arena->readable_ + lead + at);
    }
  }
  return digest;
}

bool Arena::absorb_fault(uintptr_t address, uintptr_t pc, GuardFault& fault) {
  for (size_t slot = 0; slot < slots_used; ++slot) {
    Arena* arena = registry[slot];
    if (arena != nullptr && address - address_of(arena->reservation_) < arena->reserved_) {
      return arena->count_faulting_thread(address) || arena->absorb(address, pc, fault);
    }
  }
  return false;
}

bool Arena::absorb(uintptr_t address, uintptr_t pc, GuardFault& fault) {
  fault.operand.set(name_);
  if (address < operand_begin_) {
    fault.side = GuardFault::before;
    fault.distance = operand_begin_ - address;
  } else if (address >= operand_end_) {
    fault.side = GuardFault::after;
    fault.distance = address - operand_end_ + 1;
  } else {
    fault.side = GuardFault::inside;
    fault.distance = address - operand_begin_;
  }
  opened_parts_ |= part_at(address);
  if (++faults_ > kMostFaults) return false;

  // A thread's second fault on a page, which its first made readable, is a write. Asking this way works on
  // every architecture and under QEMU, whose fault details differ.
  const uintptr_t page = address / kPage * kPage;
  const bool again = page == last_fault_page && last_fault_closing == guard_closings;
  const bool write = again || (!sparse_ && address - address_of(readable_) < size_);
  last_fault_page = page;
  last_fault_closing = guard_closings;
  GuardHit& guard_hit = guard_hits_[fault.side];
  if (guard_hit.side == GuardFault::none || (write && !guard_hit.write)) {
    guard_hit = GuardHit{fault.side, write, fault.distance, pc};
  }
  return mprotect(reinterpret_cast<void*>(page), kPage, write ? PROT_READ | PROT_WRITE : PROT_READ) == 0;
}

}  // namespace numport
