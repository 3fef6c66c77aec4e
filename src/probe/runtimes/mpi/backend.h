// Makes the shared checks' calls with MPI.
#pragma once

#include "probe/collectives/rank_cases.h"
#include "probe/runtimes/mpi/objects.h"

namespace numport {
namespace mpi {

class MpiBackend : public collectives::Backend {
 public:
  explicit MpiBackend(collectives::Job& job) : job_(job), facts_(job.request.mpi.facts), objects_(library_) {}

  // By every rank. Throws std::runtime_error.
  void start(ThreadLevel level);
  // In place of start(), for a check that initialises the library in another way.
  void load();
  // In place of start(), in a job across nodes that has initialised the library.
  void adopt(const Library& library, Handle communicator, int rank, int ranks);
  void finish();
  void fence_heap() { library_.fence_heap(); }
  LibraryFacts inspect() const;
  const Library& library() const { return library_; }
  // By the first ranks of the job. `work` gets their communicator. The algorithm may be null.
  void with_ranks(int ranks, const Algorithm* algorithm, const std::function<void(Handle)>& work);

  std::string skip_reason(const collectives::Call& call) override;
  std::string invalid_reason(const collectives::Call& call) const override;
  bool takes_another_setting(const collectives::Call& call) const override;
  void prepare(const collectives::Call& call, uint32_t error_count) override;
  void perform(collectives::Exchange& exchange, int lane) override;
  void begin_sum(double* values, int count) override;
  void finish_sums() override;
  collectives::ProgramPart program_part(const collectives::Call& call) const override;
  std::string earlier_calls_text(const collectives::Call& call,
                                 const std::vector<collectives::Call>& earlier) const override;
  collectives::ProgramPart training_part() const override;

 protected:
  // The library is given these addresses, which a device's memory may replace.
  void perform_at(const collectives::Exchange& exchange, int lane, char* send, char* receive);

 private:
  bool is_oversubscribed() const;
  void wait_for(std::vector<Handle>& requests) const;
  void call_collective(const collectives::Exchange& exchange, int lane, char* send, char* receive) const;
  void send_blocks(const collectives::Exchange& exchange, int lane, char* send, char* receive) const;
  void follow_schedule(const collectives::Exchange& exchange, int lane, char* send, char* receive) const;

  collectives::Job& job_;
  const LibraryFacts& facts_;
  Library library_;
  Objects objects_;
  bool is_initialised_ = false;
  int provided_ = kSingle;
  std::vector<Handle> sums_;
};

}  // namespace mpi
}  // namespace numport
