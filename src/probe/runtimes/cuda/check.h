// How a check that uses a GPU is described.
#pragma once

#include <functional>
#include <map>

#include "probe/call/library.h"
#include "probe/core/check.h"
#include "probe/core/random.h"
#include "probe/runtimes/cuda/device.h"

namespace numport {
namespace cuda {

// What the checks of one process share.
class Session {
 public:
  Session(const Request& the_request, call::Library& the_blas)
      : request(the_request), blas(the_blas), facts(request.cuda.facts) {}

  // Each is loaded or made when it is first wanted. The driver is initialised.
  const Library& driver();
  const Library& library(const std::string& name);
  // Numbers beyond the last device get further contexts on the same devices.
  Context& context(int device);
  int device_count() const { return static_cast<int>(facts.devices.size()); }
  int capability(int device) const { return facts.devices.at(device).capability; }
  // Throws Unavailable if a device that this process has used is nearly full.
  void require_free_memory();

  const Request& request;
  call::Library& blas;
  const LibraryFacts& facts;
  std::vector<Figure> figures;  // of the current case
  bool used = false;
  bool needs_restart = false;  // a CUDA error lasts as long as the process

 private:
  Library driver_;
  std::map<std::string, Library> libraries_;
  std::map<int, std::unique_ptr<Context>> contexts_;
};

// A case, with the device or the pair that its check is for.
struct Trial {
  Session& session;
  const Settings& settings;
  int device;
  int peer;

  int64_t operator[](int slot) const { return settings[slot]; }
};

struct Check {
  Check(const std::string& id, const std::string& routine, const std::string& description, int64_t quick,
        int64_t standard, int64_t deep);

  CheckInfo info;
  int64_t cases[3];
  Knobs knobs;
  std::vector<std::string> libraries;  // that it needs
  bool needs_device = true;
  int least_capability = kLeastCapability;
  bool needs_fresh_process = false;
  // These two may be left empty.
  std::function<std::string(const Trial&)> skip_reason;
  std::function<std::string(const Trial&)> invalid_reason;
  // Changes the simplest case into the one with this number.
  std::function<void(const Session& session, int64_t number, Random& random, Settings& settings)> draw;
  std::function<std::string(const Trial&)> describe;
  // Throws Fault.
  std::function<void(const Trial&)> run;
  // The case as statements for program_with(). Without it, the check has no program.
  std::function<std::string(const Trial&)> statements;
};

// One case on each device, which the description names.
Check per_device_check(const std::string& id, const std::string& routine, const char* description,
                       void (*run)(const Trial&));

// Gives a check a knob `words` in slot 0, with lengths from one word to megabytes.
constexpr int kWords = 0;
void vary_length(Check& check);

// "3.5" for 35.
std::string capability_text(int capability);
// "13.0" for 13000.
std::string version_text(int64_t version);

}  // namespace cuda
}  // namespace numport
