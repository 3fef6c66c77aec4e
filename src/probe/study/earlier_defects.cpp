#include "probe/study/earlier_defects.h"

#include <algorithm>

#include "probe/study/scan.h"

namespace numport {
namespace {

const Knob* knob_named(const Knobs& knobs, const std::string& name) {
  const auto knob =
      std::find_if(knobs.begin(), knobs.end(), [&](const Knob& own) { return own.name == name; });
  return knob == knobs.end() ? nullptr : &*knob;
}

bool can_share(const Knobs& earlier, const Conditions& conditions, const Knobs& knobs) {
  const auto agrees = [&](const Knob& knob) {
    const Knob* other = knob_named(earlier, knob.name);
    return other == nullptr || (other->slot == knob.slot && other->values == knob.values);
  };
  const auto has_knob = [&](const Condition& condition) {
    return knob_named(knobs, condition.name) != nullptr;
  };
  return std::all_of(knobs.begin(), knobs.end(), agrees) &&
         std::all_of(conditions.begin(), conditions.end(), has_knob);
}

// Conditions say nothing of values that their own check could not take, such as a size of 0.
bool reaches_further(const Knobs& earlier, const Knobs& knobs) {
  return std::any_of(knobs.begin(), knobs.end(), [&](const Knob& knob) {
    const Knob* other = knob_named(earlier, knob.name);
    return other != nullptr && knob.low < other->low;
  });
}

// The check's own knobs are at their simplest.
Settings translated(const Knobs& earlier, const Settings& smallest, const Cases& cases, bool keeps_scalars) {
  Settings settings = cases.settings;
  for (const Knob& knob : cases.knobs) {
    if (knob.is_scalar() && keeps_scalars) continue;
    if (knob_named(earlier, knob.name) == nullptr) {
      settings[knob.slot] = knob.simplest;
    } else {
      std::copy_n(smallest.begin() + knob.slot, knob.is_scalar() ? 2 : 1, settings.begin() + knob.slot);
    }
  }
  return settings;
}

}  // namespace

void EarlierDefects::add(const Cases& cases, const std::vector<Region>& regions) {
  if (cases.routine_name != routine_) entries_.clear();
  routine_ = cases.routine_name;
  for (const Region& region : regions) {
    if (cases.is_ordinary() && region.is_scanned && !region.is_inherited && !region.defect().is_intermittent)
      entries_.push_back(Entry{cases.knobs, region});
  }
}

std::vector<Region> EarlierDefects::holding(Cases& cases, const Failure& failure) const {
  std::vector<Region> regions;
  for (const Entry& entry : entries_) {
    const Conditions& conditions = entry.region.defect().conditions;
    const Failure& earlier = entry.region.failure;
    if (cases.routine_name != routine_ || earlier.kind != failure.kind ||
        earlier.signature != failure.signature || !can_share(entry.knobs, conditions, cases.knobs) ||
        !meets(cases.knobs, cases.settings, conditions))
      continue;
    Region region;
    region.smallest = translated(entry.knobs, entry.region.smallest, cases, false);
    // Some checks need a scalar to be 0, and others need it not to be.
    if (!cases.invalid_reason(region.smallest).empty())
      region.smallest = translated(entry.knobs, entry.region.smallest, cases, true);
    region.failure = failure;
    region.defect().conditions = conditions;
    region.first_conditions = entry.region.first_conditions;
    region.is_widened = !entry.region.always_fails() || earlier.severity != failure.severity ||
                        reaches_further(entry.knobs, cases.knobs);
    region.is_scanned = region.is_inherited = region.are_conditions_tested = true;
    regions.push_back(region);
  }
  return regions;
}

}  // namespace numport
