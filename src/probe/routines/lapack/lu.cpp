// LU factorisations, and what uses them.
#include "probe/routines/lapack/description.h"
#include "probe/routines/lapack/families.h"

namespace numport {
namespace lapack {

using namespace call;

namespace {

static void make_lu(struct oracle_case* c) { make_matrix(c, "A", GENERAL); }

/* An element grows by a factor of at most 1 + sqrt(2) in each step. */
static void note_lu(struct oracle_case* c) {
  const struct matrix a = before(c, "A"), pivots = after(c, "IPIV");
  const double size = 2 * (double)pivots.rows * pow(2.5, (double)pivots.rows - 1) * largest(a);
  const struct broken_identity found = {"L U - P given",
                                        "k > i || k > j ? 0 : (k == i ? 1 : $1(i,k)) * $1(k,j)",
                                        "row >= 0 && row < rows ? given[row][j] : NAN",
                                        "int row = i;\n      for (int k = terms - 1; k >= 0; k--) row = row "
                                        "== k ? $2(k,0) - 1 : row == $2(k,0) - 1 ? k : row;",
                                        a.rows,
                                        a.columns,
                                        pivots.rows,
                                        a,
                                        {after(c, "A"), pivots},
                                        bound_for(c, elimination_tolerance(c, a.rows), size)};
  note_identity(c, found);
}

/* P A = L U. Partial pivoting compares |re| + |im|, so no multiplier has a modulus above 1, or sqrt(2). */
static void judge_lu(struct oracle_case* c) {
  const struct matrix f = after(c, "A"), pivots = after(c, "IPIV");
  const struct matrix l = band_of(c, f, f.rows, pivots.rows, f.rows, -1);
  const double most = largest(l), limit = operand_named(c, "A")->parts == 2 ? 1.4143 : 1.0001;
  set_diagonal(l, 1);
  for (long k = pivots.rows; k-- > 0;) {
    const long pivot = integer_at(pivots, k);
    if (!is_index(c, pivot, k + 1, f.rows, "a pivot")) {
      c->distance = pivot < 1 || pivot > f.rows ? NAN : 0;
      return note_lu(c);
    }
    swap_rows(l, k, pivot - 1);
  }
  require_factors(c, before(c, "A"), l, band_of(c, f, pivots.rows, f.columns, 0, f.columns),
                  "P L U differs from A in column");
  if (c->verdict != ALL_RIGHT) note_lu(c);
  require_integer(c, c->info, first_bad_diagonal(f, 0), "INFO");
  if (most > limit) reject(c, WRONG_RESULT, "L holds %g, so a pivot was not the largest in its column", most);
}

static void make_general_system(struct oracle_case* c) {
  make_matrix(c, "A", REGULAR);
  make_right_side(c, "B");
}

static void judge_lu_solution(struct oracle_case* c) {
  require_solution(c, transposed(c, before(c, "A"), setting(c, "trans")), after(c, "B"), before(c, "B"));
}

static void judge_gesv(struct oracle_case* c) {
  judge_lu(c);
  if (c->info == 0) require_solution(c, before(c, "A"), after(c, "B"), before(c, "B"));
}

static void judge_lu_inverse(struct oracle_case* c) { require_inverse(c, before(c, "A"), after(c, "A")); }

/* A matrix that is regular but for columns of zeros has its first zero pivot in the first of those. */
static void judge_band_solution(struct oracle_case* c, struct matrix a) {
  const struct matrix norms = column_norms(c, a);
  long zero = 0;
  for (long j = a.columns; j-- > 0;) zero = norms.at[j] == 0 ? j + 1 : zero;
  require_integer(c, c->info, zero, "INFO");
  if (c->info == 0) require_solution(c, a, after(c, "B"), before(c, "B"));
}

static void make_gbsv(struct oracle_case* c) {
  const struct oracle_operand* ab = operand_named(c, "AB");
  generate(c, ab->before, ab->parts, setting(c, "kl"), setting(c, "ku"), REGULAR);
  poison_outside(ab->before, setting(c, "kl"), setting(c, "ku"));
  make_right_side(c, "B");
}

static void judge_gbsv(struct oracle_case* c) {
  const struct matrix ab = before(c, "AB");
  judge_band_solution(c, band_of(c, ab, ab.rows, ab.columns, setting(c, "kl"), setting(c, "ku")));
}

static void make_gtsv(struct oracle_case* c) {
  make_tridiagonal(c, REGULAR);
  make_right_side(c, "B");
}

static void judge_gtsv(struct oracle_case* c) {
  judge_band_solution(c, tridiagonal(c, before(c, "DL"), before(c, "D"), before(c, "DU")));
}

void getrf(Model& model, const Case& call) {
  Description d(model, call);
  d.matrix("A", d.m, d.n);
  d.vector("IPIV", d.least);
  d.leave_info_to_oracle();
  d.inputs(kAnyMatrices, kWholeOrColumn, Range::whole);
  d.judge(C_FUNCTION(make_lu), C_FUNCTION(judge_lu), 3);
}

void getrs(Model& model, const Case& call) {
  Description d(model, call);
  d.square("A");
  d.vector("IPIV", d.n);
  d.matrix("B", d.n, d.value("nrhs"));
  d.inputs(kRegularMatrices, kEitherSide, Range::normal);
  d.judge(C_FUNCTION(make_general_system), C_FUNCTION(judge_lu_solution), 3);
}

void gesv(Model& model, const Case& call) {
  Description d(model, call);
  d.square("A");
  d.vector("IPIV", d.n);
  d.matrix("B", d.n, d.value("nrhs"));
  d.leave_info_to_oracle();
  d.inputs(kRegularMatrices | kSingularMatrices, kEitherSide, Range::normal);
  d.judge(C_FUNCTION(make_general_system), C_FUNCTION(judge_gesv), 3);
}

void getri(Model& model, const Case& call) {
  Description d(model, call);
  d.square("A");
  d.vector("IPIV", d.n);
  d.workspace("work", d.n);
  d.inputs(kFullRankMatrices, kWhole, Range::normal);
  d.judge(C_FUNCTION(make_general_system), C_FUNCTION(judge_lu_inverse), 8);
}

void gbsv(Model& model, const Case& call) {
  Description d(model, call);
  d.within("kl", 0, d.n + 1, d.n / 2);
  d.within("ku", 0, d.n + 1, d.n / 2);
  d.band("AB", d.value("kl"), d.value("kl") + d.value("ku"));
  d.vector("IPIV", d.n);
  d.matrix("B", d.n, d.value("nrhs"));
  d.leave_info_to_oracle();
  d.inputs(kRandomMatrices | 1U << SPARSE | 1U << GRADED | kSingularMatrices, kEitherSide, Range::normal);
  d.judge(C_FUNCTION(make_gbsv), C_FUNCTION(judge_gbsv), 6);
}

void gtsv(Model& model, const Case& call) {
  Description d(model, call);
  d.vector("DL", d.n - 1);
  d.vector("D", d.n);
  d.vector("DU", d.n - 1);
  d.matrix("B", d.n, d.value("nrhs"));
  d.leave_info_to_oracle();
  d.inputs(kRandomMatrices | 1U << SPARSE | 1U << GRADED | kSingularMatrices, kEitherSide, Range::normal);
  d.judge(C_FUNCTION(make_gtsv), C_FUNCTION(judge_gtsv), 12);
}

}  // namespace

EarlierCall lu_first() { return {"sgetrf dgetrf cgetrf zgetrf", "layout n n A lda IPIV:int:out info"}; }

std::vector<Family> lu_families() {
  const char* factors = "layout m n A:inout lda IPIV:int:out info";
  return {
      {"sgetrf dgetrf cgetrf zgetrf", factors, kLapack | kMostUsed | kThreaded, getrf},
      {"sgetf2 dgetf2 cgetf2 zgetf2", factors, kLapack | kThreaded | kOptional, getrf},
      {"sgetrs dgetrs cgetrs zgetrs",
       "layout trans n nrhs:size A:scratch lda IPIV:int:out B:inout ldb info",
       kLapack | kMostUsed | kThreaded,
       getrs,
       {lu_first()}},
      {"sgesv dgesv cgesv zgesv", "layout n nrhs:size A:inout lda IPIV:int:out B:inout ldb info",
       kLapack | kMostUsed | kThreaded, gesv},
      {"sgetri dgetri cgetri zgetri",
       "layout n A:inout lda IPIV:int:out work lwork info",
       kLapack,
       getri,
       {lu_first()}},
      {"sgbsv dgbsv cgbsv zgbsv", "layout n kl ku nrhs:size AB:inout ldab IPIV:int:out B:inout ldb info",
       kLapack, gbsv},
      {"sgtsv dgtsv cgtsv zgtsv", "layout n nrhs:size DL:scratch D:scratch DU:scratch B:inout ldb info",
       kLapack, gtsv},
  };
}

}  // namespace lapack
}  // namespace numport
