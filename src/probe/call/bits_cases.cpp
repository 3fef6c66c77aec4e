#include "probe/call/bits_cases.h"

#include "probe/call/case_knobs.h"
#include "probe/call/emit/program.h"
#include "probe/core/channel.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

const int64_t kShifts[] = {0, 0, 0, 0x111, 0x321, 0x254};
constexpr size_t kCalls = sizeof kShifts / sizeof *kShifts;
constexpr int64_t kMicrosecondsPerTimeout = 20000;

std::vector<uint64_t> stored_bits(const Operand& shape, const OperandMemory& memory) {
  std::vector<uint64_t> numbers;
  shape.for_each_element([&](int64_t position, int64_t line) {
    for (int part = 0; part < shape.parts; ++part)
      numbers.push_back(memory.bits_at(offset_of(shape, position, line) + part));
  });
  return numbers;
}

class BitsCases : public RoutineCases {
 public:
  BitsCases(Session& session, const Routine& routine, const BitsCall& call, const std::string& id)
      : RoutineCases(session, routine, id), call_(call) {
    study_divisor = 20;
    add_routine_knobs(routine, 1, knobs);
    add_shift_knob(routine, knobs);
    if (!routine.is(kLapack)) settings[kData] = static_cast<int64_t>(Data::real);
    fixed_ = settings;
    knobs.parse(parameters_of(id + ":" + call.parameters), fixed_);
  }

  bool advance() override {
    if (drawn_ == kCalls) return false;
    settings = fixed_;
    settings[kShift] = kShifts[drawn_++];
    return true;
  }

  std::vector<Failure> run(bool explain) override {
    Trial& trial = session_.trial;
    record().timeout_factor = static_cast<uint32_t>(1 + cost() / kMicrosecondsPerTimeout);
    trial.prepare(routine_, current());
    trial.call();
    collect(trial, *this);
    Fingerprint fingerprint = fingerprint_of(trial);
    Settings aligned = settings;
    aligned[kShift] = 0;
    const bool is_fixed_call = aligned == fixed_;
    // The oracle takes longer than the call, and these very bits have passed it.
    if (is_fixed_call && fingerprint.digest == passed_digest_) return {};
    trial.errors().clear();
    std::vector<Failure> failures = trial.judge(explain);
    if (!failures.empty() || !is_fixed_call) return failures;
    for (const auto& point : trial.errors()) fingerprint.error = std::max(fingerprint.error, point.second);
    if (passed_digest_.empty()) passed_digest_ = fingerprint.digest;
    add_fingerprint(fingerprints, fingerprint, settings[kShift] != 0);
    return {};
  }

  std::string c_program() override { return program_for(session_, routine_, {current()}); }

 private:
  Fingerprint fingerprint_of(Trial& trial) const {
    Fingerprint fingerprint;
    fingerprint.call = call_text(routine_, Case{fixed_});
    fingerprint.bytes = routine_.format.bytes;
    const Problem& problem = trial.first_problem();
    std::vector<uint64_t> all;
    for (int index = 0; index < problem.operand_count(); ++index) {
      const Operand& shape = problem.operand(index);
      // Integers are left out, since their width is the interface's. Other pivots give other factors.
      if (!shape.is_output() || shape.use == Use::scratch || shape.is_integer) continue;
      std::vector<uint64_t> numbers =
          stored_bits(shape, trial.memory(shape.overlays < 0 ? index : shape.overlays));
      all.insert(all.end(), numbers.begin(), numbers.end());
      if (*call_.output != '\0' && call_.output != std::string(shape.name)) continue;
      if (call_.is_unordered) std::sort(numbers.begin(), numbers.end());
      fingerprint.set_sample(numbers);
    }
    fingerprint.digest = digest_of_numbers(all);
    return fingerprint;
  }

  const BitsCall call_;
  Settings fixed_;
  std::string passed_digest_;
};

}  // namespace

CheckInfo bits_check(const std::string& prefix, const Routine& routine, Level level) {
  CheckInfo info = routine_check(prefix, routine, "records the bits of one result that rounds", level);
  info.process = "bits";
  return info;
}

std::unique_ptr<Cases> bits_cases(Session& session, const Routine& routine,
                                  const std::vector<BitsCall>& calls, const std::string& check) {
  for (const BitsCall& call : calls) {
    if (contains(split(call.routines, ' '), routine.name))
      return std::unique_ptr<Cases>(new BitsCases(session, routine, call, check));
  }
  return nullptr;
}

}  // namespace call
}  // namespace numport
