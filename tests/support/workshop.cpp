#include "support/workshop.h"

#include <catch2/catch.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport::test {

std::string Workshop::build(const std::string& name, const std::string& source, const Words& flags,
                            const std::string& compiler) const {
  const fs::path path = at(name);
  fs::create_directories(path.parent_path());
  const std::string file = at(contains(compiler, "++") ? "source.cpp" : "source.c");
  write_file(file, source + "\n");
  const Words kind = contains(name, ".so")
                         ? Words{"-shared", "-fPIC", "-Wl,-soname," + path.filename().string()}
                         : Words{"-Wl,--allow-shlib-undefined"};
  const Ran built = shell(shell_command(
      Words{compiler, "-w", "-s", "-rdynamic", "-pthread", "-o", path, file, "-Wl,--no-as-needed"} + kind +
      flags));
  INFO(built.err);
  REQUIRE(built.code == 0);
  return path;
}

Words Workshop::linked_to(const Words& names) const {
  Words flags;
  for (const std::string& name : names)
    flags = flags + Words{at(name), "-Wl,-rpath," + fs::path(at(name)).parent_path().string()};
  return flags;
}

}  // namespace numport::test
