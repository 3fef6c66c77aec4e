// Runs the whole of a check that has failed, and reports each of its defects.
#pragma once

#include "probe/study/case_runner.h"
#include "probe/study/earlier_defects.h"

namespace numport {

// Cases are drawn by the request's seed and level, which this changes for a while. Returns false if the
// study needs a new process to go on.
bool study(const std::string& check, Request& request, const OpenCheck& open, CaseRunner& runner,
           EarlierDefects& earlier);

}  // namespace numport
