// What the cuda suite's findings point to.
#pragma once

#include "driver/diagnose/experiments.h"

namespace numport {

// Adds what reruns have shown to `clauses`, and the rest to the diagnosis.
void advise_on_cuda(Experiments& experiments, const Finding& finding, const Result& result,
                    const Target& target, std::vector<std::string>& clauses, Diagnosis& diagnosis);

}  // namespace numport
