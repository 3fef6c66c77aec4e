// Factorisations of symmetric and Hermitian matrices that need not be definite.
#include "probe/routines/lapack/description.h"
#include "probe/routines/lapack/families.h"

namespace numport {
namespace lapack {

using namespace call;

namespace {

static void make_indefinite(struct oracle_case* c) {
  const struct matrix a = make_matrix(c, "A", HERMITIAN);
  /* A small diagonal takes pivots of order 2. */
  for (long i = 0; i < a.rows && choice_of(c, "small diagonal", 2); i++) AT(a, i, i) /= 16;
}

static void make_indefinite_system(struct oracle_case* c) {
  make_matrix(c, "A", REGULAR_HERMITIAN);
  make_right_side(c, "B");
}

/* P' A P = L D L', where D has blocks of order 1 and 2. The upper form is the lower one in reverse order. */
static void judge_ldl(struct oracle_case* c) {
  const int is_upper = setting(c, "uplo") == 'U';
  const long n = setting(c, "n");
  const char trans = setting(c, "symmetric") ? 'T' : 'C';
  const struct matrix whole = mirrored(c, before(c, "A")), a = is_upper ? reversed(c, whole) : whole;
  const struct matrix f = is_upper ? reversed(c, after(c, "A")) : after(c, "A");
  const struct matrix pivots = is_upper ? reversed(c, after(c, "IPIV")) : after(c, "IPIV");
  const struct matrix l = identity(c, n), d = new_matrix(c, n, n), x = test_rows(c, n);
  int has_zero = 0, names_zero = 0, has_subnormal = 0;
  for (long k = 0, order; k < n; k += order) {
    const long pivot = labs(integer_at(pivots, k)), row = is_upper ? n - pivot : pivot - 1;
    order = integer_at(pivots, k) < 0 ? 2 : 1;
    const long last = k + order - 1;
    if (!is_index(c, row + 1, last + 1, n, "a pivot")) return;
    require_integer(c, integer_at(pivots, last), integer_at(pivots, k), "the second pivot of a block");
    swap_rows(a, last, row);
    swap_columns(a, last, row);
    swap_rows(columns_of(l, 0, k), last, row);
    for (long j = k; j <= last; j++)
      for (long i = j; i < n; i++) *(i <= last ? &AT(d, i, j) : &AT(l, i, j)) = AT(f, i, j);
    if (order == 2) AT(d, k, last) = trans == 'C' ? ~AT(d, last, k) : AT(d, last, k);
    has_subnormal |=
        order == 1 && AT(d, k, k) != 0 && modulus(AT(d, k, k)) < ldexp(c->underflow, c->digits - 1);
    has_zero |= order == 1 && AT(d, k, k) == 0;
    names_zero |= order == 1 && AT(d, k, k) == 0 && c->info == (is_upper ? n - k : k + 1);
  }
  if (has_subnormal && !isfinite(largest(l)))
    reject(c, NOT_FINITE_RESULT, "L holds NaN or Inf, and D a subnormal pivot");
  const struct matrix right = transposed(c, l, trans);
  const double size = largest(product_of_sizes(c, product_of_sizes(c, product_of_sizes(c, x, l), d), right));
  require_close(c, product(c, product(c, product(c, x, l), d), right), product(c, x, a), tolerance(c, n),
                size, "L D L' differs from P' A P in column");
  if (has_zero ? !names_zero : c->info != 0)
    reject(c, WRONG_RESULT, "INFO is %ld, though D has %s", c->info,
           has_zero ? "a zero elsewhere" : "no zero");
}

static void judge_indefinite_solution(struct oracle_case* c) {
  require_solution(c, mirrored(c, before(c, "A")), after(c, "B"), before(c, "B"));
}

static void judge_sysv(struct oracle_case* c) {
  judge_ldl(c);
  if (c->info == 0) judge_indefinite_solution(c);
}

Description indefinite_system(Model& model, const Case& call) {
  Description d(model, call);
  d.triangle("A");
  d.vector("IPIV", d.n);
  d.matrix("B", d.n, d.value("nrhs"));
  d.constant("symmetric", is_complex_symmetric(model.routine()) ? 1 : 0);
  return d;
}

void sytrf(Model& model, const Case& call) {
  Description d = indefinite_system(model, call);
  d.leave_info_to_oracle();
  d.inputs(kRegularMatrices | kSingularMatrices | 1U << CONSTANT, kWhole, Range::normal);
  d.judge(C_FUNCTION(make_indefinite), C_FUNCTION(judge_ldl), 12);
}

void sytrs(Model& model, const Case& call) {
  Description d = indefinite_system(model, call);
  d.inputs(kRegularMatrices, kEitherSide, Range::normal);
  d.judge(C_FUNCTION(make_indefinite_system), C_FUNCTION(judge_indefinite_solution), 8);
}

void sysv(Model& model, const Case& call) {
  Description d = indefinite_system(model, call);
  d.leave_info_to_oracle();
  d.inputs(kRegularMatrices, kEitherSide, Range::normal);
  d.judge(C_FUNCTION(make_indefinite_system), C_FUNCTION(judge_sysv), 14);
}

}  // namespace

bool is_complex_symmetric(const Routine& routine) {
  return routine.complex && routine.family->names[0] == '-';
}

EarlierCall ldl_first(bool is_symmetric) {
  return {is_symmetric ? "- - csytrf zsytrf" : "ssytrf dsytrf chetrf zhetrf",
          "layout uplo n A lda IPIV:int:out trfwork:work ltrfwork info"};
}

std::vector<Family> indefinite_families() {
  const char* factors = "layout uplo n A:inout lda IPIV:int:out work lwork info";
  const char* solves = "layout uplo n nrhs:size A:scratch lda IPIV:int:out B:inout ldb info";
  const char* does_both = "layout uplo n nrhs:size A:inout lda IPIV:int:out B:inout ldb work lwork info";
  return {
      {"ssytrf dsytrf chetrf zhetrf", factors, kLapack | kMostUsed, sytrf},
      {"- - csytrf zsytrf", factors, kLapack, sytrf},
      {"ssytrs dsytrs chetrs zhetrs", solves, kLapack, sytrs, {ldl_first(false)}},
      {"- - csytrs zsytrs", solves, kLapack, sytrs, {ldl_first(true)}},
      {"ssysv dsysv chesv zhesv", does_both, kLapack, sysv},
      {"- - csysv zsysv", does_both, kLapack, sysv},
  };
}

}  // namespace lapack
}  // namespace numport
