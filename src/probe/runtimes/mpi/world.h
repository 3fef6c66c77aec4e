// Timed and verified traffic among all the ranks of a job, on one machine or on many.
#pragma once

#include <functional>
#include "probe/runtimes/mpi/library.h"
#include "protocol/messages.h"

namespace numport {
namespace mpi {

// Every rank makes the same calls. They throw LibraryError.
class World {
 public:
  World(const Library& library, Level level);

  const Library& library() const { return library_; }
  Handle communicator() const { return world_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  // From now on, only the ranks that give the same number take part.
  void narrow_to(int group);

  // For ranks to agree on something. `all` has room for `bytes` from each rank, and rank 0 broadcasts.
  int largest(int own);
  void gather(const void* own, int bytes, void* all);
  void broadcast(void* data, int bytes);

  // In a job of two ranks. The figures' names start with `prefix`.
  void ping_pong(const std::string& prefix);
  void time_allreduce(const std::string& name);
  void check_collectives();
  // Likewise in a job of two ranks: messages of each size up to 4 MiB, with some of them timed.
  void sweep_sizes();
  // Every rank sends to every other, so all links are loaded at once.
  void time_alltoall(const std::string& name);
  void check_types_and_operations();

  std::vector<Figure> figures;
  std::vector<Failure> failures;  // that this rank saw
  uint64_t calls = 0;

 private:
  using Values = std::vector<int32_t>;

  void call(const char* routine, const std::vector<Word>& arguments);
  void add_figure(const std::string& name, const std::vector<double>& samples, int percent_taken);
  std::vector<double> round_trip_seconds(int count, int trips);
  void expect(const char* routine, const Values& got, const std::function<int32_t(int)>& right);
  template <typename T>
  void check_operations(const char* type, bool has_bits);
  int32_t sum_at(int index) const;

  const Library& library_;
  const int samples_;
  Handle world_;
  const Handle type_;
  int rank_ = 0;
  int size_ = 0;
};

// A check that is one use of a World.
struct WorldCheck {
  const char* id;
  const char* routine;
  const char* description;
  void (*run)(World& world);

  CheckInfo info() const {
    CheckInfo check;
    check.id = check.area = id;
    check.routine = routine;
    check.description = description;
    return check;
  }
};

}  // namespace mpi
}  // namespace numport
