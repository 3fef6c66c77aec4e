// Takes stacks by the unwind tables, which stripped files keep too.
#pragma once

#include <memory>

#include "driver/triage/stack.h"

struct Dwfl;

namespace numport {

class Unwinder {
 public:
  // For a core file. The caller reports its modules to session(), and attaches it.
  Unwinder();
  // For a process. Each thread must be stopped with ptrace while its stack is taken.
  explicit Unwinder(pid_t process);

  Dwfl* session() const { return session_.get(); }
  // With `skips_handler`, a stack that is in a signal's handler starts where the signal came.
  Stack stack_of(pid_t thread, bool skips_handler = false) const;

 private:
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
};

}  // namespace numport
