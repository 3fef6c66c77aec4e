#include "probe/collectives/program.h"

#include <algorithm>

#include "probe/collectives/call_knobs.h"
#include "probe/collectives/embedded/barrier.c.inc"
#include "probe/collectives/embedded/call.c.inc"
#include "probe/collectives/embedded/fork.c.inc"
#include "probe/collectives/embedded/heap_fences.c.inc"
#include "probe/collectives/embedded/plan.c.inc"
#include "probe/collectives/embedded/prelude.c.inc"
#include "probe/core/c_text.h"
#include "probe/core/heap_fences.h"
#include "protocol/text.h"

namespace numport {
namespace collectives {
namespace {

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

std::string combine_text(const Call& call) {
  return printed("static element combine(element a, element b) { return %s; }\n",
                 call.collective->reduces() ? operation(call.op()).c_value : "(void)a, b");
}

std::string around_call(const Call& call, BetweenCalls between_calls) {
  if (!call.collective->moves_data()) {
    std::vector<std::string> late;
    for (int rank = 0; rank < call.ranks(); ++rank) {
      const Plan plan = plan_for(call, rank);
      late.emplace_back(plan.place.rank == plan.root ? "1" : "0");
    }
    return "\nstatic const int is_late[RANKS] = " + braced(late) + ";\n" + embedded::barrier_c;
  }
  if (call[kEarlier] > 0) return "\n#define BEFORE_CALL earlier_call(round)\n";
  const char* const before[] = {"", embedded::fork_c,
                                "\n#define BEFORE_CALL if (round == 1 && system(\"exit 0\") != 0) wrong++\n"};
  return before[static_cast<int>(between_calls)];
}

}  // namespace

std::string braced(const std::vector<std::string>& values) { return "{" + join(values, ", ") + "}"; }

std::string element_text(const Call& call) {
  const bool pair = call.element().families == kPair;
  const char* same = pair ? "a.value == b.value && a.index == b.index"
                     : call.collective->reduces() && operation(call.op()).is_logical() ? "!a == !b"
                                                                                       : "a == b";
  return std::string(call.element().families == kComplex ? "#include <complex.h>\n" : "") + "typedef " +
         call.element().arithmetic->c_type + " element;\n" +
         printed(
             "static int same(element a, element b) { return %s; }\n#define SHOWN(x) (long double)(x)%s\n",
             same, pair ? ".value" : "");
}

std::string program_opening(const std::string& what, const Request& request, const ProgramPart& part,
                            int ranks) {
  Environment environment = part.environment;
  environment.insert(request.environment.begin(), request.environment.end());
  return c_heading(what, request) + embedded::prelude_c + part.headers +
         printed("\n#define RANKS %d\n", ranks) +
         "static int rank;\nstatic volatile int wrong;\n\nstatic void set_variables(void) {\n" +
         c_setenv(environment) + "}\n" +
         (contains(request.program.signatures, kFenceSignature) ? embedded::heap_fences_c : "");
}

std::string call_program(const Request& request, const Call& call, BetweenCalls between_calls,
                         const ProgramPart& part) {
  const bool twice = between_calls != BetweenCalls::none || !call.collective->moves_data();
  const int rounds = call[kEarlier] > 0   ? static_cast<int>(call[kEarlier])
                     : call[kCallers] > 1 ? 20 * kRoundsInThreads
                     : twice              ? 2
                                          : 1;
  return program_opening(call_text(call, between_calls), request, part, call.ranks()) +
         printed(
             "\nenum { LANES = %d, ROUNDS = %d, GUARD_BEFORE = %d, NULL_IF_EMPTY = %d, PERIOD = %d, "
             "PIECE_SHIFT = %d };\n",
             static_cast<int>(call[kCallers]), rounds, call[kGuardBefore] != 0, call[kNull] != 0, kPeriod,
             kPieceShift) +
         element_text(call) + combine_text(call) + embedded::plan_c + tables(call) + part.functions +
         around_call(call, between_calls) + embedded::call_c;
}

}  // namespace collectives
}  // namespace numport
