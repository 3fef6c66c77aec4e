// Makes the shared checks' calls with gloo, over TCP on loopback.
#pragma once

#include <future>
#include <map>

#include "probe/collectives/rank_cases.h"
#include "probe/runtimes/gloo/bridge/bridge.h"

namespace numport {
namespace gloo {

// What gloo offers of one collective.
struct Method {
  enum Placing { apart, in_place, either };

  const char* name;
  const char* collective;
  Placing placing;
};

const std::vector<Method>& methods();
const std::vector<std::string>& type_names();  // in the order of GlooType

// The fields that do not depend on memory, with the counts that they point to.
struct Arguments {
  Arguments(const collectives::Call& call, const collectives::Plan& plan);

  GlooCall call;
  std::vector<long> input_counts;
  std::vector<long> output_counts;
};

class GlooBackend : public collectives::Backend {
 public:
  explicit GlooBackend(collectives::Job& job) : job_(job) {}

  // Throws std::runtime_error.
  void start();
  // In place of start() and prepare(). `gather` gives every rank so many bytes from each. Throws LibraryError
  // too.
  using Gather = std::function<void(const char* own, int bytes, char* all)>;
  void start_across_nodes(int rank, int ranks, const Gather& gather);

  std::string skip_reason(const collectives::Call&) override { return ""; }
  std::string invalid_reason(const collectives::Call& call) const override;
  void prepare(const collectives::Call& call, uint32_t error_count) override;
  void perform(collectives::Exchange& exchange, int lane) override;
  void begin_sum(double* values, int count) override;
  void finish_sums() override;
  collectives::ProgramPart program_part(const collectives::Call& call) const override;
  collectives::ProgramPart training_part() const override;

 private:
  void* load();
  void connect(int ranks, uint32_t error_count);
  void invoke(const GlooCall& call) const;

  collectives::Job& job_;
  decltype(&numport_gloo_connect) connect_ = nullptr;
  decltype(&numport_gloo_call) call_ = nullptr;
  std::map<std::string, void*> groups_;  // never closed: a peer would take that for an error
  void* group_ = nullptr;
  std::shared_future<void> last_sum_;
};

}  // namespace gloo
}  // namespace numport
