// Scaled copies, transposes and sums of matrices, with OpenBLAS's arguments.
#include "probe/routines/routines.h"

namespace numport {
namespace routines {

using namespace call;

namespace {

void omatcopy(Model& model, const Case& call) {
  const View a = model.apply(call[kTransA], model.matrix(call.m(), call.n()));
  const View b = model.matrix(model.rows(a), model.columns(a));
  model.assign(b, {term(call.alpha(), a)});
}

void imatcopy(Model& model, const Case& call) {
  omatcopy(model, call);
  model.operands[1].overlays = 0;
}

void geadd(Model& model, const Case& call) {
  const View a = model.matrix(call.m(), call.n());
  const View c = model.matrix(call.m(), call.n());
  model.assign(c, {term(call.alpha(), a), term(call.beta(), c)});
}

}  // namespace

std::vector<Family> matrix_copy_families() {
  const unsigned traits = kLevel2 | kExtension | kOpenBlasOnly | kNeverEmpty;
  return {
      {"somatcopy domatcopy comatcopy zomatcopy", "order trans=NTCR m n alpha A lda B ldb", traits, omatcopy},
      {"simatcopy dimatcopy cimatcopy zimatcopy", "order trans=NTCR m n alpha A lda ldb", traits, imatcopy},
      // Newer releases take two flags. Fortran has them last, where older ones ignore them, and CBLAS first.
      {"sgeadd dgeadd cgeadd zgeadd", "m n alpha A lda beta C ldc ta=N tc=N", traits | kFortranOnly, geadd},
  };
}

}  // namespace routines
}  // namespace numport
