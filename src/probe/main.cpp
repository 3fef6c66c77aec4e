// The probe: the process that loads the library under test. The driver starts it.
#include <unistd.h>

#include <cstdio>
#include <exception>

#include "probe/abi/suite.h"
#include "probe/blas/inspect.h"
#include "probe/blas/library_checks.h"
#include "probe/blas/suite.h"
#include "probe/core/channel.h"
#include "probe/core/crash_handler.h"
#include "probe/core/runner.h"
#include "probe/threads/suite.h"

namespace numport {
namespace {

class Probe {
 public:
  explicit Probe(const Request& request) : request_(request), session_(request) {
    suites_.push_back(blas::make_library_suite(session_));
    suites_.push_back(blas::make_blas_suite(session_));
    suites_.push_back(conventions::make_abi_suite(session_));
    suites_.push_back(threads::make_threads_suite(session_));
  }

  void serve() {
    switch (request_.task) {
      case Task::list: return list();
      case Task::inspect: return blas::inspect(request_);
      case Task::sweep: return sweep_checks();
      case Task::describe: return describe(*numbered_case());
      case Task::replay: return replay(*requested_case());
      case Task::shrink: return try_simpler(*requested_case(), request_.first_case);
      case Task::emit: return emit();
    }
  }

 private:
  std::unique_ptr<Cases> open(const std::string& check) {
    for (const auto& suite : suites_) {
      if (std::unique_ptr<Cases> cases = suite->open(check)) return cases;
    }
    throw std::invalid_argument("there is no check '" + check + "'");
  }

  std::unique_ptr<Cases> requested_case() {
    std::unique_ptr<Cases> cases = open(check_of(request_.case_id));
    select_case(*cases, request_.case_id);
    return cases;
  }

  std::unique_ptr<Cases> numbered_case() {
    std::unique_ptr<Cases> cases = open(request_.checks.at(0));
    for (uint64_t index = 0; index <= request_.first_case; ++index) cases->advance();
    return cases;
  }

  void list() {
    Event event(EventType::checks);
    for (const auto& suite : suites_) {
      for (const CheckInfo& check : suite->checks()) event.checks.push_back(check);
    }
    send(event);
  }

  void sweep_checks() {
    for (uint32_t index = 0; index < request_.checks.size(); ++index) {
      record().check_index = index;
      const bool resumed = index == 0;
      const std::vector<std::string> avoid = resumed ? request_.avoid : std::vector<std::string>();
      if (!sweep(*open(request_.checks[index]), resumed ? request_.first_case : 0, avoid)) return;
    }
  }

  void emit() {
    Event event(EventType::program);
    event.text = requested_case()->c_program();
    send(event);
  }

  const Request& request_;
  blas::Session session_;
  std::vector<std::unique_ptr<Suite>> suites_;
};

// Ends without running destructors: a library that cannot exit cleanly has a check of its own.
[[noreturn]] void finish(const Event& last) {
  send(last);
  fflush(nullptr);
  _exit(0);
}

[[noreturn]] void serve(const Request& request) {
  Probe probe(request);
  Event last(EventType::done);
  try {
    probe.serve();
  } catch (const std::exception& error) {
    last.type = EventType::error;
    last.text = error.what();
  }
  finish(last);
}

}  // namespace
}  // namespace numport

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("numport-probe is started by numport; try 'numport --help'\n", stderr);
    return 2;
  }
  try {
    const numport::Request request = numport::open_channel(argv[1]);
    numport::install_crash_handlers();
    numport::serve(request);
  } catch (const std::exception& error) {
    numport::record().failed = 1;
    fprintf(stderr, "numport-probe: %s\n", error.what());
    return 2;
  }
}
