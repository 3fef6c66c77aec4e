// Checks whose cases take several ranks.
#pragma once

#include "probe/collectives/backend.h"
#include "probe/collectives/rank_group.h"
#include "probe/core/check.h"

namespace numport {
namespace collectives {

// What the checks of one process share.
struct Job {
  explicit Job(const Request& the_request) : request(the_request) {}

  const Request& request;
  RankGroup group;
  uint32_t error_count = 0;
  std::string suspect_check;                         // whose failure may have damaged the heap
  std::vector<std::unique_ptr<Exchange>> exchanges;  // by lane
  std::vector<std::unique_ptr<Arena>> arenas;        // for checks with no Exchange
};

class RankCases : public Cases {
 public:
  RankCases(Job& job, const std::string& id);

  // Has each rank do its part, and merges their failures.
  std::vector<Failure> run(bool explain) override;
  Severity crash_severity() override { return Severity::fail; }
  bool needs_new_process() const override {
    return !job_.suspect_check.empty() && job_.suspect_check != check;
  }

  // This rank's part of the current case. An error from the library is one of the failures.
  std::vector<Failure> take_part();

 protected:
  virtual std::vector<Failure> perform() = 0;
  // The ranks for the case with this number, and how many earlier cases had as many.
  int ranks_for(int64_t number, const int64_t (&cases)[3], int64_t& turn) const;

  Job& job_;
};

// Serves rank 0 until it is done.
void follow(Job& job, const std::function<std::unique_ptr<Cases>(const std::string&)>& open);

}  // namespace collectives
}  // namespace numport
