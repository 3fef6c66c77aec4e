#pragma once

namespace numport {
namespace blas {

// The C text that every program shares: types before the case, and functions after it.
extern const char* const kProgramTypes;
extern const char* const kProgramFunctions;

}  // namespace blas
}  // namespace numport
