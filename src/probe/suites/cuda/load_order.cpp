// The orders in which a program may start the driver, MPI, its BLAS threads, its own libraries and a child.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "probe/core/child.h"
#include "probe/core/cores.h"
#include "probe/core/crash_handler.h"
#include "probe/runtimes/mpi/library.h"
#include "probe/suites/cuda/checks.h"
#include "protocol/text.h"

namespace numport {
namespace cuda {
namespace {

enum OrderSlot { kOrder, kGlobal };

using Steps = std::vector<std::string>;

// These three come in this order, and the others anywhere.
const Steps kDriverSteps = {"dlopen", "init", "kernel"};

std::vector<std::string> orders_with(const Steps& others) {
  std::vector<Steps> orders = {kDriverSteps};
  for (const std::string& step : others) {
    std::vector<Steps> longer;
    for (const Steps& order : orders) {
      for (size_t place = 0; place <= order.size(); ++place) {
        longer.push_back(order);
        longer.back().insert(longer.back().begin() + static_cast<std::ptrdiff_t>(place), step);
      }
    }
    orders = longer;
  }
  std::vector<std::string> names;
  names.reserve(orders.size());
  for (const Steps& order : orders) names.push_back(join(order, "+"));
  return names;
}

class Program {
 public:
  Program(Session& session, bool global) : session_(session), request_(session.request), global_(global) {}

  // After a fork the child goes through the remaining steps, and then the parent does.
  void perform(const Steps& steps, size_t first) {
    for (size_t index = first; index < steps.size(); ++index) {
      const std::string& step = steps[index];
      const LoadingScope loading;
      if (step == "dlopen") driver_.load(request_.cuda.driver, global_);
      if (step == "init") initialise();
      if (step == "kernel" && has_device()) run_kernel();
      if (step == "mpi" && !in_child_) mpi_.load(request_.mpi.path), mpi_.initialise(mpi::kFunneled);
      if (step == "blas") multiply();
      if (step == "preload") preload();
      if (step == "fork") fork(steps, index + 1);
    }
  }

 private:
  bool has_device() const {
    return session_.device_count() > 0 && session_.capability(0) >= kLeastCapability;
  }

  void initialise() {
    const int status = driver_.try_call("cuInit", {0});
    initialised_ = true;
    if (status == session_.facts.init_status || (is_cut_off() && status == kNotInitialised)) return;
    throw Fault(Kind::api_error, status,
                "cuInit returns " + driver_.status_text(status) + ", but " +
                    driver_.status_text(session_.facts.init_status) + " in a process that does nothing else");
  }

  // A CUDA-aware MPI, or a library of the user's, may have called cuInit itself.
  bool is_cut_off() const { return in_child_ && parent_may_have_initialised_; }

  void run_kernel() {
    const size_t count = 1000;
    try {
      Context context(driver_, 0);
      const DeviceMemory memory(context, count * sizeof(uint32_t));
      context.fill(memory.address, count, 1);
      memory.expect(filled(count, 1), "the first kernel");
    } catch (const Fault& fault) {
      // CUDA does not work in a child that was forked after cuInit, and says so in this way.
      if (!is_cut_off() || fault.status != kNotInitialised) throw;
    }
  }

  void multiply() const {
    const int64_t n = 128;
    const double one = 1;
    const std::vector<double> ones(n * n, 1);
    std::vector<double> c = ones;
    setenv("OMP_NUM_THREADS", "2", 1);
    if (true_core_count() < 2) report_core_count(2);
    call_function(session_.blas.find(session_.blas.fortran_symbol("dgemm")),
                  {"N", "N", &n, &n, &n, &one, ones.data(), &n, ones.data(), &n, &one, c.data(), &n, 1, 1});
    if (std::count(c.begin(), c.end(), n + 1) != n * n)
      throw Fault(Kind::wrong_result, 0, "a threaded dgemm is wrong");
  }

  // The library is not loaded where it would clash, since its constructor may store to the variable.
  void preload() {
    for (const Clash& clash : request_.cuda.clashes) {
      void* bound = dlsym(RTLD_DEFAULT, clash.symbol.c_str());
      if (bound == nullptr) continue;
      throw Fault(Kind::symbol_clash, 0,
                  "the variable " + clash.symbol + " of " + clash.library + " binds to the function in " +
                      locate_code(reinterpret_cast<uintptr_t>(bound)).module +
                      ", so a store to it hits read-only code");
    }
    for (const std::string& path : request_.cuda.preloads) Library().load(path);
  }

  void fork(const Steps& steps, size_t next) {
    const Steps before(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(next));
    const ChildReport report = run_in_child([&] {
      in_child_ = true;
      parent_may_have_initialised_ = initialised_ || contains(before, "mpi") || contains(before, "preload");
      ChildReport own;
      try {
        perform(steps, next);
      } catch (const Fault& fault) {
        own.failures.push_back(fault.failure());
      }
      return own;
    });
    for (const Failure& failure : report.failures)
      throw Fault(failure.kind, 0, "in the child, " + failure.summary);
  }

  Session& session_;
  const Request& request_;
  const bool global_;
  Library driver_;
  mpi::Library mpi_;
  bool initialised_ = false;
  bool in_child_ = false;
  bool parent_may_have_initialised_ = false;
};

std::string skip_reason_for(const Steps& others, const Session& session) {
  if (contains(others, "preload") && session.request.cuda.preloads.empty())
    return "no library was given with --preload";
  if (contains(others, "mpi") && session.request.mpi.path.empty())
    return "there is no MPI for this architecture that starts without a scheduler";
  if (contains(others, "blas") && !contains(session.blas.facts.routines, "dgemm"))
    return "there is no BLAS with dgemm for this architecture";
  return "";
}

void add_orders(std::vector<Check>& checks, const Steps& others, Level level) {
  const std::vector<std::string> orders = orders_with(others);
  const auto cases = static_cast<int64_t>(2 * orders.size());
  // Each case starts the driver anew. Single steps meet both scopes, and the user's libraries need them in
  // every order.
  const bool halves = others.size() == 2 && !contains(others, "preload");
  Check check("cuda/load-order/" + (others.empty() ? "plain" : join(others, "-")), "cuInit",
              "every order of these steps and the driver's, each in a new process", cases,
              halves ? cases / 2 : cases, cases);
  check.info.level = level;
  check.needs_device = false;
  check.needs_fresh_process = true;
  check.knobs.add_choice("order", kOrder, orders);
  check.knobs.add_choice("scope", kGlobal, {"local", "global"});
  check.skip_reason = [others](const Trial& trial) { return skip_reason_for(others, trial.session); };
  check.draw = [cases](const Session&, int64_t number, Random&, Settings& settings) {
    settings[kOrder] = number % (cases / 2);
    settings[kGlobal] = (settings[kOrder] + number / (cases / 2)) % 2;
  };
  check.describe = [orders](const Trial& trial) {
    return join(split(orders[trial[kOrder]], '+'), ", ") + "; the driver is opened with RTLD_" +
           (trial[kGlobal] != 0 ? "GLOBAL" : "LOCAL");
  };
  check.run = [orders](const Trial& trial) {
    Program(trial.session, trial[kGlobal] != 0).perform(split(orders[trial[kOrder]], '+'), 0);
  };
  checks.push_back(check);
}

}  // namespace

void add_load_orders(std::vector<Check>& checks) {
  const Steps others = {"mpi", "fork", "blas", "preload"};
  add_orders(checks, {}, Level::quick);
  for (size_t first = 0; first < others.size(); ++first) {
    add_orders(checks, {others[first]}, Level::quick);
    for (size_t second = first + 1; second < others.size(); ++second)
      add_orders(checks, {others[first], others[second]}, Level::standard);
  }
  add_orders(checks, {"mpi", "fork", "blas"}, Level::deep);
  add_orders(checks, others, Level::deep);
}

}  // namespace cuda
}  // namespace numport
