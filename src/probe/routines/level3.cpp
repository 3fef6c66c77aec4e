// Matrix-matrix routines.
#include "probe/oracles/exact.h"
#include "probe/routines/routines.h"

namespace numport {
namespace routines {

using namespace call;
using namespace oracles;

namespace {

void gemm(Model& model, const Case& call) {
  const View a = model.matrix(call[kTransA], call.m(), call.k());
  const View b = model.matrix(call[kTransB], call.k(), call.n());
  const View c = model.matrix(call.m(), call.n());
  model.assign(c, {term(call.alpha(), a, b), term(call.beta(), c)});
}

// Three real products of sums, in place of four.
void gemm3m(Model& model, const Case& call) {
  gemm(model, call);
  model.spare_bits += 3;
}

Expected expect_strided(const Problem& problem, int, int64_t at, int part) {
  const Case& call = problem.call();
  const Model& model = problem.model();
  const Operand& c = problem.operand(2);
  const int64_t batch = call[model.routine().argument_named("batch")->slot];
  const int64_t member = at / c.length / (c.lines / batch);
  const int64_t line = at / c.length % (c.lines / batch);
  const auto grid_of = [&](int operand, int64_t trans) {
    const Operand& shape = problem.operand(operand);
    Grid grid = problem.grid(model.apply(trans, View{operand, false, false}));
    grid.numbers += member * (shape.lines / batch) * shape.length * shape.parts;
    return grid;
  };
  const int64_t row = c.row_major ? line : at % c.length;
  const int64_t column = c.row_major ? at % c.length : line;
  const Sum sum = inner_product(grid_of(0, call[kTransA]), grid_of(1, call[kTransB]), row, column, call.k());
  const Number old = grid_of(2, 'N').at(row, column);
  const auto times = [part](Number weight, Wide real, Wide imaginary) {
    return part == 0 ? weight.re * real - weight.im * imaginary : weight.re * imaginary + weight.im * real;
  };
  const Wide total = times(call.alpha(), sum.re, sum.im) + times(call.beta(), old.re, old.im);
  const Wide size =
      sum.magnitude * magnitude(call.alpha()) + magnitude(old) * static_cast<Wide>(magnitude(call.beta()));
  const double bound = size >> c.format.digits == 0 ? 0 : rounding_bound(c.format.digits, call.k() * c.parts);
  return Expected::near(scaled(total, kCoefficientScale), scaled(size, kCoefficientScale) * bound);
}

// Each operand is one matrix that holds the lines of all members.
void gemm_strided(Model& model, const Case& call) {
  gemm(model, call);
  model.oracle_work = model.multiply_adds() * model.value_of("batch");
  model.equations.clear();
  model.expect = expect_strided;
  for (Operand& operand : model.operands) {
    operand.lines *= model.value_of("batch");
    operand.before = operand.lines;
  }
}

void gemmt(Model& model, const Case& call) {
  const View a = model.matrix(call[kTransA], call.n(), call.k());
  const View b = model.matrix(call[kTransB], call.k(), call.n());
  const View c = model.triangle(call.n(), Storage::full, Mirror::none);
  model.assign(c, {term(call.alpha(), a, b), term(call.beta(), c)});
}

View side_matrix(Model& model, const Case& call, Mirror mirror) {
  return model.triangle(call[kSide] == 'L' ? call.m() : call.n(), Storage::full, mirror);
}

Term side_product(const Case& call, View a, View b) {
  return call[kSide] == 'L' ? term(call.alpha(), a, b) : term(call.alpha(), b, a);
}

template <Mirror mirror>
void symm(Model& model, const Case& call) {
  const View a = side_matrix(model, call, mirror);
  const View b = model.matrix(call.m(), call.n());
  const View c = model.matrix(call.m(), call.n());
  model.assign(c, {side_product(call, a, b), term(call.beta(), c)});
}

View mirrored(Mirror mirror, View view) {
  return mirror == Mirror::hermitian ? view.adjoint() : view.transpose();
}

template <Mirror mirror>
void syrk(Model& model, const Case& call) {
  const View a = model.matrix(call[kTransA], call.n(), call.k());
  const View c = model.triangle(call.n(), Storage::full, mirror);
  model.assign(c, {term(call.alpha(), a, mirrored(mirror, a)), term(call.beta(), c)});
}

template <Mirror mirror>
void syr2k(Model& model, const Case& call) {
  const View a = model.matrix(call[kTransA], call.n(), call.k());
  const View b = model.matrix(call[kTransA], call.n(), call.k());
  const View c = model.triangle(call.n(), Storage::full, mirror);
  const Number second = mirror == Mirror::hermitian ? call.alpha().conjugate() : call.alpha();
  model.assign(c, {term(call.alpha(), a, mirrored(mirror, b)), term(second, b, mirrored(mirror, a)),
                   term(call.beta(), c)});
}

void trmm(Model& model, const Case& call) {
  const View a = model.apply(call[kTransA], side_matrix(model, call, Mirror::none));
  const View b = model.matrix(call.m(), call.n());
  model.assign(b, {side_product(call, a, b)});
}

void trsm(Model& model, const Case& call) {
  const View a = model.apply(call[kTransA], side_matrix(model, call, Mirror::none));
  const View b = model.matrix(call.m(), call.n());
  model.solve(a, b, call.alpha(), call[kSide] == 'L');
}

}  // namespace

std::vector<Family> level3_families() {
  const unsigned update = kLevel3 | kZeroAlphaSkips | kZeroBetaSkips;
  const unsigned in_place = kLevel3 | kZeroAlphaSkips | kZeroAlphaPromised;
  const char* const general = "layout transa transb m n k alpha A lda B ldb beta C ldc";
  const char* const sided = "layout side uplo m n alpha A lda B ldb beta C ldc";
  const char* const triangular = "layout side uplo transa diag m n alpha A lda B ldb";
  const char* const triangle_of_product = "layout uplo transa transb n k alpha A lda B ldb beta C ldc";
  const char* const strided =
      "layout transa transb m n k alpha A lda stridea B ldb strideb beta C ldc stridec batch:int=1,2,3";
  const unsigned extension = update | kExtension;
  const unsigned narrow = extension | kNoSubnormals;
  const unsigned strided_batch =
      kLevel3 | kExtension | kStrided | kNeverEmpty | kNoScaling | kNoNan | kNoInfinity;
  const Mirror symmetric = Mirror::symmetric;
  const Mirror hermitian = Mirror::hermitian;
  return {
      {"sgemm dgemm cgemm zgemm", general, update | kZeroAlphaPromised | kMostUsed, gemm},
      {"ssymm dsymm csymm zsymm", sided, update, symm<symmetric>},
      {"- - chemm zhemm", sided, update, symm<hermitian>},
      {"ssyrk dsyrk", "layout uplo trans n k alpha A lda beta C ldc", update, syrk<symmetric>},
      {"- - csyrk zsyrk", "layout uplo trans=NT n k alpha A lda beta C ldc", update, syrk<symmetric>},
      {"- - cherk zherk", "layout uplo trans=NC n k alpha:real A lda beta:real C ldc", update,
       syrk<hermitian>},
      {"ssyr2k dsyr2k", "layout uplo trans n k alpha A lda B ldb beta C ldc", update, syr2k<symmetric>},
      {"- - csyr2k zsyr2k", "layout uplo trans=NT n k alpha A lda B ldb beta C ldc", update,
       syr2k<symmetric>},
      {"- - cher2k zher2k", "layout uplo trans=NC n k alpha A lda B ldb beta:real C ldc", update,
       syr2k<hermitian>},
      {"strmm dtrmm ctrmm ztrmm", triangular, in_place, trmm},
      {"strsm dtrsm ctrsm ztrsm", triangular, in_place, trsm},
      {"sgemmt dgemmt cgemmt zgemmt", triangle_of_product, extension, gemmt},
      {"sgemmtr dgemmtr cgemmtr zgemmtr", triangle_of_product, extension, gemmt},
      {"- - cgemm3m zgemm3m", general, extension, gemm3m},
      {"sbgemm", general, narrow, with_bfloat16_factors<gemm>},
      {"sbgemmt", triangle_of_product, narrow, with_bfloat16_factors<gemmt>},
      {"sbgemmtr", triangle_of_product, narrow, with_bfloat16_factors<gemmt>},
      {"bgemm", general, narrow | kAllBfloat16 | kNoScaling, gemm},
      {"shgemm", general, narrow | kNoScaling, with_half_factors<gemm>},
      {"sgemm_batch dgemm_batch cgemm_batch zgemm_batch", general, extension | kBatched, gemm},
      {"sbgemm_batch", general, narrow | kBatched, with_bfloat16_factors<gemm>},
      {"sgemm_batch_strided dgemm_batch_strided cgemm_batch_strided zgemm_batch_strided", strided,
       strided_batch, gemm_strided},
      {"sbgemm_batch_strided", strided, strided_batch, with_bfloat16_factors<gemm_strided>},
  };
}

}  // namespace routines
}  // namespace numport
