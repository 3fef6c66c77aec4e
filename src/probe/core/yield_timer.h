// A timer that makes the calling thread yield its core, at whichever instruction it has reached.
#pragma once

namespace numport {

class YieldTimer {
 public:
  enum class Restart {
    at_once,     // for a call that waits by spinning, and so must yield again and again
    on_request,  // for many short calls, which then advance however slow a signal is
    as_needed,   // for a library's threads, which may sleep or have cores of their own
  };

  explicit YieldTimer(bool needed, Restart restart = Restart::at_once);
  ~YieldTimer();
  YieldTimer(const YieldTimer&) = delete;
  YieldTimer& operator=(const YieldTimer&) = delete;

  void restart_if_expired() const;

 private:
  int timer_ = -1;
};

// While it lives, the calling thread and those that it starts yield their cores. Threads that wait for each
// other by spinning would otherwise take a time slice for each turn when they outnumber the cores.
class YieldingTeam {
 public:
  explicit YieldingTeam(bool needed);
  ~YieldingTeam();
  YieldingTeam(const YieldingTeam&) = delete;
  YieldingTeam& operator=(const YieldingTeam&) = delete;

 private:
  const bool is_needed_;
  const YieldTimer own_;
};

}  // namespace numport
