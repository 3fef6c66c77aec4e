// The findings that a user has chosen to accept.
#pragma once

#include "driver/known/scope.h"

namespace numport {

constexpr const char* kKnownDefects = "known";

class Waivers {
 public:
  // Each name is a TOML file, or kKnownDefects. Throws Error, naming the file and the line.
  explicit Waivers(const std::vector<std::string>& names);

  // The findings must have been looked up in the catalogue. Without any name, earlier marks stay.
  void mark(Result& result, const Target& target) const;
  // A line for each waiver that has expired, or that fits none of the report's findings.
  std::vector<std::string> complaints(const Report& report) const;

 private:
  struct Waiver {
    Scope scope;
    std::string place;  // "FILE:LINE"
    std::string reason;
    std::string link;
    std::string last_day;  // "2027-06-30"; empty if it has no end
    bool has_expired = false;
  };

  static Waiver waiver_in(const toml::table& table);
  void read(const std::string& path);
  std::vector<const Waiver*> waivers_of(const Target& target, const Result& result,
                                        const Finding& finding) const;

  bool is_given_;
  bool takes_known_ = false;
  std::vector<Waiver> waivers_;
};

}  // namespace numport
