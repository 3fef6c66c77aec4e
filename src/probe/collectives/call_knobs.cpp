#include "probe/collectives/call_knobs.h"

#include "protocol/text.h"

namespace numport {
namespace collectives {
namespace {

constexpr int64_t kMostElements = 1 << 26;  // on one rank

template <typename T>
std::vector<std::string> names_of(const std::vector<T>& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const T& row : table) names.emplace_back(row.name);
  return names;
}

}  // namespace

void add_call_knobs(const CallCheck& check, Knobs& knobs) {
  const Collective& collective = *check.call.collective;
  const std::vector<std::string> flag = {"no", "yes"};
  if (collective.has_root() || !collective.moves_data())
    knobs.add_integer(collective.moves_data() ? "root" : "late", kRoot, 0, kMostRanks - 1, 0);
  knobs.add_choice("comm", kGrouping, {"whole", "reversed", "halves"});
  if (check.has_callers) knobs.add_integer("callers", kCallers, 1, 16, 1);
  if (!collective.moves_data()) return;

  knobs.add_integer("count", kCount, 0, kMostElements, 1);
  if (!check.has_fixed_operation) knobs.add_choice("type", kElement, names_of(elements()));
  if (collective.reduces()) {
    if (!check.has_fixed_operation) knobs.add_choice("op", kOp, names_of(operations()));
    knobs.add_choice("data", kExtreme, {"plain", "extreme"});
  }
  if (!collective.has_one_buffer()) knobs.add_choice("in-place", kInPlace, flag);
  knobs.add_choice(collective.reduces() ? "layout" : "send", kSendLayout, names_of(layouts()));
  if (!collective.reduces()) {
    knobs.add_choice("recv", kReceiveLayout, names_of(layouts()));
    knobs.add_choice("mixed", kMixed, flag);
  }
  if (collective.lengths != Lengths::equal) knobs.add_choice("counts", kSpread, {"even", "uneven", "sparse"});
  if (collective.has_displacements()) knobs.add_choice("blocks", kOrder, {"packed", "gaps", "backwards"});
  knobs.add_choice("null", kNull, flag);
  knobs.add_choice("guard", kGuardBefore, {"after", "before"});
  knobs.add_choice("segment", kSegment, {"0", "1024", "8192"}, {0, 1024, 8192});
  if (check.has_earlier_calls) knobs.add_constant(kEarlierCalls, kEarlier, 0, kMostEarlierCalls, 0);
  knobs.add_data("seed", kSeed, 0, 999999, 0);
}

std::string why_invalid(const Call& call) {
  if (call[kRoot] >= call.ranks()) return "the root must be below the number of ranks";
  if (call[kCount] * call.ranks() > kMostElements) return "count times ranks is too large";
  if (!call.collective->reduces()) return "";
  const Operation& op = operation(call.op());
  if ((op.families & call.element().families) == 0)
    return printed("%s is not defined for %s", op.name, call.element().name);
  if (call[kSendLayout] != 0 && !op.is_users()) return "only a user's operation takes a derived type";
  if (call[kExtreme] != 0 && call.element().families == kLogical) return "a truth value has no extremes";
  return "";
}

std::string call_text(const Call& call, BetweenCalls between_calls) {
  const Collective& collective = *call.collective;
  std::vector<std::string> parts;
  const auto add_if = [&](bool condition, const std::string& part) {
    if (condition) parts.push_back(part);
  };
  const Plan plan = plan_for(call, 0);
  const Blocks& blocks = plan.received.empty() ? plan.sent : plan.received;
  const int64_t count = blocks.empty() ? 0 : blocks[0].count;
  add_if(collective.moves_data(),
         (call[kSpread] == 0 ? std::to_string(count) : std::string("uneven counts")) + " of " +
             call.element().name);
  if (collective.reduces()) parts.push_back(std::string("op=") + operation(call.op()).name);
  add_if(collective.has_root(), "root=" + std::to_string(call[kRoot]));
  add_if(call[kInPlace] != 0, "in place");
  add_if(call[kNull] != 0, "null buffers");
  add_if(call[kSendLayout] != 0,
         std::string(collective.reduces() ? "" : "sent ") + layouts()[call[kSendLayout]].name);
  add_if(call[kReceiveLayout] != 0, std::string("received ") + layouts()[call[kReceiveLayout]].name);
  add_if(call[kMixed] != 0, "types that differ by rank");
  const char* const between_texts[] = {"", ", around a fork", ", around system()"};
  return call.method + "(" + join(parts, ", ") + ") on " + counted(call.ranks(), "rank") +
         (call.grouping() == Grouping::whole ? "" : " of a split communicator") +
         (call[kCallers] > 1 ? ", from " + counted(call[kCallers], "thread") + " each" : "") +
         (call.algorithm.empty() ? "" : ", with the " + call.algorithm + " algorithm") +
         (call[kEarlier] > 0 ? ", after each of " + counted(call[kEarlier], "other call") : "") +
         between_texts[static_cast<int>(between_calls)];
}

}  // namespace collectives
}  // namespace numport
