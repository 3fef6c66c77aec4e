#include "probe/collectives/exchange.h"

#include <algorithm>

#include "probe/core/check.h"
#include "probe/core/crash_handler.h"
#include "protocol/text.h"

namespace numport {
namespace collectives {
namespace {

constexpr char kPoison = static_cast<char>(0xA5);
constexpr size_t kMarginBytes = 256;  // of poison, on the side away from the guard

// Calls visit(address, index, count) for runs of elements that are adjacent and within one period.
template <typename Visit>
void for_each_run(const Block& block, char* origin, size_t bytes, Visit visit) {
  const Layout& layout = layouts()[block.layout];
  const bool dense = layout.extent == layout.length();
  for (int64_t index = 0; index < block.count;) {
    const int64_t count = dense ? std::min<int64_t>(kPeriod, block.count - index) : 1;
    visit(origin + block.position(index) * static_cast<int64_t>(bytes), index, static_cast<size_t>(count));
    index += count;
  }
}

}  // namespace

void Exchange::prepare(const Call& call, int job_rank, bool private_memory) {
  call_ = call;
  plan_ = plan_for(call, job_rank);
  allocate(send, plan_.send_span(), private_memory);
  allocate(receive, plan_.receive_span(), private_memory);
  refill();
}

void Exchange::allocate(Buffer& buffer, Span span, bool private_memory) {
  const size_t used = static_cast<size_t>(span.high - span.low) * element_bytes();
  const bool before = call_[kGuardBefore] != 0;
  buffer.bytes = used + kMarginBytes;
  buffer.arena.reserve(buffer.bytes, private_memory);
  buffer.begin = before ? buffer.arena.begin() : buffer.arena.end() - buffer.bytes;
  if (private_memory) buffer.arena.open(buffer.begin, buffer.bytes);
  char* lowest = buffer.arena.arm(&buffer == &send ? "sendbuf" : "recvbuf",
                                  buffer.begin + (before ? 0 : kMarginBytes), used, false);
  buffer.origin =
      used == 0 && call_[kNull] != 0 ? nullptr : lowest - span.low * static_cast<int64_t>(element_bytes());
}

void Exchange::refill() {
  fill(send, plan_.sent);
  fill(receive, plan_.preloaded);
}

void Exchange::fill(Buffer& buffer, const Blocks& blocks) const {
  const size_t bytes = element_bytes();
  memset(buffer.begin, kPoison, buffer.bytes);
  for (const Block& block : blocks) {
    const std::vector<char> values = values_of(call_, block);
    for_each_run(block, buffer.origin, bytes, [&](char* at, int64_t index, size_t count) {
      memcpy(at, &values[static_cast<size_t>(index % kPeriod) * bytes], count * bytes);
    });
  }
}

bool Exchange::overflows(const Block& block, int64_t index) const {
  const Arithmetic& arithmetic = *call_.element().arithmetic;
  const int at = period_index(block, index % kPeriod);
  std::vector<char> total(arithmetic.bytes);
  std::vector<char> earlier(arithmetic.bytes);
  make_value(call_, block.end - 1, at, total.data());
  for (int rank = block.end - 2; rank >= block.first; --rank) {
    make_value(call_, rank, at, earlier.data());
    if (arithmetic.overflows(call_.op(), earlier.data(), total.data())) return true;
    arithmetic.combine(call_.op(), earlier.data(), total.data());
  }
  return false;
}

Failure Exchange::take(Buffer& buffer, const Blocks& blocks, bool compare) const {
  const Arithmetic& arithmetic = *call_.element().arithmetic;
  const size_t bytes = arithmetic.bytes;
  const std::vector<char> poison(bytes, kPoison);
  Failure failure = failure_of(Kind::wrong_result, Severity::warn, "value", "");
  uint64_t wrong = 0;
  uint64_t total = 0;
  for (const Block& block : blocks) {
    const bool defined = compare && block.first < block.end;
    const std::vector<char> values = defined ? values_of(call_, block) : std::vector<char>();
    total += static_cast<uint64_t>(block.count);
    for_each_run(block, buffer.origin, bytes, [&](char* at, int64_t index, size_t count) {
      const char* wanted = defined ? &values[static_cast<size_t>(index % kPeriod) * bytes] : at;
      const bool identical = memcmp(at, wanted, count * bytes) == 0;
      for (size_t i = 0; !identical && i < count * bytes; i += bytes) {
        if (arithmetic.same(call_.op(), at + i, wanted + i)) continue;
        ++wrong;
        if (failure.severity == Severity::fail) continue;
        // No standard says what a sum is that does not fit its type. It must not hide a wrong one that fits.
        const int64_t element = index + static_cast<int64_t>(i / bytes);
        if (!overflows(block, element)) failure.severity = Severity::fail;
        if (failure.severity == Severity::warn && wrong > 1) continue;
        failure.summary =
            "element " + std::to_string(element) +
            (blocks.size() > 1 ? " of block " + std::to_string(&block - blocks.data()) : "") +
            (memcmp(at + i, poison.data(), bytes) == 0 ? " was never written; it should be "
                                                       : " is " + arithmetic.c_literal(at + i) + ", not ") +
            arithmetic.c_literal(wanted + i);
      }
      memset(at, kPoison, count * bytes);
    });
  }
  if (wrong > 0)
    failure.summary += " (" + std::to_string(wrong) + " of " + std::to_string(total) +
                       (failure.severity == Severity::warn ? " wrong, all of which overflow)" : " wrong)");
  return failure;
}

void Exchange::judge_margins(const Buffer& buffer, const std::string& name,
                             std::vector<Failure>& failures) const {
  if (buffer.begin[0] != kPoison || memcmp(buffer.begin, buffer.begin + 1, buffer.bytes - 1) != 0) {
    const char* stray =
        std::find_if(buffer.begin, buffer.begin + buffer.bytes, [](char byte) { return byte != kPoison; });
    failures.push_back(failure_of(
        Kind::out_of_bounds, Severity::fail, "write:" + name,
        "writes byte " + std::to_string(stray - buffer.origin) + " of " + name + ", which is in no element"));
    return;
  }
  for (const GuardFault::Side side : {GuardFault::before, GuardFault::after}) {
    const Arena::GuardHit& guard_hit = buffer.arena.guard_hit(side);
    if (guard_hit.side == GuardFault::none) continue;
    const char* verb = guard_hit.write ? "write" : "read";
    failures.push_back(failure_of(Kind::out_of_bounds, guard_hit.write ? Severity::fail : Severity::warn,
                                  printed("%s:%s", verb, name.c_str()),
                                  printed("%ss %s %s %s", verb, counted(guard_hit.distance, "byte").c_str(),
                                          side == GuardFault::after ? "past" : "before", name.c_str())));
    failures.back().stack.push_back(locate_code(guard_hit.pc));
  }
}

std::vector<Failure> Exchange::judge() {
  std::vector<Failure> failures;
  const Failure wrong = take(receive, plan_.received, true);
  take(receive, plan_.preloaded, false);
  const std::string changed = take(send, plan_.sent, true).summary;
  if (!wrong.summary.empty()) failures.push_back(wrong);
  if (!changed.empty())
    failures.push_back(failure_of(Kind::out_of_bounds, Severity::fail, "write-inside:sendbuf",
                                  "overwrites sendbuf: " + changed));
  judge_margins(receive, "recvbuf", failures);
  judge_margins(send, "sendbuf", failures);
  return failures;
}

}  // namespace collectives
}  // namespace numport
