// Reads programs and libraries, and runs none of them.
#pragma once

#include "driver/audit/survey.h"
#include "driver/model/report.h"

namespace numport {

// `subject` names what was surveyed, and `replay` is the command that does so again.
Report audit(const Survey& survey, const std::string& subject, const std::string& replay);

}  // namespace numport
