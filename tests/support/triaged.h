// Runs numport triage, and reads its report.
#pragma once

#include <nlohmann/json.hpp>

#include "support/cli.h"

namespace numport::test {

// The start of a C program, whose multiply(c) calls dgemm.
inline const std::string kProduct = R"(#include <stdlib.h>
#include <pthread.h>
#include <unistd.h>
void multiply(double* c) {
  static double a[200 * 200], one = 1;
  int n = 200;
  dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n);
}
double c[200 * 200];
)";

struct Triaged : Ran {
  explicit Triaged(const Words& command, const Environment& variables = {}, const Words& flags = {});

  std::string operator[](const char* key) const { return report["triage"][key]; }
  std::string found(const char* key) const { return report["results"][0]["findings"].at(0).value(key, ""); }
  // The name of the likeliest mechanism, or nothing.
  std::string mechanism() const;

  nlohmann::json report;
};

// The flags that link a program to the library.
Words with_blas(const std::string& library = fixture("libfaulty.so"));

// The exit code of a replay command.
int replayed(const std::string& command, const std::string& fault = "none");

}  // namespace numport::test
