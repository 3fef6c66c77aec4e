// The known defects of released libraries. The files in catalogue/ are built into the program.
#pragma once

#include "driver/model/report.h"

namespace numport {

// Sets the `upstream` of each finding.
void look_up_in_catalogue(Result& result, const Target& target);

// The files, one after another.
extern const char* const kCatalogueText;

}  // namespace numport
