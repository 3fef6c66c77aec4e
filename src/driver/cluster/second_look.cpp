#include "driver/cluster/second_look.h"

#include <algorithm>
#include <set>

#include "driver/model/peers.h"

namespace numport {

std::vector<size_t> doubtful_among(const std::map<size_t, Report>& parts, ClusterMerger trial) {
  std::set<size_t> doubtful;
  for (const auto& [node, part] : parts) {
    trial.add(part);
    if (std::any_of(part.results.begin(), part.results.end(),
                    [](const Result& result) { return result.is_inconclusive(); }))
      doubtful.insert(node);
  }
  for (const PeerGroup& group : peer_groups(trial.whole)) {
    for (const auto& [node, measured] : group.members) {
      if (parts.count(node) > 0 && is_outlier(measured->figure, group.usual().value)) doubtful.insert(node);
    }
  }
  return {doubtful.begin(), doubtful.end()};
}

void take_better(Report& earlier, const Report& later) {
  for (size_t index = 0; index < earlier.results.size() && later.results.size() == earlier.results.size();
       ++index) {
    Result& own = earlier.results[index];
    const Result& other = later.results[index];
    const auto is_wrong = [](const Result& result) {
      return std::any_of(result.findings.begin(), result.findings.end(),
                         [](const Finding& finding) { return finding.kind != Kind::slow; });
    };
    if (own.figures.empty() || is_wrong(own) || other.is_inconclusive()) continue;
    if (own.is_inconclusive() || is_wrong(other) || other.figures.size() != own.figures.size() ||
        other.findings.size() < own.findings.size())
      own = other;
    for (size_t place = 0; place < own.figures.size(); ++place) {
      Figure& figure = own.figures[place];
      if (quantity_of(figure.name).is_worse(figure.value, other.figures[place].value))
        figure = other.figures[place];
    }
  }
  if (later.errors.empty()) earlier.errors.clear();
}

}  // namespace numport
