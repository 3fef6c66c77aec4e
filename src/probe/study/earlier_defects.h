// The defects that a routine's earlier checks found with ordinary data. Its later checks meet them again, and
// need not shrink and scan them once more.
#pragma once

#include "probe/study/region.h"

namespace numport {

class EarlierDefects {
 public:
  void add(const Cases& cases, const std::vector<Region>& regions);

  // The earlier regions that hold the current case's failure, each with its smallest case as one of this
  // check's.
  std::vector<Region> holding(Cases& cases, const Failure& failure) const;

 private:
  struct Entry {
    Knobs knobs;
    Region region;
  };

  std::string routine_;
  std::vector<Entry> entries_;
};

}  // namespace numport
