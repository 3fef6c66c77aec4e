// Sorts the failing cases of one check into defects.
#pragma once

#include "probe/study/case_runner.h"
#include "probe/study/earlier_defects.h"
#include "probe/study/experiment.h"
#include "probe/study/region.h"

namespace numport {

class Defects {
 public:
  Defects(CaseRunner& runner, const EarlierDefects& earlier) : runner_(runner), earlier_(earlier) {}

  void note_pass(const Cases& cases);
  // Returns the region of the current case's failure, which it explores if there is none yet.
  Region& place(Cases& cases, const Failure& failure);
  // Once the check's cases have run.
  void conclude(Cases& cases);

  bool has_seen_a_pass() const { return has_seen_a_pass_; }

  std::vector<Region> regions;

 private:
  Region* find(const Knobs& knobs, const Settings& settings, const Failure& failure);
  Region* inherit(Cases& cases, const Failure& failure);
  void add(Cases& cases, Region region, const Example& example);
  bool shrink_into(Region& region, Cases& cases, int64_t budget, AfterError after_error);
  void explore(Cases& cases, const Failure& failure);
  Region& place_intermittent(Cases& cases, const Failure& failure);
  void test_conditions(Cases& cases, Region region);
  bool repeats(Cases& cases, const Region& region);
  // Each failure of the same kind that the experiment finds is stored in `latest`.
  Experiment experiment_for(Cases& cases, Failure& latest, int64_t budget, bool explains = false,
                            AfterError after_error = AfterError::restart);

  CaseRunner& runner_;
  const EarlierDefects& earlier_;
  std::vector<Settings> passed_;
  std::vector<Settings> drawn_;  // the first cases, passing or not
  int64_t spent_exploring_ = 0;
  bool has_seen_a_pass_ = false;
};

}  // namespace numport
