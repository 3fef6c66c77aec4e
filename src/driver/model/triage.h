// What became of a user's command, and what is to blame.
#pragma once

#include "driver/model/report.h"

namespace numport {

struct Experiment {
  std::string change;  // "OPENBLAS_NUM_THREADS=1"
  Environment variables;
  int runs = 0;
  int failures = 0;
  bool is_overridden = false;  // the command itself overrides the change
  bool cures = false;          // the command passed too often for that to be chance
};

// Whose doing a mechanism usually is. The site sets the limits of a job.
enum class Side { platform, program, site, unknown };

// A known way of failing that fits the evidence. It is an inference until its test has been run.
struct Mechanism {
  std::string name;
  Side side = Side::unknown;
  std::string explanation;
  std::string test;
};

enum class TriageSource { command, process, core, log };

enum class Blame { never_failed, platform, program, undecided };

struct Triage {
  TriageSource source = TriageSource::command;
  std::string command;    // or the process or file that was read
  Report run;             // one result, with the failure as its finding if there was one
  uint64_t log_line = 0;  // where a log reports the failure
  bool may_rerun = false;
  int runs = 0;
  int failures = 0;                         // in the way of the finding
  std::vector<std::string> other_failures;  // of each run that failed in another way
  std::vector<std::string> locations;       // where its threads were, if there is no finding to tell it
  std::vector<std::string> python;          // the innermost frame first
  std::string gpu_culprit;                  // "the kernel f", or the call that fails when launches block
  std::string library;                      // the file that holds the faulting code
  Environment variables;
  std::vector<Experiment> experiments;
  Report audit;   // of what the process had loaded
  Report checks;  // of those libraries
  bool has_checked = false;
  std::vector<std::string> untested;  // parts of the platform that it had loaded, and that have no check
  std::vector<Mechanism> mechanisms;  // the likeliest first
  Blame blame = Blame::undecided;
  bool is_inferred = false;  // the blame rests on a mechanism or a log, and not on a test
  std::string conclusion;
  std::string replay;       // a command that shows the platform's fault without the program
  std::string cured_check;  // set if the workaround was tested on this check and not on the command

  const Finding* failure() const {
    return run.results[0].findings.empty() ? nullptr : run.results[0].findings.data();
  }
};

}  // namespace numport
