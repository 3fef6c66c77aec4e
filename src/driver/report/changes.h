// A comparison of two reports, for people and for programs.
#pragma once

#include "driver/model/comparison.h"

namespace numport {

std::string changes_text(const Comparison& comparison, Verdict verdict, bool verbose);
std::string changes_markdown(const Comparison& comparison, Verdict verdict);
std::string changes_json(const Comparison& comparison, Verdict verdict);

}  // namespace numport
