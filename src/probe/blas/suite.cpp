#include "probe/blas/suite.h"

#include "probe/blas/group_cases.h"

namespace numport {
namespace blas {
namespace {

std::string prefix_of(const Group& group) { return std::string("blas/") + group.name + "/"; }

class BlasSuite : public Suite {
 public:
  explicit BlasSuite(Session& session) : session_(session) {}

  std::vector<CheckInfo> checks() const override {
    std::vector<CheckInfo> list;
    for (const Routine& routine : routines()) {
      for (const Group& group : groups()) {
        if (group.fits(routine))
          list.push_back(routine_check(prefix_of(group), routine, group.description, group.level));
      }
    }
    return list;
  }

  std::unique_ptr<Cases> open(const std::string& check) override {
    for (const Group& group : groups()) {
      const Routine* routine = routine_after(prefix_of(group), check);
      if (routine != nullptr && group.fits(*routine)) return group_cases(session_, *routine, group, check);
    }
    return nullptr;
  }

 private:
  Session& session_;
};

}  // namespace

std::unique_ptr<Suite> make_blas_suite(Session& session) {
  return std::unique_ptr<Suite>(new BlasSuite(session));
}

}  // namespace blas
}  // namespace numport
