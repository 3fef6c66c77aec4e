#include "driver/execute/deaths.h"

#include <chrono>

#include "protocol/text.h"

namespace numport {
namespace {

constexpr int kDeathsPerVariant[] = {1, 2, 8};  // by level
constexpr double kRestartSecondsPerCheck = 3;
constexpr int64_t kRestartMillisecondsPerTarget = 60000;
constexpr double kShrinkSecondsPerFinding = 8;
constexpr int64_t kShrinkMillisecondsPerTarget = 40000;
constexpr int kHangsBeforeImpatience = 3;

}  // namespace

Timeout DeathToll::timeout(double asked) const { return {asked, hangs_ >= kHangsBeforeImpatience ? 0.5 : 1}; }

void DeathToll::add_restart(double seconds, bool hung) {
  restart_milliseconds_ += static_cast<int64_t>(seconds * 1000);
  if (hung) ++hangs_;
}

bool DeathToll::is_spent() const { return restart_milliseconds_ >= kRestartMillisecondsPerTarget; }

void DeathToll::shrink_once(const std::string& routine, const Finding& finding,
                            const std::function<void(double)>& shrink) {
  {
    const std::lock_guard lock(mutex_);
    if (!shrunk_.insert(join({routine, finding.signature, name_of(finding.severity)}, " ")).second) return;
  }
  if (shrink_milliseconds_ > kShrinkMillisecondsPerTarget) return;
  const auto start = std::chrono::steady_clock::now();
  shrink(kShrinkSecondsPerFinding / (finding.kind == Kind::hang ? 4 : 1));
  shrink_milliseconds_ +=
      std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start).count();
}

double CheckDeaths::add(const Outcome& outcome, DeathToll& toll) {
  const bool hung = outcome.ending == Ending::hung;
  // The first death of a check also paid for the checks before it.
  const double cost = !by_variant_.empty() || hung ? outcome.seconds : 0;
  restart_seconds_ += cost;
  toll.add_restart(cost, hung);
  // Hangs take too long to collect.
  by_variant_[outcome.last.variant] += hung ? kDeathsPerVariant[2] : 1;
  return cost;
}

bool CheckDeaths::are_too_many(const DeathToll& toll) const {
  return restart_seconds_ >= kRestartSecondsPerCheck || toll.is_spent();
}

std::vector<std::string> CheckDeaths::variants_to_avoid(Level level) const {
  std::vector<std::string> variants;
  for (const auto& [variant, deaths] : by_variant_) {
    if (deaths >= kDeathsPerVariant[static_cast<int>(level)]) variants.push_back(variant);
  }
  return variants;
}

}  // namespace numport
