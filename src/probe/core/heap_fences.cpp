#include "probe/core/heap_fences.h"

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "probe/core/allocator.h"
#include "probe/core/check.h"
#include "probe/core/crash_handler.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kFenceBytes = 256;
constexpr size_t kLargestFenced = 1 << 30;
constexpr unsigned char kFenceByte = 0xA5;
constexpr int kSlotBits = 16;
constexpr size_t kMallocAlignment = 16;
constexpr size_t kMostShift = 7 * kMallocAlignment;

struct Fenced {
  std::atomic<unsigned char*> buffer;
  void* block;  // as the C library gave it
  size_t bytes;
  void* caller;
};

struct Damage {
  size_t buffer_bytes;
  void* caller;
  bool is_before;
  size_t distance;  // of the farthest byte
};

// The table takes no lock, since a library may fork. A buffer whose slot is taken is shifted to another
// address.
Fenced fence_table[1 << kSlotBits];
std::atomic<bool> has_fenced(false);
__thread bool is_fencing;

enum class DamageState { sound, noting, damaged };
std::atomic<DamageState> damage_state(DamageState::sound);
Damage first_damage;

Fenced& slot_of(const void* buffer) {
  return fence_table[reinterpret_cast<uintptr_t>(buffer) * 0x9E3779B97F4A7C15ULL >> (64 - kSlotBits)];
}

Fenced* entry_of(void* buffer) {
  if (!has_fenced.load(std::memory_order_relaxed) || buffer == nullptr) return nullptr;
  return slot_of(buffer).buffer == buffer ? &slot_of(buffer) : nullptr;
}

void inspect(const Fenced& entry) {
  const unsigned char* buffer = entry.buffer;
  for (size_t distance = kFenceBytes; distance > 0; --distance) {
    const bool is_before = *(buffer - distance) != kFenceByte;
    if (!is_before && buffer[entry.bytes + distance - 1] == kFenceByte) continue;
    DamageState expected = DamageState::sound;
    if (!damage_state.compare_exchange_strong(expected, DamageState::noting)) return;
    first_damage = Damage{entry.bytes, entry.caller, is_before, distance};
    damage_state = DamageState::damaged;
    return;
  }
}

}  // namespace

HeapFences::HeapFences(bool is_on) : was_on_(is_fencing) {
  is_fencing = is_on;
  if (is_on) has_fenced = true;
}

HeapFences::~HeapFences() { is_fencing = was_on_; }

std::vector<Failure> take_heap_damage() {
  if (damage_state != DamageState::damaged) return {};
  const Damage seen = first_damage;
  damage_state = DamageState::sound;
  Failure failure =
      failure_of(Kind::out_of_bounds, Severity::fail, kFenceSignature,
                 std::string("writes ") + (seen.distance == kFenceBytes ? "at least " : "") +
                     counted(seen.distance, "byte") + (seen.is_before ? " before" : " past") +
                     " a buffer of " + counted(seen.buffer_bytes, "byte") + " that it allocated");
  failure.stack.push_back(locate_code(reinterpret_cast<uintptr_t>(seen.caller) - 1));
  return {failure};
}

void* allocate_fenced(size_t bytes, void* caller) {
  if (!is_fencing || bytes > kLargestFenced) return nullptr;
  auto* block = static_cast<unsigned char*>(__libc_malloc(bytes + 2 * kFenceBytes + kMostShift));
  for (size_t shift = 0; block != nullptr && shift <= kMostShift; shift += kMallocAlignment) {
    unsigned char* buffer = block + kFenceBytes + shift;
    Fenced& entry = slot_of(buffer);
    unsigned char* none = nullptr;
    if (!entry.buffer.compare_exchange_strong(none, buffer)) continue;
    entry.block = block;
    entry.bytes = bytes;
    entry.caller = caller;
    memset(buffer - kFenceBytes, kFenceByte, kFenceBytes);
    memset(buffer + bytes, kFenceByte, kFenceBytes);
    return buffer;
  }
  return block;
}

bool find_fenced(void* buffer, size_t& bytes) {
  const Fenced* entry = entry_of(buffer);
  if (entry != nullptr) bytes = entry->bytes;
  return entry != nullptr;
}

bool free_fenced(void* buffer) {
  Fenced* entry = entry_of(buffer);
  if (entry == nullptr) return false;
  inspect(*entry);
  void* block = entry->block;
  entry->buffer = nullptr;
  __libc_free(block);
  return true;
}

}  // namespace numport
