// The datatypes, operations and communicators that calls need, each made once.
#pragma once

#include <map>

#include "probe/runtimes/mpi/algorithms.h"

namespace numport {
namespace mpi {

class Objects {
 public:
  explicit Objects(const Library& library) : library_(library) {}

  // By every rank of the job. A call takes its first ranks, so one launch serves every count.
  void split_world(int rank, int ranks);
  // In place of that, if every call takes all the ranks of this communicator.
  void use_only(Handle communicator, int rank, int ranks);
  Handle first_ranks(int count) const { return by_size_.at(count).whole; }

  // By the ranks of the call, before any of the functions below.
  void prepare(const collectives::Call& call, const Algorithm* algorithm, uint32_t error_count);
  Handle communicator(int lane) const { return current_->lanes[lane]; }
  Handle datatype(int layout) const { return datatypes_.at({element_, layout}); }
  Handle operation() const { return operation_; }

 private:
  struct Communicators {
    Handle whole = 0;
    std::string purpose;
    std::vector<Handle> lanes;
  };

  void make_communicators(const collectives::Call& call, const Algorithm* algorithm, bool fresh);
  Handle make_datatype(const collectives::Element& element, const std::string& layout) const;

  const Library& library_;
  int rank_ = 0;
  std::map<int, Communicators> by_size_;
  Communicators* current_ = nullptr;
  std::map<std::pair<int64_t, int>, Handle> datatypes_;
  std::map<collectives::Op, Handle> users_operations_;
  int64_t element_ = 0;
  Handle operation_ = 0;
};

}  // namespace mpi
}  // namespace numport
