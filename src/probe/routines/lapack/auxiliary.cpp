// Norms, copies, row exchanges and balancing.
#include "probe/routines/lapack/description.h"
#include "probe/routines/lapack/families.h"

namespace numport {
namespace lapack {

using namespace call;

namespace {

static void make_general(struct oracle_case* c) { make_matrix(c, "A", GENERAL); }

static void judge_norm(struct oracle_case* c) {
  const struct matrix a = before(c, "A");
  const long kind = setting(c, "norm");
  double truth = kind == 'F' || kind == 'E' ? frobenius_norm(a)
                 : kind == 'M'              ? 0
                                            : one_norm(transposed(c, a, kind == 'I' ? 'T' : 'N'));
  for (long i = 0; i < a.rows * a.columns && kind == 'M'; i++) truth = larger(truth, modulus(a.at[i]));
  const long terms = kind == 'F' || kind == 'E' ? a.rows * a.columns : most_of(a.rows, a.columns);
  require_small(c, fabs(re(after(c, "result").at[0]) - truth), elimination_tolerance(c, terms), truth,
                "the result differs from the norm", -1);
  note_answer(c, "result", 0, 0, truth, bound_for(c, elimination_tolerance(c, terms), truth));
}

static void judge_copy(struct oracle_case* c) {
  const struct matrix a = before(c, "A");
  require_equal(c, after(c, "B"), setting(c, "uplo") == 'A' ? a : triangle_of(c, a), "B");
}

static void make_laswp(struct oracle_case* c) {
  const struct matrix pivots = before(c, "IPIV"), random = random_matrix(c, "pivots", pivots.rows, 1, 1);
  const long rows = make_matrix(c, "A", GENERAL).rows, first = setting(c, "k1") - 1,
             step = labs(setting(c, "incx"));
  for (long i = 0; i < pivots.rows; i++) {
    const int is_used = i >= first && (i - first) % step == 0;
    pivots.at[i] = is_used ? 1 + floor(fabs(re(random.at[i])) * 0.999 * (double)rows) : POISON;
  }
}

static void judge_laswp(struct oracle_case* c) {
  const struct matrix a = copy_of(c, before(c, "A"));
  const long first = setting(c, "k1") - 1, count = setting(c, "k2") - first, step = setting(c, "incx");
  for (long turn = 0; turn < count; turn++) {
    const long k = step > 0 ? turn : count - 1 - turn;
    swap_rows(a, first + k, integer_at(before(c, "IPIV"), first + k * labs(step)) - 1);
  }
  require_equal(c, after(c, "A"), a, "A");
}

/* The result is inv(D) P' A P D, where D holds powers of the radix, and it is triangular outside ILO to IHI.
 */
static void judge_balance(struct oracle_case* c) {
  const struct matrix a = copy_of(c, before(c, "A")), got = after(c, "A"), scale = after(c, "SCALE");
  const long n = a.rows, low = integer_at(after(c, "ILO"), 0), high = integer_at(after(c, "IHI"), 0),
             job = setting(c, "job");
  const int permutes = job == 'P' || job == 'B';
  if (!is_index(c, low, 1, permutes ? most_of(1, n) : 1, "ILO") ||
      !is_index(c, high, permutes ? least_of(low, n) : n, n, "IHI"))
    return;
  for (long turn = 0; turn < n - high + low - 1; turn++) {
    const long j = turn < n - high ? n - 1 - turn : turn - (n - high);
    if (!is_index(c, integer_at(scale, j), 1, n, "an exchange in SCALE")) return;
    swap_rows(a, j, integer_at(scale, j) - 1);
    swap_columns(a, j, integer_at(scale, j) - 1);
  }
  const struct matrix sizes = new_matrix(c, n, n);
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      const double row = i + 1 >= low && i < high ? re(scale.at[i]) : 1,
                   column = j + 1 >= low && j < high ? re(scale.at[j]) : 1;
      if (!(row > 0) || (row != 1 && (job == 'N' || job == 'P')))
        reject(c, WRONG_RESULT, "SCALE(%ld) is %g", i + 1, row);
      if (i > j && (j + 1 < low || i >= high) && AT(a, i, j) != 0)
        reject(c, WRONG_RESULT, "the result is not triangular outside ILO to IHI");
      AT(a, i, j) *= column / row;
      AT(sizes, i, j) = size_of(AT(a, i, j));
    }
  require_close_by(c, got, a, elimination_tolerance(c, 0), sizes,
                   "the result differs from inv(D) P' A P D in column");
}

void lange(Model& model, const Case& call) {
  Description d(model, call);
  d.matrix("A", d.m, d.n);
  model[model.result()].parts = 1;
  model.operands.back().use = Use::out;
  d.without_specials();
  d.workspace("work", d.is("norm", "I") ? d.m : 1);
  d.inputs(kAnyMatrices, kWholeOrColumn, Range::whole);
  d.judge(C_FUNCTION(make_general), C_FUNCTION(judge_norm), 0);
}

void lacpy(Model& model, const Case& call) {
  Description d(model, call);
  d.matrix("A", d.m, d.n);
  if (!d.is("uplo", "A")) d.without_specials();  // a NaN in the other triangle is rightly lost
  d.trapezoid("B", d.m, d.n, d.is("uplo", "U") ? 0 : d.m, d.is("uplo", "L") ? 0 : d.n);
  d.inputs(kRandomMatrices, kWhole, Range::none);
  d.judge(C_FUNCTION(make_general), C_FUNCTION(judge_copy), 0);
}

// The routine learns the number of rows only from the pivots.
void laswp(Model& model, const Case& call) {
  Description d(model, call);
  const int64_t rows = std::max<int64_t>(1, d.value("k2") + call[kForm] * d.value("k2") / 2);
  d.within("k2", 1, std::min<int64_t>(2 * d.n + 9, 600), std::min<int64_t>(d.n + 1, 600));
  d.within("k1", 1, d.value("k2"), 1);
  d.matrix("A", rows, d.n);
  d.vector("IPIV", d.value("k1") + (d.value("k2") - d.value("k1")) * std::abs(d.value("incx")));
  d.inputs(kRandomMatrices, kWhole, Range::none);
  d.judge(C_FUNCTION(make_laswp), C_FUNCTION(judge_laswp), 0);
}

void gebal(Model& model, const Case& call) {
  Description d(model, call);
  d.square("A");
  d.vector("SCALE", d.n);
  d.inputs(kAnyMatrices, kWholeOrColumn, Range::squares);
  d.judge(C_FUNCTION(make_general), C_FUNCTION(judge_balance), 6);
}

}  // namespace

std::vector<Family> auxiliary_families() {
  return {
      {"slange dlange clange zlange", "layout norm=FM1IOE m n A lda work:real", kLapack | kMostUsed, lange},
      {"slacpy dlacpy clacpy zlacpy", "layout uplo=AUL m n A lda B:out ldb", kLapack | kOptional, lacpy},
      {"slaswp dlaswp claswp zlaswp",
       "layout n A:inout lda k1:size k2:size IPIV:int incx:int=1,-1,2,-3 ?rows=k2,more",
       kLapack | kThreaded | kOptional, laswp},
      {"sgebal dgebal cgebal zgebal",
       "layout job=BNPS n A:inout lda ILO:int:out IHI:int:out SCALE:real:out info", kLapack, gebal},
  };
}

}  // namespace lapack
}  // namespace numport
