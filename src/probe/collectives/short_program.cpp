#include "probe/collectives/short_program.h"

#include <algorithm>

#include "probe/collectives/call_knobs.h"
#include "probe/collectives/program.h"
#include "probe/core/c_text.h"
#include "protocol/text.h"

namespace numport {
namespace collectives {
namespace {

constexpr int64_t kMostShortElements = 64;  // in a buffer

using Table = std::vector<std::vector<std::string>>;  // literals, by rank and position

// A death at a guard page has its buffer in its signature.
bool shows_without_guards(const std::string& signature) {
  return signature == "value" || signature == "hang" || signature == "refused" ||
         (starts_with(signature, "SIG") && !contains(signature, ":"));
}

bool is_plain(const Call& call) {
  return call.collective->moves_data() && !has_derived_types(call) && call.grouping() == Grouping::whole &&
         call[kCallers] == 1 && call[kNull] == 0 && call[kEarlier] == 0;
}

void put(const Call& call, const Blocks& blocks, std::vector<std::string>& row) {
  const Arithmetic& arithmetic = *call.element().arithmetic;
  for (const Block& block : blocks) {
    if (block.first == block.end) continue;
    const std::vector<char> values = values_of(call, block);
    for (int64_t index = 0; index < block.count; ++index)
      row[block.position(index)] = arithmetic.c_literal(&values[index * arithmetic.bytes]);
  }
}

std::string definition(const std::string& opening, const Table& table) {
  std::vector<std::string> items;
  for (std::vector<std::string> row : table) {
    row.front().insert(0, "{");
    row.back() += "}";
    items.insert(items.end(), row.begin(), row.end());
  }
  return c_list(printed("  %s[RANKS][%zu] = {", opening.c_str(), table[0].size()), items, "};\n");
}

}  // namespace

std::string short_program(const Request& request, const Call& call, const ProgramPart& part) {
  const std::vector<std::string>& signatures = request.program.signatures;
  if (part.plain_call.empty() || !is_plain(call) ||
      !std::all_of(signatures.begin(), signatures.end(), shows_without_guards))
    return "";
  std::vector<Plan> plans;
  int64_t send_length = 1;
  int64_t receive_length = 1;
  for (int rank = 0; rank < call.ranks(); ++rank) {
    plans.push_back(plan_for(call, rank));
    send_length = std::max(send_length, plans.back().send_span().high);
    receive_length = std::max(receive_length, plans.back().receive_span().high);
    if (plans.back().send_span().low < 0 || plans.back().receive_span().low < 0) return "";
  }
  if (std::max(send_length, receive_length) > kMostShortElements) return "";

  Table sent(plans.size(), std::vector<std::string>(send_length, "UNSET"));
  Table received(plans.size(), std::vector<std::string>(receive_length, "UNSET"));
  Table expected = received;
  Table is_open(plans.size(), std::vector<std::string>(receive_length, "0"));
  for (size_t rank = 0; rank < plans.size(); ++rank) {
    put(call, plans[rank].sent, sent[rank]);
    put(call, plans[rank].preloaded, received[rank]);
    put(call, plans[rank].received, expected[rank]);
    // An input that no result replaces may hold anything afterwards.
    for (const Blocks* blocks : {&plans[rank].preloaded, &plans[rank].received}) {
      for (const Block& block : *blocks) {
        for (int64_t index = 0; index < block.count; ++index)
          is_open[rank][block.position(index)] = expected[rank][block.position(index)] == "UNSET" ? "1" : "0";
      }
    }
  }
  const bool has_open = std::any_of(is_open.begin(), is_open.end(),
                                    [](const std::vector<std::string>& row) { return contains(row, "1"); });

  const std::string unset = call.element().families == kPair ? "{0x5A, 0x5A5A}" : "(element)0x5A5A5A5A";

  Environment environment = part.environment;
  environment.insert(request.environment.begin(), request.environment.end());
  const std::string code =
      element_text(call) +
      printed("#define RANKS %d\n#define UNSET %s\n\nint main(void) {\n", call.ranks(), unset.c_str()) +
      replaced(c_setenv(environment), ";\n  ", "; ") + "  int rank, size, wrong = 0;\n" + part.plain_start +
      definition("element sent", sent) + definition("element received", received) +
      definition("const element expected", expected) +
      (has_open ? definition("const int is_undefined", is_open) : "") +
      "  element *sendbuf = sent[rank], *recvbuf = received[rank];\n" + part.plain_call +
      printed(
          "  for (int i = 0; i < %d; i++) {\n    const int bad = %s!same(recvbuf[i], expected[rank][i]);\n",
          static_cast<int>(receive_length), has_open ? "!is_undefined[rank][i] && " : "") +
      "    printf(\"rank %d: recvbuf[%d]: expected %.21Lg, got %.21Lg%s\\n\", rank, i, "
      "SHOWN(expected[rank][i]),\n"
      "           SHOWN(recvbuf[i]), bad ? \", wrong\" : \"\");\n    wrong |= bad;\n  }\n" +
      part.plain_finish + "  return wrong;\n}\n";
  return if_short(c_heading(call_text(call, BetweenCalls::none), request) + part.headers +
                  c_includes_for(code) + code);
}

}  // namespace collectives
}  // namespace numport
