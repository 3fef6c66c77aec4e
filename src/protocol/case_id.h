// A replay id is "CHECK:name=value,name=value". It spells out the case, so it does not depend on
// how cases are generated, and it needs no quoting in a shell.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace numport {

using Parameters = std::vector<std::pair<std::string, std::string>>;

// The parameter with which a case runs after each of so many other cases of its check.
constexpr const char* kEarlierCalls = "earlier";
constexpr int kMostEarlierCalls = 256;

std::string case_id(const std::string& check, const Parameters& parameters);
std::string check_of(const std::string& id);
// The two parts of a check such as "mpi/forced/MPI_Bcast.chain".
std::string without_suffix(const std::string& check);
std::string suffix_of(const std::string& check);
// Throws std::invalid_argument.
Parameters parameters_of(const std::string& id);

}  // namespace numport
