#include "driver/launch/reaper.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace numport {
namespace {

constexpr int kSecondsToLeave = 3;
constexpr int kLooksPerSecond = 50;

// opendir() would allocate, which is not safe after fork().
template <typename Visit>
void for_each_number_in(const char* path, Visit visit) {
  const Descriptor folder(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  alignas(dirent64) char buffer[8192];
  for (long size = 0; (size = syscall(SYS_getdents64, folder.number(), buffer, sizeof buffer)) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer + at);
      at += entry->d_reclen;
      if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9') visit(atoi(entry->d_name), folder.number());
    }
  }
}

[[noreturn]] void become(const Spawn& spawn, const Descriptor& output, pid_t reaper) {
  spawn.enter(reaper, output);
  take_no_input();
  spawn.execute();
  const char message[] = "the file cannot be executed\n";
  _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 126 : 127);
}

class Reaper {
 public:
  Reaper(pid_t child, int line) : child_(child), line_(line) {
    struct sigaction action = {};
    action.sa_handler = [](int) {};
    sigaction(SIGCHLD, &action, nullptr);
    sigfillset(&all_but_children_);
    sigdelset(&all_but_children_, SIGCHLD);
  }

  void wait_for_hang_up() {
    pollfd hung_up = {line_, POLLIN, 0};
    do {
      for (siginfo_t info = {}; !has_ended_ && look(WNOWAIT, info) && info.si_pid != 0;) {
        if (info.si_pid != child_) waitpid(info.si_pid, nullptr, 0);
      }
    } while (ppoll(&hung_up, 1, nullptr, &all_but_children_) < 0 && errno == EINTR);
  }

  void ask_to_leave() {
    const timespec pause = {0, 1000000000 / kLooksPerSecond};
    if (!has_ended_) kill(child_, SIGTERM);
    siginfo_t info = {};
    for (int looks = 0; looks < kSecondsToLeave * kLooksPerSecond && !has_ended_ && look(WNOWAIT, info);
         ++looks)
      nanosleep(&pause, nullptr);
  }

  // Kills one generation at a time, as orphans are reparented to the reaper. Only direct children are killed,
  // since their pids cannot be reused before they are reaped.
  void end_all() {
    end(child_);
    const timespec pause = {0, 20000000};
    for (siginfo_t info = {}; look(0, info);) {
      if (info.si_pid != 0) continue;
      const bool may_have_orphans = has_ended_ || ppoll(nullptr, 0, &pause, &all_but_children_) == 0;
      if (!may_have_orphans) continue;
      for_each_number_in("/proc", [](pid_t process, int) {
        siginfo_t unused;
        if (waitid(P_PID, process, &unused, WEXITED | WNOHANG | WNOWAIT) == 0) end(process);
      });
      ppoll(nullptr, 0, &pause, &all_but_children_);
    }
  }

 private:
  static void end(pid_t process) {
    kill(-process, SIGKILL);
    kill(process, SIGKILL);
  }

  // Polls for a child that has ended; `info.si_pid` is 0 if none has. Returns false if there are no children.
  bool look(int flags, siginfo_t& info) {
    info.si_pid = 0;
    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | flags) != 0) return false;
    if (info.si_pid != child_ || has_ended_) return true;
    has_ended_ = true;
    ReaperMessage news;
    news.child = child_;
    (info.si_code == CLD_EXITED ? news.exit_code : news.signal) = info.si_status;
    send(line_, &news, sizeof news, MSG_NOSIGNAL);
    return true;
  }

  const pid_t child_;
  const int line_;
  sigset_t all_but_children_;
  bool has_ended_ = false;
};

}  // namespace

void run_reaper(const Spawn& spawn, Pipe& output, const Descriptor& line) {
  // The reaper must survive a signal to the driver's group, or to all processes named numport, so that it can
  // clean up.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  setpgid(0, 0);
  prctl(PR_SET_NAME, "probe-keeper");
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const pid_t reaper = getpid();
  ReaperMessage news;
  news.child = fork();
  if (news.child == 0) become(spawn, output.writing, reaper);
  news.start_error = news.child < 0 ? errno : 0;
  if (news.child > 0) setpgid(news.child, news.child);
  send(line.number(), &news, sizeof news, MSG_NOSIGNAL);
  if (news.child < 0) _exit(1);

  // Close inherited files, or other reapers' sockets and the driver's output would stay open. Closing the
  // pipe first frees a descriptor for the listing.
  output = Pipe();
  for_each_number_in("/proc/self/fd", [&](int file, int listing) {
    if (file != line.number() && file != listing) close(file);
  });
  Reaper own(news.child, line.number());
  own.wait_for_hang_up();
  if (spawn.has_remote_tasks()) own.ask_to_leave();
  own.end_all();
  _exit(0);
}

}  // namespace numport
