// The singular value decomposition.
#include "probe/routines/lapack/description.h"
#include "probe/routines/lapack/families.h"

namespace numport {
namespace lapack {

using namespace call;

namespace {

static void make_svd(struct oracle_case* c) { make_matrix(c, "A", GENERAL); }

/* Without the vectors of the other side, all that can be asked of these is A A' U = U S^2. */
static void require_one_side(struct oracle_case* c, struct matrix given, struct matrix u,
                             struct matrix values) {
  const struct matrix a = rescaled(c, given, -exponent_of(given)),
                      s = rescaled(c, values, -exponent_of(given)), x = test_rows(c, a.rows);
  const double norm = two_norm(c, a), lost = ldexp(c->underflow, c->digits - 1 - exponent_of(given));
  require_close(c, product(c, product(c, product(c, x, a), adjoint(c, a)), u),
                times_diagonal(c, times_diagonal(c, product(c, x, u), s), s),
                2 * tolerance(c, most_of(a.rows, a.columns)), norm * (norm + lost),
                "a singular vector does not fit its value in column");
}

static void judge_svd(struct oracle_case* c) {
  const struct matrix a = before(c, "A"), s = after(c, "S"), x = test_rows(c, a.rows);
  if (is_empty(a)) return;
  const struct matrix u = setting(c, "left in A") ? columns_of(after(c, "A"), 0, s.rows) : after(c, "U");
  const struct matrix v = setting(c, "right in A") ? columns_of(adjoint(c, after(c, "A")), 0, s.rows)
                                                   : adjoint(c, after(c, "VT"));
  require_order(c, s, -1, "S");
  if (re(s.at[s.rows - 1]) < 0) reject(c, WRONG_RESULT, "a singular value is negative");
  require_orthonormal(c, u, 1, "U' U differs from I in column");
  require_orthonormal(c, v, 1, "V' V differs from I in column");
  if (!is_empty(u) && !is_empty(v)) {
    const struct matrix left = times_diagonal(c, product(c, x, columns_of(u, 0, s.rows)), s);
    const double share = tolerance(c, most_of(a.rows, a.columns)), norm = two_norm(c, a);
    require_close(c, product(c, left, adjoint(c, columns_of(v, 0, s.rows))), product(c, x, a), share, norm,
                  "U S V' differs from A in column");
    const struct broken_identity found = {"$1 $2 $3 - given",
                                          "$1(i,k) * $2(k,0) * $3(k,j)",
                                          "given[i][j]",
                                          "",
                                          a.rows,
                                          a.columns,
                                          s.rows,
                                          a,
                                          {u, s, after(c, setting(c, "right in A") ? "A" : "VT")},
                                          bound_for(c, share, norm)};
    return note_identity(c, found);
  }
  require_singular_values(c, a, s);
  if (!is_empty(u)) require_one_side(c, a, columns_of(u, 0, s.rows), s);
  if (!is_empty(v)) require_one_side(c, adjoint(c, a), columns_of(v, 0, s.rows), s);
}

// The jobs are those of gesvd.
void describe_svd(Description& d, int64_t left, int64_t right, int64_t work) {
  d.matrix("A", d.m, d.n);
  if (left != 'O' && right != 'O') d.destroyed();
  d.vector("S", d.least);
  d.matrix("U", left == 'A' || left == 'S' ? d.m : 0, left == 'A' ? d.m : left == 'S' ? d.least : 0);
  d.matrix("VT", right == 'A' ? d.n : right == 'S' ? d.least : 0, right == 'A' || right == 'S' ? d.n : 0);
  d.vector("SUPERB", d.least - 1);
  d.constant("deflation", kBidiagonalDeflation);
  d.constant("left in A", left == 'O' ? 1 : 0);
  d.constant("right in A", right == 'O' ? 1 : 0);
  d.inputs(kAnyMatrices, kWholeOrColumn, Range::whole);
  d.judge(C_FUNCTION(make_svd), C_FUNCTION(judge_svd), work);
}

void gesdd(Model& model, const Case& call) {
  Description d(model, call);
  const int64_t job = d.value("jobz");
  const int64_t low = d.least;
  const int64_t high = d.most;
  const int64_t area = low * low;
  if (job == 'N') d.workspace("work", 3 * low + std::max(high, 7 * low), 2 * low + high);
  if (job == 'O')
    d.workspace("work", 3 * low + std::max(high, 5 * area + 4 * low), 2 * area + 2 * low + high);
  if (job == 'S') d.workspace("work", 4 * area + 7 * low, area + 3 * low);
  if (job == 'A') d.workspace("work", 4 * area + 6 * low + high, area + 2 * low + high);
  // With job N, releases up to 3.6 need more than today's manual says.
  d.workspace("rwork", job == 'N' ? 7 * low : std::max(5 * area + 5 * low, 2 * high * low + 2 * area + low));
  d.workspace("iwork", 8 * low);
  const bool overwrites = job == 'O';
  describe_svd(d, overwrites && d.m < d.n ? 'A' : job, overwrites && d.m >= d.n ? 'A' : job,
               job == 'N' ? 170 : 100);
}

void gesvd(Model& model, const Case& call) {
  Description d(model, call);
  d.require(!d.is("jobu", "O") || !d.is("jobvt", "O"), "jobu and jobvt cannot both be O");
  d.workspace("work", std::max(3 * d.least + d.most, 5 * d.least), 2 * d.least + d.most);
  d.workspace("rwork", 5 * d.least);
  describe_svd(d, d.value("jobu"), d.value("jobvt"), 280);
}

}  // namespace

std::vector<Family> svd_families() {
  return {
      {"sgesdd dgesdd cgesdd zgesdd",
       "layout jobz=NSAO m n A:inout lda S:real:out U:out ldu VT:out ldvt work lwork rwork iwork info",
       kLapack | kMostUsed, gesdd},
      {"sgesvd dgesvd cgesvd zgesvd",
       "layout jobu=NSAO jobvt=NSAO m n A:inout lda S:real:out U:out ldu VT:out ldvt SUPERB:real:out:if-c "
       "work lwork rwork info",
       kLapack, gesvd},
  };
}

}  // namespace lapack
}  // namespace numport
