// The commands that only print information.
#include <cstdio>
#include <cstring>

#include "driver/cli/commands.h"
#include "driver/discover/own_files.h"
#include "driver/discover/platform.h"
#include "driver/execute/completeness.h"
#include "driver/execute/providers.h"
#include "driver/execute/targets.h"
#include "driver/execute/unchecked.h"
#include "driver/plan/selection.h"
#include "driver/support/error.h"
#include "driver/support/parallel.h"
#include "driver/support/print.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kRoutinesShown = 6;

// A reader that closes the pipe early, such as head, is not an error.
int flushed() {
  if ((fflush(stdout) == 0 && ferror(stdout) == 0) || errno == EPIPE) return 0;
  throw Error(std::string("cannot write to standard output: ") + strerror(errno));
}

void show(const char* name, const std::string& value) {
  if (!value.empty()) print(stdout, "  {:<15}{}\n", name, printable(value));
}

void show_providers(const Target& target) {
  const LibraryFacts& facts = target.facts;
  const auto providers = routines_by_provider(facts);
  for (const auto& [file, routines] : providers) {
    if (providers.size() > 1 || file != target.library)
      show("routines from", file + ": " + short_list(routines, kRoutinesShown));
  }
  for (const std::string& file : facts.blas_files) {
    if (providers.count(file) == 0 && file != target.library) show("also loads", file);
  }
}

void show_target(const Target& target) {
  const LibraryFacts& facts = target.facts;
  const Abi& abi = facts.abi;
  print(stdout, "\n{}\n", printable(target.label()));
  show("file", target.library);
  show("LAPACK", target.lapack);
  show("built", target.builders());
  show("skipped", target.skip_reason);
  if (target.dies_on_load) show("problem", "loading it ends the process; 'numport run' says how");
  if (target.dies_on_load || !target.skip_reason.empty()) return;
  show_providers(target);
  show("lacks", short_list(missing_routines(facts), kRoutinesShown));
  if (target.subject != Subject::blas) {
    show("configuration", facts.configuration);
    show("launcher", target.mpi.launcher);
    show("algorithms",
         facts.algorithms.empty() ? "" : std::to_string(facts.algorithms.size()) + " can be forced");
    for (const auto& [name, path] : target.cuda.libraries) show(name.c_str(), path);
    return show("BLAS", target.companions.blas.path);
  }
  show("configuration", facts.configuration);
  show("routines", std::to_string(facts.routines.size()) + ", named like " + abi.symbols.prefix + "dgemm" +
                       (abi.symbols.underscore ? "_" : "") + abi.symbols.suffix);
  const UncheckedRoutines unchecked = unchecked_routines(target);
  show("no check for", join(unchecked.of_cblas, " "));
  show("nor for", short_list(unchecked.others, kRoutinesShown));
  show("convention", std::to_string(abi.integer_bits) + "-bit integers; complex results " +
                         (abi.complex_by_argument ? "through a hidden argument" : "in registers") +
                         "; float results as " + (abi.float_as_double ? "double" : "float"));
  show("CPU features", join(facts.cpu_features, " "));
  show("sysroot", target.platform.sysroot);
}

}  // namespace

int print_command(const std::string& text) {
  fputs(text.c_str(), stdout);
  return flushed();
}

int list_command(const Selection& selection, bool verbose) {
  for (const CheckInfo& check : select_checks(list_checks(), selection)) {
    if (verbose) {
      print(stdout, "{:<40} {:<8} {}\n", check.id, name_of(check.level), check.description);
    } else {
      puts(check.id.c_str());
    }
  }
  return flushed();
}

int info_command(const RunOptions& options) {
  Report report;
  report.notes = options.notes;
  try {
    find_targets(options, wanted_subjects(checks_to_run(options), options), report);
  } catch (const Error& error) {
    if (!named_subjects(options.targets).empty()) throw;
    report.errors = {error.what()};
  }
  print(stdout, "numport {} on {}, {}\n", NUMPORT_VERSION, host_architecture().name,
        counted(available_cores(), "core"));
  for (const Architecture& architecture : architectures()) {
    const std::vector<std::string> toolchains = built_toolchains(architecture.name);
    if (toolchains.empty()) show(architecture.name, "no probe; ci/setup cross builds it");
    for (const std::string& toolchain : toolchains) {
      const std::string probe = find_own("probe", architecture.name, toolchain);
      show(architecture.name, probe + " (" + compiler_of(probe) + ")");
    }
  }
  for (const Target& target : report.targets) show_target(target);
  for (const std::vector<std::string>* remarks : {&report.errors, &report.notes}) {
    for (const std::string& remark : *remarks) print(stdout, "\nNote: {}\n", printable(remark));
  }
  return flushed();
}

}  // namespace numport
