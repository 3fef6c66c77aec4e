#include "driver/triage/conclusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <functional>

#include "driver/support/quoting.h"
#include "driver/triage/call_replays.h"
#include "driver/triage/gpu_fault.h"
#include "driver/triage/log/known_messages.h"
#include "driver/triage/mpi_waits.h"
#include "driver/triage/platform_checks.h"
#include "protocol/text.h"

namespace numport {
namespace {

struct Candidate {
  const Result* result = nullptr;
  const Finding* finding = nullptr;
};

// The finding that fits, preferring failures to warnings, and then the shortest replay command.
Candidate worst_in(const Report& report, const std::function<bool(const Result&, const Finding&)>& fits) {
  Candidate candidate;
  for (const Result& result : report.results) {
    for (const Finding& finding : result.findings) {
      const auto rank = [](const Finding& f) {
        return std::pair(f.severity != Severity::fail, f.replay.size());
      };
      if ((candidate.finding == nullptr || rank(finding) < rank(*candidate.finding)) && fits(result, finding))
        candidate = {&result, &finding};
    }
  }
  return candidate;
}

size_t count_of(Status status, const Report& report) {
  return std::count_if(report.results.begin(), report.results.end(),
                       [&](const Result& result) { return result.status() == status; });
}

// Summarizes the checks, given that none failed.
std::string passed_text(const Triage& triage) {
  const Report& checks = triage.checks;
  const std::string untested =
      triage.untested.empty() ? "" : " (not tested: " + join(triage.untested, ", ") + ")";
  if (checks.results.empty()) return "It loads no numerics library that numport tests" + untested;
  std::vector<std::string> rest;
  for (const auto& [status, word] : {std::pair(Status::warn, " warned"), {Status::skip, " skipped"}}) {
    if (const size_t count = count_of(status, checks)) rest.push_back(std::to_string(count) + word);
  }
  if (rest.empty()) return "The platform passed these checks" + untested;
  return fmt::format("The platform passed {} of these checks and failed none ({}){}",
                     count_of(Status::pass, checks), join(rest, ", "), untested);
}

// A defect that the audit or the checks have found, in words.
std::string defect_in(const Triage& triage) {
  const Candidate conflict = worst_in(triage.audit, [](const Result& r, const Finding& f) {
    return f.severity == Severity::fail || r.policy().doubts_platform;
  });
  const Candidate defect =
      worst_in(triage.checks, [](const Result&, const Finding& f) { return f.severity == Severity::fail; });
  return conflict.finding != nullptr ? conflict.finding->summary
         : defect.finding != nullptr ? defect.result->check + " fails: " + defect.finding->summary
                                     : "";
}

std::string passing_text(const Triage& triage) {
  const std::string defect = defect_in(triage);
  const std::string aside =
      defect.empty() ? "" : " The platform has a defect, which this command did not show: " + defect + ".";
  if (triage.source == TriageSource::process)
    return "It is working, and not hung: its threads compute, or move from call to call." + aside;
  return "It did not fail in " + counted(triage.runs, "run") +
         (triage.runs < 6 ? ", which is too few to rule out an intermittent failure."
                          : ". A failure in fewer than one run of " + std::to_string(triage.runs / 3) +
                                " may have been missed.") +
         (triage.may_rerun ? "" : " If it is safe to repeat, add --rerun.") + aside;
}

class Judge {
 public:
  Judge(const Trace& trace, const Stack& stack, const Inventory* inventory, Triage& triage)
      : trace_(trace),
        stack_(stack),
        inventory_(inventory),
        triage_(triage),
        failure_(*triage.failure()),
        mpi_wait_(mpi_wait_of(trace)) {}

  // The first explanation that holds is the conclusion.
  void conclude() {
    if (is_null_argument() || is_conflict() || is_failing_call() || is_failing_check() || is_gpu_address() ||
        is_mpi_deadlock())
      return;
    if (triage_.source == TriageSource::log) return infer_from_log();
    const std::string doubt = reason_for_doubt();
    if (!doubt.empty()) return decide(Blame::undecided, "Undecided: " + doubt + "." + likely_text());
    decide(Blame::program, passed_text(triage_) + ", and the fault is in " + place() +
                               ". The mistake itself may lie in code that ran earlier.");
  }

 private:
  std::string place() const {
    const std::string file = fs::path(triage_.library).filename();
    const std::string source = named_culprit(stack_).source;
    return (failure_.function.empty() ? "an unnamed function" : failure_.function) +
           (file.empty() ? "" : " of " + file) + (source.empty() ? "" : ", at " + source);
  }

  bool is_in_platform() const { return is_platforms(faulting_frame(stack_), inventory_); }

  void decide(Blame blame, const std::string& conclusion) {
    triage_.blame = blame;
    triage_.conclusion = conclusion;
  }

  bool blame_platform(const std::string& reason, const std::string& replay) {
    decide(Blame::platform, "The platform is at fault: " + reason + ".");
    triage_.replay = replay;
    return true;
  }

  bool infer_programs_fault(const std::string& reason) {
    triage_.is_inferred = true;
    decide(Blame::program, "By inference, the program is at fault: " + reason + ".");
    return true;
  }

  std::string likely_text() const {
    return triage_.mechanisms.empty()
               ? ""
               : " By inference, and not tested: " + triage_.mechanisms[0].explanation + ".";
  }

  bool is_null_argument() {
    if (!trace_.last_call || trace_.last_call->null_array.empty() || trace_.code != SIGSEGV ||
        !is_in_platform() || trace_.address.value_or(kLowestMapping) >= kLowestMapping)
      return false;
    decide(Blame::program, "The program is at fault: it calls " + trace_.last_call->routine +
                               " with a null pointer for " + trace_.last_call->null_array + ".");
    return true;
  }

  bool is_conflict() {
    const Candidate candidate =
        worst_in(triage_.audit, [&](const Result& r, const Finding& f) { return audit_explains(r, f); });
    return candidate.finding != nullptr &&
           blame_platform(candidate.finding->summary, replay_of_audit(*candidate.finding));
  }

  bool is_failing_call() {
    std::optional<Tie> tie = tie_by_arguments(trace_, triage_);
    if (!tie) tie = tie_by_cure(trace_, triage_);
    if (!tie) return false;
    const std::string routine = tie->check.substr(tie->check.rfind('/'));
    take_cure_from([&](const Result& r, const Finding& f) {
      return "/" + r.routine == routine && ends_alike(f, trace_);
    });
    return blame_platform(tie->by == Tie::By::arguments
                              ? "your program calls " + tie->finding.call +
                                    ", which fails without it too: " + tie->finding.summary
                              : triage_.experiments.back().change + " cures both your program and " +
                                    tie->check + ", in a routine that it calls: " + tie->finding.summary,
                          tie->finding.replay);
  }

  bool is_failing_check() {
    const auto explains = [&](const Result& r, const Finding& f) { return check_explains(r, f); };
    // A check that forks as the process did says more than one that merely fails in the same place.
    Candidate candidate = worst_in(triage_.checks, [&](const Result& r, const Finding& f) {
      return r.policy().occasion == Occasion::forked_child && explains(r, f);
    });
    const bool is_by_fork = candidate.finding != nullptr;
    if (!is_by_fork) candidate = worst_in(triage_.checks, explains);
    if (candidate.finding == nullptr) return false;
    take_cure_from([&](const Result& r, const Finding& f) {
      return (!is_by_fork || &r == candidate.result) && explains(r, f);
    });
    return blame_platform("without your program, " + candidate.result->check +
                              " fails in the same place: " + candidate.finding->summary +
                              (is_by_fork ? "; start the children with spawn instead of fork" : ""),
                          candidate.finding->replay);
  }

  bool is_gpu_address() {
    const auto count = [&](Status status) {
      return std::count_if(triage_.checks.results.begin(), triage_.checks.results.end(),
                           [&](const Result& result) {
                             return result.policy().subject == Subject::cuda && result.status() == status;
                           });
    };
    if (!has_gpu_address_fault(trace_) || count(Status::pass) == 0 ||
        count(Status::fail) + count(Status::error) > 0)
      return false;
    const std::string& culprit = triage_.gpu_culprit;
    const std::string passed = "the device passed " + counted(count(Status::pass), "check");
    if (culprit.empty())
      return infer_programs_fault(
          "one of its GPU kernels used an illegal address, and " + passed +
          (triage_.may_rerun ? "" : ". With --rerun, triage names the kernel or call"));
    const bool is_nvidias = contains(culprit, "nccl") || contains(culprit, "cudnn") ||
                            contains(culprit, "cublas") || contains(culprit, "xmma") ||
                            contains(culprit, "nvjet");
    decide(is_nvidias ? Blame::undecided : Blame::program,
           (is_nvidias ? "Undecided: " : "The program is at fault: ") + culprit +
               " uses an illegal address on the GPU, and " + passed +
               (is_nvidias ? "; it is NVIDIA's, and may have been given bad arguments." : "."));
    return true;
  }

  bool is_mpi_deadlock() {
    const std::string places = join(failure_.stuck, ", ");
    if (mpi_wait_ == MpiWait::mismatched && has_checked_all() && count_of(Status::fail, triage_.checks) == 0)
      return infer_programs_fault("its ranks wait in calls that cannot complete each other: " + places +
                                  ". " + passed_text(triage_));
    if (mpi_wait_ == MpiWait::none) return false;
    decide(Blame::undecided, "Undecided: " + places +
                                 (mpi_wait_ == MpiWait::incomplete
                                      ? ", but the job has other ranks; run triage --pid on their nodes too."
                                      : ", in every sample. Their counts, tags or communicators may not "
                                        "match, the transport may be "
                                        "stuck, or the job may spend all its time communicating."));
    return true;
  }

  void infer_from_log() {
    const Side side = triage_.mechanisms.empty() ? Side::unknown : triage_.mechanisms[0].side;
    const bool is_own_fault = trace_.end == Trace::End::crashed && trace_.code != SIGABRT &&
                              !failure_.function.empty() && !is_in_platform() && triage_.mechanisms.empty() &&
                              std::none_of(stack_.begin(), stack_.end(), [&](const StackFrame& frame) {
                                return is_platforms(frame, inventory_);
                              });
    if (defect_in(triage_).empty() && (side == Side::program || is_own_fault)) {
      infer_programs_fault(is_own_fault ? "the fault is in " + place() + ", which is no part of the platform"
                                        : triage_.mechanisms[0].explanation);
      return;
    }
    triage_.is_inferred = !triage_.mechanisms.empty();
    const std::string where = !failure_.function.empty() || !triage_.library.empty()
                                  ? "the log points to " + place()
                              : triage_.python.empty() ? "the log does not show where it failed"
                                                       : "the log points to " + triage_.python[0];
    decide(Blame::undecided, "Undecided: " + where +
                                 (is_in_platform() && trace_.lacks_files && !triage_.library.empty()
                                      ? ", which is not on this machine to test."
                                      : ".") +
                                 likely_text());
  }

  // Borrows a workaround from a matching check, unless one has cured the command or this one has failed on
  // it.
  void take_cure_from(const std::function<bool(const Result&, const Finding&)>& matches) {
    std::string& workaround = triage_.run.results[0].findings[0].diagnosis.workaround;
    const Candidate candidate = worst_in(triage_.checks, [&](const Result& r, const Finding& f) {
      const auto has_failed = [&](const Experiment& experiment) {
        return experiment.change == f.diagnosis.workaround && experiment.failures > 0 &&
               !experiment.is_overridden;
      };
      return !f.diagnosis.workaround.empty() && matches(r, f) &&
             std::none_of(triage_.experiments.begin(), triage_.experiments.end(), has_failed);
    });
    if (!workaround.empty() || candidate.finding == nullptr) return;
    workaround = candidate.finding->diagnosis.workaround;
    triage_.cured_check = candidate.result->check;
  }

  std::string replay_of_audit(const Finding& finding) const {
    if (finding.kind == Kind::symbol_clash && finding.files.size() == 2 &&
        part_of({finding.files[1], "", "", ""}, inventory_) == Part::cuda_driver)
      return shell_command({"numport", "run", "--filter", kPreloadCheck, "--preload", finding.files[0],
                            "--cuda-driver", finding.files[1]});
    return finding.replay;
  }

  // Whether an audit finding explains the failure: it names the faulting file, or matches how the process
  // ended.
  bool audit_explains(const Result& result, const Finding& finding) const {
    const AuditEvidence evidence = result.policy().evidence;
    if (finding.severity != Severity::fail) return false;
    if (trace_.end == Trace::End::exited)
      return evidence == AuditEvidence::loader_error && trace_.code == 127;
    const bool crashed_there =
        !trace_.is_hang() && !trace_.was_sent && contains(finding.files, triage_.library);
    switch (evidence) {
      case AuditEvidence::faulting_file: return crashed_there;
      case AuditEvidence::protected_write: return crashed_there && trace_.is_protected;
      case AuditEvidence::openmp_error:
        return std::any_of(triage_.mechanisms.begin(), triage_.mechanisms.end(),
                           [](const Mechanism& mechanism) { return mechanism.name == kTwoOpenMpsMechanism; });
      case AuditEvidence::loader_error: break;
    }
    return false;
  }

  bool check_explains(const Result& result, const Finding& finding) const {
    const Target& target = triage_.checks.targets[result.target];
    if (!is_in_platform() || trace_.end == Trace::End::exited || trace_.is_working ||
        !ends_alike(finding, trace_))
      return false;
    const auto is_on_stack = [&](const StackFrame& frame) {
      return frame.module == target.library && belongs_to_routine(frame.function, result.routine);
    };
    const bool has_routine = std::any_of(stack_.begin(), stack_.end(), is_on_stack);
    // Every MPI call waits in the same few functions.
    if (mpi_wait_ != MpiWait::none) return has_routine && result.policy().occasion == Occasion::any;
    if (!failure_.function.empty() && failure_.function == finding.function) return true;
    // A warning needs unusual conditions, so it counts only in the same function, or if the process was in
    // them.
    if (result.policy().occasion == Occasion::forked_child && trace_.is_hang()) return true;
    return finding.severity == Severity::fail && has_routine;
  }

  bool has_checked_all() const {
    const Report& checks = triage_.checks;
    return inventory_ != nullptr && !trace_.lacks_files && !checks.interrupted && checks.errors.empty() &&
           count_of(Status::error, checks) == 0 &&
           (checks.results.empty() || count_of(Status::pass, checks) > 0);
  }

  std::string reason_in_hang() const {
    const std::string advice = triage_.source == TriageSource::process
                                   ? ", so it may not be hung; a longer --timeout watches it longer"
                                   : ", so it may only need a longer --timeout";
    if (trace_.end == Trace::End::stopped)
      return "it had not crashed, and one look at its stacks cannot tell a hang from work; --pid can";
    if (trace_.is_working) return "it was still working when its time was up" + advice;
    if (part_of(faulting_frame(stack_), inventory_) >= Part::cuda_driver)
      return "it waits for the GPU, where a kernel or a collective may be stuck or only long" + advice;
    if (trace_.end == Trace::End::busy)
      return "it spins in a wait in " + place() + ", where the checks found no hang";
    return trace_.is_stuck
               ? ""
               : "a thread was waiting for input, for time to pass or for another process" + advice;
  }

  // Why the program cannot be blamed with confidence, or empty if it can.
  std::string reason_for_doubt() const {
    const std::string suspect = defect_in(triage_);
    if (!suspect.empty() && !trace_.is_working)
      return "nothing ties it to this failure, but the platform has a defect: " + suspect;
    if (trace_.is_hang() && !reason_in_hang().empty()) return reason_in_hang();
    if (trace_.was_sent) return "another process sent the signal";
    if (trace_.end == Trace::End::exited)
      return (triage_.python.empty() ? "it chose to exit, which leaves no stack to show why"
                                     : "it raised an exception in " + triage_.python[0]) +
             (trace_.calls.empty() || !has_checked_all()
                  ? ""
                  : "; the BLAS and LAPACK routines that it called passed their checks");
    if (trace_.code == SIGKILL) return "it was killed from outside, as when memory runs out";
    if (triage_.library.empty())
      return trace_.refusal.empty() ? "its stack does not show whose code failed"
                                    : "without ptrace there is no stack";
    if (!has_checked_all())
      return "the fault is in " + place() + ", but not all of the platform could be checked";
    if (is_in_platform())
      return "the fault is in " + place() +
             ", where the checks found no such failure; it may have been given bad arguments, or have a "
             "defect that they miss";
    if (!triage_.mechanisms.empty() && triage_.mechanisms[0].side != Side::program)
      return "the fault is in " + place() + ", but its cause may lie elsewhere";
    return "";
  }

  const Trace& trace_;
  const Stack& stack_;
  const Inventory* inventory_;
  Triage& triage_;
  const Finding& failure_;
  const MpiWait mpi_wait_;
};

}  // namespace

void conclude(const Trace& trace, const Stack& stack, const Inventory* inventory, Triage& triage) {
  if (triage.failure() != nullptr) return Judge(trace, stack, inventory, triage).conclude();
  const Result& result = triage.run.results[0];
  triage.blame = result.skipped ? Blame::undecided : Blame::never_failed;
  triage.conclusion = result.skipped ? "Undecided: " + result.reason + "." : passing_text(triage);
}

}  // namespace numport
