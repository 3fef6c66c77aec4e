#include "driver/cluster/remote_commands.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <list>
#include <optional>
#include <set>
#include <utility>

#include "driver/cluster/relay.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kTimeToLeave(5);
// How long other nodes must outlive one to count, since a launcher does not end all its tasks at once.
constexpr double kSecondsToOutlive = 5;

// Each command takes three descriptors. Calling users_file_limit() raises this process's limit.
size_t most_at_once(size_t width) {
  users_file_limit();
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::clamp<size_t>(files.rlim_cur / 4, 1, width);
}

double seconds_from(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

// The lines of a launcher's output that name this node, or all of them if none does.
std::string words_about(const std::string& node, const std::string& output) {
  std::string own;
  for (const std::string& line : split(output, '\n')) {
    if (contains(line, " " + node + ":")) own += line + "\n";
  }
  return condensed(own.empty() ? output : own);
}

// The file that takes a launcher's output. Space is freed as it is read, or a long soak would fill the disk.
class OutputFile {
 public:
  explicit OutputFile(std::string the_path)
      : path(std::move(the_path)), file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
    if (!file_.is_open()) throw Error("cannot create " + path + ": " + strerror(errno));
  }
  ~OutputFile() { unlink(path.c_str()); }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Empty if there is no new output.
  std::string next_part() {
    char buffer[1 << 16];
    const ssize_t count = std::max<ssize_t>(0, read(file_.number(), buffer, sizeof buffer));
    read_ += count;
    if (read_ - freed_ > 1 << 24) {
      fallocate(file_.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, read_);
      freed_ = read_;
    }
    return {buffer, static_cast<size_t>(count)};
  }

  const std::string path;

 private:
  Descriptor file_;
  off_t read_ = 0;
  off_t freed_ = 0;
};

class Running {
 public:
  Running(size_t the_index, const RemoteCommand& remote, std::string file, double silence,
          const RemoteCommandObserver& observer)
      : index(the_index),
        silence_(silence),
        observer_(observer),
        spool_(std::move(file)),
        process_(with_output_in(with_remote_tasks(remote.command), spool_.path)) {
    for (const std::string& node : remote.nodes) awaited_[node].heard = news_;
  }

  bool has_ended() {
    const bool has_exited = process_.wait(0);
    // Read the clock first: handling answers is slow, and that time must not count as other nodes' silence.
    const Clock::time_point now = Clock::now();
    listen();
    if (has_exited) return true;
    if (asked_to_leave_) return now - *asked_to_leave_ > kTimeToLeave;
    const bool is_overdue = last_call_ && now - *last_call_ > kTimeToLeave;
    if (!is_interrupted() && !is_overdue && !has_nothing_to_wait_for(now)) return false;
    // SIGTERM first, since a launcher that gets SIGKILL leaves its tasks running.
    kill(process_.pid(), SIGTERM);
    asked_to_leave_ = now;
    return false;
  }

  RemoteCommandEnd end() {
    process_.stop();
    const std::string said =
        replaced(process_.output_tail(), "srun: cluster configuration lacks support for cpu binding", "");
    RemoteCommandEnd end;
    end.was_killed = !asked_to_leave_ && process_.signal() != 0;
    for (const auto& [node, own] : awaited_) {
      const std::string words = words_about(node, said);
      end.missing_answers[node] = {
          own.has_started, asked_to_leave_ || own.is_given_up,
          own.is_given_up || seconds_of_news_ - own.seconds_of_news >= kSecondsToOutlive,
          !words.empty()           ? words
          : process_.signal() != 0 ? fmt::format("the launcher got signal {}", process_.signal())
                                   : fmt::format("the launcher ended with status {}", process_.exit_code()),
          reader_.has_part_of_answer(node)};
    }
    return end;
  }

  const size_t index;

 private:
  struct Awaited {
    bool has_started = false;
    bool is_given_up = false;
    Clock::time_point heard;
    double seconds_of_news = 0;  // the value of `seconds_of_news_` when it was last heard
  };

  static Command with_remote_tasks(Command command) {
    command.has_remote_tasks = true;
    return command;
  }

  void listen() {
    for (std::string part; !(part = spool_.next_part()).empty();) {
      // Ignore the answers that agents send after they have been told to stop.
      if (asked_to_leave_) continue;
      const Relayed relayed = reader_.take(part);
      if (relayed.heard.empty()) continue;
      seconds_of_news_ += std::min(seconds_from(news_), 1.0);
      news_ = Clock::now();
      for (const std::string& node : relayed.heard) note_sign_of(node);
      for (const auto& [node, answer] : relayed.answers) {
        const auto own = awaited_.find(node);
        if (own == awaited_.end() || own->second.is_given_up || is_interrupted()) continue;
        awaited_.erase(own);
        observer_.on_answer(index, node, answer);
        if (observer_.ends_command && observer_.ends_command(answer)) last_call_ = news_;
      }
    }
  }

  void note_sign_of(const std::string& node) {
    const auto found = awaited_.find(node);
    if (found == awaited_.end()) return;
    Awaited& own = found->second;
    own.is_given_up |= own.has_started && seconds_of_news_ - own.seconds_of_news > silence_;
    own = {true, own.is_given_up, news_, seconds_of_news_};
  }

  // Waits a little longer after all tasks fall silent. If the launcher then exits, they died and did not
  // hang.
  bool has_nothing_to_wait_for(Clock::time_point now) {
    const bool are_all_silent = std::all_of(awaited_.begin(), awaited_.end(), [&](const auto& entry) {
      const Awaited& own = entry.second;
      return own.is_given_up || std::chrono::duration<double>(now - own.heard).count() > silence_;
    });
    if (!are_all_silent) needed_ = now;
    return now - needed_ >
           std::min<std::chrono::duration<double>>(kTimeToLeave, std::chrono::duration<double>(silence_ / 2));
  }

  const double silence_;
  const RemoteCommandObserver& observer_;
  OutputFile spool_;
  Process process_;
  RelayReader reader_;
  std::map<std::string, Awaited> awaited_;
  Clock::time_point news_ = Clock::now();
  Clock::time_point needed_ = Clock::now();
  // A clock that runs only while some node is heard, so that a stalled launcher is not blamed on the nodes.
  double seconds_of_news_ = 0;
  std::optional<Clock::time_point> last_call_;  // of the latest answer that ends the command
  std::optional<Clock::time_point> asked_to_leave_;
};

}  // namespace

void run_remote_commands(const std::vector<RemoteCommand>& remotes, size_t width, double silence,
                         const RemoteCommandObserver& observer) {
  const ScratchFolder folder;
  const size_t most = most_at_once(width);
  std::list<size_t> waiting;
  for (size_t index = 0; index < remotes.size(); ++index) waiting.push_back(index);
  std::list<Running> running;
  std::set<std::string> busy;
  while (!running.empty() || (!waiting.empty() && !is_interrupted())) {
    waiting.remove_if([&](size_t index) {
      const std::vector<std::string>& machines = remotes[index].machines;
      if (running.size() >= most || is_interrupted() ||
          std::any_of(machines.begin(), machines.end(),
                      [&](const std::string& machine) { return busy.count(machine) > 0; }))
        return false;
      busy.insert(machines.begin(), machines.end());
      running.emplace_back(index, remotes[index], folder.path() + "/" + std::to_string(index), silence,
                           observer);
      return true;
    });
    usleep(20000);
    running.remove_if([&](Running& each) {
      if (!each.has_ended()) return false;
      for (const std::string& machine : remotes[each.index].machines) busy.erase(machine);
      if (!is_interrupted()) observer.on_end(each.index, each.end());
      return true;
    });
  }
}

}  // namespace numport
