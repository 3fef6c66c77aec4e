#include "probe/call/routine_cases.h"

#include "probe/call/case_knobs.h"
#include "probe/call/draw.h"
#include "probe/call/severity.h"
#include "probe/core/channel.h"
#include "protocol/text.h"

namespace numport {
namespace call {

RoutineCases::RoutineCases(Session& session, const Routine& routine, const std::string& id)
    : session_(session), routine_(routine), check_seed_(scramble(session.request.seed, id)) {
  check = id;
  routine_name = routine.name;
  settings = simplest_case(routine).settings;
}

std::string RoutineCases::invalid_reason(const Settings& candidate) {
  return why_invalid(routine_, Case{candidate});
}

int64_t RoutineCases::cost() {
  const int64_t work_per_microsecond = 600;
  model_.define(routine_, current());
  // QEMU takes time and memory for each page that is mapped, even if it is never touched.
  const int64_t mapped_per_microsecond = 16 << 20;
  int64_t mapped = 0;
  for (const Operand& operand : model_.operands) {
    if (session_.request.is_emulated) mapped += operand.extent() * operand.parts * operand.format.bytes;
  }
  return model_.cost() * member_count(routine_, current()) / work_per_microsecond +
         mapped / mapped_per_microsecond;
}

Severity RoutineCases::crash_severity() {
  const Case call = current();
  model_.define(routine_, call);
  return max_severity(model_, call, session_.library.facts.abi, Kind::crash);
}

void collect(Trial& trial, Cases& cases) {
  record().calls += trial.calls;
  cases.library_ticks += trial.library_ticks;
  trial.calls = trial.library_ticks = 0;
}

CheckInfo routine_check(const std::string& prefix, const Routine& routine, const std::string& description,
                        Level level) {
  CheckInfo info;
  info.id = prefix + routine.name;
  info.routine = routine.name;
  info.description = description;
  // Level 3 routines of one precision share a kernel. Elsewhere the precisions share source.
  const char* const precisions[] = {"s", "d", "c", "z"};
  const std::string precision = precisions[(routine.complex ? 2 : 0) + routine.format.bytes / 8];
  info.area = routine.is(kLevel3) ? precision + " level 3" : split(routine.family->names, ' ').back();
  if (!routine.is(kExtension)) info.precision = precision;
  info.is_most_used = routine.is(kMostUsed);
  info.calls_blas = routine.is(kLapack);
  if (routine.is(kLevel3)) info.area_family = "level 3";
  info.level = level;
  return info;
}

std::vector<Parameter> signature_of(const Routine& routine) {
  std::vector<Parameter> parameters;
  for (const int index : routine.invocations.back().arguments) {
    const Argument& argument = routine.arguments[index];
    if (argument.type == Argument::info && routine.lapacke) continue;
    Parameter parameter;
    parameter.name = argument.name;
    parameter.by_value = is_passed_by_value(routine, argument);
    parameter.bytes = routine.format.bytes;
    if (argument.type == Argument::flag) {
      parameter.type = is_constant(routine, argument) ? Parameter::cblas_flag : Parameter::letter;
    } else if (argument.type == Argument::size || argument.type == Argument::increment ||
               argument.type == Argument::choice) {
      parameter.type = Parameter::integer;
    } else if (argument.type == Argument::scalar && routine.format.bytes > 2) {
      parameter.type = argument.real ? Parameter::real : Parameter::complex;
    } else if (argument.type == Argument::operand && !parameter.by_value) {
      parameter.type = Parameter::array;
    } else if (argument.type == Argument::operand && !argument.integer) {
      parameter.type = Parameter::real;
      parameter.name.clear();  // no case has a parameter for it
    }
    parameters.push_back(parameter);
  }
  return parameters;
}

}  // namespace call
}  // namespace numport
