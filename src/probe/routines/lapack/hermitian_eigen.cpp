// Eigenvalues and eigenvectors of Hermitian matrices: full, band, tridiagonal and generalised.
#include "probe/routines/lapack/description.h"
#include "probe/routines/lapack/families.h"

namespace numport {
namespace lapack {

using namespace call;

namespace {

/* No eigenvalue is as large as `beyond`, and most are within `spread`. */
static void make_interval(struct oracle_case* c) {
  const double n = (double)setting(c, "n"), beyond = 2 * n + 16, spread = sqrt(n) + 1;
  const struct matrix r = random_matrix(c, "interval", 2, 1, 1);
  const double start = re(r.at[0]) * spread / 2, width = (fabs(re(r.at[1])) + 0.125) * spread / 2;
  const long holds = setting(c, "interval");
  const int scale = setting(c, "scaled") == ONE_COLUMN ? 0 : (int)setting(c, "scale");
  const double low = holds == 0 ? start : holds == 2 ? -beyond : start < 0 ? -beyond - 1 : beyond;
  set_scalar(c, "vl", ldexp(low, scale));
  set_scalar(c, "vu", ldexp(holds == 0 ? low + width : holds == 2 ? beyond : low + 1, scale));
}

static void make_hermitian_eigen(struct oracle_case* c) {
  const struct matrix a = make_matrix(c, "A", HERMITIAN);
  poison_outside(a, setting(c, "uplo") == 'U' ? 0 : a.rows, setting(c, "uplo") == 'U' ? a.rows : 0);
  make_interval(c);
}

static void make_tridiagonal_eigen(struct oracle_case* c) {
  make_tridiagonal(c, HERMITIAN);
  make_interval(c);
  set_scalar(c, "nzc", (double)setting(c, "columns"));
  set_scalar(c, "TRYRAC", (double)choice_of(c, "tryrac", 2));
}

/* B is near the identity, so that it costs the results no more than a factor of 4. */
static void make_generalised_eigen(struct oracle_case* c) {
  const struct matrix b = make_random(c, "B");
  for (long j = 0; j < b.rows; j++)
    for (long i = 0; i < b.rows; i++)
      AT(b, i, j) = i == j ? 1 + re(AT(b, i, j)) / 8 : AT(b, i, j) / (6 * sqrt((double)b.rows));
  make_hermitian_eigen(c);
  if (setting(c, "matrix") != SINGULAR || b.rows == 0) return;
  const long broken = choice_of(c, "first", b.rows);
  AT(b, broken, broken) = -1;
}

/* `w` holds the eigenvalues that the call's range selects. One within rounding of an end may be in or out. */
static void require_selection(struct oracle_case* c, struct matrix a, struct matrix w, double share) {
  const int exponent = exponent_of(a);
  const struct matrix t = reduce_hermitian(c, rescaled(c, a, -exponent));
  const double norm = two_norm(c, a),
               slack = ldexp(share * (norm + ldexp(c->underflow, c->digits)), -exponent) + 1e-280;
  long first = setting(c, "range") == 'I' ? setting(c, "il") - 1 : 0;
  /* Whether the inputs alone fix each element of W. */
  int is_fixed = !setting(c, "itype") && setting(c, "ordering") != 'B';
  if (setting(c, "range") == 'V') {
    const double low = ldexp(re(before(c, "vl").at[0]), -exponent),
                 high = ldexp(re(before(c, "vu").at[0]), -exponent);
    is_fixed &= count_below(t, low - slack) == count_below(t, low + slack) &&
                count_below(t, high - slack) == count_below(t, high + slack);
    const long least = count_below(t, high - slack) - count_below(t, low + slack);
    /* A right library may return fewer vectors than a broken identity speaks of. */
    if (w.rows > least) memset(&c->broken, 0, sizeof c->broken);
    if (!is_index(c, w.rows, most_of(0, least), count_below(t, high + slack) - count_below(t, low - slack),
                  "M"))
      return;
    first = most_of(count_below(t, low - slack), count_below(t, high - slack) - w.rows);
    const long last_first = least_of(count_below(t, low + slack), count_below(t, high + slack) - w.rows);
    while (first < last_first && w.rows > 0 &&
           !(is_eigenvalue_at(t, first, ldexp(re(w.at[0]), -exponent), slack) &&
             is_eigenvalue_at(t, first + w.rows - 1, ldexp(re(w.at[w.rows - 1]), -exponent), slack)))
      first++;
  }
  for (long i = 0; i < w.rows && c->verdict < WRONG_RESULT; i++)
    require_eigenvalue_at(c, t, exponent, first + i, re(w.at[i]), share, norm,
                          "W differs from the eigenvalues at", is_fixed ? "W" : "none", i);
}

/* Inverse iteration and MRRR treat eigenvalues that are 1/1000 of the norm apart as separate, which leaves
   their vectors orthogonal to 1000 epsilon. */
static void require_eigenvectors(struct oracle_case* c, struct matrix a, struct matrix w, struct matrix z,
                                 double looseness) {
  const struct matrix x = test_rows(c, a.rows);
  const double share = looseness * tolerance(c, a.rows), norm = two_norm(c, a);
  require_close(c, product(c, product(c, x, a), z), times_diagonal(c, product(c, x, z), w), share, norm,
                "A Z differs from Z W in column");
  const struct broken_identity found = {"given $1 - $1 $2",
                                        "given[i][k] * $1(k,j)",
                                        "$1(i,j) * $2(j,0)",
                                        "",
                                        a.rows,
                                        z.columns,
                                        a.rows,
                                        a,
                                        {z, w},
                                        bound_for(c, share, norm)};
  note_identity(c, found);
  require_orthonormal(c, z, looseness * (setting(c, "iterates") ? 125 : 1), "Z' Z differs from I in column");
}

/* The number of eigenvalues that the call returned, or -1 if that cannot be right. */
static long eigenvalue_count(struct oracle_case* c) {
  const long n = setting(c, "n"), range = setting(c, "range");
  const long wanted = range == 'I' ? setting(c, "iu") - setting(c, "il") + 1 : n;
  const long got = has_operand(c, "M") ? integer_at(after(c, "M"), 0) : n;
  return is_index(c, got, range == 'V' ? 0 : wanted, wanted, "M") ? got : -1;
}

static void require_eigenpairs(struct oracle_case* c, struct matrix a, struct matrix values, struct matrix z,
                               double looseness) {
  const long count = eigenvalue_count(c);
  if (count < 0) return;
  const struct matrix w = {count, 1, values.at};
  require_order(c, w, 1, "W");
  if (!is_empty(z)) require_eigenvectors(c, a, w, columns_of(z, 0, count), looseness);
  if (is_empty(z) || count < a.rows || setting(c, "range") == 'V')
    require_selection(c, a, w, looseness * tolerance(c, a.rows));
}

static struct matrix eigenvectors_of(struct oracle_case* c) {
  return after(c, setting(c, "jobz") != 'V' ? "none" : has_operand(c, "Z") ? "Z" : "A");
}

static void judge_hermitian_eigen(struct oracle_case* c) {
  require_eigenpairs(c, mirrored(c, before(c, "A")), after(c, "W"), eigenvectors_of(c), 1);
}

static struct matrix tridiagonal_input(struct oracle_case* c) {
  return tridiagonal(c, before(c, "E"), before(c, "D"), before(c, "E"));
}

static void judge_tridiagonal_eigen(struct oracle_case* c) {
  require_eigenpairs(c, tridiagonal_input(c), after(c, has_operand(c, "W") ? "W" : "D"), eigenvectors_of(c),
                     1);
}

/* The Cholesky factor that the call leaves in B turns its results into those of a standard problem. */
static void judge_generalised_eigen(struct oracle_case* c) {
  const struct matrix b = mirrored(c, before(c, "B")), l = lower_factor(c, after(c, "B")),
                      z = eigenvectors_of(c);
  if (has_operand(c, "IFAIL") && c->info > 0 && c->info <= b.rows && !first_bad_diagonal(b, 1))
    return reject(c, INACCURATE, "%ld eigenvectors do not converge", c->info);
  require_integer(c, c->info, first_bad_diagonal(b, 1) ? b.rows + first_bad_diagonal(b, 1) : 0, "INFO");
  if (c->info != 0) return;
  require_factors(c, b, l, adjoint(c, l), "L L' differs from B in column");
  const long type = setting(c, "itype");
  const struct matrix upper = adjoint(c, l), inverse = type == 2 ? l : inverse_of(c, l),
                      left = type == 1 ? inverse : upper;
  const struct matrix a =
      product(c, adjoint(c, product(c, mirrored(c, before(c, "A")), adjoint(c, left))), adjoint(c, left));
  require_eigenpairs(c, a, after(c, "W"), is_empty(z) ? z : product(c, type == 3 ? inverse : upper, z), 4);
}

/* In block order, the eigenvalues ascend within each block. */
static void judge_bisection(struct oracle_case* c) {
  const long n = setting(c, "n"), count = eigenvalue_count(c),
             blocks = n > 0 ? integer_at(after(c, "NSPLIT"), 0) : 0;
  if (count < 0 || !is_index(c, blocks, least_of(1, n), n, "NSPLIT")) return;
  if (n > 0) require_integer(c, integer_at(after(c, "ISPLIT"), blocks - 1), n, "the last of ISPLIT");
  const struct matrix w = copy_of(c, after(c, "W")), block_of = after(c, "IBLOCK");
  for (long i = 0; i < count && is_index(c, integer_at(block_of, i), 1, blocks, "an element of IBLOCK");
       i++) {
    if (i == 0 || setting(c, "ordering") == 'E') continue;
    const long step = integer_at(block_of, i) - integer_at(block_of, i - 1);
    if (step < 0 || (step == 0 && re(after(c, "W").at[i]) < re(after(c, "W").at[i - 1])))
      reject(c, WRONG_RESULT, "W is not in block order");
    for (long k = i; k > 0 && re(w.at[k]) < re(w.at[k - 1]); k--) swap_elements(&w.at[k], &w.at[k - 1]);
  }
  require_eigenpairs(c, tridiagonal_input(c), w, after(c, "none"), 1);
}

/* These matrices do not split, so all is one block. */
static void make_stein(struct oracle_case* c) {
  make_tridiagonal(c, HERMITIAN);
  round_inputs(c);
  const struct matrix a = tridiagonal_input(c), t = reduce_hermitian(c, rescaled(c, a, -exponent_of(a)));
  const long count = setting(c, "m"), first = choice_of(c, "first", a.rows - count + 1);
  for (long i = 0; i < count; i++) before(c, "W").at[i] = ldexp(eigenvalue_at(t, first + i), exponent_of(a));
  for (long i = 0; i < a.rows; i++) before(c, "IBLOCK").at[i] = 1, before(c, "ISPLIT").at[i] = (double)a.rows;
}

static void judge_stein(struct oracle_case* c) {
  require_eigenvectors(c, tridiagonal_input(c), before(c, "W"), after(c, "Z"), 1);
}

// Declares W, Z and what follows them. Returns the number of columns that Z needs.
int64_t describe_eigenpairs(Description& d, bool iterates) {
  const bool is_indexed = d.is("range", "I");
  if (d.has("il")) {
    d.within("il", 1, std::max<int64_t>(1, d.n), 1, is_indexed);
    d.within("iu", std::min(d.value("il"), d.n), d.n, d.n, is_indexed);
  }
  const int64_t columns = std::max<int64_t>(1, is_indexed ? d.value("iu") - d.value("il") + 1 : d.n);
  d.vector("W", d.n);
  d.matrix("Z", d.is("jobz", "V") ? d.n : 0, d.is("jobz", "V") ? columns : 0);
  d.vector("ISUPPZ", 2 * columns);
  d.vector("IFAIL", d.n);
  d.constant("iterates", iterates ? 1 : 0);
  if (d.has("ISUPPZ")) d.constant("deflation", kBidiagonalDeflation);
  if (d.has("IFAIL") || d.has("TRYRAC")) d.may_give_up();
  return columns;
}

// The eigenvectors may take the place of A, which is then a full matrix.
Description hermitian_problem(Model& model, const Case& call) {
  Description d(model, call);
  if (d.is("jobz", "V") && !d.has("Z")) {
    d.square("A");
  } else {
    d.triangle("A");
    d.destroyed();
  }
  if (d.has("B")) d.triangle("B");
  d.square("Q", d.is("jobz", "V"));
  describe_eigenpairs(d, d.has("range"));
  return d;
}

void judge_hermitian_problem(Description& d, int64_t work) {
  const int64_t oracle_work = d.is("jobz", "N") || d.is("range", "VI") ? 120 : 0;
  if (!d.has("B")) {
    d.inputs(kAnyMatrices, kWholeOrColumn, Range::whole);
    return d.judge(C_FUNCTION(make_hermitian_eigen), C_FUNCTION(judge_hermitian_eigen), work + oracle_work);
  }
  d.leave_info_to_oracle();
  d.must_be_definite("B");
  d.inputs(kAnyMatrices, kWhole, Range::normal);
  d.judge(C_FUNCTION(make_generalised_eigen), C_FUNCTION(judge_generalised_eigen), work + oracle_work + 250);
}

void syev(Model& model, const Case& call) {
  Description d = hermitian_problem(model, call);
  d.workspace("work", 3 * d.n - 1, 2 * d.n - 1);
  d.workspace("rwork", 3 * d.n - 2);
  judge_hermitian_problem(d, 100);
}

void syevd(Model& model, const Case& call) {
  Description d = hermitian_problem(model, call);
  const int64_t n = d.n > 1 ? d.n : 0;
  if (d.is("jobz", "N") || n == 0) {
    const int64_t extra = d.has("kd") ? 0 : 1;
    d.workspace("work", 2 * n + extra, n + extra);
    d.workspace("rwork", n);
  } else {
    d.workspace("work", 1 + (d.has("kd") ? 5 : 6) * n + 2 * n * n, d.has("kd") ? 2 * n * n : 2 * n + n * n);
    d.workspace("rwork", 1 + 5 * n + 2 * n * n);
    d.workspace("iwork", 3 + 5 * n);
  }
  judge_hermitian_problem(d, 50);
}

void syevr(Model& model, const Case& call) {
  Description d = hermitian_problem(model, call);
  d.workspace("work", 26 * d.n, 2 * d.n);
  d.workspace("rwork", 24 * d.n);
  d.workspace("iwork", 10 * d.n);
  judge_hermitian_problem(d, 80);
}

void syevx(Model& model, const Case& call) {
  Description d = hermitian_problem(model, call);
  const int64_t n = d.n > 1 || d.has("B") || d.has("kd") ? d.n : 0;
  d.workspace("work", (d.has("kd") ? 7 : 8) * n, (d.has("kd") ? 1 : 2) * n);
  d.workspace("rwork", 7 * d.n);
  d.workspace("iwork", 5 * d.n);
  judge_hermitian_problem(d, 150);
}

Description tridiagonal_problem(Model& model, const Case& call, int64_t spare_elements = 0) {
  Description d(model, call);
  d.vector("D", d.n);
  d.vector("E", d.n - 1 + spare_elements);
  return d;
}

void stev(Model& model, const Case& call) {
  Description d = tridiagonal_problem(model, call);
  describe_eigenpairs(d, false);
  d.workspace("work", 2 * d.n - 2);
  d.inputs(kAnyMatrices, kWholeOrColumn, Range::whole);
  d.judge(C_FUNCTION(make_tridiagonal_eigen), C_FUNCTION(judge_tridiagonal_eigen), 70);
}

void stemr(Model& model, const Case& call) {
  Description d = tridiagonal_problem(model, call, 1);
  d.require(d.n > 0 || !d.is("range", "I"), "no indexes are legal if n is 0");
  d.constant("columns", describe_eigenpairs(d, true));
  d.workspace("work", (d.is("jobz", "V") ? 18 : 12) * d.n);
  d.workspace("iwork", (d.is("jobz", "V") ? 10 : 8) * d.n);
  d.inputs(kAnyMatrices, kWhole, Range::normal);
  d.judge(C_FUNCTION(make_tridiagonal_eigen), C_FUNCTION(judge_tridiagonal_eigen), 80);
}

void stebz(Model& model, const Case& call) {
  Description d = tridiagonal_problem(model, call);
  describe_eigenpairs(d, false);
  d.vector("IBLOCK", d.n);
  d.vector("ISPLIT", d.n);
  d.workspace("work", 4 * d.n);
  d.workspace("iwork", 3 * d.n);
  d.inputs(kAnyMatrices, kWhole, Range::squares);
  d.judge(C_FUNCTION(make_tridiagonal_eigen), C_FUNCTION(judge_bisection), 120);
}

void stein(Model& model, const Case& call) {
  Description d = tridiagonal_problem(model, call);
  d.within("m", 0, d.n, d.n);
  d.vector("W", d.n);
  d.without_specials();  // NaN makes it unordered, which is illegal
  d.vector("IBLOCK", d.n);
  d.vector("ISPLIT", d.n);
  d.matrix("Z", d.n, d.m);
  d.vector("IFAIL", d.m);
  d.workspace("work", 5 * d.n);
  d.workspace("iwork", d.n);
  d.constant("iterates", 1);
  d.may_give_up();
  d.inputs(kRandomMatrices | 1U << CONSTANT | 1U << CLUSTERED, kWhole, Range::squares);
  d.judge(C_FUNCTION(make_stein), C_FUNCTION(judge_stein), 300);
}

}  // namespace

#define RANGE "vl:real:value vu:real:value il:size iu:size "
#define INTERVAL " ?interval=some,none,all"

std::vector<Family> hermitian_eigen_families() {
  return {
      {"ssyev dsyev cheev zheev", "layout jobz=NV uplo n A:inout lda W:real:out work lwork rwork info",
       kLapack | kMostUsed, syev},
      {"ssyevd dsyevd cheevd zheevd",
       "layout jobz=NV uplo n A:inout lda W:real:out work lwork rwork lrwork iwork liwork info",
       kLapack | kMostUsed | kThreaded, syevd},
      {"ssyevr dsyevr cheevr zheevr",
       "layout jobz=NV range=AVI uplo n A:inout lda " RANGE
       "abstol:real:value M:int:out W:real:out Z:out ldz ISUPPZ:int:out work lwork rwork lrwork iwork liwork "
       "info" INTERVAL,
       kLapack | kMostUsed, syevr},
      {"ssyevx dsyevx cheevx zheevx",
       "layout jobz=NV range=AVI uplo n A:inout lda " RANGE
       "abstol:real:value M:int:out W:real:out Z:out ldz work lwork rwork iwork IFAIL:int:out info" INTERVAL,
       kLapack, syevx},
      {"ssygv dsygv chegv zhegv",
       "layout itype:int=1,2,3 jobz=NV uplo n A:inout lda B:inout ldb W:real:out work lwork rwork info",
       kLapack, syev},
      {"ssygvd dsygvd chegvd zhegvd",
       "layout itype:int=1,2,3 jobz=NV uplo n A:inout lda B:inout ldb W:real:out work lwork rwork lrwork "
       "iwork liwork info",
       kLapack, syevd},
      {"ssygvx dsygvx chegvx zhegvx",
       "layout itype:int=1,2,3 jobz=NV range=AVI uplo n A:inout lda B:inout ldb " RANGE
       "abstol:real:value M:int:out W:real:out Z:out ldz work lwork rwork iwork IFAIL:int:out info" INTERVAL,
       kLapack, syevx},
      {"ssbevd dsbevd chbevd zhbevd",
       "layout jobz=NV uplo n kd:size A:inout lda W:real:out Z:out ldz work lwork rwork lrwork iwork liwork "
       "info",
       kLapack, syevd},
      {"ssbevx dsbevx chbevx zhbevx",
       "layout jobz=NV range=AVI uplo n kd:size A:inout lda Q:out ldq " RANGE
       "abstol:real:value M:int:out W:real:out Z:out ldz work rwork iwork IFAIL:int:out info" INTERVAL,
       kLapack, syevx},
      {"sstev dstev", "layout jobz=NV n D:inout E:scratch Z:out ldz work info", kLapack, stev},
      {"ssterf dsterf", "n D:inout E:scratch info", kLapack, stev},
      {"sstemr dstemr cstemr zstemr",
       "layout jobz=NV range=AVI n D:real:scratch E:real:scratch " RANGE
       "M:int:out W:real:out Z:out ldz nzc:int:value ISUPPZ:int:out TRYRAC:int:inout work:real lwork iwork "
       "liwork info" INTERVAL,
       kLapack | kQueryReadsInputs, stemr},
      {"sstebz dstebz",
       "range=AVI ordering=EB n " RANGE "abstol:value D E M:int:out NSPLIT:int:out W:out IBLOCK:int:out "
       "ISPLIT:int:out work iwork info" INTERVAL,
       kLapack, stebz},
      {"sstein dstein cstein zstein",
       "layout n D:real E:real m W:real IBLOCK:int ISPLIT:int Z:out ldz work:real iwork IFAIL:int:out info",
       kLapack, stein},
  };
}

#undef RANGE
#undef INTERVAL

}  // namespace lapack
}  // namespace numport
