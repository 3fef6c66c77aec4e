#include "probe/runtimes/cuda/program.h"

#include "probe/call/embedded/half.h.inc"
#include "probe/core/c_text.h"
#include "probe/runtimes/cuda/embedded/calls.h.inc"
#include "probe/runtimes/cuda/embedded/device_cases.h.inc"
#include "probe/runtimes/cuda/embedded/kernels.ptx.inc"
#include "protocol/text.h"

namespace numport {
namespace cuda {

std::string program_with(const std::string& statements, const std::string& what, const Request& request) {
  std::string source = "static const char ptx[] =";
  for (const std::string& line : split(embedded::kernels_ptx, '\n'))
    source += "\n    " + c_string(line + "\n");
  source += std::string(";\n") + embedded::half_h + embedded::device_cases_h;
  return c_heading(what, request) + embedded::calls_h + "\n" + c_definitions_for(statements, source) +
         "\nint main(int argc, char **argv) {\n" + c_setenv(request.environment) +
         "  driver = open_library(argc > 1 ? argv[1] : " + c_string(request.cuda.driver) +
         ");\n  CU(cuInit, 0);\n" + statements + "  puts(\"right\");\n  return 0;\n}\n";
}

}  // namespace cuda
}  // namespace numport
