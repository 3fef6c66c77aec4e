#include "probe/routines/routines.h"

#include <algorithm>
#include <map>

#include "protocol/text.h"

namespace numport {
namespace routines {

using namespace call;

namespace {

const std::vector<Family>& families() {
  static const std::vector<Family> joined = [] {
    std::vector<Family> list;
    for (const auto table : {level3_families, level2_families, vector_families, reduction_families,
                             rotation_families, matrix_copy_families}) {
      for (const Family& family : table()) list.push_back(family);
    }
    return list;
  }();
  return joined;
}

// A C name has the Fortran name in it.
bool may_have(const Family& family, const std::string& name) {
  const std::vector<std::string> own = split(family.names, ' ');
  return std::any_of(own.begin(), own.end(), [&](const std::string& word) { return contains(name, word); });
}

}  // namespace

const std::vector<Routine>& all() {
  static const std::vector<Routine> routines = [] {
    std::vector<Routine> list;
    for (const Family& family : families()) add_family(family, list);
    return list;
  }();
  return routines;
}

// Most probes run a few routines, and parsing every signature would be half of their start.
const Routine* find(const std::string& name) {
  static std::map<const Family*, std::vector<Routine>> parsed;
  for (const Family& family : families()) {
    if (!may_have(family, name)) continue;
    if (parsed.count(&family) == 0) add_family(family, parsed[&family]);
    for (const Routine& routine : parsed[&family]) {
      if (routine.name == name) return &routine;
    }
  }
  return nullptr;
}

const Routine* named_after(const std::string& prefix, const std::string& check) {
  return starts_with(check, prefix) ? find(check.substr(prefix.size())) : nullptr;
}

}  // namespace routines
}  // namespace numport
