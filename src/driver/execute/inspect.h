// Queries probes for the list of checks and for the facts of a target.
#pragma once

#include "driver/model/options.h"
#include "driver/model/target.h"

namespace numport {

// The checks of these suites, or of all, in the order of the table of suites.
std::vector<CheckInfo> list_checks(const TargetOptions& options = {},
                                   const std::vector<std::string>& suites = {});
// Throws Error.
Signatures list_signatures();
// Lists no more suites than the selection needs. Throws Error.
std::vector<CheckInfo> checks_to_run(const RunOptions& options);

// Fills in the target's facts, and returns the experiments that ended the process. Throws Error.
std::vector<std::string> inspect(Target& target, const std::vector<SymbolStyle>& styles, double timeout);

// The variables of this process that have one of the prefixes, except those in `given` and the thread counts,
// which numport sets itself.
Environment inherited_variables(const Environment& given, const std::vector<std::string>& prefixes);

}  // namespace numport
