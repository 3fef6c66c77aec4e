// Chooses what a run with a time budget does next. Every routine is reached first, and then each group of
// checks gets an equal share of the time, so that slow groups cannot starve the quick ones.
#pragma once

#include <optional>
#include <set>

#include "driver/plan/selection.h"

namespace numport {

// What a run must meet at least once on each target: the check's routine, or else its group.
std::string unit_of(const Result& result);
// Whether the library is known not to have the check's routine.
bool lacks_routine(const Target& target, const Result& result);

// Some checks of one batch's kind, for about one turn's time.
struct Portion {
  Batch batch;
  Level level = Level::quick;
  bool studies = false;  // otherwise each check ends at its first failure
};

// Not thread-safe. It reads a result only when it is made, and in finish().
class Priorities {
 public:
  // Sets each result's levels_planned. A portion should take about `turn_seconds`.
  Priorities(const std::vector<Batch>& batches, const std::vector<CheckInfo>& checks, double turn_seconds,
             Report& report);

  // Nothing if all work is done or taken. Until `is_late`, looking for failures goes before studying them.
  std::optional<Portion> take(bool is_late);
  // `has_run` says which of the portion's checks got as far as a result.
  void finish(const Portion& portion, const std::vector<bool>& has_run, double seconds);

 private:
  struct Entry {
    size_t result = 0;
    size_t group = 0;
    size_t unit = 0;
    size_t process = 0;  // checks with the same number can share a probe
    int level = 0;       // that it runs next
    bool is_over = false;
    bool is_taken = false;
    bool has_run = false;
    bool has_failed = false;
    std::string new_cause;  // of a failure that is neither accepted nor studied
  };
  struct Group {
    std::vector<size_t> entries;  // the likeliest to fail first
    double turn_seconds = 0;
    double seconds = 0;       // that it has had
    double seconds_each = 0;  // of a check, as if at `quick`
    bool is_job = false;
    bool takes_turns = false;
  };
  struct Unit {
    bool is_reached = false;
    bool is_taken = false;
    bool has_hung = false;
  };
  using Filter = std::function<bool(const Entry&)>;

  std::optional<Portion> first_touches();
  std::optional<Portion> new_failure();
  std::optional<Portion> fair_share(const Filter& is_wanted);
  std::optional<Portion> portion_of(Group& group, const Filter& is_wanted);
  const Entry* lowest_of(const Group& group, const Filter& is_free) const;
  void fill(Portion& portion, const Group& group, const Filter& fits, double& seconds_left);
  std::vector<size_t> least_served_first() const;
  void charge(const Portion& portion, const std::vector<bool>& has_run, double seconds);

  Report& report_;
  std::vector<Entry> entries_;  // by result
  std::vector<Group> groups_;
  std::vector<Unit> units_;
  std::set<std::string> studied_causes_;
  bool are_all_reached_ = false;
  bool is_turn_taken_ = false;  // portions that waited for it would lose their order
};

}  // namespace numport
