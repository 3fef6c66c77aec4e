// Which findings a waiver or a known defect stands for.
#pragma once

#include "driver/model/report.h"
#include "driver/support/toml_file.h"

namespace numport {

// Each list holds globs, and an empty list admits anything.
struct Scope {
  std::vector<std::string> checks;
  std::vector<std::string> routines;  // a name also stands for its CBLAS or LAPACKE form
  std::vector<std::string> kinds;
  std::vector<std::string> signatures;
  std::vector<std::string> functions;  // in which a crash or an over-read happens
  std::vector<std::string> summaries;
  std::vector<std::string> libraries;
  std::vector<std::string> architectures;
  std::vector<std::string> kernels;
  std::vector<std::string> threadings;
  Conditions conditions;
  bool is_intermittent = false;  // if so, it leaves out a defect whose case always fails

  // Sets the fields that the table has. `own_keys` are the other keys that it may have. Throws Error.
  void read(const toml::table& table, std::vector<std::string> own_keys);
  // Whether all but the conditions fit.
  bool concerns(const Target& target, const Result& result, const Finding& finding) const;
};

// Whether every case that is known to fail meets the conditions of one of the scopes.
bool covers(const std::vector<const Scope*>& scopes, const Defect& defect);

// The value of a key, or nothing if the table lacks it. These throw Error for another type.
std::string text_in(const toml::table& table, const std::string& key);
std::vector<std::string> texts_in(const toml::table& table, const std::string& key);

}  // namespace numport
