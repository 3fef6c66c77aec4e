#include "probe/suites/mpi/scenarios/cases.h"

#include <algorithm>

#include "probe/collectives/program.h"
#include "probe/core/c_text.h"
#include "probe/core/channel.h"
#include "probe/runtimes/mpi/program.h"
#include "probe/suites/mpi/scenarios/parameters.h"
#include "probe/suites/mpi/scenarios/scenario_text.inc"
#include "protocol/text.h"

namespace numport {
namespace mpi {
namespace scenarios {
namespace {

using collectives::kRanks;

constexpr uint32_t kHugeTimeoutFactor = 60;
constexpr uint32_t kFileTimeoutFactor = 4;
constexpr int64_t kHugeCost = 3000000;

class ScenarioCases : public collectives::RankCases {
 public:
  ScenarioCases(collectives::Job& job, MpiBackend& backend, const Scenario& scenario, const std::string& id)
      : RankCases(job, id), backend_(backend), scenario_(scenario), parameters_(scenario.parameters) {
    parameters_.add_knobs(knobs, settings);
    // A defect in the engine of datatypes or in a component shows in most checks that use it.
    study_divisor = 4;
  }

  std::string skip_reason() override {
    if (!suffix_of(check).empty() && algorithm() == nullptr) return "the library has no such algorithm";
    if (scenario_.needs_fortran && !contains(job_.request.mpi.facts.extras, "integer"))
      return "the library lacks Fortran's types";
    return exported_name().empty() ? "the library does not export " + scenario_.info.routine : "";
  }

  bool advance() override {
    const int64_t total = parameters_.combinations() > 0
                              ? parameters_.combinations()
                              : scenario_.cases[static_cast<int>(job_.request.level)];
    while (drawn_ < total) {
      int64_t turn = 0;
      settings[kRanks] = ranks_for(drawn_, scenario_.cases, turn);
      parameters_.draw(drawn_, Random(scramble(job_.request.seed, check) + static_cast<uint64_t>(drawn_)),
                       settings);
      ++drawn_;
      if (settings[kRanks] <= job_.group.size() && invalid_reason(settings).empty()) return true;
    }
    return false;
  }

  std::string invalid_reason(const Settings& candidate) override {
    const parameters given = parameters_in(candidate);
    const std::vector<int>& counts = parameters_.rank_counts();
    if (!counts.empty() && std::count(counts.begin(), counts.end(), given.ranks) == 0)
      return "this check has no case for that number of ranks";
    if (is_huge() && given.ranks > 2 && given.shape != ONE_GIB) return "that would take too much memory";
    if (given.comm == INTER && given.ranks < 2) return "an intercommunicator takes two ranks";
    return given.root >= given.ranks ? "the root must be one of the ranks" : "";
  }

  std::vector<Failure> run(bool explain) override {
    const auto crowding = static_cast<uint32_t>(1 + settings[kRanks] / 8);
    record().timeout_factor = is_huge()            ? kHugeTimeoutFactor
                              : policy_.uses_files ? kFileTimeoutFactor * crowding
                                                   : crowding;
    std::vector<Failure> failures = RankCases::run(explain);
    if (!failures.empty()) job_.suspect_check = check;
    return failures;
  }

  Severity crash_severity() override {
    return scenario_.only_warns || backend_.takes_another_setting(as_call()) ? Severity::warn
                                                                             : Severity::fail;
  }

  int64_t cost() override {
    return is_huge() ? kHugeCost
                     : settings[kRanks] * (2000 + parameters_in(settings).bytes * settings[kRanks] / 20);
  }

  std::string call() override {
    std::vector<std::string> pairs;
    for (const auto& pair : knobs.describe(settings)) pairs.push_back(pair.first + "=" + pair.second);
    return scenario_.info.routine + " with " + join(pairs, ", ");
  }

  std::string c_program() override {
    const collectives::ProgramPart part = part_for_scenario(algorithm(), job_.request.mpi.facts);
    const std::string main =
        printed("int main(void) { return %s(%s); }\n",
                scenario_.starts_itself ? "run_without_init" : "run_in_job", scenario_.entry.c_str());
    const std::string given = "static struct parameters given = " + c_initialiser(settings) + ";\n\n";
    std::string source = embedded::scenario_text;
    source.insert(source.find("static MPI_Comm world"), given);
    const std::string macro = contains(c_definitions_for(main, source), "ROUTINE(") ? routine_macro() : "\n";
    return program_opening(call(), job_.request, part, static_cast<int>(settings[kRanks])) +
           (scenario_.starts_itself ? "" : part.functions) + macro + c_definitions_for(macro + main, source) +
           main;
  }

 private:
  bool is_huge() const { return starts_with(scenario_.entry, "check_huge"); }

  collectives::Call as_call() const {
    const parameters given = parameters_in(settings);
    collectives::Call call = {&collectives::collective_named("allreduce"), scenario_.info.routine,
                              suffix_of(check), Settings()};
    call.settings[kRanks] = given.ranks;
    call.settings[collectives::kCount] = given.count + given.bytes / 8;
    call.settings[collectives::kInPlace] = given.in_place;
    call.settings[collectives::kOp] = static_cast<int64_t>(collectives::Op::sum);
    return call;
  }

  const Algorithm* algorithm() const { return algorithm_of(as_call(), job_.request.mpi.facts); }

  // Open MPI 4 has the persistent collectives as an extension.
  std::string extension_name() const { return "MPIX" + scenario_.info.routine.substr(3); }

  std::string exported_name() const {
    const Library& library = backend_.library();
    if (library.exports(scenario_.info.routine)) return scenario_.info.routine;
    return library.is_open_mpi() && library.exports(extension_name()) ? extension_name() : "";
  }

  std::string routine_macro() const {
    std::string arguments = "(__VA_ARGS__";
    for (const char letter : scenario_.tail)
      arguments += letter == 'i' ? ", MPI_INFO_NULL" : letter == 'r' ? ", &request" : ", &status";
    const auto calling = [&](const std::string& name) {
      return "#define ROUTINE(...) " + name + arguments + ")\n";
    };
    if (scenario_.tail != "ir") return "\n" + calling(scenario_.info.routine) + "\n";
    return "\n#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5\n#include <mpi-ext.h>\n" +
           calling(extension_name()) + "#else\n" + calling(scenario_.info.routine) + "#endif\n\n";
  }

  std::vector<Failure> perform() override {
    Runtime runtime(backend_.library(), job_.arenas);
    runtime.given = parameters_in(settings);
    runtime.rank = job_.group.rank();
    runtime.routine = exported_name();
    runtime.tail = scenario_.tail;
    // Open MPI names a semaphore after the file, so jobs that run side by side need different names.
    const std::string& folder = job_.request.job.io_folder;
    runtime.file_name = folder + "/" + folder.substr(folder.rfind('-') + 1) + ".dat";
    try {
      backend_.with_ranks(runtime.given.ranks, algorithm(), [&](Handle communicator) {
        runtime.communicator = communicator;
        const bool has_ints = backend_.library().interface() == Interface::mpich;
        (has_ints ? int_handles::run : pointer_handles::run)(runtime, scenario_.entry);
      });
    } catch (const collectives::LibraryError&) {
      if (!is_huge()) runtime.abandon_memory();
      throw;
    }
    return runtime.failures();
  }

  MpiBackend& backend_;
  const Scenario& scenario_;
  const ParameterList parameters_;
  const Policy policy_ = policy_of(check);
  int64_t drawn_ = 0;
};

}  // namespace

std::unique_ptr<Cases> open_scenario(collectives::Job& job, MpiBackend& backend, const Scenario& scenario,
                                     const std::string& id) {
  return std::unique_ptr<Cases>(new ScenarioCases(job, backend, scenario, id));
}

}  // namespace scenarios
}  // namespace mpi
}  // namespace numport
