#include "probe/collectives/program.h"

#include <algorithm>

#include "probe/collectives/call_knobs.h"
#include "probe/core/c_text.h"
#include "protocol/text.h"

namespace numport {
namespace collectives {
namespace {

const char* const kHeaders = R"C(#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
)C";

const char* const kTypes = R"C(
/* Positions count elements from the address that the library is given. */
struct layout { int length, extent, offsets[6]; };
/* A block holds a piece of the inputs of the ranks [first, end), combined. With no rank it is undefined. */
struct block { long start, count; int layout, first, end, piece; };
struct blocks { int count; struct block each[RANKS]; };
struct plan { long send_low, send_high, receive_low, receive_high; struct blocks sent, preloaded, received; };
)C";

const char* const kFunctions = R"C(
enum { POISON = 0xA5, MARGIN = 256 };
struct buffer { element *origin; unsigned char *begin; long bytes; };

/* One end touches a guard page, and the other has a margin. */
static struct buffer allocate(long low, long high) {
  const long used = (high - low) * sizeof(element), room = (used + MARGIN + 65535) / 65536 * 65536;
  unsigned char *open = (unsigned char *)mmap(0, room + 2 * 65536, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 65536;
  struct buffer buffer = {0, GUARD_BEFORE ? open : open + room - used - MARGIN, used + MARGIN};
  mprotect(open, room, PROT_READ | PROT_WRITE);
  if (used > 0 || !NULL_IF_EMPTY) buffer.origin = (element *)(buffer.begin + (GUARD_BEFORE ? 0 : MARGIN)) - low;
  return buffer;
}

static element *element_at(struct buffer buffer, const struct block *block, long index) {
  const struct layout *layout = &layouts[block->layout];
  return buffer.origin + block->start + index / layout->length * layout->extent + layout->offsets[index % layout->length];
}

static element value_of(const struct block *block, long index, int lane) {
  const int at = (index + PIECE_SHIFT * block->piece + lane) % PERIOD;
  element value = inputs[block->first][at];
  for (int other = block->first + 1; other < block->end; other++) value = combine(value, inputs[other][at]);
  return value;
}

static void fill(struct buffer buffer, const struct blocks *blocks, int lane) {
  memset(buffer.begin, POISON, buffer.bytes);
  for (const struct block *block = blocks->each; block < blocks->each + blocks->count; block++)
    for (long i = 0; i < block->count; i++) *element_at(buffer, block, i) = value_of(block, i, lane);
}

/* Compares the blocks if they have a name, and leaves poison in their place. */
static void take(struct buffer buffer, const struct blocks *blocks, int lane, const char *name) {
  for (const struct block *block = blocks->each; block < blocks->each + blocks->count; block++)
    for (long i = 0; i < block->count; i++) {
      element *got = element_at(buffer, block, i);
      if (name && block->first < block->end && !same(*got, value_of(block, i, lane)) && wrong++ < 3)
        printf("rank %d: %s[%ld] is %.21Lg, not %.21Lg\n", rank, name, (long)(got - buffer.origin), SHOWN(*got), SHOWN(value_of(block, i, lane)));
      memset((void *)got, POISON, sizeof *got);
    }
}

static void check_poison(struct buffer buffer, const char *name) {
  for (long i = 0; i < buffer.bytes; i++)
    if (buffer.begin[i] != POISON && wrong++ < 3) printf("rank %d: a byte of %s that is in no element was written\n", rank, name);
}

static void *run_lane(void *number) {
  const int lane = (int)(long)number;
  const struct plan *plan = &plans[rank];
  const struct buffer send = allocate(plan->send_low, plan->send_high), receive = allocate(plan->receive_low, plan->receive_high);
  for (int round = 0; round < ROUNDS; round++) {
    fill(send, &plan->sent, lane);
    fill(receive, &plan->preloaded, lane);
    BEFORE_CALL;
    perform(lane, send.origin, receive.origin);
    AFTER_CALL;
    take(receive, &plan->received, lane, "recvbuf");
    take(receive, &plan->preloaded, lane, 0);
    take(send, &plan->sent, lane, "sendbuf");
    check_poison(receive, "recvbuf");
    check_poison(send, "sendbuf");
  }
  return 0;
}

int main(void) {
  pthread_t threads[LANES];
  setvbuf(stdout, 0, _IOLBF, 0);
  set_variables();
  rank = start();
  for (long lane = 0; lane < LANES; lane++) make_lane(lane);
  for (long lane = 1; lane < LANES; lane++) pthread_create(&threads[lane], 0, run_lane, (void *)lane);
  run_lane(0);
  for (long lane = 1; lane < LANES; lane++) pthread_join(threads[lane], 0);
  return finish(wrong != 0);
}
)C";

const char* const kFork = R"C(
static void fork_and_write(void *memory, long bytes) {
  int status = -1;
  const pid_t child = fork();
  if (child == 0) memset(memory, 0, bytes), _exit(0);
  if (waitpid(child, &status, 0) < 0 || status != 0) printf("rank %d: its child ended with status 0x%x\n", rank, status), wrong++;
}
#define BEFORE_CALL if (round == 1) fork_and_write(send.begin, send.bytes)
)C";

// The first round brings the ranks into step.
const char* const kBarrier = R"C(
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}
#define BEFORE_CALL const double entered = now(); if (round == 1 && is_late[rank]) sleep(2)
#define AFTER_CALL if (round == 1 && now() - entered < 0.5) printf("rank %d left the barrier early\n", rank), wrong++
)C";

std::string blocks_text(const Blocks& blocks) {
  std::vector<std::string> rows;
  for (const Block& block : blocks) {
    rows.push_back(printed("{%lld, %lld, %d, %d, %d, %d}", static_cast<long long>(block.start),
                           static_cast<long long>(block.count), block.layout, block.first, block.end,
                           block.piece));
  }
  return printed("{%zu, ", blocks.size()) + (rows.empty() ? "{{0, 0, 0, 0, 0, 0}}" : braced(rows)) + "}";
}

std::string layouts_table() {
  std::string table = "static const struct layout layouts[] = {\n";
  for (const Layout& layout : layouts()) {
    std::vector<std::string> offsets;
    offsets.reserve(layout.offsets.size());
    for (const int offset : layout.offsets) offsets.push_back(std::to_string(offset));
    table += printed("  {%zu, %d, %s}, /* %s */\n", offsets.size(), layout.extent, braced(offsets).c_str(),
                     layout.name);
  }
  return table + "};\n";
}

std::string tables(const Call& call) {
  std::string plans = "static const struct plan plans[RANKS] = {\n";
  int64_t used = 1;
  for (int rank = 0; rank < call.ranks(); ++rank) {
    const Plan plan = plan_for(call, rank);
    const Span spans[] = {plan.send_span(), plan.receive_span()};
    plans += "  {";
    for (const Span& span : spans)
      plans += std::to_string(span.low) + ", " + std::to_string(span.high) + ", ";
    plans += blocks_text(plan.sent) + ", " + blocks_text(plan.preloaded) + ", " + blocks_text(plan.received) +
             "},\n";
    for (const Blocks* blocks : {&plan.sent, &plan.preloaded}) {
      for (const Block& block : *blocks)
        used = std::max(used, block.count + int64_t{kPieceShift} * block.piece + call[kCallers] - 1);
    }
  }
  const Arithmetic& arithmetic = *call.element().arithmetic;
  std::string inputs = "static const element inputs[RANKS][PERIOD] = {\n";
  std::vector<char> value(arithmetic.bytes);
  for (int rank = 0; rank < call.ranks(); ++rank) {
    inputs += "  {";
    for (int index = 0; index < std::min<int64_t>(used, kPeriod); ++index) {
      make_value(call, rank, index, value.data());
      inputs += (index == 0 ? "" : index % 8 == 0 ? ",\n   " : ", ") + arithmetic.c_literal(value.data());
    }
    inputs += "},\n";
  }
  return layouts_table() + plans + "};\n" + inputs + "};\n";
}

std::string arithmetic_text(const Call& call) {
  const bool pair = call.element().families == kPair;
  const bool reduces = call.collective->reduces();
  const char* same = pair ? "a.value == b.value && a.index == b.index"
                     : reduces && operation(call.op()).is_logical() ? "!a == !b"
                                                                    : "a == b";
  return "typedef " + call.element().arithmetic->c_type + " element;\n" +
         printed("static element combine(element a, element b) { return %s; }\n",
                 reduces ? operation(call.op()).c_value : "(void)a, b") +
         printed(
             "static int same(element a, element b) { return %s; }\n#define SHOWN(x) (long double)(x)%s\n",
             same, pair ? ".value" : "");
}

std::string around_call(const Call& call, Interlude interlude) {
  if (!call.collective->moves_data()) {
    std::vector<std::string> late;
    for (int rank = 0; rank < call.ranks(); ++rank) {
      const Plan plan = plan_for(call, rank);
      late.emplace_back(plan.place.rank == plan.root ? "1" : "0");
    }
    return "\nstatic const int is_late[RANKS] = " + braced(late) + ";" + kBarrier;
  }
  const char* const before[] = {"\n#define BEFORE_CALL\n", kFork,
                                "\n#define BEFORE_CALL if (round == 1 && system(\"exit 0\") != 0) wrong++\n"};
  return std::string(before[static_cast<int>(interlude)]) + "#define AFTER_CALL\n";
}

}  // namespace

std::string braced(const std::vector<std::string>& values) { return "{" + join(values, ", ") + "}"; }

std::string program_opening(const std::string& what, const Request& request, const ProgramPart& part,
                            int ranks) {
  Environment environment = part.environment;
  environment.insert(request.environment.begin(), request.environment.end());
  return c_heading(what, request) + kHeaders + part.headers + printed("\n#define RANKS %d\n", ranks) +
         "static int rank;\nstatic volatile int wrong;\n\nstatic void set_variables(void) {\n" +
         c_setenv(environment) + "}\n";
}

std::string call_program(const Request& request, const Call& call, Interlude interlude,
                         const ProgramPart& part) {
  const bool twice = interlude != Interlude::none || !call.collective->moves_data();
  const int rounds = call[kCallers] > 1 ? 20 * kRoundsInThreads : twice ? 2 : 1;
  return program_opening(call_text(call, interlude), request, part, call.ranks()) +
         (call.element().families == kComplex ? "\n#include <complex.h>" : "") +
         printed(
             "\nenum { LANES = %d, ROUNDS = %d, GUARD_BEFORE = %d, NULL_IF_EMPTY = %d, PERIOD = %d, "
             "PIECE_SHIFT = %d };\n",
             static_cast<int>(call[kCallers]), rounds, call[kGuardBefore] != 0, call[kNull] != 0, kPeriod,
             kPieceShift) +
         arithmetic_text(call) + kTypes + tables(call) + part.functions + around_call(call, interlude) +
         kFunctions;
}

}  // namespace collectives
}  // namespace numport
