// The probe: the process that loads the library under test. The driver starts it.
#include <unistd.h>

#include <cstdio>
#include <exception>

#include "probe/core/channel.h"
#include "probe/core/compiler_note.h"
#include "probe/core/crash_handler.h"
#include "probe/core/ranks.h"
#include "probe/core/runner.h"
#include "probe/study/study.h"
#include "probe/suite.h"
#include "protocol/suites.h"
#include "protocol/text.h"

namespace numport {
namespace {

std::invalid_argument no_such_check(const std::string& check) {
  return std::invalid_argument("there is no check '" + check + "'");
}

// After a failure, MPI_Finalize may hang or crash. The driver ends the job when it sees that a rank has gone.
[[noreturn]] void abandon_job() {
  send(Event(EventType::done));
  _exit(0);
}

class Probe {
 public:
  explicit Probe(Request& request) : request_(request), context_(request), suites_(make_suites(context_)) {}

  // Returns whether this process is the one that reports.
  bool serve() {
    if (request_.job.ranks == 0) {
      do_task();
      return true;
    }
    collectives::Job& job = context_.job;
    job.group.join(channel_folder(), become_rank(request_), request_.job.ranks);
    const std::string first_check = request_.checks.empty() ? check_of(request_.case_id) : request_.checks[0];
    Suite& suite = first_check.empty() ? suite_of_subject() : suite_with(first_check);
    suite.start_rank(first_check);
    job.group.wait_for_all();
    if (job.group.rank() == 0) {
      do_task();
      if (!job.suspect_check.empty() && request_.task != Task::replay) abandon_job();
      job.group.stop_followers();
    } else {
      collectives::follow(job, [this](const std::string& check) { return open(check); });
    }
    suite.finish_rank();
    return job.group.rank() == 0;
  }

 private:
  Suite& suite_with(const std::string& check) {
    const auto found = suites_.find(suite_of(check));
    if (found == suites_.end()) throw no_such_check(check);
    return *found->second;
  }

  Suite& suite_of_subject() { return *suites_.at(name_of(request_.subject)); }

  void do_task() {
    switch (request_.task) {
      case Task::list: return list();
      case Task::describe: return describe();
      case Task::inspect: return inspect();
      case Task::sweep: return sweep_checks();
      case Task::study: return study_checks();
      case Task::name: return name_numbered(*open(request_.checks.at(0)), request_.resume.first_case);
      case Task::replay: return replay(*requested_case());
      case Task::emit: return emit();
    }
  }

  void inspect() {
    Event event(EventType::facts);
    event.facts = suite_of_subject().inspect();
    send(event);
  }

  std::unique_ptr<Cases> open(const std::string& check) {
    std::unique_ptr<Cases> cases = suite_with(check).open(check);
    if (!cases) throw no_such_check(check);
    return cases;
  }

  std::unique_ptr<Cases> requested_case() {
    std::unique_ptr<Cases> cases = open(check_of(request_.case_id));
    select_case(*cases, request_.case_id);
    return cases;
  }

  void list() {
    Event event(EventType::checks);
    std::multimap<size_t, const Suite*> in_order;
    for (const auto& suite : suites_) {
      if (request_.checks.empty() || contains(request_.checks, suite.first))
        in_order.emplace(suite_number(suite.first), suite.second.get());
    }
    for (const auto& suite : in_order) {
      for (CheckInfo& check : suite.second->checks()) event.checks.push_back(std::move(check));
    }
    send(event);
  }

  void describe() {
    Event event(EventType::signatures);
    for (const auto& suite : suites_) suite.second->add_signatures(event.signatures);
    send(event);
  }

  void sweep_checks() {
    for (uint32_t index = 0; index < request_.checks.size(); ++index) {
      record().check_index = index;
      if (!sweep(*open(request_.checks[index]), index == 0 ? request_.resume.first_case : 0,
                 request_.resume.end_case))
        return;
    }
  }

  void study_checks() {
    const OpenCheck open_check = [this](const std::string& check) { return open(check); };
    CaseRunner runner(request_, open_check, [this] { context_.blas.library.load(); });
    EarlierDefects earlier;
    for (uint32_t index = 0; index < request_.checks.size(); ++index) {
      record().check_index = index;
      if (!study(request_.checks[index], request_, open_check, runner, earlier)) return;
    }
  }

  void emit() {
    Event event(EventType::program);
    event.text = requested_case()->c_program();
    send(event);
  }

  Request& request_;
  SuiteContext context_;
  const Suites suites_;
};

// Ends without running destructors: a library that cannot exit cleanly has a check of its own.
[[noreturn]] void serve(Request& request) {
  Probe probe(request);
  try {
    if (probe.serve()) send(Event(EventType::done));
    record().rank.finished = 1;
    // MPICH says goodbye to its launcher at exit(), so the first rank to end takes the others with it.
    while (record_of_rank(0).rank.finished == 0) usleep(1000);
  } catch (const std::exception& error) {
    Event event(EventType::error);
    event.text = error.what();
    send(event);
  }
  fflush(nullptr);
  _exit(0);
}

}  // namespace
}  // namespace numport

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("numport-probe is started by numport; try 'numport --help'\n", stderr);
    return 2;
  }
  try {
    numport::Request request = numport::open_channel(argv[1]);
    numport::install_crash_handlers();
    numport::serve(request);
  } catch (const std::exception& error) {
    numport::record().failed = 1;
    fprintf(stderr, "numport-probe: %s\n", error.what());
    return 2;
  }
}
