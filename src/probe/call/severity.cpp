#include "probe/call/severity.h"

#include "probe/call/routine.h"

namespace numport {
namespace call {

using namespace oracles;

namespace {

// The standard gives a vector the dimension 1 + (n - 1) |inc|, which has to be an integer of the interface.
bool overflows_integer(const Model& model, const Abi& abi) {
  return abi.integer_bits == 32 &&
         std::any_of(model.operands.begin(), model.operands.end(), [](const Operand& operand) {
           return operand.storage == Storage::vector && operand.extent() > INT32_MAX;
         });
}

// Libraries branch on their scalars, and nothing says which way a NaN or an infinity is to go.
bool has_special_scalar(const Model& model, const Case& call) {
  return call.has_special_data() && model.routine().arguments[call[kTarget]].type == Argument::scalar;
}

bool is_answer_open(const Model& model, const Case& call) {
  return has_special_scalar(model, call) ||
         (call.data() == Data::alpha_zero && !model.routine().is(kZeroAlphaPromised));
}

}  // namespace

Severity max_severity(const Model& model, const Case& call, const Abi& abi, Kind kind) {
  bool is_warning = model.is_undefined || overflows_integer(model, abi);
  if (kind == Kind::crash) {
    is_warning |= model.has_sparse_operand() || has_special_scalar(model, call);
  } else if (kind != Kind::out_of_bounds) {
    is_warning |= is_answer_open(model, call) ||
                  (kind == Kind::precision && (model.has_open_accuracy || call[kLongSum] != 0));
  }
  return is_warning ? Severity::warn : Severity::fail;
}

// The standard does not promise gradual underflow. Nor does it say in which form, or in which part of a
// complex number, a special value arrives, so one that shows at all is not lost.
Severity severity_of_number(const Case& call, double got, double other_part, const Expected& expected) {
  if (!expected.allows_number && (std::isnan(other_part) || expected.admits(other_part)))
    return Severity::warn;
  const bool is_warning = (call.data() == Data::subnormal && std::isfinite(got)) ||
                          (std::isnan(got) && std::isinf(expected.value));
  return is_warning ? Severity::warn : Severity::fail;
}

}  // namespace call
}  // namespace numport
