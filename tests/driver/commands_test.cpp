#include "driver/launch/commands.h"

#include <catch2/catch.hpp>

using namespace numport;

TEST_CASE("only emulated ranks of MPICH are kept off TCP, and only if the user has not chosen transports") {
  Target target;
  target.subject = Subject::mpi;
  target.platform.architecture = "aarch64";
  target.mpi.launcher = "mpiexec.hydra";
  Request request;
  request.checks = {"mpi/rma/MPI_Put"};
  request.job.ranks = 2;
  request.job.has_launcher = true;
  request.mpi.path = "libmpich.so.12";
  CHECK(prefix_for(target, request).set.count("UCX_TLS") == 0);
  target.platform.emulator = "qemu-aarch64";
  CHECK(prefix_for(target, request).set["UCX_TLS"] == "^tcp");
  request.environment["UCX_TLS"] = "self,tcp";
  CHECK(prefix_for(target, request).set["UCX_TLS"] == "self,tcp");
}
