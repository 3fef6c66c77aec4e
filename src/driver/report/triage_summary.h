// A triage, ready to paste into a bug report, and as JSON.
#pragma once

#include "driver/model/triage.h"

namespace numport {

std::string triage_text(const Triage& triage);
std::string triage_json(const Triage& triage);

}  // namespace numport
