// Joins reports, and takes a matrix's apart.
#pragma once

#include "driver/model/report.h"

namespace numport {

// A report for each cell, and a last one for any targets outside the matrix.
std::vector<Report> split_by_cell(const Report& report);

// Of several that have run a cell, the last counts. Throws Error if they ran it with different settings.
Report merged(const std::vector<Report>& reports);

}  // namespace numport
