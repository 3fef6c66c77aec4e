// Writes a case as a C program that needs only a C library.
#pragma once

#include <string>

#include "probe/blas/routine_cases.h"

namespace numport {
namespace blas {

// What surrounds the call. The body is main()'s, and has these to work with:
//   void load(void)                                  opens `library` and finds `routine`
//   struct problem *make_problem(int variant)        variants differ in their data, where they can
//   struct memory *place(const struct problem *)     guarded memory holding the inputs
//   int run(const struct problem *, struct memory *) calls and checks; 0 if all is well
//   void *find(const char *symbol)
struct Surroundings {
  std::string what;          // added to the opening comment
  Environment environment;   // beyond the request's
  std::string declarations;  // after the functions above
  std::string body =
      "  load();\n  const struct problem *problem = make_problem(0);\n  wrong = run(problem, "
      "place(problem));\n";
};

std::string program_for(Session& session, const Routine& routine, const Case& call,
                        const Surroundings& surroundings = Surroundings());

}  // namespace blas
}  // namespace numport
