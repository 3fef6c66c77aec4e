// The cases of one group for one LAPACK routine.
#pragma once

#include "probe/call/routine_cases.h"
#include "probe/suites/lapack/groups.h"

namespace numport {
namespace lapack {

class GroupCases : public call::RoutineCases {
 public:
  GroupCases(call::Session& session, const call::Routine& routine, const Group& group, const std::string& id);

  std::string skip_reason() override;
  bool advance() override;
  bool is_ordinary() const override { return group_.knobs == kMemoryKnobs; }
  std::string invalid_reason(const Settings& candidate) override;
  std::vector<Failure> run(bool explain) override;
  int64_t cost() override;
  int64_t cpu_limit() override;
  std::string call() override;
  std::string c_program() override;

 private:
  void add_data_knobs();
  void call_with_cpu_limit(bool is_patient);

  const Group& group_;
  int64_t cases_ = 0;
  int64_t spent_ = 0;
};

}  // namespace lapack
}  // namespace numport
