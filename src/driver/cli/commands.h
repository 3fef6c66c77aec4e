// The commands. Each returns its exit code, or throws Error.
#pragma once

#include <string>

#include "driver/model/options.h"

namespace numport {

struct OutputOptions {
  std::string json;
  std::string junit;
  std::string baseline;
  std::string emit_c;
  bool verbose = false;
};

int run_command(const RunOptions& options, const OutputOptions& output);
int replay_command(const RunOptions& options, const OutputOptions& output, const std::string& case_id);
int list_command(const Selection& selection, bool verbose);
int info_command(const RunOptions& options);

}  // namespace numport
