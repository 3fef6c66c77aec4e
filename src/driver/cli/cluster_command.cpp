#include <chrono>

#include "driver/cli/checkpoint.h"
#include "driver/cli/publish.h"
#include "driver/cli/review.h"
#include "driver/cluster/runner.h"
#include "driver/support/error.h"

namespace numport {

int cluster_command(const RunOptions& options, const ClusterOptions& cluster, const OutputOptions& output) {
  if (!output.emit_c.empty() || !output.emit_issue.empty() || !options.node.empty())
    throw Error("--launcher cannot be combined with --emit-c, --emit-issue or --node");
  // The library paths are not resolved here, since they may exist only on the nodes.
  std::vector<std::string> inputs = options.targets.libraries;
  inputs.insert(inputs.end(), {cluster.hostfile, options.targets.lapack});
  check_outputs(inputs, output);
  const Review review(output);
  const auto start = std::chrono::steady_clock::now();
  Checkpoint checkpoint(output);
  std::function<Report()> judged;
  ClusterRunner runner(options, cluster, [&] { checkpoint.save(judged); });
  judged = [&] {
    Report report = runner.report();
    report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    review.mark(report);
    return report;
  };
  if (const std::optional<Report> earlier = cluster.resumes ? checkpoint.earlier() : std::nullopt)
    runner.resume_from(*earlier, output.json);
  runner.run();
  return publish(judged(), output, {output.verbose, false, false});
}

}  // namespace numport
