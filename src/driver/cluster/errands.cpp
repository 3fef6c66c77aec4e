#include "driver/cluster/errands.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <list>
#include <set>
#include <utility>

#include "driver/support/files.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMostAtOnce = 2000;
constexpr std::chrono::seconds kTimeToLeave(5);

// Each takes two descriptors. Asking for the user's limit raises this process's own.
size_t most_at_once() {
  users_file_limit();
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::clamp<size_t>(files.rlim_cur / 3, 1, kMostAtOnce);
}

class Running {
 public:
  Running(size_t the_index, const Command& command, std::string file)
      : index(the_index), file_(std::move(file)), process_(with_output_in(command, file_)) {}
  ~Running() { unlink(file_.c_str()); }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  bool has_ended(double silence) {
    if (process_.wait(0)) return true;
    if (asked_to_leave_) return Clock::now() - heard_ > kTimeToLeave;
    std::error_code absent;
    const uintmax_t bytes = fs::file_size(file_, absent);
    if (std::exchange(bytes_, bytes) != bytes) heard_ = Clock::now();
    fell_silent_ = std::chrono::duration<double>(Clock::now() - heard_).count() > silence;
    if (!fell_silent_ && !is_interrupted()) return false;
    // A launcher that is killed outright leaves its tasks running.
    kill(process_.pid(), SIGTERM);
    asked_to_leave_ = true;
    heard_ = Clock::now();
    return false;
  }

  ErrandEnd end() {
    process_.stop();
    const std::string said = condensed(
        replaced(process_.output_tail(), "srun: cluster configuration lacks support for cpu binding", ""));
    return {read_relayed(read_if_present(file_)), fell_silent_,
            !said.empty()            ? said
            : process_.signal() != 0 ? printed("the launcher got signal %d", process_.signal())
                                     : printed("the launcher ended with status %d", process_.exit_code())};
  }

  const size_t index;

 private:
  const std::string file_;
  Process process_;
  uintmax_t bytes_ = 0;
  Clock::time_point heard_ = Clock::now();
  bool fell_silent_ = false;
  bool asked_to_leave_ = false;
};

}  // namespace

void run_errands(const std::vector<Errand>& errands, double silence,
                 const std::function<void(size_t, const ErrandEnd&)>& on_end) {
  const ScratchFolder folder;
  const size_t most = most_at_once();
  std::list<size_t> waiting;
  for (size_t index = 0; index < errands.size(); ++index) waiting.push_back(index);
  std::list<Running> running;
  std::set<std::string> busy;
  while (!running.empty() || (!waiting.empty() && !is_interrupted())) {
    waiting.remove_if([&](size_t index) {
      const std::vector<std::string>& machines = errands[index].machines;
      if (running.size() >= most || is_interrupted() ||
          std::any_of(machines.begin(), machines.end(),
                      [&](const std::string& machine) { return busy.count(machine) > 0; }))
        return false;
      busy.insert(machines.begin(), machines.end());
      Command command = errands[index].command;
      command.has_remote_tasks = true;
      running.emplace_back(index, command, folder.path() + "/" + std::to_string(index));
      return true;
    });
    usleep(20000);
    running.remove_if([&](Running& each) {
      if (!each.has_ended(silence)) return false;
      for (const std::string& machine : errands[each.index].machines) busy.erase(machine);
      if (!is_interrupted()) on_end(each.index, each.end());
      return true;
    });
  }
}

}  // namespace numport
