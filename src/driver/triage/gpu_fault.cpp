#include "driver/triage/gpu_fault.h"

#include <algorithm>

#include "driver/triage/log/known_messages.h"

namespace numport {
namespace {

std::string compute_sanitizer() {
  std::string on_path = find_program("compute-sanitizer");
  if (!on_path.empty()) return on_path;
  for (const std::string& home : {environment_value("CUDA_HOME"), std::string("/usr/local/cuda")}) {
    if (!home.empty() && is_present(home + "/bin/compute-sanitizer")) return home + "/bin/compute-sanitizer";
  }
  return "";
}

}  // namespace

bool has_gpu_address_fault(const Trace& trace) {
  return !trace.is_hang() && std::any_of(trace.log.messages.begin(), trace.log.messages.end(),
                                         [](const JobLog::Message& message) {
                                           return message.known->mechanism.name == kGpuAddressMechanism;
                                         });
}

std::string find_gpu_culprit(const Trace& trace, Reruns& reruns, const Triage& triage) {
  if (!trace.log.kernel.empty()) return "the kernel " + trace.log.kernel;
  if (const std::string tool = compute_sanitizer(); !tool.empty()) {
    const std::optional<Trace> checked = reruns.run_changed({tool, "--target-processes", "all"}, {}, triage);
    if (checked && !checked->log.kernel.empty()) return "the kernel " + checked->log.kernel;
  }
  const std::optional<Trace> blocking = reruns.run_changed({}, {{"CUDA_LAUNCH_BLOCKING", "1"}}, triage);
  if (!blocking || !has_gpu_address_fault(*blocking)) return "";
  // The frames of a package's own wrappers come first.
  const std::vector<std::string>& frames = blocking->log.python;
  const auto own = std::find_if(frames.begin(), frames.end(), [](const std::string& frame) {
    return frame.find("-packages/") == std::string::npos && frame.find(".pyx:") == std::string::npos;
  });
  if (own != frames.end()) return "the call in " + *own;
  const std::string place =
      blocking->threads.empty() ? "" : named_culprit(blocking->threads[0].frames).place();
  return place.empty() ? "" : "a call in " + place;
}

}  // namespace numport
