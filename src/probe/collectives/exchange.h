// One rank's guarded buffers for one call: filled before it, and judged after it.
#pragma once

#include "probe/collectives/plan.h"
#include "probe/core/arena.h"

namespace numport {
namespace collectives {

struct Buffer {
  char* origin = nullptr;  // what the library is given
  char* begin = nullptr;   // the elements and the poison around them
  size_t bytes = 0;
  Arena arena;
};

// Reuse it, since it keeps its memory for the next call.
class Exchange {
 public:
  // Private memory is copied on write after a fork, as a program's heap is.
  void prepare(const Call& call, int job_rank, bool private_memory = false);
  // Puts the input back, for the same call again.
  void refill();
  // Consumes the buffers.
  std::vector<Failure> judge();

  const Call& call() const { return call_; }
  const Plan& plan() const { return plan_; }
  size_t element_bytes() const { return call_.element().arithmetic->bytes; }

  Buffer send;
  Buffer receive;

 private:
  void allocate(Buffer& buffer, Span span, bool private_memory);
  void fill(Buffer& buffer, const Blocks& blocks) const;
  bool overflows(const Block& block, int64_t index) const;
  // Returns what is wrong, with an empty summary if nothing is. Leaves poison in place of the blocks.
  Failure take(Buffer& buffer, const Blocks& blocks, bool compare) const;
  void judge_margins(const Buffer& buffer, const std::string& name, std::vector<Failure>& failures) const;

  Call call_;
  Plan plan_;
};

}  // namespace collectives
}  // namespace numport
