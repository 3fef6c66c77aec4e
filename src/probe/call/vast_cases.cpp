#include "probe/call/vast_cases.h"

#include <system_error>

#include "probe/call/case_knobs.h"
#include "probe/call/draw.h"
#include "probe/call/embedded/half.h.inc"
#include "probe/call/embedded/vast.h"
#include "probe/call/embedded/vast.h.inc"
#include "probe/call/embedded/vast_main.c.inc"
#include "probe/call/emit/call_function.h"
#include "probe/core/c_text.h"
#include "probe/core/channel.h"
#include "probe/oracles/exact.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

enum VastSlot { kLead = kFirstFreeSlot, kShortSide, kVastThreads };

// The zeros that take a square, a packed triangle and a vector past 2^31 elements.
constexpr int64_t kSquareLead = 46400;
constexpr int64_t kPackedLead = 65600;
constexpr int64_t kVectorLead = 1LL << 31;
// With threads, a long vector is enough: libraries keep a copy of one for each thread.
constexpr int64_t kThreadedLead = 1 << 18;
// In level 3, threads that outnumber the cores wait for one another at every block.
constexpr int64_t kThreadedLevel3Lead = 4100;
constexpr int64_t kLargestSmallSize = 9;
constexpr int64_t kMostVastNumbers = 1LL << 34;
constexpr uint32_t kVastTimeoutFactor = 200;
constexpr int64_t kNumbersPerMicrosecond = 1000;

bool is_band(const Routine& routine) {
  return std::any_of(routine.arguments.begin(), routine.arguments.end(), [&](const Argument& argument) {
    return argument.type == Argument::size && routine.is_band_width(argument.slot);
  });
}

bool has_long_vectors_only(const Routine& routine) { return routine.is(kLevel1) || is_band(routine); }

int64_t usual_lead(const Routine& routine, int threads) {
  if (has_long_vectors_only(routine)) return threads > 1 ? kThreadedLead : kVectorLead;
  if (threads > 1 && routine.is(kLevel3)) return kThreadedLevel3Lead;
  return routine.has(Argument::leading_dimension) ? kSquareLead : kPackedLead;
}

Case stretched(const Routine& routine, Case small) {
  for (size_t side = 0; side < routine.sides.size(); ++side) {
    if (!routine.is(kLevel3) || static_cast<int64_t>(side) != small[kShortSide])
      small[routine.sides[side]] += small[kLead];
  }
  return small;
}

bool writes_vast_operand(const Routine& routine, const Case& small) {
  Model model;
  model.define(routine, stretched(routine, small));
  return std::any_of(model.operands.begin(), model.operands.end(), [](const Operand& operand) {
    return operand.is_output() && operand.extent() > INT32_MAX;
  });
}

// Writing takes a page fault for every 4 KiB, so one case of the narrowest precision has to do.
bool may_write_vast_operand(const Routine& routine) { return routine.format.bytes <= 4; }

class VastCases : public RoutineCases {
 public:
  VastCases(Session& session, const Routine& routine, const std::string& id, int threads)
      : RoutineCases(session, routine, id), threads_(threads) {
    add_routine_knobs(routine, 1, knobs);
    knobs.add_integer("lead", kLead, 0, kVectorLead, 0);
    if (threads > 1) knobs.add_integer("threads", kVastThreads, 1, threads, 1);
    settings[kVastThreads] = 1;
    if (!routine.is(kLevel3)) return;
    std::vector<std::string> names;
    names.reserve(routine.sides.size());
    for (const int slot : routine.sides) names.push_back(routine.argument_in(slot)->name);
    knobs.add_choice("short", kShortSide, names);
  }

  std::string skip_reason() override {
    const LibraryFacts& facts = session_.library.facts;
    std::string lacking = RoutineCases::skip_reason();
    if (lacking.empty() && threads_ > 1) lacking = session_.library.why_threads_are_fixed();
    if (!lacking.empty()) return lacking;
    return usual_lead(routine_, threads_) > INT32_MAX && facts.abi.integer_bits == 32
               ? "its integers are too narrow for such a length"
               : "";
  }

  bool advance() override {
    const auto shapes = static_cast<int64_t>(routine_.is(kLevel3) ? routine_.sides.size() : 1);
    while (static_cast<int64_t>(drawn_) < 2 * shapes) {
      Draw draw(routine_, check_seed_, drawn_++);
      draw.flags_in_turn(draw.number % 2, 0);
      draw.nonzero_scalars();
      draw.spots_at_end();
      for (const int slot : draw.slots(Argument::size)) {
        const bool is_long_band = routine_.is_band_width(slot) && usual_lead(routine_, threads_) > INT32_MAX;
        draw.call[slot] = is_long_band ? 1 : draw.random.between(2, 5);
      }
      if (!routine_.forms.empty()) draw.call[kForm] = 1 + draw.number;
      if (routine_.argument_in(kDiag) != nullptr && solves()) draw.call[kDiag] = 'U';
      draw.call[kLead] = usual_lead(routine_, threads_);
      draw.call[kShortSide] = draw.number / 2;
      draw.call[kVastThreads] = threads_;
      settings = draw.call.settings;
      if (!writes_vast_operand(routine_, current()) ||
          (may_write_vast_operand(routine_) && draw.number % 2 == 0))
        return true;
    }
    return false;
  }

  std::string invalid_reason(const Settings& candidate) override {
    const Case small = {candidate};
    for (const Argument& argument : routine_.arguments) {
      if (argument.type == Argument::size && small[argument.slot] > kLargestSmallSize)
        return argument.name + " is too large; raise lead instead";
      if (argument.type == Argument::increment && small[argument.slot] < 1)
        return argument.name + " must be positive";
    }
    if (solves() && small[kDiag] != 'U') return "a solve needs a unit diagonal in this check";
    if (small[kLead] + kLargestSmallSize > INT32_MAX && session_.library.facts.abi.integer_bits == 32)
      return "lead is too large for the library's integers";
    return numbers_in(stretched(routine_, small)) > kMostVastNumbers
               ? "lead is too large"
               : RoutineCases::invalid_reason(candidate);
  }

  std::vector<Failure> run(bool) override {
    record().timeout_factor = kVastTimeoutFactor;
    prepare();
    Library& library = session_.library;
    CheckedCall checked;
    if (threads_ > 1) library.set_threads(settings[kVastThreads]);
    ArgumentList::Member member = {&vast_[0], {}};
    const size_t count = operands_.size();
    for (size_t index = 0; index < count; ++index) {
      member.operands[index] = vast_place(&operands_[index]);
      if (member.operands[index] == nullptr)
        throw std::system_error(errno, std::generic_category(), "cannot map an operand");
    }
    ArgumentList arguments;
    checked.begin(library.function_of(routine_, routine_.invocations.back()));
    arguments.pass(checked, library.facts.abi, routine_.invocations.back(), &member, 1, {});
    checked.invoke();
    ++record().calls;
    library_ticks += checked.ticks_taken();
    keep_result(checked, member.operands[count - 1]);
    std::vector<Failure> failures;
    judge_xerbla(vast_[0], take_xerbla_call(), failures);
    for (size_t index = 0; index < count; ++index) {
      const vast_operand& operand = operands_[index];
      char text[200];
      if (operand.is_output != 0 && failures.empty() &&
          vast_is_wrong(&operand, member.operands[index], text, sizeof text) != 0)
        failures.push_back(failure_of(Kind::wrong_result, Severity::fail, "value", text));
      vast_release(&operand, member.operands[index]);
    }
    return failures;
  }

  bool is_one_call() const override { return threads_ == 1; }
  int64_t cost() override {
    return 1000 + numbers_in(stretched(routine_, current())) / kNumbersPerMicrosecond;
  }
  Severity crash_severity() override { return settings[kLead] > 0 ? Severity::warn : Severity::fail; }
  std::string call() override {
    return call_text(routine_, stretched(routine_, current())) +
           (threads_ > 1 ? " with " + counted(settings[kVastThreads], "thread") : "");
  }

  std::string c_program() override {
    prepare();
    const Library& library = session_.library;
    std::string tables;
    std::string rows;
    for (size_t index = 0; index < operands_.size(); ++index) {
      const vast_operand& o = operands_[index];
      tables += printed("static const struct vast_number %s_numbers[] = {\n", o.name);
      for (const vast_number& number : numbers_[index])
        tables +=
            printed("  {%ld, 0x%llx, %s, %s},\n", number.index, static_cast<unsigned long long>(number.bits),
                    c_double(number.value).c_str(), c_double(number.tolerance).c_str());
      tables += "  {0, 0, 0, 0}};\n";
      rows += printed("  {\"%s\", %d, %d, %d, %ld, %s_numbers, %ld},\n", o.name, o.size, o.is_half,
                      o.is_output, o.extent, o.name, o.count);
    }
    return c_heading(call(), session_.request) +
           "#define _GNU_SOURCE\n#include <complex.h>\n#include <stdlib.h>\n" + embedded::half_h +
           embedded::vast_h + "\n#define LIBRARY " + c_string(library.path()) + "\n#define SYMBOL " +
           c_string(library.symbol_of(routine_)) + "\n#define THREAD_SETTER " +
           c_string(library.facts.thread_setter) +
           printed("\nenum { OPERANDS = %zu, THREADS = %d };\n\n", operands_.size(),
                   static_cast<int>(settings[kVastThreads])) +
           tables + "static const struct vast_operand operands[OPERANDS] = {\n" + rows +
           "};\nstatic void *routine;\n" +
           call_function(vast_, library, static_cast<int>(operands_.size()), "") +
           "\nstatic void set_variables(void) {\n" + c_setenv(session_.request.environment) + "}\n" +
           embedded::vast_main_c;
  }

 private:
  bool solves() {
    model_.define(routine_, simplest_case(routine_));
    return model_.solved_matrix >= 0;
  }

  int64_t numbers_in(const Case& sized) {
    model_.define(routine_, sized);
    int64_t most = 0;
    for (const Operand& operand : model_.operands) most = std::max(most, operand.extent() * operand.parts);
    return most;
  }

  void prepare() {
    Problem small;
    small.prepare(routine_, current());
    vast_[0].prepare_shapes(routine_, stretched(routine_, current()));
    numbers_.clear();
    operands_.clear();
    for (int index = 0; index < small.operand_count() && small.operand(index).has_own_memory(); ++index)
      numbers_.push_back(numbers_of(small, index));
    for (size_t index = 0; index < numbers_.size(); ++index) {
      const Operand& shape = vast_[0].operand(static_cast<int>(index));
      operands_.push_back(vast_operand{shape.name, shape.format.bytes, shape.format.is_half(),
                                       shape.is_output(), shape.extent() * shape.parts,
                                       numbers_[index].data(), static_cast<long>(numbers_[index].size())});
    }
  }

  std::vector<vast_number> numbers_of(const Problem& small, int index) const {
    const Operand& shape = small.operand(index);
    const Operand& vast = vast_[0].operand(index);
    const auto moved = static_cast<double>(routine_.is(kReturnsIndex) ? settings[kLead] : 0);
    std::vector<vast_number> numbers;
    shape.for_each_element([&](int64_t position, int64_t line) {
      oracles::Expected parts[2];
      if (shape.is_output()) oracles::ExactOracle(small, index).expect(position, line, parts);
      const int64_t first =
          offset_of(vast, position + vast.length - shape.length, line + vast.lines - shape.lines);
      for (int part = 0; part < shape.parts; ++part)
        numbers.push_back(vast_number{first + part, initial_bits(small, index, position, line, part, 0),
                                      parts[part].value + moved, parts[part].tolerance});
    });
    return numbers;
  }

  void keep_result(const CheckedCall& checked, char* result) const {
    std::complex<double> value;
    if (!returned_in_registers(checked, vast_[0], session_.library.facts.abi, value)) return;
    const Operand& shape = vast_[0].model().operands.back();
    const uint64_t parts[] = {shape.format.from_double(value.real()), shape.format.from_double(value.imag())};
    for (ptrdiff_t part = 0; part < shape.parts; ++part)
      memcpy(result + part * shape.format.bytes, &parts[part], shape.format.bytes);
  }

  const int threads_;
  std::vector<Problem> vast_ = std::vector<Problem>(1);
  std::vector<std::vector<vast_number>> numbers_;
  std::vector<vast_operand> operands_;
};

}  // namespace

// Both interfaces share the code that counts elements.
bool has_vast_cases(const Routine& routine, int threads) {
  if (routine.cblas || routine.sides.empty() || routine.is(kBatched | kStrided | kZerosCount)) return false;
  Case call = simplest_case(routine);
  Model model;
  model.define(routine, call);
  call[kLead] = usual_lead(routine, threads);
  // In level 3, some choice of the short side keeps the output small.
  if (!routine.is(kLevel3) && !may_write_vast_operand(routine) && writes_vast_operand(routine, call))
    return false;
  return std::none_of(model.operands.begin(), model.operands.end(),
                      [](const Operand& operand) { return operand.overlays >= 0; });
}

CheckInfo vast_check(const std::string& prefix, const Routine& routine, const std::string& description) {
  CheckInfo info = routine_check(prefix, routine, description, Level::deep);
  info.emulator_flaw = "QEMU cannot map one piece of memory many times";
  return info;
}

std::unique_ptr<Cases> vast_cases(Session& session, const Routine& routine, const std::string& check,
                                  int threads) {
  return std::unique_ptr<Cases>(new VastCases(session, routine, check, threads));
}

}  // namespace call
}  // namespace numport
