// What the shared checks need of a library that has collectives.
#pragma once

#include <stdexcept>

#include "probe/collectives/exchange.h"

namespace numport {
namespace collectives {

// The library answered a legal call with an error.
struct LibraryError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The library's part of an emitted program.
struct ProgramPart {
  std::string headers;
  // These follow the tables, and define:
  //   int start(void)                                 joins the job, and returns this rank
  //   void make_lane(int lane), perform(int lane, element *sendbuf, element *recvbuf)
  //   int finish(int wrong)
  // or, for training, in place of the middle line:
  //   void begin_sum(double *values, int count), finish_sums(void)
  std::string functions;
  Environment environment;
  // For a short program, if the call needs nothing but statements in main(): those that set `rank` and
  // `size`, make the call with `sendbuf` and `recvbuf`, and leave the job.
  std::string plain_start, plain_call, plain_finish;
};

// Communicators are made and used by the ranks of a call together. A lane is one calling thread, with a
// communicator of its own.
class Backend {
 public:
  virtual ~Backend() = default;

  // Why the library cannot make this call, or nothing. It may differ from one library to the next.
  virtual std::string skip_reason(const Call& call) = 0;
  // Why the call would be illegal, or nothing.
  virtual std::string invalid_reason(const Call& call) const = 0;
  // Whether programs meet this path through the library only under a setting that this run does not have.
  virtual bool takes_another_setting(const Call&) const { return false; }

  // Communicators are made anew when `error_count` changes, since old ones may hold stray messages. These
  // throw LibraryError.
  virtual void prepare(const Call& call, uint32_t error_count) = 0;
  virtual void perform(Exchange& exchange, int lane) = 0;
  // An allreduce that goes on while the caller computes.
  virtual void begin_sum(double* values, int count) = 0;
  virtual void finish_sums() = 0;

  virtual ProgramPart program_part(const Call& call) const = 0;
  // Defines void earlier_call(int number), for a program whose own call is `call`.
  virtual std::string earlier_calls_text(const Call& /*call*/, const std::vector<Call>& /*earlier*/) const {
    return "";
  }
  virtual ProgramPart training_part() const = 0;
};

// Names the library's routine in the record while it runs.
class InOperation {
 public:
  explicit InOperation(const std::string& name);
  ~InOperation();
  InOperation(const InOperation&) = delete;
  InOperation& operator=(const InOperation&) = delete;
};

}  // namespace collectives
}  // namespace numport
