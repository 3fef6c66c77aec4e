// Decides which ranks to blame when a job dies or hangs.
#pragma once

#include "driver/launch/probe.h"
#include "driver/model/report.h"

namespace numport {

// "rank 2", "ranks 0-2, 5".
std::string ranks_text(const std::vector<int>& ranks);

// The rank that died first, or those that got an error. In a hang, the few ranks that are not waiting for
// others, or else all that are still in the call.
std::vector<int> ranks_to_blame(const Outcome& outcome, const Target& target);

// Such as "ranks 0-2 in opal_progress".
std::vector<std::string> locations(const Outcome& outcome, const Target& target);

// Records the ranks in the finding and its summary. Does nothing if `ranks` is empty.
void put_on_ranks(Finding& finding, const std::vector<int>& ranks, const std::string& host,
                  const std::string& operation);

}  // namespace numport
