#include "probe/suites/mpi/checks.h"

#include "probe/runtimes/mpi/algorithms.h"
#include "probe/runtimes/mpi/schedules.h"
#include "protocol/text.h"

namespace numport {
namespace mpi {
namespace {

using namespace collectives;
using Checks = std::vector<CallCheck>;

CallCheck& add(Checks& checks, const std::string& group, const std::string& routine,
               const Collective& collective, const char* description,
               const std::function<void(Draw&)>& shape = nullptr) {
  checks.emplace_back("mpi/" + group + "/" + routine, routine, description, collective);
  checks.back().shape = shape;
  return checks.back();
}

void add_routine(Checks& checks, const Collective& collective, bool blocking) {
  const auto add_group = [&](const char* group, const char* description,
                             const std::function<void(Draw&)>& shape) -> CallCheck& {
    CallCheck& check = add(checks, group, routine_name(collective, blocking), collective, description, shape);
    check.has_earlier_calls = true;
    return check;
  };
  CallCheck& exact =
      add_group("exact", "exact results for every root and number of ranks, in place and not", nullptr);
  exact.set_cases(collective.moves_data() ? 48 : 16, collective.moves_data() ? 272 : 72,
                  collective.moves_data() ? 592 : 232);
  add_group("split", "on communicators that are split and reordered", draw_split);
  CallCheck& forced = add_group("forced", "with each algorithm that the library offers", draw_for_algorithm);
  forced.info.for_each = ForEach::algorithm;
  forced.set_cases(collective.moves_data() ? 20 : 8, collective.moves_data() ? 90 : 22,
                   collective.moves_data() ? 190 : 42);
  if (!collective.moves_data()) return;

  CallCheck& empty = add_group("empty", "counts of zero, on some ranks or all, and null buffers", draw_empty);
  empty.set_cases(20, 62, 112);
  // A rank with nothing to send may fall out of step here, and only a later call hang.
  empty.info.process = "empty";
  add_group("large", "messages of up to megabytes", draw_large).set_cases(3, 17, 37);
  add_group("types", "derived types that differ between sender and receiver, and from peer to peer",
            draw_derived_types)
      .set_cases(32, 144, 304);
  CallCheck& forced_types =
      add_group("forced-types", "derived types, with each algorithm that the library offers", [](Draw& draw) {
        draw_for_algorithm(draw);
        draw_derived_types(draw);
      });
  forced_types.info.for_each = ForEach::algorithm;
  forced_types.set_cases(16, 72, 152);
  if (!collective.reduces()) return;
  for (const bool each : {false, true}) {
    CallCheck& bounds = add_group(each ? "forced-bounds" : "bounds",
                                  "derived types whose lower bound is not 0", draw_lower_bounds);
    bounds.info.for_each = each ? ForEach::algorithm : ForEach::nothing;
    bounds.info.level = Level::standard;
    // Libraries overrun their own buffers here, and the crash may come much later.
    bounds.info.process = "bounds";
    bounds.set_cases(8, 22, 42);
  }
  add_group("user-op", "an operation that is not commutative", draw_user_operation).set_cases(16, 86, 186);
  add_group("extremes", "any operation and type, with extreme values", draw_extremes)
      .set_cases(60, 620, 1620);
}

void add_operations(Checks& checks) {
  for (const Operation& op : operations()) {
    for (const Element& element : elements()) {
      if (op.is_users() || (op.families & element.families) == 0) continue;
      CallCheck& check =
          add(checks, std::string("op-") + op.name, "MPI_Allreduce", collective_named("allreduce"),
              "one operation and type, with extreme values and lengths around vector widths",
              draw_around_vector_widths);
      check.info.id = printed("mpi/op-%s/MPI_%s", op.name, upper_case(element.name).c_str());
      check.has_fixed_operation = true;
      check.call.settings[kOp] = static_cast<int64_t>(op.op);
      check.call.settings[kElement] = element_named(element.name);
      check.set_cases(12, 40, 80);
    }
  }
}

void add_point_to_point(Checks& checks) {
  for (const char* routine : {"MPI_Send", "MPI_Ssend", "MPI_Isend", "MPI_Sendrecv"}) {
    const Collective& alltoall = collective_named("alltoall");
    add(checks, "p2p", routine, alltoall, "between all pairs, on both sides of the eager limits",
        draw_around_eager_limits)
        .set_cases(52, 234, 364);
    add(checks, "p2p-types", routine, alltoall, "between all pairs, with derived types", [](Draw& draw) {
      draw[kInPlace] = 0;
      if (draw.number % 3 == 2) draw.set_bytes(draw.random.spread(4000, 200000));
      draw_derived_types(draw);
    }).set_cases(16, 72, 152);
  }
  for (const std::string& name : schedule_names()) {
    CallCheck& check = add(checks, "gloo-style", name, collective_named("allreduce"),
                           "one of gloo's allreduces, over point-to-point messages", [](Draw& draw) {
                             if (draw.number % 5 == 4) draw_large(draw);
                           });
    check.info.routine = "MPI_Isend";
    check.set_cases(20, 90, 190);
  }
}

void add_process_checks(Checks& checks) {
  const std::pair<const char*, const char*> threaded[] = {{"MPI_Allreduce", "allreduce"},
                                                          {"MPI_Iallreduce", "allreduce"},
                                                          {"MPI_Bcast", "bcast"},
                                                          {"MPI_Alltoall", "alltoall"},
                                                          {"MPI_Isend", "alltoall"}};
  for (const auto& row : threaded) {
    CallCheck& check = add(checks, "threads", row.first, collective_named(row.second),
                           "from several threads at once, under MPI_THREAD_MULTIPLE", [](Draw& draw) {
                             draw[kCallers] = draw.random.between(2, 4);
                             draw[kInPlace] = 0;
                           });
    check.has_callers = true;
    check.call.settings[kCallers] = 2;
    check.info.process = kThreadsProcess;
    check.set_cases(4, 18, 48);
  }
  for (const BetweenCalls between_calls : {BetweenCalls::fork, BetweenCalls::system}) {
    CallCheck& check = add(checks, "fork", "MPI_Allreduce", collective_named("allreduce"),
                           "a rank starts a process between two calls", [](Draw& draw) {
                             if (draw.number % 2 == 1) draw_large(draw);
                           });
    check.info.id = between_calls == BetweenCalls::fork ? "mpi/fork/fork" : "mpi/fork/system";
    check.between_calls = between_calls;
    check.set_cases(4, 11, 21);
  }
}

}  // namespace

const Checks& call_checks() {
  static const Checks all = [] {
    Checks checks;
    for (const Collective& collective : all_collectives()) {
      for (const bool blocking : {true, false}) add_routine(checks, collective, blocking);
    }
    add_operations(checks);
    add_point_to_point(checks);
    add_process_checks(checks);

    return checks;
  }();
  return all;
}

}  // namespace mpi
}  // namespace numport
