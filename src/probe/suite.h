// What a folder under suites/ implements. Its suite.cpp defines
//
//   std::unique_ptr<Suite> numport::FOLDER::make_suite(SuiteContext& context);
//
// and the build finds it. The ids of its checks start with "FOLDER/".
#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "probe/call/routine_cases.h"
#include "probe/collectives/rank_cases.h"
#include "probe/core/check.h"
#include "probe/runtimes/cuda/check.h"
#include "probe/runtimes/mpi/backend.h"

namespace numport {

// What the suites of one process share. Each library is loaded when a check first uses it.
struct SuiteContext {
  explicit SuiteContext(const Request& the_request)
      : request(the_request), blas(request), job(request), mpi(job), cuda(request, blas.library) {}

  const Request& request;
  call::Session blas;
  collectives::Job job;
  mpi::MpiBackend mpi;
  cuda::Session cuda;
};

class Suite {
 public:
  virtual ~Suite() = default;

  virtual std::vector<CheckInfo> checks() const = 0;
  // Null if the suite has no such check.
  virtual std::unique_ptr<Cases> open(const std::string& check) = 0;

  // Adds those of the described routines that it checks.
  virtual void add_signatures(Signatures& /*signatures*/) const {}

  // For the suite that is named after a Subject: finds out what that library is.
  virtual LibraryFacts inspect() { throw std::logic_error("this suite has no library to inspect"); }

  // In a job with ranks, every rank calls these before and after its work. `first_check` is empty if the
  // job only inspects.
  virtual void start_rank(const std::string& /*first_check*/) {}
  virtual void finish_rank() {}
};

using Suites = std::map<std::string, std::unique_ptr<Suite>>;

// Every suite, by the name of its folder. The build generates this function.
Suites make_suites(SuiteContext& context);

}  // namespace numport
