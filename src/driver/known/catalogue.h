// The known defects of released libraries. The files in catalogue/ are built into the program.
#pragma once

#include <string_view>
#include <vector>

#include "driver/model/report.h"

namespace numport {

// Sets the `upstream` of each finding.
void look_up_in_catalogue(Result& result, const Target& target);

// The text of the files.
extern const std::vector<std::string_view> kDefectFiles;
extern const std::string_view kReleasesFile;

}  // namespace numport
