// What the checks that make single calls of one routine have in common.
#pragma once

#include "probe/call/trial.h"
#include "probe/core/check.h"

namespace numport {
namespace call {

// What the suites of one process share.
struct Session {
  explicit Session(const Request& the_request)
      : request(the_request),
        library(request.blas.library, request.blas.facts, request.blas.lapack),
        trial(library) {}

  // The threads of BLIS, and of most builds of OpenBLAS, never yield by themselves. Under QEMU a signal pays
  // only for BLIS, which has many more barriers.
  bool needs_yielding() const {
    return only_spins() || (library.facts.vendor == "OpenBLAS" && !request.is_emulated);
  }
  // Its threads neither sleep nor yield while they wait, so a signal cannot hide a lost wake-up.
  bool only_spins() const { return library.facts.vendor == "BLIS"; }

  const Request& request;
  Library library;
  Trial trial;
};

class RoutineCases : public Cases {
 public:
  RoutineCases(Session& session, const Routine& routine, const std::string& id);

  std::string skip_reason() override { return session_.library.why_unavailable(routine_); }
  std::string invalid_reason(const Settings& candidate) override;
  bool is_one_call() const override { return true; }
  int64_t cost() override;
  Severity crash_severity() override;
  std::string call() override { return call_text(routine_, current()); }

 protected:
  Case current() const { return Case{settings}; }

  Session& session_;
  const Routine& routine_;
  const uint64_t check_seed_;
  uint64_t drawn_ = 0;
  Model model_;  // scratch
};

// Moves a trial's count of calls and time into the check's.
void collect(Trial& trial, Cases& cases);

CheckInfo routine_check(const std::string& prefix, const Routine& routine, const std::string& description,
                        Level level);
std::vector<Parameter> signature_of(const Routine& routine);

}  // namespace call
}  // namespace numport
