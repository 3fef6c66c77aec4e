// Describes the routines of toy/toy.c as a suite would, and plants a fault for each thing that a description
// can say.
#include <catch2/catch.hpp>
#include <cstdlib>

#include "probe/call/case_knobs.h"
#include "probe/call/draw.h"
#include "probe/call/emit/program.h"
#include "probe/call/emit/shim.h"
#include "probe/call/ordinary_cases.h"
#include "probe/call/script/program.h"
#include "probe/call/script/runner.h"
#include "probe/core/crash_handler.h"
#include "probe/core/runner.h"
#include "probe/oracles/expected.h"
#include "probe/oracles/output_oracle.h"
#include "probe/routines/lapack/description.h"
#include "probe/routines/lapack/families.h"
#include "probe/study/shrink.h"
#include "probe/toy/built_program.h"
#include "probe/toy/embedded/sum_oracle.c"
#include "protocol/text.h"
#include "tests/probe/toy/embedded/sum_oracle.c.inc"

namespace numport {
namespace toy {
namespace {

using namespace call;

void reverse(Model& model, const Case& call) {
  model[model.vector(call.n())].role = Role::output;
  model.workspace("work", call.n());
  model.workspace("iwork", call.n());
  model.expect = [](const Problem& problem, int, int64_t position, int) {
    return oracles::Expected::exactly(
        static_cast<double>(problem.value(0, problem.call().n() - 1 - position).re));
  };
}

void sum(Model& model, const Case& call) {
  const int64_t rows = model.value_of("rows");
  for (int matrix = 0; matrix < 5; ++matrix) model.matrix(rows, call.n());
  for (const int64_t length : {rows, call.n(), call.n(), int64_t{1}, int64_t{1}}) model.vector(length);
  model.oracle = {C_FUNCTION(make_sum), oracles::CFunction(), C_FUNCTION(judge_sum), embedded::sum_oracle_c};
}

Family::Describe as_in(const char* routine) { return lapack::find_routine(routine)->family->describe; }

const std::vector<Routine>& toy_routines() {
  static const std::vector<Family> families = {
      {"- dlu", "m n A:inout lda IPIV:int:out info", kFortranOnly, as_in("dgetrf")},
      {"- dlusolve",
       "n nrhs:size A:scratch lda IPIV:int:out B:inout ldb info",
       kFortranOnly,
       as_in("dgetrs"),
       {EarlierCall{"- dlu", "n n A lda IPIV info"}}},
      {"- dreverse", "n x work lwork iwork:work:int liwork info", kFortranOnly, reverse},
      {"- - - zsum",
       "order joba=NP jobb=NPM jobc=NP rows:size n A lda B ldb C ldc D ldd E:out lde x incx y incy shift:int "
       "count:int:out z info",
       kFortranOnly, sum}};
  static const std::vector<Routine> all = [] {
    std::vector<Routine> list;
    for (const Family& family : families) add_family(family, list);
    return list;
  }();
  return all;
}

const Routine& toy_routine(const std::string& name) {
  return *std::find_if(toy_routines().begin(), toy_routines().end(),
                       [&](const Routine& routine) { return routine.name == name; });
}

Request toy_request(int bits) {
  Request request;
  request.blas.library = printed("%s/libtoy%d.so", TOY_FOLDER, bits);
  request.blas.facts.abi.integer_bits = bits;
  for (const Routine& routine : toy_routines()) request.blas.facts.routines.push_back(routine.name);
  return request;
}

class ToyCases : public OrdinaryCases {
 public:
  ToyCases(Session& session, const std::string& name) : OrdinaryCases(session, toy_routine(name), name) {
    add_place_knob(routine_, knobs);
    knobs.add_choice("matrix", kMatrix, {"random", "singular"}, {RANDOM, SINGULAR});
  }

  bool advance() override {
    if (!OrdinaryCases::advance()) return false;
    if (check == "dlu" && drawn_ % 4 == 0) settings[kMatrix] = SINGULAR;
    return true;
  }

  std::vector<Failure> run(bool explain) override {
    session_.trial.prepare(routine_, current());
    session_.trial.call();
    return session_.trial.judge(explain);
  }

  std::string c_program() override { return program_for(session_, routine_, {current()}); }

  std::string id() const { return case_id(check, knobs.essentials(settings)); }
};

struct PlantedFault {
  explicit PlantedFault(const char* name) { setenv("FAULT", name, 1); }
  ~PlantedFault() { unsetenv("FAULT"); }
};

struct Outcome {
  const char* fault;
  const char* signature;
  const char* smallest;  // the id that shrinking comes to
  const char* output;    // of the emitted program
};

// The drawn cases find the fault, shrinking finds its smallest case, and that case's program shows it.
void require_caught(const Outcome& wanted, int bits) {
  CAPTURE(wanted.fault, bits);
  const Request request = toy_request(bits);
  Session session(request);
  ToyCases cases(session, check_of(wanted.smallest));
  const PlantedFault planted(wanted.fault);
  const Experiment experiment = [&](const Settings& candidate) -> Answer {
    cases.settings = candidate;
    for (const Failure& failure : cases.run(false)) {
      if (failure.signature == wanted.signature && failure.severity == Severity::fail) return Answer::fails;
    }
    return Answer::passes;
  };
  do {
    REQUIRE(cases.advance());
  } while (experiment(cases.settings) != Answer::fails);
  cases.settings = shrink(cases.knobs, cases.settings, experiment);
  CHECK(cases.id() == wanted.smallest);

  BuiltProgram program(cases.c_program());
  CHECK(program.run(wanted.fault) == 1);
  CHECK_THAT(program.output, Catch::Contains(wanted.output));
  CHECK(program.run("none") == 0);
}

void require_caught(std::initializer_list<Outcome> faults) {
  for (const Outcome& wanted : faults) {
    for (const int bits : {32, 64}) require_caught(wanted, bits);
  }
}

TEST_CASE("sound described routines pass at both integer widths, wherever their operands lie") {
  for (const int bits : {32, 64}) {
    const Request request = toy_request(bits);
    Session session(request);
    for (const Routine& routine : toy_routines()) {
      ToyCases cases(session, routine.name);
      REQUIRE(cases.skip_reason().empty());
      for (int number = 0; cases.advance(); ++number) {
        cases.settings[kPlace] = number % 3;
        for (const Failure& failure : cases.run(true)) FAIL(cases.id() << ": " << failure.summary);
      }
    }
  }
}

TEST_CASE("a routine may have 24 arguments, with flags, sizes and strides of its own") {
  REQUIRE(toy_routine("zsum").arguments.size() == 24);
  require_caught({{"tight-ldd", "value", "zsum:order=R,rows=2,ldd-pad=1", "E(2,1) is wrong"},
                  {"third-letter", "value", "zsum:jobb=M", "E(1,1) is wrong"},
                  {"real-z", "value", "zsum", "E(1,1) is wrong"},
                  {"short-count", "value", "zsum:jobc=P", "count is wrong"}});
}

TEST_CASE("integer outputs reach the output oracle, and are guarded") {
  require_caught({{"lost-exchange", "value", "dlu:m=2", "P L U differs from A"},
                  {"extra-pivot", "write-after:IPIV", "dlu", "IPIV[1] is no element"}});
}

TEST_CASE("INFO must be set, to what the description says") {
  require_caught({{"quiet-singular", "value", "dlu:matrix=singular", "INFO is 0, not 1"},
                  {"unset-info", "info", "dreverse", "dreverse gives INFO"}});
}

TEST_CASE("a case may factor and then solve, and a fault in either call is found") {
  require_caught({{"two-columns", "value", "dlusolve:n=3,nrhs=3", "A X differs from B in column 3"},
                  {"lost-exchange", "value", "dlusolve:n=3", "A X differs from B"},
                  {"false-singular", "info", "dlusolve", "dlu gives INFO = 1, not 0"}});
}

TEST_CASE("workspaces are dirty, guarded, and exactly as long as the manual or a query says") {
  require_caught({{"short-query", "write-after:work", "dreverse:workspace=queried", "memory outside work"},
                  {"empty-query", "refused:lwork", "dreverse:workspace=queried", "dreverse gives INFO = -4"},
                  {"before-iwork", "write-before:iwork", "dreverse", "memory outside iwork"},
                  {"clean-work", "value", "dreverse", "x[0] is"}});
}

TEST_CASE("a write past a workspace that ends at a guard page is absorbed and reported") {
  install_crash_handlers();
  const Request request = toy_request(32);
  Session session(request);
  ToyCases cases(session, "dreverse");
  select_case(cases, "dreverse:n=5,workspace=queried,guard=after");
  const PlantedFault planted("short-query");
  const std::vector<Failure> failures = cases.run(true);
  REQUIRE(failures.size() == 1);
  CHECK(failures[0].signature == "write-after:work");
  CHECK(failures[0].stack.size() == 1);
  BuiltProgram program(cases.c_program());
  CHECK(program.run("short-query") == 128 + SIGSEGV);
  CHECK(program.run("none") == 0);
}

TEST_CASE("an illegal argument must come back in INFO, with no earlier call and no query") {
  const Request request = toy_request(32);
  Session session(request);
  for (const char* id : {"dlusolve:n=3,illegal=ldb", "dreverse:n=3,workspace=queried,illegal=liwork"}) {
    CAPTURE(id);
    ToyCases cases(session, check_of(id));
    add_bad_knob(toy_routine(cases.check), cases.knobs);
    select_case(cases, id);
    session.trial.calls = 0;
    CHECK(cases.run(true).empty());
    CHECK(session.trial.calls == 1);
    const PlantedFault planted("wrong-position");
    const std::vector<Failure> failures = cases.run(true);
    REQUIRE(failures.size() == 1);
    CHECK(failures[0].signature == "info");
    BuiltProgram program(cases.c_program());
    CHECK(program.run("wrong-position") == 1);
    CHECK(program.run("none") == 0);
  }
}

TEST_CASE("a case of several calls is described, and written in C, call by call") {
  const Request request = toy_request(64);
  Session session(request);
  ToyCases solve(session, "dlusolve");
  select_case(solve, "dlusolve:n=3,nrhs=2,lda-pad=1");
  CHECK(solve.call() ==
        "dlu(n=3, n=3, A, lda=4, IPIV, info); dlusolve(n=3, nrhs=2, A, lda=4, IPIV, B, ldb=3, info)");
  const std::string text = solve.c_program();
  CHECK_THAT(text, Catch::Contains("= find_lapack(\"dlu_\");\n  dlu(&n, &n, A, &lda, IPIV, &info);\n"));
  CHECK_THAT(text, Catch::Contains("= routine;\n  dlusolve(&n, &nrhs, A, &lda, IPIV, B, &ldb, &info);\n"));
  CHECK_THAT(text, Catch::Contains("int64_t lda = 4;"));
  // It has the functions that its oracle calls, and no others.
  CHECK_THAT(text, Catch::Contains("void require_solution(") && !Catch::Contains("void require_inverse("));

  ToyCases reversal(session, "dreverse");
  select_case(reversal, "dreverse:n=4,workspace=queried");
  CHECK(reversal.call() == "dreverse(n=4, x, work, lwork=queried, iwork, liwork=queried, info)");
}

TEST_CASE("a large row-major case with an output oracle is still a short program") {
  const Request request = toy_request(32);
  Session session(request);
  ToyCases cases(session, "zsum");
  select_case(cases, "zsum:order=R,jobb=M,rows=70,n=90,lde-pad=3,incy=2");
  const std::string text = cases.c_program();
  CHECK(text.size() < 40000);
  BuiltProgram program(text);
  CHECK(program.run("third-letter") == 1);
  CHECK(program.run("none") == 0);
}

TEST_CASE("thread scripts and the register shim take any described routine") {
  const Request request = toy_request(32);
  Session session(request);
  for (const auto& row : {std::make_pair("dlusolve:n=6,nrhs=4", "two-columns"),
                          std::make_pair("dreverse:n=9,workspace=queried", "short-query"),
                          std::make_pair("zsum:n=3,ldd-pad=2", "tight-ldd")}) {
    CAPTURE(row.first);
    ToyCases cases(session, check_of(row.first));
    select_case(cases, row.first);
    const Routine& routine = toy_routine(cases.check);
    Script script;
    script.problems = {Case{cases.settings}};
    script.steps = {step(Op::load), calls(2), team(3, {calls(3)})};
    CHECK(run_script(script, session, routine, true).failures.empty());
    BuiltProgram threaded(program_for(session, routine, script.problems, harness_for(script)));
    CHECK(threaded.run(row.second) == 1);
    CHECK(threaded.run("none") == 0);

    BuiltProgram watched(program_for(session, routine, script.problems,
                                     shim_harness(session.trial.stack_arguments(), Scratch::nans, false)));
    CHECK(watched.run("none") == 0);
    CHECK(watched.output == "right\n");

    const PlantedFault planted(row.second);
    CHECK_FALSE(run_script(script, session, routine, true).failures.empty());
  }
}

TEST_CASE("a description that a case cannot hold, or that judges nothing, is refused") {
  std::string signature;
  for (int number = 0; number <= kMostArguments; ++number) signature += printed("x%d ", number);
  const Family too_long("slong", signature.c_str(), kFortranOnly, sum);
  const Family unjudged("sblind", "x", kFortranOnly, [](Model& model, const Case&) { model.scalar(); });
  std::vector<Routine> list;
  CHECK_THROWS_AS(add_family(too_long, list), std::length_error);
  add_family(unjudged, list);
  CHECK_THROWS_AS(Model().define(list[0], simplest_case(list[0])), std::logic_error);
}

}  // namespace
}  // namespace toy
}  // namespace numport
