// A matrix, as its file gives it.
#pragma once

#include "driver/model/options.h"

namespace numport {

struct AxisValue {
  std::string name;
  std::string text;          // a path, a model or a number; empty for the default
  Environment variables;     // on the environment axis
  std::string architecture;  // the only one that it is for, or empty
};

struct Axis {
  std::string name;
  std::vector<AxisValue> values;
};

// A cell is excluded if it matches one of the patterns of each axis named.
using Exclusion = std::map<std::string, std::vector<std::string>>;

struct MatrixDefinition {
  std::string path;
  RunOptions options;  // what every cell shares
  std::vector<Axis> axes;
  bool only_built_toolchains = false;
  std::map<std::string, std::string> sysroots;  // by architecture
  std::vector<Exclusion> exclusions;
};

bool is_match(const std::string& pattern, const AxisValue& value);

// Throws Error, naming the line.
MatrixDefinition read_matrix(const std::string& path);

}  // namespace numport
