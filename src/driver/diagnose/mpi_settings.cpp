#include "driver/diagnose/mpi_settings.h"

#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

struct Setting {
  std::string effect;
  Environment variables;
};

std::vector<Setting> other_algorithms(const Result& result, const Target& target) {
  std::vector<Setting> settings;
  for (const Algorithm& algorithm : target.facts.algorithms) {
    // An algorithm that works only for two ranks is no workaround.
    if (algorithm.routine == result.routine && algorithm.name != suffix_of(result.check) &&
        algorithm.name != "two_proc")
      settings.push_back({"with the " + algorithm.name + " algorithm", algorithm.environment});
  }
  return settings;
}

std::vector<Setting> settings_to_try(const Result& result, const Target& target) {
  if (result.policy().tests_binding) {
    if (!target.mpi.is_open_mpi) return {{"unbound", {{"HYDRA_BINDING", "none"}, {"I_MPI_PIN", "0"}}}};
    return {{"unbound", {{"OMPI_MCA_hwloc_base_binding_policy", "none"}}},
            {"unbound", {{"PRTE_MCA_hwloc_default_binding_policy", "none"}}}};
  }
  const bool by_operation = result.policy().component == Component::reduction_operator;
  if (by_operation && target.mpi.is_open_mpi)
    return {{"without vector instructions", {{"OMPI_MCA_op", "^avx,aarch64"}}}};
  if (result.policy().component == Component::one_sided) {
    if (!target.mpi.is_open_mpi) return {{"without shared memory", {{"MPIR_CVAR_NOLOCAL", "1"}}}};
    return {{"without the rdma component", {{"OMPI_MCA_osc", "^rdma"}}},
            {"without the ucx component", {{"OMPI_MCA_osc", "^ucx"}}}};
  }
  if (result.policy().component == Component::mpi_io) {
    if (!target.mpi.is_open_mpi) return {};
    return {{"with ROMIO", {{"OMPI_MCA_io", "^ompio"}}}};
  }
  std::vector<Setting> settings = other_algorithms(result, target);
  if (!target.mpi.is_open_mpi) {
    settings.push_back(
        {"without the network layer's collectives", {{"MPIR_CVAR_DEVICE_COLLECTIVES", "none"}}});
    return settings;
  }
  settings.push_back({"with the basic collectives", {{"OMPI_MCA_coll", "basic,libnbc,self"}}});
  settings.push_back(
      {"without single-copy transfers",
       {{"OMPI_MCA_btl_vader_single_copy_mechanism", "emulated"}, {"OMPI_MCA_smsc", "^cma,xpmem,knem"}}});
  return settings;
}

}  // namespace

std::string vary_mpi_settings(Experiments& experiments, const Result& result, const Target& target,
                              std::vector<std::string>& clauses) {
  // Test each setting as a user would apply it: as a variable, in a job that forces no algorithm.
  const std::string algorithm = suffix_of(result.check);
  Environment parameters;
  if (!algorithm.empty()) {
    clauses.push_back("with the " + algorithm + " algorithm");
    experiments.move_to(result.policy().unforced + result.routine);
    parameters["segment"] = "";
  }
  int failed = 0;
  for (const Setting& setting : settings_to_try(result, target)) {
    const std::optional<bool> fails = experiments.fails_with(parameters, setting.variables);
    failed += fails == true ? 1 : 0;
    if (fails != false) continue;
    clauses.push_back((clauses.empty() ? "by default, passes " : "passes ") + setting.effect);
    std::vector<std::string> words;
    words.reserve(setting.variables.size());
    for (const auto& [name, value] : setting.variables)
      words.push_back(std::string(name).append("=").append(value));
    return join(words, " ");
  }
  if (failed > 0)
    clauses.push_back(std::string(clauses.empty() ? "by default " : "") + "and under " +
                      counted(failed, "other setting"));
  return "";
}

}  // namespace numport
