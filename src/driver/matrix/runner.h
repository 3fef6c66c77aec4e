// Runs the cells of a matrix, several at a time.
#pragma once

#include <functional>

#include "driver/build/build.h"
#include "driver/matrix/cells.h"

namespace numport {

class MatrixRunner {
 public:
  explicit MatrixRunner(std::vector<PlannedCell> cells);

  // Copies the source, and finds each pending cell's build in the cache or a place for it there. Call it
  // first.
  void plan_builds(const fs::path& cache, const std::vector<std::string>& left_out);
  // The distinct builds that the pending cells need and the cache lacks.
  size_t builds_to_make() const;

  // Keeps the cells that `earlier` completed with the same settings and inputs. Returns, for each changed
  // input, how many cells must run again.
  std::map<std::string, size_t> resume_from(const Report& earlier, int jobs);
  // The numbers of the cells that are still to run.
  std::vector<size_t> pending() const;
  const PlannedCell& cell(size_t number) const { return cells_[number]; }

  // `on_cell` gets each cell's own report when it ends, one call at a time. It may call report().
  // Of `shared`, only the jobs, the budget and the choice to diagnose apply.
  void run(const RunOptions& shared, const std::function<void(const Report&)>& on_cell);
  Report report() const;

 private:
  RunOptions options_of(size_t number) const;
  void make_builds(int jobs, const std::function<void(const Report&)>& on_cell);

  std::vector<PlannedCell> cells_;
  std::vector<Report> parts_;
  std::map<size_t, Build> builds_;  // by cell; none for a cell that cannot run
};

}  // namespace numport
