// A report's figures as a table, for people.
#pragma once

#include "driver/model/report.h"

namespace numport {

struct FigureRow {
  std::string name;
  std::string value;
  std::string spread;  // of the samples, or across the nodes of a cluster
  std::string where;
};

// Without `all`, the peaks of single instruction sets are left out.
std::vector<FigureRow> figure_rows(const Report& report, bool all);

}  // namespace numport
