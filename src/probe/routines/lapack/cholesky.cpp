// Cholesky factorisations of full, band and tridiagonal matrices, and what uses them.
#include "probe/routines/lapack/description.h"
#include "probe/routines/lapack/families.h"

namespace numport {
namespace lapack {

using namespace call;

namespace {

static void make_definite(struct oracle_case* c) {
  make_matrix(c, "A", DEFINITE);
  make_right_side(c, "B");
}

/* The inputs are definite but for diagonal elements that are not positive, so INFO names the first of those.
 */
static void judge_cholesky(struct oracle_case* c) {
  const struct matrix a = mirrored(c, before(c, "A")), l = lower_factor(c, after(c, "A"));
  require_integer(c, c->info, first_bad_diagonal(a, 1), "INFO");
  if (c->info != 0) return;
  require_factors(c, a, l, adjoint(c, l), "L L' differs from A in column");
  const struct broken_identity found = {"L L' - given",
                                        setting(c, "uplo") == 'U'
                                            ? "k <= i && k <= j ? conj($1(k,i)) * $1(k,j) : 0"
                                            : "k <= i && k <= j ? $1(i,k) * conj($1(j,k)) : 0",
                                        "given[i][j]",
                                        "",
                                        a.rows,
                                        a.rows,
                                        a.rows,
                                        a,
                                        {after(c, "A")},
                                        bound_for(c, elimination_tolerance(c, a.rows), 2 * largest(a))};
  if (!first_bad_diagonal(a, 1)) note_identity(c, found);
  if (first_bad_diagonal(l, 1)) reject(c, WRONG_RESULT, "the factor's diagonal is not positive");
}

static void judge_definite_solution(struct oracle_case* c) {
  require_solution(c, mirrored(c, before(c, "A")), after(c, "B"), before(c, "B"));
}

static void judge_posv(struct oracle_case* c) {
  judge_cholesky(c);
  if (c->info == 0) judge_definite_solution(c);
}

static void judge_definite_inverse(struct oracle_case* c) {
  require_inverse(c, mirrored(c, before(c, "A")), mirrored(c, after(c, "A")));
}

static void make_pstrf(struct oracle_case* c) {
  const double most = largest(make_matrix(c, "A", DEFINITE));
  /* The default tolerance is as small as the rounding of a semidefinite input, and so leaves its rank open.
   */
  set_scalar(c, "tol", setting(c, "matrix") == LOW_RANK ? most * sqrt(epsilon_of(c)) : -1);
}

static void judge_pstrf(struct oracle_case* c) {
  const struct matrix a = mirrored(c, before(c, "A")), x = test_rows(c, a.rows);
  if (a.rows == 0) return require_integer(c, c->info, 0, "INFO");
  const long rank = rank_of_kind(c, a.rows, a.rows);
  require_integer(c, integer_at(after(c, "RANK"), 0), rank, "RANK");
  require_integer(c, c->info > 0, rank < a.rows, "whether INFO is positive");
  if (rank == 0) return;
  const struct matrix l =
      product(c, permutation_from(c, after(c, "PIV")), columns_of(lower_factor(c, after(c, "A")), 0, rank));
  require_close(c, product(c, product(c, x, l), adjoint(c, l)), product(c, x, a), tolerance(c, a.rows),
                two_norm(c, a), "P L L' P' differs from A in column");
}

static void make_ptsv(struct oracle_case* c) {
  make_tridiagonal(c, DEFINITE);
  make_right_side(c, "B");
}

static void judge_ptsv(struct oracle_case* c) {
  const struct matrix a = tridiagonal(c, before(c, "E"), before(c, "D"), adjoint(c, before(c, "E")));
  require_integer(c, c->info, first_bad_diagonal(a, 1), "INFO");
  if (c->info == 0) require_solution(c, a, after(c, "B"), before(c, "B"));
}

Description definite_system(Model& model, const Case& call) {
  Description d(model, call);
  d.triangle("A");
  d.matrix("B", d.n, d.value("nrhs"));
  return d;
}

void potrf(Model& model, const Case& call) {
  Description d = definite_system(model, call);
  d.leave_info_to_oracle();
  d.must_be_definite("A");
  d.inputs(kRegularMatrices | kIndefiniteMatrices, kWholeOrColumn, Range::normal);
  d.judge(C_FUNCTION(make_definite), C_FUNCTION(judge_cholesky), 3);
}

void potrs(Model& model, const Case& call) {
  Description d = definite_system(model, call);
  d.inputs(kRegularMatrices, kEitherSide, Range::normal);
  d.judge(C_FUNCTION(make_definite), C_FUNCTION(judge_definite_solution), 3);
}

void posv(Model& model, const Case& call) {
  Description d = definite_system(model, call);
  d.leave_info_to_oracle();
  d.must_be_definite("A");
  d.inputs(kRegularMatrices | kIndefiniteMatrices, kEitherSide, Range::normal);
  d.judge(C_FUNCTION(make_definite), C_FUNCTION(judge_posv), 4);
}

void potri(Model& model, const Case& call) {
  Description d = definite_system(model, call);
  d.inputs(kFullRankMatrices, kWhole, Range::normal);
  d.judge(C_FUNCTION(make_definite), C_FUNCTION(judge_definite_inverse), 6);
}

void pstrf(Model& model, const Case& call) {
  Description d = definite_system(model, call);
  d.vector("PIV", d.n);
  d.workspace("work", 2 * d.n);
  d.leave_info_to_oracle();
  d.inputs(kFullRankMatrices | kDeficientMatrices, kWhole, Range::normal);
  d.judge(C_FUNCTION(make_pstrf), C_FUNCTION(judge_pstrf), 60);
}

void ptsv(Model& model, const Case& call) {
  Description d(model, call);
  d.vector("D", d.n);
  d.vector("E", d.n - 1);
  d.matrix("B", d.n, d.value("nrhs"));
  d.leave_info_to_oracle();
  d.inputs(kRegularMatrices | kIndefiniteMatrices, kEitherSide, Range::normal);
  d.judge(C_FUNCTION(make_ptsv), C_FUNCTION(judge_ptsv), 12);
}

}  // namespace

EarlierCall cholesky_first() { return {"spotrf dpotrf cpotrf zpotrf", "layout uplo n A lda info"}; }

std::vector<Family> cholesky_families() {
  const char* factors = "layout uplo n A:inout lda info";
  const char* band_factors = "layout uplo n kd:size A:inout lda info";
  return {
      {"spotrf dpotrf cpotrf zpotrf", factors, kLapack | kMostUsed | kThreaded, potrf},
      {"spotf2 dpotf2 cpotf2 zpotf2", factors, kLapack | kThreaded | kFortranOnly | kOptional, potrf},
      {"spotrs dpotrs cpotrs zpotrs",
       "layout uplo n nrhs:size A:scratch lda B:inout ldb info",
       kLapack | kMostUsed,
       potrs,
       {cholesky_first()}},
      {"sposv dposv cposv zposv", "layout uplo n nrhs:size A:inout lda B:inout ldb info", kLapack, posv},
      {"spotri dpotri cpotri zpotri", factors, kLapack | kMostUsed, potri, {cholesky_first()}},
      {"spstrf dpstrf cpstrf zpstrf",
       "layout uplo n A:inout lda PIV:int:out RANK:int:out tol:real:value work:real info", kLapack, pstrf},
      {"spbtrf dpbtrf cpbtrf zpbtrf", band_factors, kLapack, potrf},
      {"spbtrs dpbtrs cpbtrs zpbtrs",
       "layout uplo n kd:size nrhs:size A:scratch lda B:inout ldb info",
       kLapack,
       potrs,
       {{"spbtrf dpbtrf cpbtrf zpbtrf", band_factors}}},
      {"spbsv dpbsv cpbsv zpbsv", "layout uplo n kd:size nrhs:size A:inout lda B:inout ldb info", kLapack,
       posv},
      {"sptsv dptsv cptsv zptsv", "layout n nrhs:size D:real:scratch E:scratch B:inout ldb info", kLapack,
       ptsv},
  };
}

}  // namespace lapack
}  // namespace numport
