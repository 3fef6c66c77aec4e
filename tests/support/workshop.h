// A folder in which a test builds small programs and libraries.
#pragma once

#include "support/cli.h"

namespace numport::test {

class Workshop {
 public:
  // A name with ".so" makes a library with that soname. It is linked to the `flags`' libraries whether
  // it uses them or not. Returns its path.
  std::string build(const std::string& name, const std::string& source, const Words& flags = {},
                    const std::string& compiler = "cc") const;
  std::string at(const std::string& name) const { return folder_.path() + "/" + name; }
  // The flags that link to these libraries of the workshop, and find them when it runs.
  Words linked_to(const Words& names) const;

 private:
  ScratchFolder folder_;
};

}  // namespace numport::test
