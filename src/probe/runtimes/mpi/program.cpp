#include "probe/runtimes/mpi/program.h"

#include <algorithm>

#include "probe/collectives/program.h"
#include "probe/runtimes/mpi/algorithms.h"
#include "probe/runtimes/mpi/arguments.h"
#include "probe/runtimes/mpi/embedded/blocking.c.inc"
#include "probe/runtimes/mpi/embedded/blocks.c.inc"
#include "probe/runtimes/mpi/embedded/derived_types.c.inc"
#include "probe/runtimes/mpi/embedded/job.c.inc"
#include "probe/runtimes/mpi/embedded/nonblocking.c.inc"
#include "probe/runtimes/mpi/embedded/schedule.c.inc"
#include "probe/runtimes/mpi/embedded/sums.c.inc"
#include "probe/runtimes/mpi/embedded/users_function.c.inc"
#include "probe/runtimes/mpi/schedules.h"
#include "protocol/text.h"

namespace numport {
namespace mpi {
namespace {

using namespace collectives;

std::string numbers_text(const std::vector<int>& numbers) {
  std::vector<std::string> words;
  words.reserve(numbers.size());
  for (const int number : numbers) words.push_back(std::to_string(number));
  return braced(words);
}

std::string schedule_body(const Call& call) {
  std::string body = "  static const struct transfer transfers[] = {\n";
  for (int rank = 0; rank < call.ranks(); ++rank) {
    const Membership place = plan_for(call, rank).place;
    for (const Transfer& t : schedule(call.method, place.rank, place.size(), static_cast<int>(call[kCount])))
      body += "    " +
              numbers_text({rank, t.to, t.send_offset, t.send_count, t.from, t.receive_offset,
                            t.receive_count, t.folds_into}) +
              ",\n";
  }
  return body + "    {-1, 0, 0, 0, 0, 0, 0, 0}};\n  follow_schedule(transfers, comm, sendbuf, recvbuf);\n";
}

// Returns the expression for an argument, and adds the declarations that it needs to `body`.
std::string argument_text(const std::vector<Argument>& by_rank, std::string& body) {
  const Argument& first = by_rank[0];
  const bool array = first.type == Argument::numbers || first.type == Argument::datatypes;
  if (first.values.empty()) return first.name;
  std::vector<std::string> rows;
  bool uniform = !array;
  for (const Argument& own : by_rank) {
    rows.push_back(array ? numbers_text(own.values) : std::to_string(own.values[0]));
    uniform &= own.values == first.values;
  }
  const bool buffer = first.type == Argument::send_buffer || first.type == Argument::receive_buffer;
  const std::string table = buffer ? "in_place" : first.name;
  if (!uniform)
    body +=
        "  static const int " + table + (array ? "[RANKS][RANKS] = " : "[RANKS] = ") + braced(rows) + ";\n";
  std::string value = uniform ? rows[0] : table + "[rank]";
  if (buffer)
    return !uniform ? value + " ? MPI_IN_PLACE : " + first.name : value == "1" ? "MPI_IN_PLACE" : first.name;
  if (first.type == Argument::datatype) return "types[" + value + "]";
  if (first.type != Argument::datatypes) return value;
  body += "  MPI_Datatype own_" + table + "[RANKS];\n  for (int i = 0; i < RANKS; i++) own_" + table +
          "[i] = types[" + value + "[i]];\n";
  return "own_" + table;
}

std::string collective_body(const Call& call) {
  std::vector<std::vector<Argument>> by_position;
  for (int rank = 0; rank < call.ranks(); ++rank) {
    const std::vector<Argument> own = arguments_of(call, plan_for(call, rank));
    by_position.resize(own.size());
    for (size_t position = 0; position < own.size(); ++position)
      by_position[position].push_back(own[position]);
  }
  std::string body = "  (void)sendbuf, (void)recvbuf;\n";
  std::vector<std::string> words;
  words.reserve(by_position.size());
  for (const std::vector<Argument>& by_rank : by_position) words.push_back(argument_text(by_rank, body));
  const std::string opening = "  " + call.method + "(" + join(words, ", ");
  return body + (is_blocking(call) ? opening + ");\n"
                                   : "  MPI_Request request;\n" + opening +
                                         ", &request);\n  MPI_Wait(&request, MPI_STATUS_IGNORE);\n");
}

std::string perform_body(const Call& call) {
  if (contains(schedule_names(), call.method)) return schedule_body(call);
  return is_point_to_point(call) ? "  send_blocks(comm, sendbuf, recvbuf);\n" : collective_body(call);
}

// The functions that perform_body() calls.
std::string perform_support(const Call& call) {
  if (contains(schedule_names(), call.method)) return embedded::schedule_c;
  if (!is_point_to_point(call)) return "";
  if (!is_blocking(call)) return std::string(embedded::blocks_c) + embedded::nonblocking_c;
  const bool sendrecv = call.method == "MPI_Sendrecv";
  return printed("\n#define ALWAYS_SENDRECV %d\n#define SEND %s\n", sendrecv,
                 sendrecv ? "MPI_Send" : call.method.c_str()) +
         embedded::blocks_c + embedded::blocking_c;
}

std::string making_of_lane(const Call& call) {
  const bool derived = has_derived_types(call);
  std::string text = "\nstatic MPI_Comm lanes[LANES];\nstatic MPI_Datatype types[6];\n";
  std::string body = "  types[0] = MPI_" + upper_case(call.element().name) + ";\n";
  if (derived) {
    text += embedded::derived_types_c;
    body += "  make_types();\n";
  }
  if (call.collective->reduces()) {
    const Operation& op = operation(call.op());
    text += "static MPI_Op op;\n";
    if (op.is_users())
      text += "\n#define LAYOUT " + std::to_string(call[kSendLayout]) + "\n" + embedded::users_function_c;
    body += op.is_users() ? printed("  MPI_Op_create(users_function, %d, &op);\n", op.op == Op::user_sum)
                          : "  op = MPI_" + upper_case(op.name) + ";\n";
  }
  const char* const splits[] = {"0, rank", "0, RANKS - rank", "rank % 2, rank"};
  body += call.grouping() == Grouping::whole && call[kCallers] == 1
              ? "  lanes[lane] = MPI_COMM_WORLD;\n"
              : printed("  MPI_Comm_split(MPI_COMM_WORLD, %s, &lanes[lane]);\n", splits[call[kGrouping]]);
  return text + "\nstatic void make_lane(int lane) {\n" + body + "}\n";
}

void add_plain_statements(const Call& call, ProgramPart& part) {
  const bool reduces = call.collective->reduces();
  if (contains(schedule_names(), call.method) || is_point_to_point(call) ||
      (reduces && operation(call.op()).is_users()))
    return;
  part.plain_start =
      "  MPI_Init(0, 0), MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Comm_size(MPI_COMM_WORLD, &size);\n"
      "  if (size != RANKS) printf(\"run this with %d ranks\\n\", RANKS), MPI_Abort(MPI_COMM_WORLD, 2);\n";
  const std::string type = "MPI_" + upper_case(call.element().name);
  std::string body = replaced(collective_body(call), "types[0]", type);
  if (reduces) body = replaced(body, ", op,", ", MPI_" + upper_case(operation(call.op()).name) + ",");
  part.plain_call =
      (call.collective->has_type_for_each_peer() ? "  const MPI_Datatype types[] = {" + type + "};\n" : "") +
      replaced(body, ", comm", ", MPI_COMM_WORLD");
  part.plain_finish = "  MPI_Finalize();\n";
}

ProgramPart part_at_level(const char* level, const LibraryFacts& facts) {
  ProgramPart part;
  // MPICH and its descendants have one header for both of their binary interfaces.
  part.headers =
      std::string(contains(facts.extras, kHasStandardAbi) ? "#define MPI_ABI\n" : "") + "#include <mpi.h>\n";
  part.functions = std::string("\n#define THREAD_LEVEL MPI_THREAD_") + level + "\n" + embedded::job_c;
  return part;
}

}  // namespace

ProgramPart part_for_call(const Call& call, const Algorithm* algorithm, const LibraryFacts& facts) {
  ProgramPart part = part_at_level(call[kCallers] > 1 ? "MULTIPLE" : "SINGLE", facts);
  part.functions += making_of_lane(call) + perform_support(call) +
                    "\nstatic void perform(int lane, element *sendbuf, element *recvbuf) {\n  const MPI_Comm "
                    "comm = lanes[lane];\n" +
                    perform_body(call) + "}\n";
  add_plain_statements(call, part);
  if (algorithm == nullptr) return part;
  part.environment = algorithm->environment;
  if (is_fixed_at_creation(*algorithm) && call[kSegment] != 0)
    part.environment["OMPI_MCA_" + algorithm->variable + "_segmentsize"] = std::to_string(call[kSegment]);
  return part;
}

std::string text_of_earlier_calls(const Call& call, const std::vector<Call>& earlier) {
  const bool lacks_types =
      !has_derived_types(call) && std::any_of(earlier.begin(), earlier.end(), has_derived_types);
  int64_t reach = 1;
  std::string cases;
  for (size_t number = 0; number < earlier.size(); ++number) {
    cases += printed("  if (number == %zu) {\n", number) + collective_body(earlier[number]) + "  }\n";
    for (int rank = 0; rank < call.ranks(); ++rank) {
      const Plan plan = plan_for(earlier[number], rank);
      for (const Span& span : {plan.send_span(), plan.receive_span()})
        reach = std::max({reach, -span.low, span.high});
    }
  }
  return std::string(lacks_types ? embedded::derived_types_c : "") +
         printed(
             "\n/* The results of these calls are not checked. */\nstatic void earlier_call(int number) {\n"
             "  enum { REACH = %lld };\n  static element sent[2 * REACH], received[2 * REACH];\n"
             "  element *sendbuf = sent + REACH, *recvbuf = received + REACH;\n"
             "  const MPI_Comm comm = lanes[0];\n",
             static_cast<long long>(reach)) +
         (lacks_types ? "  if (number == 0) make_types();\n" : "") + cases + "}\n";
}

ProgramPart part_for_scenario(const Algorithm* algorithm, const LibraryFacts& facts) {
  ProgramPart part = part_at_level("SINGLE", facts);
  if (algorithm != nullptr) part.environment = algorithm->environment;
  return part;
}

ProgramPart part_for_training(const LibraryFacts& facts) {
  ProgramPart part = part_at_level("FUNNELED", facts);
  part.functions += embedded::sums_c;
  return part;
}

}  // namespace mpi
}  // namespace numport
