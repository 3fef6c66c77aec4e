// A timer that makes the calling thread yield its core, at whichever instruction it has reached.
#pragma once

namespace numport {

class YieldTimer {
 public:
  enum class Restart {
    at_once,     // for a call that waits by spinning, and so must yield again and again
    on_request,  // for many short calls, which then advance however slow a signal is
  };

  explicit YieldTimer(bool needed, Restart restart = Restart::at_once);
  ~YieldTimer();
  YieldTimer(const YieldTimer&) = delete;
  YieldTimer& operator=(const YieldTimer&) = delete;

  void restart_if_expired() const;

 private:
  int timer_ = -1;
};

}  // namespace numport
