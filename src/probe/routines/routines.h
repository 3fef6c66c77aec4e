// The routines that numport knows. Each family is described once, in a file of this folder.
#pragma once

#include <string>
#include <vector>

#include "probe/call/routine.h"

namespace numport {
namespace routines {

const std::vector<call::Routine>& all();
// Null if there is none.
const call::Routine* find(const std::string& name);
// The routine whose name follows `prefix` in a check id, or null.
const call::Routine* named_after(const std::string& prefix, const std::string& check);

std::vector<call::Family> vector_families();
std::vector<call::Family> reduction_families();
std::vector<call::Family> rotation_families();
std::vector<call::Family> level2_families();
std::vector<call::Family> level3_families();
std::vector<call::Family> matrix_copy_families();

// The description, with its first two operands in a narrower format.
template <call::Family::Describe describe>
void with_bfloat16_factors(call::Model& model, const call::Case& the_case) {
  describe(model, the_case);
  model.operands[0].format = model.operands[1].format = call::kBfloat16;
}

template <call::Family::Describe describe>
void with_half_factors(call::Model& model, const call::Case& the_case) {
  describe(model, the_case);
  model.operands[0].format = model.operands[1].format = call::kHalf;
}

}  // namespace routines
}  // namespace numport
