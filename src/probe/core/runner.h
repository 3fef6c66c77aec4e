// Runs the cases of one check and reports on them.
#pragma once

#include <string>
#include <vector>

#include "probe/core/check.h"

namespace numport {

// Runs every case from `first_case` on, but for those whose variant is in `avoid`. Returns false
// if the rest need a new process.
bool sweep(Cases& cases, uint64_t first_case, const std::vector<std::string>& avoid);

// Makes the case with this id the current one. Throws std::invalid_argument.
void select_case(Cases& cases, const std::string& id);

// Writes the current case into the record.
void describe(Cases& cases);

// Runs the current case.
void replay(Cases& cases);

// Runs the cases simpler than the current one until one fails. The record names the one that ends
// the process, if one does.
void try_simpler(Cases& cases, uint64_t first_case);

}  // namespace numport
