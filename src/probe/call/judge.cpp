#include "probe/call/judge.h"

#include <numeric>

#include "probe/call/severity.h"
#include "probe/core/channel.h"
#include "probe/core/check.h"
#include "probe/core/crash_handler.h"
#include "probe/oracles/exact.h"
#include "protocol/text.h"

namespace numport {
namespace call {

using namespace oracles;

namespace {

// Counting stops here, in multiply-adds, so that explaining a large product stays quick.
constexpr int64_t kMostCountingWork = 50000000;

// A loss of precision, not a wrong formula.
bool is_near_miss(double got, const Expected& expected) {
  return std::fabs(got - expected.value) <
         std::min(100 * expected.tolerance, std::fabs(expected.value) / 1000);
}

int64_t power_of_two_from(int64_t least) {
  int64_t power = 1;
  while (power < least) power *= 2;
  return power;
}

bool has_ordinary_data(const Case& call) {
  return call.data() == Data::plain || call.data() == Data::mantissa || call.data() == Data::real;
}

Kind kind_of(const Case& call) {
  if (call.data() == Data::plain) return Kind::wrong_result;
  return has_ordinary_data(call) ? Kind::precision : Kind::special_value;
}

std::string number_text(const Format& format, double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Inf" : "Inf";
  return printed(format.bytes == 8 ? "%.17g" : "%.9g", value);
}

std::string expected_text(const Format& format, const Expected& expected) {
  if (!expected.allows_number) return expected.allows_infinity ? "Inf or NaN" : "NaN";
  return number_text(format, expected.value) +
         (expected.tolerance > 0 ? printed(" within %.2g", expected.tolerance) : "");
}

std::string distance_text(const char* name, GuardFault::Side side, int64_t bytes) {
  if (side == GuardFault::inside)
    return printed("between the elements of %s, at byte %lld", name, static_cast<long long>(bytes));
  return counted(bytes, "byte") + (side == GuardFault::after ? " past " : " before ") + name;
}

std::string access_signature(bool write, GuardFault::Side side, const char* name) {
  static const char* const sides[] = {"", "before", "after", "inside"};
  return std::string(write ? "write-" : "read-") + sides[side] + ":" + name;
}

}  // namespace

Failure stray_access(const char* name, bool write, GuardFault::Side side, int64_t bytes) {
  return failure_of(Kind::out_of_bounds, write ? Severity::fail : Severity::warn,
                    access_signature(write, side, name),
                    (write ? "writes " : "reads ") + distance_text(name, side, bytes));
}

std::string element_name(const Operand& shape, int64_t position, int64_t line) {
  if (shape.role == Role::returned) return "the result";
  const std::string along = std::to_string(position + 1);
  const std::string across = std::to_string(line + 1);
  if (shape.storage == Storage::vector) return shape.name + ("(" + along + ")");
  return shape.name + ("(" + (shape.row_major ? across + "," + along : along + "," + across) + ")");
}

void judge_guards(const Problem& problem, int operand, const OperandMemory& memory,
                  std::vector<Failure>& failures) {
  if (!memory.arena().has_guard_hit()) return;
  const Operand& shape = problem.operand(operand);
  for (const GuardFault::Side side : {GuardFault::before, GuardFault::after, GuardFault::inside}) {
    const Arena::GuardHit& guard_hit = memory.arena().guard_hit(side);
    if (guard_hit.side == GuardFault::none) continue;
    const auto bytes = static_cast<int64_t>(guard_hit.distance);
    Failure failure = stray_access(shape.name, guard_hit.write, side, bytes);
    if (guard_hit.write && side == GuardFault::inside && !memory.is_writable()) {
      failure.summary = printed(memory.holds_initial_values(problem, operand)
                                    ? "writes to the input %s and restores it, which read-only or shared "
                                      "data do not allow, at byte %lld"
                                    : "writes to the input %s, at byte %lld",
                                shape.name, static_cast<long long>(bytes));
    }
    failure.stack.push_back(locate_code(guard_hit.pc));
    failures.push_back(failure);
  }
}

void OutputJudge::judge(const Problem& problem, int output, OperandMemory& memory, bool explain,
                        std::vector<Failure>& failures) {
  const Operand& shape = problem.operand(output);
  memory.take(shape, got_);
  int64_t offset = 0;
  if (memory.find_stray_write(offset)) {
    const int64_t past = offset - memory.placement().extent + 1;
    const GuardFault::Side side = offset < 0 ? GuardFault::before
                                  : past > 0 ? GuardFault::after
                                             : GuardFault::inside;
    failures.push_back(
        stray_access(shape.name, true, side, (past > 0 ? past : std::abs(offset)) * shape.format.bytes));
  }
  // LAPACK sets some outputs before it looks at its arguments.
  if (problem.model().has_oracle()) return;
  if (shape.is_output() && problem.call()[kBad] == 0) return judge_values(problem, output, explain, failures);
  if (is_unchanged(problem, output)) return;
  failures.push_back(shape.is_output() || problem.call()[kBad] != 0
                         ? failure_of(Kind::api_error, Severity::warn, "not-rejected",
                                      printed("changes %s despite an illegal argument", shape.name))
                         : failure_of(Kind::out_of_bounds, Severity::fail,
                                      access_signature(true, GuardFault::inside, shape.name),
                                      printed("writes to the input %s", shape.name)));
}

void OutputJudge::judge_values(const Problem& problem, int output, bool explain,
                               std::vector<Failure>& failures) {
  const Operand& shape = problem.operand(output);
  const Equation* equation = equation_for(problem.model(), output);
  const bool projectable =
      equation != nullptr && problem.is_exact() && !problem.has_special() && shape.format.bytes > 2;
  if (!projectable) {
    all_lines_.resize(static_cast<size_t>(shape.lines));
    std::iota(all_lines_.begin(), all_lines_.end(), 0);
  }
  const std::vector<int64_t>& lines =
      projectable ? projection_.suspect_lines(problem, *equation, got_.data()) : all_lines_;
  if (lines.empty()) return;
  const int64_t depth = equation != nullptr ? problem.model().depth(equation->terms[0]) + 1 : 1;

  const ExactOracle oracle(problem, output);
  std::string first_wrong;
  Kind kind = kind_of(problem.call());
  int64_t wrong = 0;
  int64_t examined = 0;
  double worst = 0;
  // A number that is only worth a warning must not hide one that fails.
  Severity severity = Severity::warn;
  const auto is_enough = [&] {
    return severity == Severity::fail && (!explain || examined * depth > kMostCountingWork);
  };
  for (size_t l = 0; l < lines.size() && !is_enough(); ++l, heartbeat()) {
    const int64_t line = lines[l];
    for (int64_t position = shape.first(line); position < shape.end(line) && !is_enough();
         ++position, ++examined) {
      Expected parts[2];
      oracle.expect(position, line, parts);
      const uint64_t* element = &got_[(line * shape.length + position) * shape.parts];
      for (int part = 0; part < shape.parts; ++part) {
        const double got = shape.to_double(element[part]);
        if (parts[part].tolerance > 0 && std::isfinite(got))
          worst = std::max(worst, parts[part].share_of_bound(got));
        if (parts[part].admits(got)) continue;
        const double other_part = shape.parts == 2 ? shape.to_double(element[1 - part]) : 0;
        const Severity own = severity_of_number(problem.call(), got, other_part, parts[part]);
        if (++wrong == 1 || own > severity) {
          severity = own;
          kind = is_near_miss(got, parts[part]) ? Kind::precision : kind_of(problem.call());
          first_wrong = (shape.parts == 1 ? ""
                         : part == 0      ? "the real part of "
                                          : "the imaginary part of ") +
                        element_name(shape, position, line) + " is " + number_text(shape.format, got) +
                        ", not " + expected_text(shape.format, parts[part]);
        }
        break;
      }
    }
  }
  if (problem.call().data() == Data::real && std::isfinite(worst))
    raise_curve(errors, power_of_two_from(depth - 1), worst);
  if (wrong == 0) return;
  if (explain && shape.role == Role::output && shape.overlays < 0 && is_unchanged(problem, output)) {
    first_wrong += printed("; %s is left untouched", shape.name);
  } else if (explain && wrong > 1) {
    first_wrong +=
        printed("; %s%lld elements are wrong", is_enough() ? "at least " : "", static_cast<long long>(wrong));
  }
  failures.push_back(failure_of(kind, severity, "value", first_wrong));
}

bool OutputJudge::is_unchanged(const Problem& problem, int output) const {
  const Operand& shape = problem.operand(output);
  for (int64_t line = 0; line < shape.lines; ++line) {
    for (int64_t position = shape.first(line); position < shape.end(line); ++position) {
      if (position == line && shape.unit_diagonal) continue;
      for (int part = 0; part < shape.parts; ++part) {
        const uint64_t got = got_[(line * shape.length + position) * shape.parts + part];
        if (got != initial_bits(problem, output, position, line, part, shape.format.nan())) return false;
      }
    }
  }
  return true;
}

}  // namespace call
}  // namespace numport
