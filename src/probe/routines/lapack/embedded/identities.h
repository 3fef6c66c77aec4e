// The identities that many of LAPACK's results must meet, and their bounds.
#pragma once

#include "probe/routines/lapack/embedded/inputs.h"

static inline double epsilon_of(const struct oracle_case* c) { return ldexp(1, 1 - c->digits); }

/* A sum of n products is within n u of the sum of their sizes, where u is epsilon / 2, and within 1.5 (n + 2)
   u if they are complex. The library makes one such sum for an element of a factorisation, and the oracle
   two. */
static inline double elimination_tolerance(const struct oracle_case* c, long n) {
  return 2.5 * (double)(n + 2) * epsilon_of(c);
}

/* An orthogonal method applies a reflector or a few rotations to each row and column in each of about n
   steps, and each of those is within 6 u of the norm. An iteration also drops what is below its threshold for
   deflation. */
static inline double tolerance(const struct oracle_case* c, long n) {
  return (double)(8 * (n + 4) + setting(c, "deflation")) * epsilon_of(c);
}

/* A size below the least normal number has that one's absolute error. */
static inline double bound_for(const struct oracle_case* c, double share, double size) {
  return share * (size + ldexp(c->underflow, c->digits - 1));
}

/* The error may be `share` of the size. */
static inline void require_small(struct oracle_case* c, double error, double share, double size,
                                 const char* what, long position) {
  const double bound = bound_for(c, share, size), margin_for_warning = 8;
  if (error > 0) c->worst = larger(c->worst, error / bound);
  if (isfinite(error) && error <= bound) return;
  char place[24] = "";
  if (position >= 0) snprintf(place, sizeof place, " %ld", position + 1);
  if (!isfinite(error)) return reject(c, NOT_FINITE_RESULT, "%s%s: a result is NaN or infinite", what, place);
  reject(c, error <= margin_for_warning * bound ? INACCURATE : WRONG_RESULT,
         "%s%s by %.3g, where rounding explains %.2g", what, place, error, bound);
}

/* `sizes` has one for each element, or one for each column. */
static inline void require_close_by(struct oracle_case* c, struct matrix a, struct matrix b, double share,
                                    struct matrix sizes, const char* what) {
  const double least_normal = ldexp(c->underflow, c->digits - 1);
  for (long j = 0; j < a.columns; j++)
    for (long i = 0; i < a.rows; i++) {
      const dcomplex difference = AT(a, i, j) - AT(b, i, j);
      const double error = larger(fabs(re(difference)), fabs(im(difference))),
                   size = re(AT(sizes, i % sizes.rows, j));
      if (!(error <= c->worst * share * (size + least_normal)) || !isfinite(error) || c->worst > 1)
        require_small(c, error, share, size, what, j);
    }
  if (c->verdict != ALL_RIGHT) c->distance = largest(combination(c, 1, a, -1, b));
}

/* Follows the comparison of an identity's sides, and keeps the first identity that is clearly broken. Only a
   small problem is compared element by element. */
static inline void note_identity(struct oracle_case* c, struct broken_identity found) {
  found.bound *= 2;
  if (c->verdict != ALL_RIGHT && !c->broken.name && most_of(found.rows, found.columns) <= 8 &&
      found.terms <= 8 && isfinite(found.bound) && !(c->distance <= found.bound))
    c->broken = found;
}

static inline void require_close(struct oracle_case* c, struct matrix a, struct matrix b, double share,
                                 double size, const char* what) {
  const struct matrix sizes = new_matrix(c, 1, a.columns);
  for (long j = 0; j < a.columns; j++) sizes.at[j] = size;
  require_close_by(c, a, b, share, sizes, what);
}

static inline void require_equal(struct oracle_case* c, struct matrix got, struct matrix wanted,
                                 const char* name) {
  for (long i = 0; i < got.rows * got.columns; i++)
    if (got.at[i] != wanted.at[i]) {
      note_answer(c, name, i % got.rows, i / got.rows, wanted.at[i], 0);
      return reject(c, WRONG_RESULT, "%s(%ld,%ld) is %g, not %g", name, i % got.rows + 1, i / got.rows + 1,
                    re(got.at[i]) != re(wanted.at[i]) ? re(got.at[i]) : im(got.at[i]),
                    re(got.at[i]) != re(wanted.at[i]) ? re(wanted.at[i]) : im(wanted.at[i]));
    }
}

static inline void require_integer(struct oracle_case* c, long got, long wanted, const char* name) {
  if (got != wanted) reject(c, WRONG_RESULT, "%s is %ld, not %ld", name, got, wanted);
}

/* Whether it is from `low` to `high`, as it must be. */
static inline int is_index(struct oracle_case* c, long got, long low, long high, const char* name) {
  if (got == (long)POISON) reject(c, WRONG_RESULT, "%s is not set", name);
  if (got < low || got > high)
    reject(c, WRONG_RESULT, "%s is %ld, which is not from %ld to %ld", name, got, low, high);
  return got >= low && got <= high;
}

/* The matrix P for which column j of A P is column pivots(j) of A. */
static inline struct matrix permutation_from(struct oracle_case* c, struct matrix pivots) {
  const struct matrix p = new_matrix(c, pivots.rows, pivots.rows), counts = new_matrix(c, pivots.rows, 1);
  for (long j = 0; j < p.rows && is_index(c, integer_at(pivots, j), 1, p.rows, "a pivot"); j++) {
    const long i = integer_at(pivots, j) - 1;
    if (counts.at[i] != 0) reject(c, WRONG_RESULT, "%ld is a pivot twice", i + 1);
    counts.at[i] = AT(p, i, j) = 1;
  }
  return p;
}

/* An identity is multiplied by these from the left, which keeps its columns apart and makes it cheap to
   check. Each has length 1. A small problem gets the identity matrix, and so is checked element by element.
 */
static inline struct matrix test_rows(struct oracle_case* c, long n) {
  if (n <= 8) return identity(c, n);
  const struct matrix x = random_matrix(c, "test", 2, n, 1);
  const double size = 1 / sqrt((double)n);
  for (long i = 0; i < 2 * n; i++)
    x.at[i] = (re(x.at[i]) < 0 ? -size : size) * (0.75 + fabs(re(x.at[i])) / 4);
  return x;
}

/* Element by element, a = left right within the bound of elimination. */
static inline void require_factors(struct oracle_case* c, struct matrix a, struct matrix left,
                                   struct matrix right, const char* what) {
  const struct matrix x = test_rows(c, a.rows);
  require_close_by(c, product(c, product(c, x, left), right), product(c, x, a),
                   elimination_tolerance(c, a.rows), product_of_sizes(c, product_of_sizes(c, x, left), right),
                   what);
}

/* The forward error is within the condition number times the backward error, and so is the oracle's own. */
static inline void note_solution(struct oracle_case* c, struct matrix a, struct matrix b) {
  const struct matrix inverse = inverse_of(c, a), x = product(c, inverse, b), sizes = column_norms(c, x);
  const double norm = frobenius_norm(a), spread = 4 * sqrt((double)a.rows) * frobenius_norm(inverse),
               share = tolerance(c, a.rows);
  for (long j = 0; j < x.columns && spread * norm * share < 0.01; j++)
    for (long i = 0; i < x.rows; i++)
      note_answer(c, "B", i, j, AT(x, i, j), spread * bound_for(c, share, norm * re(sizes.at[j])));
}

/* Each column of the solution has a small backward error. */
static inline void require_solution(struct oracle_case* c, struct matrix a, struct matrix solution,
                                    struct matrix b) {
  const struct matrix x = test_rows(c, a.rows), sizes = column_norms(c, solution);
  const double norm = two_norm(c, a);
  for (long j = 0; j < sizes.columns; j++) sizes.at[j] *= norm;
  require_close_by(c, product(c, product(c, x, a), solution), product(c, x, b), tolerance(c, a.rows), sizes,
                   "A X differs from B in column");
  if (c->verdict != ALL_RIGHT && a.rows <= 8) note_solution(c, a, b);
}

/* A method may bound either X A - I or A X - I, but they are alike if the matrix is well conditioned. */
static inline void require_inverse(struct oracle_case* c, struct matrix a, struct matrix inverse) {
  const struct matrix x = test_rows(c, a.rows);
  require_close(c, product(c, product(c, x, inverse), a), x, tolerance(c, a.rows),
                two_norm(c, a) * two_norm(c, inverse), "inv(A) A differs from I in column");
  if (c->verdict == ALL_RIGHT || a.rows > 8) return;
  const double bound = tolerance(c, a.rows) * frobenius_norm(a) * frobenius_norm(inverse_of(c, a));
  const struct broken_identity found = {
      "inv(A) A - I", "$1(i,k) * given[k][j]", "i == j", "", a.rows, a.rows, a.rows, a, {inverse}, bound};
  if (bound < 0.01) note_identity(c, found);
}

static inline void require_orthonormal(struct oracle_case* c, struct matrix q, double looseness,
                                       const char* what) {
  const struct matrix x = test_rows(c, q.columns);
  require_close(c, product(c, product(c, x, adjoint(c, q)), q), x, looseness * tolerance(c, q.rows), 1, what);
  const struct broken_identity found = {
      "$1' $1 - I", "conj($1(k,i)) * $1(k,j)",       "i == j", "", q.columns, q.columns, q.rows, {0, 0, 0},
      {q},          looseness * tolerance(c, q.rows)};
  note_identity(c, found);
}

/* a z = q t, for q and z with orthonormal columns. */
static inline void require_reduction(struct oracle_case* c, struct matrix a, struct matrix q, struct matrix t,
                                     struct matrix z, const char* what) {
  const struct matrix x = test_rows(c, a.rows);
  const double share = tolerance(c, a.rows), norm = two_norm(c, a);
  require_close(c, product(c, product(c, x, a), z), product(c, product(c, x, q), t), share, norm, what);
  const struct broken_identity found = {"given $1 - $2 $3",
                                        "given[i][k] * $1(k,j) - $2(i,k) * $3(k,j)",
                                        "0",
                                        "",
                                        a.rows,
                                        a.rows,
                                        a.rows,
                                        a,
                                        {z, q, t},
                                        bound_for(c, share, norm)};
  note_identity(c, found);
}

/* The position, from 1, of the first diagonal element that is zero, or else that is not positive; 0 if none.
 */
static inline long first_bad_diagonal(struct matrix m, int must_be_positive) {
  for (long i = 0; i < least_of(m.rows, m.columns); i++)
    if (must_be_positive ? !(re(AT(m, i, i)) > 0) : AT(m, i, i) == 0) return i + 1;
  return 0;
}

/* With NaN in an input, INFO or some result has to show it. Inf may rightly vanish. */
static inline void judge_special(struct oracle_case* c) {
  const struct oracle_operand* spoilt = &c->operands[setting(c, "in")];
  if (c->info != 0 || !isnan(largest(spoilt->before))) return;
  if (setting(c, "definite") == setting(c, "in") + 1)
    return reject(c, POOR_INFO, "INFO is 0, though %s holds a NaN and so is not positive definite",
                  spoilt->name);
  long results = 0;
  for (const struct oracle_operand* o = c->operands; o < c->operands + c->operand_count; o++) {
    if (o->is_result && !isfinite(largest(o->after))) return;
    results += o->is_result && o->parts > 0 && !is_empty(o->after);
  }
  if (results > 0)
    reject(c, POOR_INFO, "INFO is 0 and every result is finite, though %s holds a NaN", spoilt->name);
}
