#include "driver/cli/help.h"

#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kExamples = R"(
  numport run                                         test everything that is installed
  numport run --blas ./libopenblas.so --kernel all    test every kernel of one build
  numport run --blas arm/libopenblas.so --cpu a64fx   test a foreign build under QEMU
  numport run --mpi /opt/openmpi --ranks 2,8          test an MPI and each of its algorithms
  numport run --junit out.xml --baseline known.json   in CI, fail only on what is new
  numport run --suite perf --floors floors.toml       hold this machine to its own peak, and to yours
  numport run --launcher slurm --nodes 'n[1-64]'      accept or reject a cluster
  numport matrix ci/matrix.toml --html out.html       compare architectures, compilers and libraries
  numport audit $CONDA_PREFIX                         find clashes in an environment, running nothing
  numport triage -- python train.py                   explain a crash or a hang of your own
  numport replay blas/exact/dgemm:m=2,beta=0.5 --blas ./libopenblas.so --emit-c bug.c
  numport report nodes/ --html cluster.html           merge the reports in a folder
  numport compare old.json new.json                   see what a new build changed
)";

}  // namespace

std::string footer_for(const std::string& command) {
  std::string examples;
  for (const std::string& line : split(kExamples, '\n')) {
    if (starts_with(line, "  numport " + command)) examples += line + "\n";
  }
  return (examples.empty() ? "" : "Examples:\n" + examples + "\n") +
         "Exit status: 0 nothing failed; 1 a defect was found; 2 bad usage, or the run could not be done.";
}

}  // namespace numport
