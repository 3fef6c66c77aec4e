#include "protocol/suites.h"

#include <fnmatch.h>

#include <cctype>
#include <cstring>

namespace numport {
namespace {

using Setter = void (*)(Policy&);

struct Exception {
  const char* pattern;  // a glob over check ids
  Setter set;
};

// A check gets its suite's policy, changed by each exception that matches it.
struct Row {
  const char* name;
  Setter set;
  std::vector<Exception> exceptions;
};

void in_triage(Policy& p) { p.is_in_triage = true; }
void plain_data(Policy& p) { p.data = InputData::plain; }
template <Occasion occasion>
void on(Policy& p) {
  p.occasion = occasion;
}
void three_ranks(Policy& p) { p.fixed_ranks = 3; }
void of_hardware(Policy& p) { p.tests_hardware = true; }
void with_mpi(Policy& p) { p.subject = Subject::mpi; }

void job_of_ranks(Policy& p) {
  p.is_job = true;
  p.is_concurrent = true;
}

void training_step(Policy& p) {
  p.uses_blas = true;
  p.uses_blas_threads = true;
}

void no_cases_to_study(Policy& p) {
  p.has_many_cases = false;
  p.diagnose = Diagnose::nothing;
}

void no_script(Policy& p) {
  p.runs_scripts = p.varies_threads = false;
  p.diagnose = Diagnose::nothing;
  p.grouping = CauseGrouping::by_scenario_and_area;
}

// clang-format off
const std::vector<Row>& table() {
  static const std::vector<Row> rows = {
      {"blas", [](Policy& p) { p.is_one_call = p.shares_calls = true; p.diagnose = Diagnose::failures; }, {
          {kLoadCheck,             [](Policy& p) { p.has_many_cases = false; }},
          {kKernelCheck,           [](Policy& p) { p.has_many_cases = false; p.is_incidental = true; }},
          {"blas/exact/*",         plain_data},
          {"blas/exact/*",         on<Occasion::any>},
          {"blas/blocks/*",        on<Occasion::any>},
          {"blas/rounding/*",      on<Occasion::any>},
          {"blas/guard/*",         on<Occasion::fatal>},
          {"blas/align/*",         on<Occasion::fatal>},
          {"blas/empty/*",         on<Occasion::fatal>},
          {"blas/exact/?gem[mv]",  in_triage},
          {"blas/blocks/?gemm",    in_triage},
          {"blas/guard/*",         [](Policy& p) { p.data = InputData::guarded; }},
          {"blas/rounding/*",      [](Policy& p) { p.plot = Plot::rounding_error; }},
          {"blas/xerbla/*",        [](Policy& p) { p.grouping = CauseGrouping::by_signature; }},
          {"blas/bits/*",          [](Policy& p) { p.repeats_first_case = true; }},
          {"blas/vast/*",          [](Policy& p) { p.diagnose = Diagnose::nothing; }},
          {"blas/offset/*",        [](Policy& p) { p.grouping = CauseGrouping::by_group; }}}},

      {"lapack", [](Policy& p) { p.is_one_call = p.shares_calls = true; p.diagnose = Diagnose::failures; }, {
          {"lapack/options/*",    plain_data},
          {"lapack/options/*",    on<Occasion::any>},
          {"lapack/blocks/*",     on<Occasion::any>},
          {"lapack/guard/*",      on<Occasion::fatal>},
          {"lapack/special/*",    on<Occasion::fatal>},
          {"lapack/guard/*",      [](Policy& p) { p.data = InputData::guarded; }},
          {"lapack/sizes/*",      [](Policy& p) { p.data = InputData::guarded; }},
          {"lapack/blocks/*",     [](Policy& p) { p.plot = Plot::rounding_error; }},
          {"lapack/scaled/*",     [](Policy& p) { p.data = InputData::extreme; }},
          {"lapack/overflow/*",   [](Policy& p) { p.grouping = CauseGrouping::by_group; }},
          {"lapack/special/*",    [](Policy& p) {
             p.limits_cpu = true;
             p.grouping = CauseGrouping::by_signature_or_function;
           }},
          {"lapack/bits/*",       [](Policy& p) { p.repeats_first_case = true; }},
          {"lapack/illegal/*",    [](Policy& p) { p.grouping = CauseGrouping::by_group; }},
          {"lapack/query/*",      [](Policy& p) { p.grouping = CauseGrouping::by_group; }}}},

      {"abi", [](Policy& p) { p.is_one_call = true; }, {
          {"abi/registers/*",      on<Occasion::fatal>},
          {"abi/registers/?gemm",  in_triage},
          {"abi/openmp/*",         [](Policy& p) {
             p.subject = Subject::toolchain;
             p.is_incidental = p.is_concurrent = true;
             p.is_one_call = false;
             p.diagnose = Diagnose::nothing;
           }},
          {"abi/toolchains/*",     no_cases_to_study},
          {"abi/toolchains/*",     [](Policy& p) { p.subject = Subject::toolchain; p.is_incidental = true; }}}},

      {"threads", [](Policy& p) {
         p.runs_scripts = p.varies_threads = p.is_concurrent = p.sets_own_threads = true;
         p.grouping = CauseGrouping::by_scenario;
       }, {
          {"threads/sweep/*",         [](Policy& p) { p.grouping = CauseGrouping::by_scenario_and_area; }},
          {"threads/sweep/*",         on<Occasion::threads>},
          {"threads/sweep/*-*",       on<Occasion::never>},
          {"threads/callers/d*",      on<Occasion::threads>},
          {"threads/stack/*-1024k",   on<Occasion::threads>},
          {"threads/openmp/[ps]*",    on<Occasion::openmp>},
          {"threads/fork/parent-after-work", on<Occasion::has_forked>},
          {"threads/fork/parent-resized",    on<Occasion::has_forked>},
          {"threads/fork/*-in-parent",       on<Occasion::has_forked>},
          {"threads/fork/child-after-work",  on<Occasion::forked_child>},
          {"threads/fork/*-in-child",        on<Occasion::forked_child>},
          {"threads/sweep/[sd]gemm",  in_triage},
          {kScalingCheck,             [](Policy& p) { p.plot = Plot::thread_scaling; }},
          {"threads/callers/dgemm",   in_triage},
          {"threads/callers/flags-*", [](Policy& p) {
             p.varies_threads = false;
             p.grouping = CauseGrouping::by_scenario_and_area;
           }},
          {"threads/sweep/vast-*",    no_script},
          {"threads/flags/*",         no_script},
          {"threads/limits/*",        [](Policy& p) { no_script(p); p.grouping = CauseGrouping::by_scenario; }},
          {"threads/openmp/*",        [](Policy& p) { p.component = Component::openmp; }}}},

      {"mpi", [](Policy& p) {
         job_of_ranks(p); with_mpi(p); p.unforced = "mpi/exact/"; p.has_earlier_calls = true; }, {
          {"mpi/exact/*",             plain_data},
          {"mpi/exact/*",             on<Occasion::any>},
          {"mpi/p2p/*",               on<Occasion::any>},
          {"mpi/types/*",             on<Occasion::fatal>},
          {"mpi/empty/*",             on<Occasion::fatal>},
          {"mpi/rma/*",               on<Occasion::fatal>},
          {"mpi/io/*",                on<Occasion::fatal>},
          {"mpi/exact/MPI_Allreduce", in_triage},
          {"mpi/exact/MPI_Bcast",     in_triage},
          {"mpi/exact/MPI_Barrier",   in_triage},
          {"mpi/p2p/*",               in_triage},
          {"mpi/op-*",                [](Policy& p) { p.component = Component::reduction_operator; }},
          {"mpi/extremes/*",          [](Policy& p) {
             p.component = Component::reduction_operator;
             p.data = InputData::extreme;
           }},
          {"mpi/rma/*",               [](Policy& p) { p.component = Component::one_sided; }},
          {"mpi/*/MPI_File_*",        [](Policy& p) { p.component = Component::mpi_io; p.uses_files = true; }},
          {"mpi/huge/*",              [](Policy& p) { p.fixed_ranks = 2; p.memory_gib = 13; }},
          // Only a third rank's block starts at twice the count.
          {"mpi/huge/*[Gg]ather",     three_ranks},
          {"mpi/huge/*[Ss]catter",    three_ranks},
          {"mpi/huge/*[Aa]lltoall",   three_ranks},
          // A job of more ranks would differ from its replay, in which all ranks use partitions.
          {"mpi/*/MPI_P[sr]*_init",   three_ranks},
          {"mpi/*/MPI_Parrived",      three_ranks},
          {"mpi/session/*",           [](Policy& p) { p.fixed_ranks = 2; }},
          {"mpi/huge/MPI_Type_*",     [](Policy& p) { p.memory_gib = 0; }},
          {"mpi/forced-rounding/*",   [](Policy& p) { p.unforced = "mpi/rounding/"; }},
          {"mpi/training/*",          training_step},
          {kBindingCheck,             [](Policy& p) {
             p.uses_blas = p.tests_binding = true;
             p.has_many_cases = false;
             p.default_ranks = 1;
           }}}},

      {"gloo", [](Policy& p) { job_of_ranks(p); p.subject = Subject::gloo; }, {
          {"gloo/exact/*",    plain_data},
          {"gloo/exact/*",    in_triage},
          {"gloo/training/*", training_step}}},

      {"cuda", [](Policy& p) {
         p.subject = Subject::cuda;
         p.schedule = Schedule::gpu;
         p.uses_cuda = p.requires_gpu = true;
       }, {
          {"cuda/driver/*",  [](Policy& p) { in_triage(p); p.component = Component::gpu_driver; }},
          {"cuda/device/*",  [](Policy& p) { in_triage(p); p.component = Component::gpu; }},
          {"cuda/health/*",  [](Policy& p) { no_cases_to_study(p); of_hardware(p); p.has_program = false; }},
          {"cuda/cublas/*",  [](Policy& p) { in_triage(p); p.component = Component::cublas; }},
          {"cuda/threads/*", in_triage},
          {"cuda/peer/*",    [](Policy& p) {
             in_triage(p);
             p.component = Component::gpu_peer_link;
             p.grouping = CauseGrouping::by_area_and_pair;
           }},
          {"cuda/mpi/*",                with_mpi},
          {"cuda/load-order/*mpi*",     [](Policy& p) { p.uses_mpi = true; }},
          {"cuda/load-order/*blas*",    [](Policy& p) { p.uses_blas = true; }},
          {"cuda/load-order/*preload*", [](Policy& p) { p.uses_preloads = true; }}}},

      {"perf", [](Policy& p) {
         no_cases_to_study(p);
         p.schedule = Schedule::timed;
         p.sets_own_threads = true;
         p.has_program = false;
       }, {
          {"perf/machine/*", [](Policy& p) { p.subject = Subject::machine; p.is_incidental = true; }},
          {"perf/machine/*", of_hardware},
          {"perf/gpu/*",     of_hardware},
          {kThreadGainCheck, [](Policy& p) { p.plot = Plot::thread_gain; }},
          {"perf/gpu/*",     [](Policy& p) { p.subject = Subject::cuda; }},
          {"perf/mpi/*",     with_mpi},
          {kPingPongCheck,   [](Policy& p) { p.fixed_ranks = 2; }}}},

      {"soak", [](Policy& p) { no_cases_to_study(p); p.schedule = Schedule::soak; p.has_program = false; }, {
          {"soak/memory/*",   of_hardware},
          {"soak/counters/*", [](Policy& p) { of_hardware(p); p.is_incidental = true; }},
          {"soak/gpu/*", [](Policy& p) { p.subject = Subject::cuda; p.component = Component::gpu; }}}},

      {"cluster", [](Policy& p) { no_cases_to_study(p); with_mpi(p); p.schedule = Schedule::cluster; }, {
          {kAlgorithmsCheck, [](Policy& p) { p.across_nodes = Subject::mpi; }},
          {kGlooNodesCheck,  [](Policy& p) { p.across_nodes = Subject::gloo; }},
          {kNcclNodesCheck,  [](Policy& p) { p.across_nodes = Subject::cuda; }},
          {"cluster/node/*", [](Policy& p) {
             p.subject = Subject::cluster;
             p.is_incidental = p.judges_node = true;
           }}}},

      {"audit", [](Policy& p) {
         no_cases_to_study(p);
         p.subject = Subject::files;
         p.schedule = Schedule::own_command;
       }, {
          {"audit/links/*",           [](Policy& p) { p.evidence = AuditEvidence::loader_error; }},
          {"audit/symbols/variables", [](Policy& p) { p.evidence = AuditEvidence::protected_write; }},
          {"audit/runtimes/openmp",   [](Policy& p) { p.evidence = AuditEvidence::openmp_error; }},
          {"audit/runtimes/cuda",     [](Policy& p) { p.doubts_platform = true; }}}},

      {"triage", [](Policy& p) {
         no_cases_to_study(p);
         p.subject = Subject::command;
         p.schedule = Schedule::own_command;
       }, {}},
  };
  return rows;
}
// clang-format on

std::vector<std::string> selectable_suites() {
  std::vector<std::string> names;
  for (const Row& row : table()) {
    if (policy_of(row.name).schedule <= Schedule::timed) names.emplace_back(row.name);
  }
  return names;
}

}  // namespace

size_t suite_number(const std::string& id) {
  size_t number = 0;
  for (const Row& row : table()) {
    const size_t length = strlen(row.name);
    if (id.compare(0, length, row.name) == 0 && isalnum(static_cast<unsigned char>(id[length])) == 0) break;
    ++number;
  }
  return number;
}

Policy policy_of(const std::string& id) {
  Policy policy;
  const size_t number = suite_number(id);
  if (number == table().size()) {
    no_cases_to_study(policy);
    policy.subject = Subject::unknown;
    return policy;
  }
  table()[number].set(policy);
  for (const Exception& exception : table()[number].exceptions) {
    // A run asks this many times for each of thousands of checks, and most patterns differ in their first
    // words.
    const size_t plain = strcspn(exception.pattern, "*?[");
    if (id.compare(0, plain, exception.pattern, plain) == 0 && fnmatch(exception.pattern, id.c_str(), 0) == 0)
      exception.set(policy);
  }
  return policy;
}

const std::vector<std::string>& suite_names() {
  static const std::vector<std::string> names = selectable_suites();
  return names;
}

}  // namespace numport
