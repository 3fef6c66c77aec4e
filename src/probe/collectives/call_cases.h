// Checks whose cases are single calls of a collective.
#pragma once

#include "probe/collectives/draw.h"
#include "probe/collectives/rank_cases.h"

namespace numport {
namespace collectives {

// What each rank does between two runs of the call.
enum class BetweenCalls { none, fork, system };

struct CallCheck {
  CallCheck(const std::string& id, const std::string& routine, const std::string& description,
            const Collective& collective);

  void set_cases(int64_t quick, int64_t standard, int64_t deep);

  CheckInfo info;
  Call call;  // the simplest case
  int64_t cases[3] = {8, 36, 120};
  std::vector<std::string> types;  // as for draw_ordinary()
  std::function<void(Draw&)> shape;
  bool has_fixed_operation = false;  // and type
  bool has_callers = false;
  bool has_segments = false;
  bool has_earlier_calls = false;
  BetweenCalls between_calls = BetweenCalls::none;
};

std::unique_ptr<Cases> open_call_check(Job& job, Backend& backend, const CallCheck& check);

}  // namespace collectives
}  // namespace numport
