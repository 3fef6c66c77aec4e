#include "probe/threads/child.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "probe/core/channel.h"
#include "protocol/text.h"

namespace numport {
namespace threads {
namespace {

struct Mailbox {
  bool delivered;
  uint64_t calls;
  FixedText<60000> events;
};

[[noreturn]] void be_child(const std::function<ChildReport()>& work, Mailbox& mailbox) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  ChildReport report;
  std::string lines;
  try {
    report = work();
  } catch (const std::exception& error) {
    Event event(EventType::error);
    event.text = error.what();
    lines = encode(event);
  }
  for (const Failure& failure : report.failures) {
    Event event(EventType::failure);
    event.failure = failure;
    lines += encode(event);
  }
  mailbox.events.set(lines);
  mailbox.calls = report.calls;
  mailbox.delivered = true;
  if (report.exits_normally) exit(0);
  _exit(0);
}

}  // namespace

ChildReport run_in_child(const std::function<ChildReport()>& work) {
  void* memory = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = memory == MAP_FAILED ? -1 : fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
  Mailbox& mailbox = *static_cast<Mailbox*>(memory);
  if (child == 0) be_child(work, mailbox);

  record().child = child;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) beat();
  if (WIFSIGNALED(status) && record().signal == 0) record().signal = WTERMSIG(status);
  if (status != 0 || !mailbox.delivered) _exit(WEXITSTATUS(status));
  record().child = 0;
  beat();

  ChildReport report;
  report.calls = mailbox.calls;
  const std::string lines = mailbox.events.get();
  munmap(memory, sizeof(Mailbox));
  for (const std::string& line : split(lines, '\n')) {
    const Event event = decode_event(line);
    if (event.type == EventType::error) throw std::runtime_error(event.text);
    report.failures.push_back(event.failure);
  }
  return report;
}

}  // namespace threads
}  // namespace numport
