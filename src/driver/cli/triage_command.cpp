#include "driver/cli/publish.h"
#include "driver/report/triage_summary.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "driver/triage/triage.h"
#include "protocol/text.h"

namespace numport {

int triage_command(const TriageOptions& options, const OutputOptions& output) {
  if (options.command.empty()) throw Error("triage needs a command: numport triage -- python train.py");
  check_outputs(options.command, output);
  const auto say = [](const std::string& text) { fprintf(stderr, "numport: %s\n", printable(text).c_str()); };
  say(printed(
      "this will run the command up to %s, for at most %g s each; whatever it writes, it will write again",
      counted(options.most_runs, "time").c_str(), options.timeout));
  const Triage triage = run_triage(options, say);
  fputs(triage_text(triage).c_str(), stream_for_people(output));
  fflush(stdout);
  if (!output.json.empty()) write_file(output.json, triage_json(triage));
  return static_cast<int>(triage.run.verdict());
}

}  // namespace numport
