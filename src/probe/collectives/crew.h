// The ranks of a job. Rank 0 chooses the cases and reports; the others do as they are told. They
// talk through shared memory, so that a faulty library cannot damage its own verdict.
#pragma once

#include <functional>

#include "probe/core/knobs.h"
#include "protocol/messages.h"

namespace numport {
namespace collectives {

struct Assignment {
  std::string check;
  Settings settings;
  uint32_t refusals;  // so far, by the library on any rank
};

class Crew {
 public:
  // Throws std::system_error.
  void join(const std::string& folder, int rank, int size);
  int rank() const { return rank_; }
  int size() const { return size_; }

  // A rank that has left a call may still owe the others some of its traffic.
  std::function<void()> make_progress;

  // Returns once every rank has called it. A rank that ends sooner may break another's start.
  void assemble();

  // For rank 0. The first `ranks` ranks do the work; the result has their failures, by rank.
  std::vector<std::vector<Failure>> lead(const Assignment& assignment, int ranks,
                                         const std::function<std::vector<Failure>()>& own_work);
  void dismiss();

  // For the others. Returns when dismissed.
  void follow(const std::function<std::vector<Failure>(const Assignment&)>& work);

  // A barrier is judged by these.
  void note_arrival();
  bool has_arrived(int rank) const;

 private:
  struct Seat;

  Seat* seats_ = nullptr;
  int rank_ = 0;
  int size_ = 0;
  uint32_t round_ = 0;
};

}  // namespace collectives
}  // namespace numport
