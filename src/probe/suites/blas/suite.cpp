// Checks the results of each BLAS routine, one group of cases at a time.
#include "probe/suite.h"
#include "probe/call/bits_cases.h"
#include "probe/call/vast_cases.h"
#include "probe/routines/routines.h"
#include "probe/runtimes/blas/inspect.h"
#include "probe/suites/blas/group_cases.h"
#include "probe/suites/blas/library_checks.h"
#include "protocol/text.h"

namespace numport {
namespace blas {

using namespace call;

namespace {

constexpr const char* kBitsPrefix = "blas/bits/";
constexpr const char* kVastPrefix = "blas/vast/";

const std::vector<BitsCall> kBitsCalls = {{"sdot ddot snrm2 dnrm2 sasum dasum", "n=50003", "", false},
                                          {"saxpy daxpy", "n=20003,alpha=0.75", "", false},
                                          {"sgemv dgemv", "trans=T,m=2003,n=251", "", false},
                                          {"ssymv dsymv strsv dtrsv", "n=251", "", false},
                                          {"sgemm dgemm cgemm zgemm", "m=67,n=45,k=701", "", false},
                                          {"ssyrk dsyrk", "n=67,k=701", "", false},
                                          {"strsm dtrsm", "m=163,n=45", "", false}};

std::string prefix_of(const Group& group) { return std::string("blas/") + group.name + "/"; }

class BlasSuite : public Suite {
 public:
  explicit BlasSuite(Session& session) : session_(session), series_runner_(session.library) {}

  std::vector<CheckInfo> checks() const override {
    std::vector<CheckInfo> list = library_checks();
    for (const Routine& routine : routines::all()) {
      for (const Group& group : groups()) {
        if (!group.fits(routine)) continue;
        list.push_back(routine_check(prefix_of(group), routine, group.description, group.level));
        // Long sums spend their time faulting memory in, which one process does only once.
        if (group.level == Level::standard) list.back().process = group.name;
      }
      if (has_vast_cases(routine, 1))
        list.push_back(vast_check(kVastPrefix, routine, "an operand with more than 2^31 elements"));
    }
    for (const BitsCall& call : kBitsCalls) {
      for (const std::string& name : split(call.routines, ' '))
        list.push_back(bits_check(kBitsPrefix, *routines::find(name), Level::quick));
    }
    return list;
  }

  std::unique_ptr<Cases> open(const std::string& check) override {
    for (const Group& group : groups()) {
      const Routine* routine = routines::named_after(prefix_of(group), check);
      if (routine != nullptr && group.fits(*routine))
        return group_cases(session_, series_runner_, *routine, group, check);
    }
    const Routine* routine = routines::named_after(kBitsPrefix, check);
    if (routine != nullptr) return bits_cases(session_, *routine, kBitsCalls, check);
    routine = routines::named_after(kVastPrefix, check);
    if (routine != nullptr && has_vast_cases(*routine, 1)) return vast_cases(session_, *routine, check, 1);
    return open_library_check(session_, check);
  }

  void add_signatures(Signatures& signatures) const override {
    for (const Routine& routine : routines::all()) {
      if (!routine.is(kBatched)) signatures[routine.name] = signature_of(routine);
    }
  }

  LibraryFacts inspect() override { return blas::inspect(session_.request); }

 private:
  Session& session_;
  SeriesRunner series_runner_;
};

}  // namespace

std::unique_ptr<Suite> make_suite(SuiteContext& context) {
  return std::unique_ptr<Suite>(new BlasSuite(context.blas));
}

}  // namespace blas
}  // namespace numport
