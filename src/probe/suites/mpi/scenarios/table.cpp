#include "probe/suites/mpi/scenarios/table.h"

#include "probe/collectives/collective.h"
#include "protocol/text.h"

namespace numport {
namespace mpi {
namespace scenarios {
namespace {

const std::string kShapes = " outer inner depth width ";
const std::string kTypes = " derived=send|recv|both base corner" + kShapes;
const std::string kSomeTypes = " derived base=int|char|long corner=none|empty|backwards" + kShapes;
const std::string kMessage = " count bytes ";
const std::string kMembers = " colours keys undefined ";

// Adds the checks of one group.
class Group {
 public:
  Group(std::vector<Scenario>& all, const char* name) : all_(all), name_(name) {}

  // These hold for the checks that are added next.
  void describe(const char* description, int64_t quick, int64_t standard) {
    next_.info.description = description;
    next_.info.level = quick > 0 ? Level::quick : Level::standard;
    next_.cases[0] = quick;
    next_.cases[1] = standard;
    next_.cases[2] = 3 * standard;
  }
  CheckInfo& info() { return next_.info; }
  Scenario& next() { return next_; }

  void add(const std::string& routine, const std::string& entry, const std::string& parameters,
           const char* tail = "") {
    all_.push_back(next_);
    Scenario& added = all_.back();
    added.info.routine = added.info.area = "MPI_" + routine;
    added.info.id = "mpi/" + name_ + "/MPI_" + routine;
    added.entry = "check_" + entry;
    added.parameters = parameters;
    added.tail = tail;
  }

  // Each takes the name of the blocking routine.
  void add_nonblocking(const std::string& routine, const std::string& entry, const std::string& parameters) {
    add("I" + lower_case(routine), entry, parameters + " form=nonblocking", "r");
  }
  void add_both(const std::string& routine, const std::string& entry, const std::string& parameters) {
    add(routine, entry, parameters);
    add_nonblocking(routine, entry, parameters);
  }
  void add_persistent(const std::string& routine, const std::string& entry, const std::string& parameters,
                      const char* tail = "ir") {
    add(routine + "_init", entry, parameters + " form=persistent rounds", tail);
  }

 private:
  std::vector<Scenario>& all_;
  const std::string name_;
  Scenario next_ = Scenario();
};

std::string capitalised(const std::string& name) { return upper_case(name.substr(0, 1)) + name.substr(1); }

// Calls add(routine, entry, parameters) for the collectives that move data and pass the test.
template <typename Test, typename Add>
void for_collectives(Test test, Add add) {
  for (const collectives::Collective& collective : collectives::all_collectives()) {
    if (!collective.moves_data() || !test(collective)) continue;
    std::string parameters = " count bytes=70000 ";
    if (collective.has_root()) parameters += "root ";
    if (collective.lengths != collectives::Lengths::equal) parameters += "counts ";
    if (collective.has_displacements()) parameters += "blocks ";
    add(capitalised(collective.name), collective, parameters);
  }
}

using Collective = const collectives::Collective&;
using Text = const std::string&;

bool is_any(Collective) { return true; }

std::string in_place_if_able(Collective collective) {
  return collective.has_one_buffer() ? "" : " in-place ";
}

void add_datatypes(Group group) {
  const char* const constructors[][2] = {{"contiguous", "contiguous"},
                                         {"vector", "vector"},
                                         {"create_hvector", "hvector"},
                                         {"indexed", "indexed"},
                                         {"create_hindexed", "hindexed"},
                                         {"create_indexed_block", "indexed-block"},
                                         {"create_hindexed_block", "hindexed-block"},
                                         {"create_struct", "struct"},
                                         {"create_subarray", "subarray"},
                                         {"create_darray", "darray"},
                                         {"create_resized", "resized"},
                                         {"dup", "dup"}};
  group.describe("size, bounds, packing and copying of random nested types", 100, 600);
  for (const auto& row : constructors) {
    group.add(std::string("Type_") + row[0], "constructor",
              "ranks=1 count bytes=40000 derived=send|recv|both base corner inner depth width outer=" +
                  std::string(row[1]));
  }
  group.describe("packs and unpacks random nested types", 60, 400);
  group.add("Pack", "packing", "ranks=1" + kMessage + kTypes);
  group.add("Pack_external", "external_packing", "ranks=1 count" + kTypes);
  group.describe("messages of random nested types", 40, 250);
  group.add("Sendrecv", "sendrecv", kMessage + kTypes + "bottom", "s");
  group.add_nonblocking("Sendrecv", "sendrecv", kMessage + kSomeTypes);
  group.add("Sendrecv_replace", "sendrecv_replace", kMessage + "derived=both base corner" + kShapes, "s");
  group.add_nonblocking("Sendrecv_replace", "sendrecv_replace", kMessage + "derived=none|both" + kShapes);
  group.add("Get_elements", "short_message",
            kMessage + "derived=recv|both base=int|char|long corner" + kShapes);
  group.describe("random nested types, also at absolute addresses", 0, 21);
  for_collectives(is_any, [&](Text routine, Collective collective, Text parameters) {
    const std::string all = parameters + in_place_if_able(collective) +
                            (collective.reduces() ? "derived=both base corner" + kShapes : kTypes + "bottom");
    group.add_both(routine, collective.name, all);
  });
}

void add_empty_types(Group group) {
  group.describe("an empty type on one side against a count of 0 on the other", 0, 4);
  for_collectives([](Collective collective) { return !collective.reduces(); },
                  [&](Text routine, Collective collective, Text) {
                    group.add_both(routine, collective.name, "ranks=2|3 empty=send|recv");
                  });
}

// A library has one way to keep each kind of argument: a type, two types, an operation and arrays of types.
void add_freed(Group group) {
  const std::string parameters = "ranks=2 derived=both freed=yes";
  group.describe("types and operations that are freed while a request still uses them", 0, 2);
  for (const char* routine : {"Gatherv", "Allreduce", "Alltoallw"}) {
    group.add_nonblocking(routine, lower_case(routine), parameters + " count");
    group.add_persistent(routine, lower_case(routine), parameters);
  }
  group.add_nonblocking("Neighbor_alltoallw", "alltoallw", parameters + " count comm=cart");
  group.add_persistent("Send", "standard_send", parameters, "r");
  group.describe("a request owes nothing to those that were freed before it", 0, 4);
  group.add_persistent("Bcast", "bcast_after_freed_requests", "ranks=2 proc-null");
}

void add_persistent(Group group) {
  group.describe("a request that is started several times with new data", 8, 42);
  for_collectives(is_any, [&](Text routine, Collective collective, Text parameters) {
    group.add_persistent(routine, collective.name,
                         parameters + in_place_if_able(collective) + "derived=none|both");
  });
  const char* const modes[][2] = {{"Send", "standard_send"},
                                  {"Bsend", "buffered_send"},
                                  {"Ssend", "synchronous_send"},
                                  {"Rsend", "ready_send"}};
  group.describe("what a send mode promises, with a persistent receive", 8, 42);
  for (const auto& mode : modes) {
    const std::string parameters = kMessage + "derived late wildcard";
    group.add_both(mode[0], mode[1], parameters + " rounds");
    group.add_persistent(mode[0], mode[1], parameters, "r");
  }
  group.add_persistent("Psend", "partitions", kMessage + "late ranks=3");
  group.describe("messages match by tag and in the order of sending", 8, 28);
  group.add("Irecv", "message_order", "bytes late wildcard");
  for (const char* probe : {"Probe", "Iprobe", "Mprobe", "Improbe"})
    group.add(probe, lower_case(probe), "bytes wildcard");
  group.describe("a cancelled receive takes no message", 4, 14);
  group.add("Cancel", "cancel", kMessage + "rounds wildcard");
  group.describe("each started request completes once, and no other does", 4, 11);
  for (const char* routine : {"Waitany", "Testany", "Testall"})
    group.add(routine, lower_case(routine), "rounds proc-null");
  for (const char* routine : {"Waitsome", "Testsome"}) group.add(routine, "some", "rounds proc-null");
  // A library may set these up on first use.
  group.describe("partitioned messages between only some of the ranks", 0, 1);
  group.info().process = "partitions";
  group.add("Precv_init", "partitions_of_some", "ranks=3");
}

void add_communicators(Group group) {
  group.describe("the members and order of a new communicator, and traffic on it", 24, 94);
  group.add("Comm_split", "split", "comm=intra|inter" + kMembers);
  group.add("Comm_create", "create", "comm=intra|inter" + kMembers);
  group.describe("the members and order of a new communicator, and traffic on it", 8, 29);
  group.add("Comm_split_type", "split_type", "keys undefined");
  group.add("Comm_create_group", "create_group", kMembers);
  group.add("Comm_dup", "duplicates", "comm=intra|inter rounds");
  group.add("Comm_idup", "duplicates", "comm=intra|inter rounds form=nonblocking", "r");
  group.add("Intercomm_create", "intercommunicator", "comm=inter root");
  group.add("Intercomm_merge", "merge", "comm=inter root");
  group.describe("the members and order of a new group", 12, 54);
  const char* const operations[][2] = {{"union", "union"},
                                       {"intersection", "intersection"},
                                       {"difference", "difference"},
                                       {"incl", "inclusion"},
                                       {"excl", "exclusion"},
                                       {"range_incl", "range_inclusion"},
                                       {"range_excl", "range_exclusion"},
                                       {"compare", "group_comparison"}};
  for (const auto& row : operations) group.add(std::string("Group_") + row[0], row[1], "");
  group.describe("on an intercommunicator", 0, 21);
  for_collectives(
      [](Collective collective) {
        return !collective.reduces() ||
               (collective.fold == collectives::Fold::all && collective.gives == collectives::Part::one);
      },
      [&](Text routine, Collective collective, Text parameters) {
        group.add_both(routine, collective.name, parameters + "comm=inter derived");
      });
}

void add_neighbours(Group group) {
  group.describe("on grids that are periodic or tiny, and on graphs with loops and double edges", 16, 72);
  for_collectives([](Collective collective) { return !collective.reduces() && !collective.has_root(); },
                  [&](Text, Collective collective, Text parameters) {
                    const std::string routine = std::string("Neighbor_") + collective.name;
                    const std::string all =
                        parameters + "comm=cart|graph|dist-graph dimensions periodic derived";
                    group.add_both(routine, collective.name, all);
                    group.add_persistent(routine, collective.name, all);
                  });
  group.describe("the neighbours that a topology gives each rank", 8, 36);
  group.add("Cart_create", "grid", "comm=cart dimensions periodic");
  group.add("Cart_sub", "subgrid", "comm=cart dimensions periodic");
  group.add("Dims_create", "dimensions", "ranks=1 dimensions");
  group.add("Graph_create", "graph", "comm=graph");
  group.add("Dist_graph_create", "distributed_graph", "root");
}

void add_one_sided(Group group) {
  const std::string transfer = "count bytes=70000 rounds window" + kSomeTypes;
  const char* const rows[][2] = {{"put", ""},
                                 {"get", ""},
                                 {"accumulate", "root op=replace|sum|bxor|band"},
                                 {"get_accumulate", "op=replace|sum|bxor|no-op"}};
  for (const auto& row : rows) {
    group.describe("under each kind of window and of synchronisation", 24, 80);
    group.add(capitalised(row[0]), row[0], transfer + row[1] + " sync");
    group.describe("under each kind of window and of lock", 0, 35);
    group.add(std::string("R") + row[0], row[0], transfer + row[1] + " sync=lock|lock-all form=nonblocking",
              "r");
  }
  group.describe("calls from all ranks on one element act one after another", 16, 72);
  group.add("Fetch_and_op", "fetch_and_op", "root rounds window sync type op=replace|sum|max|min|prod|no-op");
  group.add("Compare_and_swap", "compare_and_swap",
            "root rounds window sync type=int|long|short|unsigned-char");
  group.describe("ranks store into one another's parts of a window", 4, 11);
  group.add("Win_shared_query", "shared_window", "count");
}

void add_files(Group group) {
  for (const std::string verb : {"read", "write"}) {
    const std::string parameters = "count bytes=70000 idle derived=none|both corner=none|backwards" +
                                   kShapes +
                                   (verb == "read" ? "view root" : "view=none|strided|subarray|scattered");
    for (const std::string where : {"_at", ""}) {
      for (const std::string who : {"", "_all"}) {
        const std::string entry = verb + where;
        const std::string routine = entry + who;
        group.describe("through views that interleave, leave holes or overlap", 8, who.empty() ? 22 : 99);
        group.add("File_" + routine, entry, parameters, "s");
        group.describe("through views that interleave, leave holes or overlap", 0, 14);
        group.add("File_i" + routine, entry, parameters + " form=nonblocking", "r");
      }
    }
    group.describe("through the file pointer that the ranks share", 4, 11);
    for (const char* order : {"_shared", "_ordered"})
      group.add("File_" + (verb + order), verb + order, kMessage + "idle", "s");
  }
  group.describe("positions in a view, from the start, the pointer and the end", 8, 22);
  group.add("File_seek", "seek", "count view=none|strided|subarray|scattered");
  group.describe("appending, growing, cutting and deleting a file", 4, 11);
  group.add("File_set_size", "file_size", kMessage);
}

void add_nulls(Group group) {
  group.describe("the status of a call with MPI_PROC_NULL", 1, 1);
  group.add("Recv", "null_receive", "ranks=1", "s");
  group.add_nonblocking("Recv", "null_receive", "ranks=1");
  group.add_persistent("Recv", "null_receive", "ranks=1", "r");
  group.add("Sendrecv", "null_sendrecv", "ranks=1");
  group.add("Probe", "null_probe", "ranks=1");
  group.describe("a request that is null or not started is complete", 1, 1);
  group.add("Wait", "idle_requests", "ranks=1");
  group.add("Parrived", "idle_partitions", "ranks=3");
  const auto add_forms = [&](Text routine, Collective collective, Text parameters) {
    group.add_both(routine, collective.name, "unused=null " + parameters);
    group.add_persistent(routine, collective.name, "unused=null " + parameters);
  };
  group.describe("null pointers and types for the arguments that a rank ignores", 0, 4);
  for_collectives(
      [](Collective collective) {
        return collective.has_root() ? !collective.has_one_buffer() : !collective.reduces();
      },
      [&](Text routine, Collective collective, Text) {
        add_forms(routine, collective, "ranks=2|3 in-place");
      });
  group.describe("null arrays on a rank that has no neighbours", 0, 7);
  group.next().only_warns = true;
  for_collectives(
      [](Collective collective) { return collective.has_displacements() && !collective.has_root(); },
      [&](Text, Collective collective, Text) {
        add_forms(std::string("Neighbor_") + collective.name, collective, "comm=dist-graph count");
      });
}

void add_objects(Group group) {
  group.describe("keys that are set, replaced, deleted and duplicated", 4, 20);
  group.add("Info_dup", "info", "ranks=1 rounds");
  group.describe("the hints that an object gives back are whole, and make another", 2, 6);
  group.add("Comm_get_info", "communicator_hints", "rounds comm=intra|inter");
  group.add("Win_get_info", "window_hints", "rounds");
  group.describe("attributes are copied and deleted once, also by one another", 8, 29);
  group.add("Comm_dup", "attributes", "comm=intra|inter");
  group.add("Comm_idup", "attributes", "comm=intra|inter form=nonblocking", "r");
  group.describe("the predefined attributes", 4, 11);
  group.add("Comm_get_attr", "largest_tag", "wildcard");
  group.add("Win_get_attr", "window_attributes", "count window=create|allocate|shared");
  group.describe("the classes and texts of a program's own errors", 1, 1);
  group.add("Add_error_code", "error_codes", "ranks=1");
  group.describe("the size and sum of a Fortran kind", 1, 1);
  group.next().needs_fortran = true;
  group.add("Type_create_f90_integer", "integer_kinds", "ranks=2");
  group.add("Type_create_f90_real", "real_kinds", "ranks=2");
  group.add("Type_match_size", "kinds_by_size", "ranks=2");
}

void add_sessions(Group group) {
  group.describe("sessions that overlap, and that start after the last has ended", 1, 1);
  group.info().process = "session";
  group.next().starts_itself = true;
  group.add("Session_init", "sessions", "ranks=2 rounds");
}

void add_file_hints(Group group) {
  const std::string parameters = "count bytes=70000 idle hints view=none|strided|subarray|scattered";
  group.describe("with hints, and again with those that the file gives back", 0, 22);
  group.add("File_read_at_all", "hinted_read", parameters, "s");
  group.add("File_write_at_all", "hinted_write", parameters, "s");
}

void add_interleaved_writes(Group group) {
  group.describe("a write through a view keeps what other ranks write in its gaps", 0, 2);
  group.add("File_write_at", "interleaved_writes", "ranks=2|3", "s");
  group.add("File_write_at_all", "interleaved_collectives", "ranks=2 hints", "s");
  group.add("File_write_all", "interleaved_patches", "ranks=2|3 hints=small-buffers", "s");
}

void add_huge(Group group) {
  group.describe("the large-count form, with small counts", 0, 7);
  group.info().level = Level::deep;
  group.info().process = "huge";
  for_collectives([](Collective collective) { return collective.lengths != collectives::Lengths::equal; },
                  [&](Text routine, Collective collective, Text parameters) {
                    group.add(routine + "_c", collective.name, "ranks=2 large=yes" + parameters + "in-place");
                  });
  group.describe("a block of more than 2 GiB", 0, 1);
  group.info().level = Level::deep;
  group.add("Type_size_x", "huge_type", "ranks=1 shape=longs|item");
  const struct {
    const char* routine;
    const char* entry;
    const char* parameters;
    const char* tail;
  } rows[] = {{"Send", "send", "ranks=2 shape=longs|item", ""},
              {"Sendrecv", "sendrecv", "ranks=1|2 shape=longs|item", "s"},
              {"Sendrecv_replace", "replace", "ranks=1|2 shape=longs|item", "s"},
              {"Bcast", "bcast", "ranks=2 shape=longs|item", ""},
              {"Reduce", "reduce", "ranks=2", ""},
              {"Allreduce", "allreduce", "ranks=2", ""},
              {"Gather", "gather", "ranks=2|3 shape=longs|item|gib", ""},
              {"Scatter", "scatter", "ranks=2|3 shape=longs|item|gib", ""},
              {"Allgather", "allgather", "ranks=2|3 shape=longs|item|gib", ""},
              {"Alltoall", "alltoall", "ranks=2|3 shape=longs|item|gib", ""},
              {"Put", "put", "ranks=2 shape=longs|item", ""},
              {"Get", "get", "ranks=2 shape=longs|item", ""},
              {"File_read_at", "read", "ranks=1 shape=longs|item view=none|strided", "s"},
              {"File_read_at_all", "read", "ranks=1 shape=longs|item view=none|strided", "s"}};
  for (const auto& row : rows) {
    const std::string entry = std::string("huge_") + row.entry;
    group.add(row.routine, entry, row.parameters, row.tail);
    group.add(row.routine + std::string("_c"), entry, split(row.parameters, ' ')[0] + " shape=bytes",
              row.tail);
  }
  for (const char* routine : {"Send", "Bcast", "Allreduce"})
    group.add_nonblocking(routine, "huge_" + lower_case(routine), "ranks=2");
  for (const char* routine : {"Gather", "Scatter", "Allgather", "Alltoall"})
    group.add_nonblocking(routine, "huge_" + lower_case(routine), "ranks=2|3 shape=longs|gib");
  group.add_both("Allgatherv", "huge_allgatherv", "ranks=2 shape=gib");
  group.add_both("Reduce_scatter_block", "huge_reduce_scatter", "ranks=2 shape=gib");
}

void add_sums(Group group, ForEach for_each) {
  const std::string parameters = "count bytes type=double|float ";
  group.describe("sums that round are within the bound, and an allreduce's alike on all ranks", 4, 25);
  group.info().for_each = for_each;
  group.add_both("Allreduce", "rounded_allreduce", parameters + "in-place");
  group.describe("sums that round are within the bound", 0, 7);
  group.add_both("Reduce", "rounded_reduce", parameters + "root");
  group.add_both("Scan", "rounded_scan", parameters);
  group.add_both("Reduce_scatter_block", "rounded_reduce_scatter", parameters);
}

}  // namespace

const std::vector<Scenario>& all_scenarios() {
  static const std::vector<Scenario> scenarios = [] {
    std::vector<Scenario> all;
    add_datatypes(Group(all, "datatypes"));
    add_empty_types(Group(all, "empty-type"));
    add_persistent(Group(all, "persistent"));
    add_freed(Group(all, "freed"));
    add_communicators(Group(all, "comm"));
    add_neighbours(Group(all, "neighbor"));
    add_one_sided(Group(all, "rma"));
    add_files(Group(all, "io"));
    add_file_hints(Group(all, "io-hints"));
    add_interleaved_writes(Group(all, "io-interleaved"));
    add_nulls(Group(all, "null"));
    add_objects(Group(all, "objects"));
    add_sessions(Group(all, "session"));
    add_huge(Group(all, "huge"));
    add_sums(Group(all, "rounding"), ForEach::nothing);
    add_sums(Group(all, "forced-rounding"), ForEach::algorithm);
    return all;
  }();
  return scenarios;
}

}  // namespace scenarios
}  // namespace mpi
}  // namespace numport
