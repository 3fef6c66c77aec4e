#include "probe/runtimes/cuda/cases.h"

#include <cstdio>

#include "probe/arch/machine.h"
#include "probe/core/channel.h"
#include "probe/runtimes/cuda/program.h"
#include "protocol/text.h"

namespace numport {
namespace cuda {
namespace {

class CudaCases : public Cases {
 public:
  CudaCases(Session& session, const Check& definition, const std::string& id)
      : session_(session), definition_(definition) {
    check = id;
    knobs = definition.knobs;
    knobs.parse(Parameters(), settings);
    const int wanted = definition.info.for_each == ForEach::pair     ? 2
                       : definition.info.for_each == ForEach::device ? 1
                                                                     : 0;
    if (wanted > 0 && sscanf(suffix_of(id).c_str(), "%d-to-%d", &device_, &peer_) != wanted)
      throw std::invalid_argument("the check needs a suffix, such as " + definition.info.id +
                                  (wanted == 1 ? ".0" : ".0-to-1"));
  }

  std::string skip_reason() override {
    const int count = session_.device_count();
    if (definition_.needs_device && count == 0) return "there is no GPU: " + session_.facts.configuration;
    if (definition_.needs_device && (std::min(device_, peer_) < 0 || std::max(device_, peer_) >= count))
      return "there is no such device";
    for (int device = 0; definition_.needs_device && device < count; ++device) {
      if (involves(device) && session_.capability(device) < definition_.least_capability)
        return printed("it needs compute capability %s, and GPU %d has %s",
                       capability_text(definition_.least_capability).c_str(), device,
                       capability_text(session_.capability(device)).c_str());
    }
    for (const std::string& name : definition_.libraries) {
      if (session_.request.cuda.libraries.count(name) == 0) return "lib" + name + " was not found";
    }
    return definition_.skip_reason ? definition_.skip_reason(trial(settings)) : "";
  }

  bool advance() override {
    while (drawn_ < definition_.cases[static_cast<int>(session_.request.level)]) {
      Random random(scramble(session_.request.seed, check) + static_cast<uint64_t>(drawn_));
      knobs.parse(Parameters(), settings);
      if (definition_.draw) definition_.draw(session_, drawn_, random, settings);
      ++drawn_;
      if (invalid_reason(settings).empty()) return true;
    }
    return false;
  }

  std::string invalid_reason(const Settings& candidate) override {
    return definition_.invalid_reason ? definition_.invalid_reason(trial(candidate)) : "";
  }
  bool needs_new_process() const override {
    return session_.needs_restart || (session_.used && definition_.needs_fresh_process);
  }

  std::vector<Failure> run(bool) override {
    const uint64_t start = arch::ticks();
    std::vector<Failure> failures;
    session_.used = true;
    session_.figures.clear();
    session_.needs_restart = definition_.needs_fresh_process;
    try {
      definition_.run(trial(settings));
    } catch (const Fault& fault) {
      // cuBLAS and NCCL have no status of their own for a device that others have filled.
      if (fault.status != 0 && fault.kind != Kind::device_fault) session_.require_free_memory();
      session_.needs_restart |= fault.status != 0;
      failures.push_back(fault.failure());
    }
    library_ticks += arch::ticks() - start;
    figures = session_.figures;
    ++record().calls;
    return failures;
  }

  Severity crash_severity() override { return Severity::fail; }
  std::string call() override { return definition_.describe(trial(settings)); }
  std::string c_program() override {
    if (!definition_.statements)
      throw std::invalid_argument("this check's cases cannot be written as programs");
    return program_with(definition_.statements(trial(settings)), call(), session_.request);
  }

 private:
  bool involves(int device) const {
    const ForEach each = definition_.info.for_each;
    return each == ForEach::nothing || device == device_ || (each == ForEach::pair && device == peer_);
  }

  Trial trial(const Settings& candidate) const { return Trial{session_, candidate, device_, peer_}; }

  Session& session_;
  const Check& definition_;
  int device_ = 0;
  int peer_ = 0;
  int64_t drawn_ = 0;
};

}  // namespace

void list_checks(const std::vector<Check>& checks, std::vector<CheckInfo>& list) {
  for (const Check& check : checks) list.push_back(check.info);
}

std::unique_ptr<Cases> open_check(Session& session, const std::vector<Check>& checks, const std::string& id) {
  for (const Check& check : checks) {
    if (check.info.id == without_suffix(id)) return std::unique_ptr<Cases>(new CudaCases(session, check, id));
  }
  return nullptr;
}

}  // namespace cuda
}  // namespace numport
