// Checks the results of each LAPACK routine, one group of cases at a time.
#include "probe/suite.h"
#include "probe/call/bits_cases.h"
#include "probe/routines/lapack/families.h"
#include "probe/suites/lapack/query_cases.h"
#include "protocol/text.h"

namespace numport {
namespace lapack {

using namespace call;

namespace {

constexpr const char* kBitsPrefix = "lapack/bits/";

const std::vector<BitsCall> kBitsCalls = {{"sgetrf dgetrf", "m=150,n=150", "A", false},
                                          {"sgesv dgesv", "n=150", "B", false},
                                          {"spotrf dpotrf", "n=150", "A", false},
                                          {"sgeqrf dgeqrf", "m=150,n=140,workspace=queried", "A", false},
                                          {"sgels dgels", "m=150,n=70,workspace=queried", "B", false},
                                          {"ssyevd dsyevd", "jobz=V,n=90,workspace=queried", "W", false},
                                          {"sgesdd dgesdd", "jobz=S,m=90,n=70,workspace=queried", "S", false},
                                          {"sgeev dgeev", "jobvr=V,n=60,workspace=queried", "WR", true}};

std::string prefix_of(const Group& group) { return std::string("lapack/") + group.name + "/"; }

// The precisions are made from one source, so a first look at some groups needs only the double one.
Level level_of(const Group& group, const Routine& routine) {
  const bool is_double = routine.format.bytes == 8 && !routine.complex;
  if ((group.knobs & kSpecialKnobs) != 0 && is_slow_on_nan(routine)) return Level::deep;
  // A hang takes a while to confirm.
  if ((group.knobs & kSpecialKnobs) != 0 && !routine.is(kMostUsed) && !routine.lapacke)
    return Level::standard;
  const bool is_for_every_precision = is_query(group) || (&group == &groups().front() && !routine.lapacke);
  return std::max(routine.lapacke ? group.lapacke_level : group.level,
                  is_double || is_for_every_precision ? Level::quick : Level::standard);
}

class LapackSuite : public Suite {
 public:
  explicit LapackSuite(Session& session) : session_(session) {}

  std::vector<CheckInfo> checks() const override {
    std::vector<CheckInfo> list;
    for (const std::string& name : routine_names()) {
      const Routine& routine = *find_routine(name);
      for (const Group& group : groups()) {
        if (group.fits(routine))
          list.push_back(
              routine_check(prefix_of(group), routine, group.description, level_of(group, routine)));
      }
    }
    for (const BitsCall& call : kBitsCalls) {
      for (const std::string& name : split(call.routines, ' '))
        list.push_back(
            bits_check(kBitsPrefix, *find_routine(name), name[0] == 'd' ? Level::quick : Level::standard));
    }
    return list;
  }

  std::unique_ptr<Cases> open(const std::string& check) override {
    const Routine* routine = find_routine(check.substr(check.rfind('/') + 1));
    for (const Group& group : groups()) {
      if (routine == nullptr || check != prefix_of(group) + routine->name || !group.fits(*routine)) continue;
      return std::unique_ptr<Cases>(is_query(group) ? new QueryCases(session_, *routine, group, check)
                                                    : new GroupCases(session_, *routine, group, check));
    }
    if (routine != nullptr && check == kBitsPrefix + routine->name)
      return bits_cases(session_, *routine, kBitsCalls, check);
    return nullptr;
  }

  void add_signatures(Signatures& signatures) const override {
    for (const std::string& name : routine_names()) signatures[name] = signature_of(*find_routine(name));
  }

 private:
  Session& session_;
};

}  // namespace

std::unique_ptr<Suite> make_suite(SuiteContext& context) {
  return std::unique_ptr<Suite>(new LapackSuite(context.blas));
}

}  // namespace lapack
}  // namespace numport
